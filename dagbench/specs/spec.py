"""A method or a data set, as configured."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dagbench.errors import UsageError
from dagbench.settings import build, checked
from dagbench.specs.description import Description, Tag
from dagbench.specs.identity import canonical, content_of, mapped, without_neutral
from dagbench.specs.own_files import OwnFiles

# Keys of a YAML that change no result, and so are no part of an identity.
DESCRIPTIVE = Description.model_fields.keys() - {"output"} | {"space", "files", "writes", "neutral"}
# Keys that the runner reads, and the method or source itself never sees.
RESERVED = DESCRIPTIVE | {"revision", "adapter_revision", "output", "prune", "tune", "depends_on"}


@dataclass
class Spec:
    name: str
    config: dict[str, Any]
    changes: dict[str, Any] = field(default_factory=dict)  # overrides of the preset, for labels
    preset: str = ""  # a digest of the YAML before any override, by which an edit is known
    own: OwnFiles = field(default_factory=OwnFiles)

    @cached_property
    def description(self) -> Description:
        given = {key: value for key, value in self.config.items() if key in Description.model_fields}
        description = checked(Description, given, self.name)
        uses_gpu = Tag.BATCHED in description.tags or self.config.get("device_type") == "gpu"
        return description.tagged({Tag.GPU}) if uses_gpu else description

    def has(self, tag: Tag) -> bool:
        return tag in self.description.tags

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that decides the result, with each of the user's files standing for its content."""

        def by_content(key: str, value: Any) -> Any:
            return self.own.stand_in(value) if isinstance(value, str) else value

        config = mapped(by_content, {key: value for key, value in self.config.items() if key not in DESCRIPTIVE})
        config["depends_on"] = list(map(content_of, self.own.depends_on))
        return canonical(without_neutral(config, self.config.get("neutral", {})))

    @property
    def trials(self) -> list[dict[str, Any]]:
        """The changes that a search tries; without a search, no change."""
        return self.config.get("tune", {}).get("trials", [{}])

    def build(self, where: str, **changes: Any) -> Any:
        """Like every call of what it returns, this belongs inside `own.imported()`."""
        if Spec(self.name, self.config, own=self.own).settings != self.settings:
            raise UsageError(
                f"a file of {self.name} has changed since the sweep began; run it again. "
                "If a setting names a file that the code writes, list that setting under `writes:`."
            )
        return build({key: value for key, value in (self.config | changes).items() if key not in RESERVED}, where)
