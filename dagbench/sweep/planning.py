"""Expanding a command line into cells, each of which is one method on one data setting.

Hydra's own sweeper composes every job afresh, and rejects a setting that one job lacks. Here each method and
data set is composed once, and a setting goes to the cells that have it.
"""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from dagbench.errors import UsageError, some, unknown
from dagbench.runs.options import Options
from dagbench.settings import checked
from dagbench.specs.cell import Cell
from dagbench.specs.identity import flat
from dagbench.specs.spec import Spec
from dagbench.sweep.configs import GROUPS, Configs, resolved
from dagbench.sweep.experiments import changes_other_configs, grids_of, selecting
from dagbench.sweep.overrides import Overrides, added_keys, only_value, parse, values_of
from dagbench.sweep.point import CELL_GROUPS, CELL_KEYS, MAX_FITS, GridPoint

MAX_CELLS = 20_000
METHOD_KEYS = ("method", "prune", "tune")  # with the keys below them, these configure the method


class SweepOptions(Options):
    """The settings that hold for a whole sweep."""

    reuse: str | None = Field(min_length=1)  # `study`, or a folder


@dataclass
class Sweep:
    """What a command line asks to be fitted, and how."""

    cells: list[Cell]
    options: SweepOptions
    launch_overrides: list[str]  # those that Hydra needs to configure a launcher
    baselines: list[Cell]  # the experiment's own methods, which `method=` has replaced: copied by reuse=, never fitted


def method_spec(configs: Configs, overrides: Sequence[str]) -> Spec:
    """Return the one method that `method=`, `method.KEY=`, `prune=` and `tune=` configure."""
    given = parse(overrides)
    for key, override in given.items():
        if key.partition(".")[0] not in METHOD_KEYS:
            raise unknown("setting", key, METHOD_KEYS)
        if override.is_sweep_override():
            raise UsageError(f"{override.input_line} lists several values; give one, and run it once for each")
    point = GridPoint(configs, [], {key: override.value() for key, override in given.items()}, added_keys(given))
    method = point.method_alone()
    refuse_unused(given, [point])
    return method


def plan(configs: Configs, arguments: Sequence[str], multirun: bool = False) -> Sweep:
    """Return the sweep that KEY=VALUE arguments ask for. Only with `multirun` may a key have several values."""
    given = parse(arguments)
    for override in given.values():
        if override.is_sweep_override() and not multirun:
            raise UsageError(f"{override.input_line} lists several values; add -m to sweep over them")
    for_launcher = [str(given.pop(key).input_line) for key in list(given) if re.match(r"(hydra|cluster)\b", key)]
    experiments = values_of(configs, given.pop("experiment")) if "experiment" in given else [None]
    given_options = {key: only_value(given.pop(key)) for key in list(given) if key in SweepOptions.model_fields}
    grids = [(experiment, grid) for experiment in experiments for grid in grids_of(configs, experiment)]

    points, cells = expand(configs, grids, given)
    refuse_unused(given, points)

    defaults = configs.load(*selecting(experiments[-1]))
    settings = resolved({key: given_options.get(key, defaults[key]) for key in SweepOptions.model_fields})
    options = checked(SweepOptions, settings | {"out": str(settings["out"] or "")})

    baselines = []  # the experiment's methods that `method=` has replaced, for reuse= to copy
    if options.reuse and "method" in given:
        data_overrides = {key: value for key, value in given.items() if key.partition(".")[0] not in METHOD_KEYS}
        grids_with_methods = [(name, grid) for name, grid in grids if "method" in grid]
        _, experiment_cells = expand(configs, grids_with_methods, data_overrides)
        baselines = [cell for key, cell in experiment_cells.items() if key not in cells]
    return Sweep(list(cells.values()), options, selecting(experiments[-1]) + for_launcher, baselines)


def expand(
    configs: Configs, grids: list[tuple[Any, Overrides]], command_line: Overrides
) -> tuple[list[GridPoint], dict[tuple, Cell]]:
    """Return every combination of values in the experiments' grids, and the distinct method and data pairs (cells).

    The command line's overrides replace a grid's values. A key of a grid that has no effect is refused.
    """
    all_points, fit_count = [], 0
    cells: dict[tuple, Cell] = {}
    for experiment, grid in grids:
        base = selecting(experiment) if changes_other_configs(configs, experiment) else []
        points = grid_points(configs, base, grid | command_line)
        for point in points:
            cell = point.cell()
            if (fit_count := fit_count + len(cell.replicates)) > MAX_FITS:
                raise UsageError(f"the sweep is above the limit of {MAX_FITS:,} fits")
            key = cell.key, *((spec.name, *spec.own.roots) for spec in cell.specs)
            merged = cells.setdefault(key, cell)  # points that differ only in their seeds are one cell
            merged.replicates = list(dict.fromkeys(merged.replicates + cell.replicates))
        if experiment:
            excused = command_line.keys() | keys_for_replaced_configs(configs, base, grid, command_line)
            try:
                refuse_unused({key: value for key, value in grid.items() if key not in excused}, points)
            except UsageError as error:
                raise UsageError(f"experiment={experiment}: {error}") from None
        all_points += points
    return all_points, cells


def grid_points(configs: Configs, base: list[str], axes: Overrides) -> list[GridPoint]:
    """Return a point for each combination of the values in `axes`. The `base` overrides select any experiment."""
    values = [values_of(configs, override) for override in axes.values()]
    if not 0 < (count := math.prod(map(len, values))) <= MAX_CELLS:
        raise UsageError(f"the sweep has {count:,} combinations of settings; it needs 1 to {MAX_CELLS:,}")
    return [GridPoint(configs, base, dict(zip(axes, each)), added_keys(axes)) for each in itertools.product(*values)]


def keys_for_replaced_configs(configs: Configs, base: list[str], grid: Overrides, command_line: Overrides) -> set[str]:
    """Return the keys of an experiment's grid that may go unused, as the command line selects another config.

    If it says `method=pc`, then the settings of the grid's own methods are no mistake, although PC lacks them.
    """
    keys: set[str] = set()
    for group in grid.keys() & command_line.keys() & set(CELL_GROUPS):
        for name in filter(None, values_of(configs, grid[group])):
            keys |= flat(configs.load(*base, f"{group}={name}")[group], f"{group}.").keys() | added_keys(grid)
            # The new method may give no weights to prune, and the new data may not be simulated, as a violation needs.
            keys |= {"prune", "violation", *(key for key in grid if key.startswith("violation."))}
    return keys


def refuse_unused(overrides: Overrides, points: list[GridPoint]) -> None:
    """Refuse an override that has no effect on any of the points, and `tune=` unless it tunes all of them."""
    if untuned := dict.fromkeys(point.names["method"] for point in points if point.goes_untuned):
        raise UsageError(
            f"tune= needs a `space` in each method's YAML, so {some(untuned)} would go untuned. "
            "Give each a `space`, or fit them in another sweep, without tune="
        )
    used = set().union(*(point.used for point in points))
    for key, override in overrides.items():
        if key == "prune" and override.value() is not None and "method.prune" not in used:
            methods = ", ".join(dict.fromkeys(point.names["method"] for point in points))
            raise UsageError(f"prune= needs a method that gives edge weights, unlike {methods}")
        if key == "violation" and override.value() is not None and key not in used:
            raise UsageError("violation= needs a set from dagbench's simulator, such as data=linear_gauss")
        if key.startswith("violation.") and "violation" not in used:
            raise UsageError(f"{key} needs a violation of simulated data, as in data=gp violation=outliers")
        if key in SweepOptions.model_fields:
            raise UsageError(f"{key} takes one value for the whole sweep, so it belongs outside `grids:`")
        if key not in used and key not in CELL_KEYS:
            group = key.partition(".")[0]
            in_group = {name for point in points for name in point.offered if name.startswith(f"{group}.")}
            raise unknown("setting", key, in_group or {*CELL_KEYS, *GROUPS, *SweepOptions.model_fields})
