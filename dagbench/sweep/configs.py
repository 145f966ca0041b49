"""Finding and loading configs through Hydra, with none of its global state."""

import copy
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from dagbench.errors import UsageError, unknown
from dagbench.specs.identity import Config, canonical
from dagbench.specs.shipped import CONF

GROUPS = ("method", "data", "violation", "experiment", "tune", "cluster")
CONFIG_ERRORS = (HydraException, OmegaConfBaseException, yaml.YAMLError)


class Configs:
    """The built-in configs, and those in a user's folder. `names(group)` lists a group's YAML files."""

    def __init__(self, folder: str | Path | None = None) -> None:
        """Set up Hydra's loader for conf/ and the user's --config-dir, and cache what it lists, composes and reads."""
        version.setbase("1.3")
        self.folder = Path(folder).absolute() if folder else None
        search_path = create_config_search_path(str(CONF))
        if self.folder:
            if not self.folder.is_dir():
                raise UsageError(f"--config-dir {folder} is not a folder")
            search_path.prepend("command-line", f"file://{self.folder}", SearchPathQuery(provider="schema"))
            for path in self.folder.glob("*/*.yaml"):
                if (CONF / path.relative_to(self.folder)).exists():
                    raise UsageError(f"{path} has the name of a built-in config and would be ignored; rename it")
        self.loader = ConfigLoaderImpl(search_path)
        self.names = cache(lambda group: sorted(self.loader.get_group_options(group)))
        self.cached = cache(lambda overrides: plain_values(self.compose(overrides)))
        self.read = cache(self.loader.repository.load_config)

    def compose(self, overrides: Sequence[str]) -> DictConfig:
        """Return the whole config that Hydra composes under these overrides."""
        for override in overrides:
            group, _, name = override.partition("=")
            if group in GROUPS and name not in self.names(group):
                raise unknown(group, name, self.names(group))
        try:
            with warnings.catch_warnings(action="ignore"):
                return self.loader.load_configuration("config", list(overrides), RunMode.MULTIRUN)
        except (*CONFIG_ERRORS, ValueError) as error:
            raise UsageError(one_line(error)) from error

    def load(self, *overrides: str) -> Config:
        """Return a copy of the composed config as plain values, with interpolations left as they are."""
        return copy.deepcopy(self.cached(overrides))

    def file(self, path: str) -> Any:
        """Return one YAML file as it stands, without those that it extends."""
        try:
            return self.read(path).config  # type: ignore[union-attr]
        except CONFIG_ERRORS as error:
            raise UsageError(one_line(error)) from error

    def built_in(self, group: str, name: str) -> Config:
        """Return the named config if it is built in, else the first built-in one of its class and algorithm, or {}."""
        config = self.cached((f"{group}={name}",))[group]
        if is_shipped(group, name):
            return config
        code = class_and_algorithm(config)
        for candidate in self.names(group) if "_target_" in config else []:
            if is_shipped(group, candidate) and class_and_algorithm(self.file(f"{group}/{candidate}")) == code:
                return self.built_in(group, candidate)
        return {}

    def descriptions(self) -> list[list[str]]:
        """Return a row for each YAML file: the override that selects it, such as `method=pc`, and its `about` line."""
        keys = ("method", "data", "data.graph", "data.mechanism", "data.noise", "violation", "experiment")
        groups = {key: key.removeprefix("data.") for key in keys}
        return [
            [f"{key}={name}", self.file(f"{group}/{name}").get("about", "")]
            for key, group in groups.items()
            for name in self.names(group)
        ]


def plain_values(config: DictConfig) -> Config:
    """Return a composed config as dicts. Under `hydra` it keeps only the chosen YAML names and the sweeper's grid."""
    values: Any = OmegaConf.to_container(config)
    hydra = values.pop("hydra")
    return values | {"hydra": {"choices": hydra["runtime"]["choices"], "params": hydra["sweeper"]["params"]}}


def class_and_algorithm(config: Config) -> Config:
    """Return the settings that say which code a config runs, as they count in an identity."""
    return canonical({key: config.get(key) for key in ("_target_", "algorithm")})


def launcher_name(config: DictConfig) -> str:
    """Return the class name of the Hydra launcher that a composed config selects."""
    return config.hydra.launcher._target_.rpartition(".")[2]


def is_shipped(group: str, name: str) -> bool:
    """Return whether dagbench comes with a config of this name."""
    return (CONF / group / f"{name}.yaml").exists()


def resolved(config: Config) -> Config:
    """Return the config with each interpolation, such as ${data.nodes}, replaced by its value."""
    if "${" not in repr(config):  # OmegaConf is slow, and interpolations are rare
        return config
    try:
        return OmegaConf.to_container(OmegaConf.create(config), resolve=True)  # type: ignore[return-value]
    except CONFIG_ERRORS as error:
        raise UsageError(one_line(error)) from error


def one_line(error: Exception) -> str:
    """Return one of Hydra's messages on one line, without its list of search paths."""
    return " ".join(str(error).split("Config search path")[0].split())
