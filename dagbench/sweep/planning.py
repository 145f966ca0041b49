"""Expanding Hydra overrides into cells.

Hydra's own sweeper composes every job afresh and rejects a setting that one job lacks. Here each method and
data set is composed once, and a setting goes to the cells that have it.
"""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from dagbench.errors import UsageError, unknown
from dagbench.runs.options import Options
from dagbench.settings import checked
from dagbench.specs.cell import Cell, Replicate
from dagbench.specs.identity import canonical, digest, flat, without_neutral
from dagbench.specs.spec import DESCRIPTIVE, RESERVED, Spec
from dagbench.sweep.configs import GROUPS, Configs, resolved
from dagbench.sweep.experiments import Grid, affecting, choosing, grids_of
from dagbench.sweep.overrides import only_value, parse, values_of, whole_numbers
from dagbench.sweep.search import Config, RandomSearch
from dagbench.sweep.simulation import PART_GROUPS, is_simulated, settings_of, with_parts
from dagbench.user.configs import Locator, with_defaults

MAX_FITS = 1_000_000
MAX_CELLS = 20_000
SCALES = ("raw", "standardized", "iscm")
PARTS = ("method", "data")
OWN_COLUMNS = ("instance", "nodes", "samples")  # settings of the data that tables give a column each
CHOICES = (*PARTS, "violation", "tune")
METHOD_KEYS = ("method", "prune", "tune")
CELL_KEYS = (*CHOICES, "seed", "scale", "prune")  # the rest say how to run, and cannot be swept


class SweepOptions(Options):
    reuse: str | None = Field(min_length=1)  # `study`, or a folder


@dataclass
class Sweep:
    cells: list[Cell]
    options: SweepOptions
    launch_overrides: list[str]  # those that Hydra needs to configure a launcher
    baselines: list[Cell]  # what `method=` has replaced in an experiment: reused where held, and never fitted


def plan(configs: Configs, arguments: Sequence[str], multirun: bool = False) -> Sweep:
    given = parse(arguments)
    for override in given.values():
        if override.is_sweep_override() and not multirun:
            raise UsageError(f"{override.input_line} lists several values; add -m to sweep over them")
    launch = [str(given.pop(key).input_line) for key in list(given) if re.match(r"(hydra|cluster)\b", key)]
    experiments = values_of(configs, given.pop("experiment")) if "experiment" in given else [None]
    settings = {key: only_value(given.pop(key)) for key in list(given) if key in SweepOptions.model_fields}
    planner = Planner(configs)
    for experiment in experiments:
        for grid in grids_of(configs, experiment):
            planner.add_grid(experiment, grid, given)
    planner.check_used(given)
    config = configs.load(*choosing(experiment))
    config = resolved({key: settings.get(key, config[key]) for key in SweepOptions.model_fields})
    options = checked(SweepOptions, config | {"out": str(config["out"] or "")})
    replaced = own_cells(configs, experiments, given) if options.reuse and "method" in given else {}
    baselines = [cell for key, cell in replaced.items() if key not in planner.cells]
    return Sweep(list(planner.cells.values()), options, choosing(experiment) + launch, baselines)


def own_cells(configs: Configs, experiments: list[Any], given: Grid) -> dict[tuple[str, str, str], Cell]:
    """The methods that the experiments list, set as they set them, on the data and seeds that are `given`."""
    planner = Planner(configs)
    of_data = {key: override for key, override in given.items() if key.partition(".")[0] not in METHOD_KEYS}
    for experiment in experiments:
        for grid in grids_of(configs, experiment):
            if "method" in grid:
                planner.add_grid(experiment, grid, of_data)
    return planner.cells


class Planner:
    def __init__(self, configs: Configs) -> None:
        self.configs = configs
        self.locators = {part: Locator(part, configs.folder) for part in PARTS}
        self.cells: dict[tuple[str, str, str], Cell] = {}
        self.fits = 0
        self.offered = {*CELL_KEYS, *GROUPS, *SweepOptions.model_fields}  # settings that some cell has
        self.used: set[str] = set()

    def add_grid(self, experiment: str | None, grid: Grid, given: Grid) -> None:
        """A grid's own keys are checked on its own choices, which the command line may have replaced."""
        axes, base, used_before = grid | given, affecting(self.configs, experiment), self.used
        values = [values_of(self.configs, override) for override in axes.values()]
        if not 0 < (count := math.prod(map(len, values))) <= MAX_CELLS:
            raise UsageError(f"the sweep has {count:,} combinations of settings; it needs 1 to {MAX_CELLS:,}")
        added = {key for key, override in axes.items() if override.is_add() or override.is_force_add()}
        self.used = set()
        for point in itertools.product(*values):
            self.add(self.cell(base, dict(zip(axes, point)), added))
        used = set(self.used)
        for group in grid.keys() & given.keys() & set(CHOICES):
            for name in filter(None, values_of(self.configs, grid[group])):
                config = self.configs.load(*base, f"{group}={name}")[group]
                self.used |= {*flat(config, f"{group}."), *added, "tune", "violation", "method.prune"}
        try:
            self.check_used({key: override for key, override in grid.items() if key not in given})
        except UsageError as error:
            raise UsageError(f"experiment={experiment}: {error}") from None
        self.used = used_before | used

    def add(self, cell: Cell) -> None:
        self.fits += len(cell.replicates)
        if self.fits > MAX_FITS:
            raise UsageError(f"the sweep is above the limit of {MAX_FITS:,} fits")
        known = self.cells.setdefault((cell.key, cell.method.name, cell.data.name), cell)
        known.replicates = list(dict.fromkeys(known.replicates + cell.replicates))

    def cell(self, base: list[str], point: dict[str, Any], added: set[str]) -> Cell:
        config = self.configs.load(*base)
        names = config.pop("hydra")["choices"]
        for group in CHOICES:
            if group == "violation" and point.get(group, "") is None:
                config.pop(group, None)
            elif point.get(group) is not None:
                names[group] = str(point[group])
                config[group] = self.configs.load(*base, f"{group}={names[group]}")[group]
            if group in PARTS:
                config[group] = self.own_description(group, names[group], config[group])
            self.offered |= set(filter(is_setting, flat(config.get(group) or {}, f"{group}.")))
        presets = {part: self.preset(part, names[part]) for part in PARTS}
        changes = {part: differences(config[part], presets[part]) for part in PARTS}
        changes |= {"tune": {}, "violation": {}}
        if is_simulated(config["data"]):
            point = self.choose_parts(config, changes["data"], point)
        else:
            config.pop("violation", None)
        prune = point.get("prune", config["prune"])
        given = point | ({} if prune is None else {"method.prune": prune})
        for key, value in given.items():
            if key in ("seed", "scale"):
                config[key] = value
            elif key.partition(".")[0] in changes and "." in key and is_setting(key):
                self.apply(config, changes, key, value, key in added)
        written = {key: config.get(key) for key in CELL_KEYS}
        config = resolved(written)
        method, data = (self.locators[part].absolute(config[part]) for part in PARTS)
        if config["tune"] and method.get("space"):
            method["tune"], fixed = self.search(written, config["tune"] | {"space": method["space"]}, given)
            changes["method"] |= {**fixed, "tune": names["tune"], **changes["tune"]}
            self.used.add("tune")
        if config["violation"]:
            data["violation"] = settings_of("violation", names["violation"], config["violation"])
            shown = {"strength": canonical(data["violation"].get("strength"))} | changes["violation"]
            changes["data"] |= {"violation": names["violation"], **flat(shown, "violation.")}
            self.used.add("violation")
        if config["scale"] not in SCALES:
            raise unknown("scale", str(config["scale"]), SCALES)
        instances = whole_numbers("data.instance", data.pop("instance")) if "instance" in data else [None]
        seeds = whole_numbers("seed", config["seed"])
        if len(instances) * len(seeds) > MAX_FITS:
            raise UsageError(f"the sweep is above the limit of {MAX_FITS:,} fits")
        for column in OWN_COLUMNS:
            changes["data"].pop(column, None)

        def spec(part: str, config: Config) -> Spec:
            return Spec(names[part], config, changes[part], version(presets[part]), self.locators[part].files(config))

        replicates = [Replicate(seed, instance) for instance in instances for seed in seeds]
        return Cell(spec("method", method), spec("data", data), config["scale"], replicates)

    def choose_parts(self, config: Config, changes: Config, point: Config) -> Config:
        """Put in the parts that are chosen by name, and return the rest of `point`, which may then adjust them."""
        named = {key: name for key in PART_GROUPS if isinstance(name := point.get(f"data.{key}"), str)}
        before, after = (with_parts(self.configs, config["data"], given) for given in ({}, named))
        if canonical(after) != canonical(before):
            changes |= named
        config["data"], taken = after, {f"data.{key}" for key in named}
        self.offered |= {*filter(is_setting, flat(after, "data.")), *(f"data.{key}" for key in PART_GROUPS)}
        self.used |= taken
        return {key: value for key, value in point.items() if key not in taken}

    def preset(self, part: str, name: str) -> Config:
        return with_defaults(part, name, self.configs.cached((f"{part}={name}",))[part])

    def own_description(self, part: str, name: str, config: Any) -> Config:
        """A config that extends another does not take its label."""
        config = with_defaults(part, name, config)
        if "label" in config and "label" not in self.configs.file(f"{part}/{name}"):
            del config["label"]
        return config

    def search(self, config: Config, tune: Config, given: Config) -> tuple[Config, Config]:
        """The `tune` setting of an unresolved config's method, and the settings that `given` keeps out of it."""

        def method_with(point: Config) -> Config:
            return self.locators["method"].absolute(resolved(config | {"method": config["method"] | point})["method"])

        search = checked(RandomSearch, tune, "tune")
        fixed = {name: canonical(given[key]) for name in search.space if (key := f"method.{name}") in given}
        return {"criterion": search.criterion, "trials": search.draw(method_with, fixed)}, fixed

    def apply(self, config: dict[str, Any], changes: dict[str, Any], key: str, value: Any, add: bool) -> None:
        """Set `key`, if this cell has it or it is being added. What reads it then checks it."""
        group, *path, name = key.split(".")
        node = config.get(group)
        for part in path:
            node = node.get(part) if isinstance(node, dict) else None
        if isinstance(node, dict) and (name in node or add):
            self.used.add(key)
            if name not in node or node[name] != value:
                changes[group][key.partition(".")[2]] = canonical(value)
            node[name] = value

    def check_used(self, axes: Grid) -> None:
        methods = ", ".join(dict.fromkeys(cell.method.name for cell in self.cells.values()))
        for key, override in axes.items():
            if key == "prune" and override.value() is not None and "method.prune" not in self.used:
                raise UsageError(f"prune= needs a method that gives edge weights, unlike {methods}")
            if key == "tune" and override.value() is not None and key not in self.used:
                raise UsageError(f"tune= needs a method with a `space` in its YAML, unlike {methods}")
            if key == "violation" and override.value() is not None and key not in self.used:
                raise UsageError("violation= needs a set from dagbench's simulator, such as data=linear_gauss")
            if key.startswith("violation.") and "violation" not in self.used:
                raise UsageError(f"{key} needs a violation of simulated data, as in data=gp violation=outliers")
            if key in SweepOptions.model_fields:
                raise UsageError(f"{key} takes one value for the whole sweep, so it belongs outside `grids:`")
            if key not in self.used and key not in CELL_KEYS:
                group = key.partition(".")[0] + "."
                near = [name for name in self.offered if name.startswith(group)]
                raise unknown("setting", key, near or [name for name in self.offered if "." not in name])


def is_setting(key: str) -> bool:
    return key.split(".")[1] not in (RESERVED - {"prune"}) | {"_target_"}


def differences(config: Config, preset: Config) -> Config:
    """What an experiment's file has changed."""
    plain = flat(preset)
    changed = {key: value for key, value in flat(config).items() if key not in plain or plain[key] != value}
    return {key: canonical(value) for key, value in changed.items() if is_setting(f".{key}")}


def version(preset: Config) -> str:
    """Files have versions of their own, so where they are is left out."""
    unplaced = {key: value for key, value in preset.items() if key not in {*DESCRIPTIVE, "file", "command"}}
    for column in OWN_COLUMNS:
        unplaced.pop(column, None)
    return digest(canonical(without_neutral(unplaced, preset.get("neutral", {}))))
