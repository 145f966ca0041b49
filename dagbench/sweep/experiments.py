"""Reading an experiment's grids, and refusing anything in its file that would be ignored."""

from typing import Any

from dagbench.errors import UsageError, unknown
from dagbench.sweep.configs import GROUPS, Configs
from dagbench.sweep.overrides import Overrides, parse


def grids_of(configs: Configs, experiment: str | None) -> list[Overrides]:
    """Return each of the experiment's grids as overrides. Without an experiment, there is one empty grid."""
    config = configs.load(*selecting(experiment))
    if "experiment" in config:
        raise UsageError(f"experiment/{experiment}.yaml needs the first line `# @package _global_`")
    for key in sorted(config.keys() - configs.load().keys() - {"about", *GROUPS}):
        if "." in str(key):
            raise UsageError(f"experiment={experiment}: `{key}` belongs in one of its `grids:`")
        raise UsageError(f"experiment={experiment}: {unknown('key', str(key), configs.load())}")
    grids: Any = config["grids"] or [{}]
    if not isinstance(grids, list) or not all(isinstance(grid, dict) for grid in grids):
        raise UsageError(f"experiment={experiment}: `grids` is a list, and each of its items maps keys to values")
    in_all_grids = config["hydra"]["params"] or {}
    return [parse([f"{key}={values}" for key, values in (in_all_grids | grid).items()]) for grid in grids]


def selecting(experiment: str | None) -> list[str]:
    """Return the Hydra overrides that select the experiment, if there is one."""
    return [f"experiment={experiment}"] if experiment else []


def changes_other_configs(configs: Configs, experiment: str | None) -> bool:
    """Return whether the experiment sets anything beside its grids. If not, no config has to be composed again."""
    return bool(experiment and configs.file(f"experiment/{experiment}").keys() - {"about", "grids"})
