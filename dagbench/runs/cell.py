"""Cells, fits and their identity."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from dagbench.errors import UsageError

# Keys of a method's or a data set's YAML that change no result, and so are no part of an identity.
DESCRIPTIVE = {"about", "batched", "requires", "space", "files"}
# Keys that the runner reads, and the method or source itself never sees.
RESERVED = DESCRIPTIVE | {"revision", "output", "prune", "tune", "depends_on"}


def canonical(value: Any) -> Any:
    """The same settings always spelt the same way: 2.0 is 2."""
    if isinstance(value, dict):
        return {key: canonical(item) for key, item in value.items()}
    if isinstance(value, list):
        return [canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def content_of(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error


@dataclass
class Choice:
    """A method or a data set, as configured."""

    name: str
    config: dict[str, Any]  # `files` lists the values in it that are paths
    changes: dict[str, Any] = field(default_factory=dict)  # overrides of the preset, for labels

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that decides the result, with each file standing for its content."""
        contents = {path: content_of(path) for path in self.config.get("files", [])}

        def by_content(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: by_content(item) for key, item in value.items()}
            if isinstance(value, list):
                return [by_content(item) for item in value]
            return contents.get(value, value) if isinstance(value, str) else value

        return canonical({key: by_content(value) for key, value in self.config.items() if key not in DESCRIPTIVE})

    @property
    def uses_gpu(self) -> bool:
        """Whether it would, given one. gCastle's methods, and users', do when told to."""
        return bool(self.config.get("batched")) or self.config.get("device_type") == "gpu"

    @property
    def trials(self) -> list[dict[str, Any]]:
        """The changes that a search tries; without a search, no change."""
        return self.config.get("tune", {}).get("trials", [{}])

    def build(self, where: str, **changes: Any) -> Any:
        from dagbench.settings import build

        if Choice(self.name, self.config).settings != self.settings:
            raise UsageError(f"a file of {self.name} has changed since the sweep began; run it again")
        return build({key: value for key, value in (self.config | changes).items() if key not in RESERVED}, where)


class Replicate(NamedTuple):
    seed: int
    instance: int | None = None  # of a published collection


@dataclass
class Cell:
    """One method on one data setting. `data.config` leaves out the instance, which each replicate gives."""

    method: Choice
    data: Choice
    scale: str
    replicates: list[Replicate]
    shape: tuple[int, int] | None = None  # (samples, nodes), known once the data have been checked

    @cached_property
    def settings(self) -> dict[str, Any]:
        return {"method": self.method.settings, "data": self.data.settings, "scale": self.scale}

    @cached_property
    def key(self) -> str:
        return digest(self.settings)

    @property
    def batched(self) -> bool:
        return bool(self.method.config.get("batched"))

    def identity(self, replicate: Replicate) -> str:
        return digest([self.key, *replicate])

    def only(self, replicates: list[Replicate]) -> "Cell":
        return Cell(self.method, self.data, self.scale, replicates, self.shape)

    def source(self, instance: int | None) -> Any:
        return self.data.build("data", **({} if instance is None else {"instance": instance}))

    def describe(self, replicate: Replicate) -> dict[str, Any]:
        """What a fit's record says before the fit has run."""
        samples, nodes = self.shape or (self.data.config.get("samples"), self.data.config.get("nodes"))
        return {
            "id": self.identity(replicate),
            "cell": self.key,
            "method": self.method.name,
            "data": self.data.name,
            "instance": replicate.instance,
            "nodes": nodes,
            "samples": samples,
            "scale": self.scale,
            "seed": replicate.seed,
            "changes": {"method": self.method.changes, "data": self.data.changes},
            "settings": self.settings,
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Cell":
        replicates = [Replicate(*replicate) for replicate in fields["replicates"]]
        method, data = Choice(**fields["method"]), Choice(**fields["data"])
        # As they were when planned: a user's file may since have changed.
        method.settings, data.settings = fields["settings"]["method"], fields["settings"]["data"]
        return cls(method, data, fields["scale"], replicates, fields["shape"])
