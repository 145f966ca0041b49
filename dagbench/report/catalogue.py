"""What the YAML files say of the things that records name. Hydra is too slow to load for so little."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from dagbench.errors import UsageError
from dagbench.specs.shipped import CONF

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), LOADER) or {}
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise UsageError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict):
        raise UsageError(f"{path} must hold lines of `key: value`")
    return {str(key): value for key, value in content.items()}


@cache
def shipped(name: str) -> dict[str, Any]:
    """A built-in config such as `data/gp`, without those that it extends; empty if there is none."""
    return read_yaml(path) if (path := CONF / f"{name}.yaml").is_file() else {}


@cache
def part_names(group: str) -> dict[str, str]:
    """The names of the built-in graphs, mechanisms or noises, by their classes."""
    names = [path.stem for path in (CONF / group).glob("*.yaml")]
    return {shipped(f"{group}/{name}")["_target_"].rpartition(".")[2]: name for name in names}


def method_place(name: str) -> int:
    order = shipped("view/base")["order"]
    return order.index(name) if name in order else len(order)


@dataclass(frozen=True)
class Catalogue:
    """The built-in configs, and those in a user's folder."""

    folder: str | Path | None = None

    def __post_init__(self) -> None:
        if self.folder and not Path(self.folder).is_dir():
            raise UsageError(f"--config-dir {self.folder} is not a folder")

    def own(self, group: str) -> dict[str, Path]:
        return {path.stem: path for path in sorted(Path(self.folder, group).glob("*.yaml"))} if self.folder else {}

    def label(self, group: str, name: str) -> str | None:
        config = read_yaml(own[name]) if name in (own := self.own(group)) else shipped(f"{group}/{name}")
        return str(config["label"]) if config.get("label") else None

    def views(self) -> dict[str, Path]:
        built_in, own = Catalogue(CONF).own("view"), self.own("view")
        for name in own.keys() & built_in.keys():
            raise UsageError(f"{own[name]} has the name of a built-in view; rename it")
        return {name: path for name, path in (built_in | own).items() if name != "base"}

    def descriptions(self) -> list[list[str]]:
        return [[f"view={name}", str(read_yaml(path).get("about", ""))] for name, path in self.views().items()]
