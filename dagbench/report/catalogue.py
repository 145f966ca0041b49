"""The labels of configs and the files of views, read straight from YAML because Hydra is slow to load."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from dagbench.errors import UsageError
from dagbench.specs.shipped import CONF


def read_yaml(path: Path) -> dict[str, Any]:
    """Return the mapping in a YAML file. A file that does not hold one is refused in one line."""
    try:
        content = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise UsageError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict):
        raise UsageError(f"{path} must hold lines of `key: value`")
    return {str(key): value for key, value in content.items()}


@cache
def shipped(name: str) -> dict[str, Any]:
    """Return a built-in config such as `data/gp`, without those that it extends. It is empty if there is none."""
    return read_yaml(path) if (path := CONF / f"{name}.yaml").is_file() else {}


@dataclass(frozen=True)
class Catalogue:
    """The built-in configs, together with those in a user's `folder`."""

    folder: str | Path | None = None

    def __post_init__(self) -> None:
        if self.folder and not Path(self.folder).is_dir():
            raise UsageError(f"--config-dir {self.folder} is not a folder")

    def files(self, group: str) -> dict[str, Path]:
        """Return the folder's configs of a group such as `method`, by name."""
        return {path.stem: path for path in sorted(Path(self.folder, group).glob("*.yaml"))} if self.folder else {}

    def label(self, group: str, name: str) -> str:
        """Return a config's name in print, which is empty if it has none."""
        user_file = self.files(group).get(name)
        config = read_yaml(user_file) if user_file else shipped(f"{group}/{name}")
        return str(config.get("label") or "")

    def views(self) -> dict[str, Path]:
        """Return the file of every stored view, by name."""
        built_in, user_files = Catalogue(CONF).files("view"), self.files("view")
        for name in user_files.keys() & built_in.keys():
            raise UsageError(f"{user_files[name]} has the name of a built-in view; rename it")
        return {name: path for name, path in (built_in | user_files).items() if name != "base"}

    def descriptions(self) -> list[list[str]]:
        """Return the rows that `dagbench list` prints for the views."""
        return [[f"view={name}", str(read_yaml(path).get("about", ""))] for name, path in self.views().items()]
