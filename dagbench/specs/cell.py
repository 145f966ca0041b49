"""Cells, their fits, and the identity of each."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from dagbench.data.dataset import Dataset
from dagbench.global_state import seeded
from dagbench.specs.identity import digest, fit_identity
from dagbench.specs.spec import Spec


class Replicate(NamedTuple):
    """One fit of a cell."""

    seed: int
    instance: int | None = None  # of a published collection


@dataclass
class Cell:
    """One method on one data setting. `data.config` leaves out the instance, which each replicate gives."""

    method: Spec
    data: Spec
    scale: str
    replicates: list[Replicate]
    shape: tuple[int, int] | None = None  # (samples, nodes), known once the data have been checked

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that decides the results, beside the seed and the instance."""
        return {"method": self.method.settings, "data": self.data.settings, "scale": self.scale}

    @cached_property
    def key(self) -> str:
        """The hash of the settings."""
        return digest(self.settings)

    @property
    def specs(self) -> list[Spec]:
        """The method and the data set."""
        return [self.method, self.data]

    @property
    def parts(self) -> dict[str, Spec]:
        """The method and the data set, under the keys that a record has them."""
        return {"method": self.method, "data": self.data}

    def identity(self, replicate: Replicate) -> str:
        """Return the `id` of one of its fits."""
        return fit_identity(self.key, *replicate)

    def only(self, replicates: list[Replicate]) -> Cell:
        """Return a copy with just these replicates, each of which is one fit's seed and instance."""
        return replace(self, replicates=replicates)

    def source(self, instance: int | None) -> Any:
        """Return the data source, to be called with a seed and a scale. `instance` picks one of a collection."""
        with self.data.own.imported(), seeded(0):  # a user's module may draw as it is imported
            return self.data.build("data", **({} if instance is None else {"instance": instance}))

    def dataset(self, replicate: Replicate) -> Dataset:
        """Return the samples and the true graph of one of its fits."""
        source = self.source(replicate.instance)
        with self.data.own.imported():
            return source(replicate.seed, self.scale)

    @cached_property
    def naming(self) -> dict[str, Any]:
        """The fields of a record that name and label its method and data. They are no part of an identity."""
        return {
            "method": self.method.name,
            "data": self.data.name,
            "changes": {part: spec.changes for part, spec in self.parts.items()},
            "presets": {part: spec.preset for part, spec in self.parts.items()},
            "label": self.method.description.label,
            "tags": self.method.description.tags,
        }

    def describe(self, replicate: Replicate) -> dict[str, Any]:
        """Return the fields of a fit's record that are known before it runs."""
        samples, nodes = self.shape or (self.data.config.get("samples"), self.data.config.get("nodes"))
        return {
            "id": self.identity(replicate),
            "cell": self.key,
            **self.naming,
            "instance": replicate.instance,
            "nodes": nodes,
            "samples": samples,
            "scale": self.scale,
            "seed": replicate.seed,
            "settings": self.settings,
        }
