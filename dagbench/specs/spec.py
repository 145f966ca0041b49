"""A method or a data set, as configured."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from dagbench.errors import UsageError
from dagbench.settings import build, checked
from dagbench.specs.description import INPUT_TAGS, Description, Tag
from dagbench.specs.identity import Config, canonical, content_of, digest, map_leaves, without_neutral
from dagbench.specs.own_files import OwnFiles

# Keys of a YAML that change no result, and so are no part of an identity.
DESCRIPTIVE = Description.model_fields.keys() - {"output"} | {"space", "files", "writes", "neutral"}
# Keys that the runner reads, and the method or source itself never sees.
RESERVED = DESCRIPTIVE | {"revision", "adapter_revision", "output", "prune", "tune", "depends_on"}


@dataclass(eq=False)
class Spec:
    """A method's or a data set's name and config, from which its object is built and its identity is taken."""

    name: str
    config: Config
    changes: Config = field(default_factory=dict)  # the settings that were overridden, for labels
    preset: str = ""  # a hash of the YAML before any override, by which an edit is known
    own: OwnFiles = field(default_factory=OwnFiles)
    built_in: Config = field(default_factory=dict)  # the config of dagbench's that runs the same code, if any

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spec) and (self.name, digest(self.settings)) == (other.name, digest(other.settings))

    @cached_property
    def description(self) -> Description:
        """What the YAML says of it beside its settings, such as its label and tags."""
        given = {key: value for key, value in self.config.items() if key in Description.model_fields}
        description = checked(Description, given, self.name)
        uses_gpu = Tag.BATCHED in description.tags or self.config.get("device_type") == "gpu"
        return description.tagged({Tag.GPU}) if uses_gpu else description

    @property
    def has_users_code(self) -> bool:
        """Whether it runs a function, a class or a command of the user's."""
        return bool(self.own.roots)

    def has(self, tag: Tag) -> bool:
        """Return whether it has this tag."""
        return tag in self.description.tags

    @cached_property
    def settings(self) -> Config:
        """All that decides the result. Each of the user's files is there as the hash of its content."""
        config = {key: value for key, value in self.config.items() if key not in DESCRIPTIVE}
        config = map_leaves(self.own.hashed, config)
        config["depends_on"] = [*map(content_of, self.own.listed), *self.own.version]
        # The rest counts only where it differs from the built-in config that runs the same code.
        if input_tags(self.config) != input_tags(self.built_in):
            config["input_tags"] = input_tags(self.config)
        if "algorithm" in self.config and (types := changed_number_types(self.config, self.built_in)):
            config["number_types"] = types
        return without_neutral(canonical(config), self.config.get("neutral", {}))

    def with_own(self, **changes: Any) -> Spec:
        """Return a copy with these fields of its `OwnFiles` changed. Only a new `version` changes the settings."""
        if not self.has_users_code:
            return self
        spec = replace(self, own=replace(self.own, **changes))
        spec.description = self.description
        if "version" not in changes:
            spec.settings = self.settings
        return spec

    @property
    def trials(self) -> list[Config]:
        """The changes of settings that `tune=` tries. Without it, there is one trial, which changes nothing."""
        return self.config.get("tune", {}).get("trials", [{}])

    def build(self, where: str, **changes: Any) -> Any:
        """Return the method or data source itself. Build it, and call it, inside `own.imported()`.

        `where` is "method" or "data", for messages, and `changes` replace settings of the config.
        """
        if replace(self) != self:  # a copy hashes the files again
            raise UsageError(
                f"a file of {self.name} has changed since the sweep began; run it again. "
                "If a setting names a file that the code writes, list that setting under `writes:`."
            )
        return build({key: value for key, value in (self.config | changes).items() if key not in RESERVED}, where)


def input_tags(config: Config) -> list[str]:
    """Return those of a YAML's tags that decide what the method is given, and so can change its result."""
    return [tag.value for tag in INPUT_TAGS if tag in (config.get("tags") or [])]


def changed_number_types(config: Config, built_in: Config) -> dict[str, str]:
    """Return, as text, the settings of a library's method whose whole numbers have another type than the default.

    A library may treat 1 and 1.0 differently, while `canonical` writes both as 1.
    """
    changed = {}
    for key, value in config.items():
        default = built_in.get(key)
        if key in RESERVED or repr(value) == repr(default):
            continue
        if isinstance(default, float):
            has_other_type = isinstance(value, int)
        else:  # the two forms differ if the value has a float such as 2.0
            has_other_type = digest(canonical(value)) != digest(canonical(value, exact=True))
        if has_other_type:
            changed[key] = repr(value)
    return changed
