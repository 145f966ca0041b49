"""Expanding Hydra overrides into cells.

Hydra's own sweeper composes every job afresh and rejects a setting that one job lacks. Here each method and
data set is composed once, and a setting goes to the cells that have it.
"""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, Quote, QuotedString

from dagbench.errors import UsageError, unknown
from dagbench.runs.cell import RESERVED, Cell, Choice, Replicate, canonical
from dagbench.runs.options import Options
from dagbench.settings import checked
from dagbench.sweep.configs import CONFIG_ERRORS, GROUPS, Configs, one_line, resolved
from dagbench.sweep.own import with_defaults, with_files
from dagbench.sweep.search import Config, RandomSearch

MAX_SEEDS = 100_000
MAX_FITS = 1_000_000
MAX_CELLS = 20_000
SCALES = ("raw", "standardized", "iscm")
CELL_KEYS = ("method", "data", "tune", "seed", "scale", "prune")  # the rest say how to run, and cannot be swept


@dataclass
class Sweep:
    cells: list[Cell]
    options: Options
    launch_overrides: list[str]  # those that Hydra needs to configure a launcher


def plan(configs: Configs, arguments: Sequence[str], multirun: bool = False) -> Sweep:
    given = parse(arguments)
    for override in given.values():
        if override.is_sweep_override() and not multirun:
            raise UsageError(f"{override.input_line} lists several values; add -m to sweep over them")
    launch = [str(given.pop(key).input_line) for key in list(given) if re.match(r"(hydra|cluster)\b", key)]
    experiments = values_of(configs, given.pop("experiment")) if "experiment" in given else [None]
    settings = {key: only_value(given.pop(key)) for key in list(given) if key in Options.model_fields}
    planner = Planner(configs)
    for experiment in experiments:
        base = [f"experiment={experiment}"] if experiment else []
        config = configs.load(*base)
        # An experiment that only lists grids changes no other config, so those need not be composed again.
        affecting = base if experiment and configs.file(f"experiment/{experiment}").keys() - {"about", "grids"} else []
        for grid in config["grids"] or [config["hydra"]["params"] or {}]:
            planner.add_grid(affecting, parse([f"{key}={values}" for key, values in grid.items()]) | given)
    planner.check_all_used(given)
    config = resolved({key: settings.get(key, config[key]) for key in Options.model_fields})
    options = checked(Options, config | {"out": str(config["out"] or "")})
    return Sweep(list(planner.cells.values()), options, base + launch)


def parse(arguments: Sequence[str]) -> dict[str, Override]:
    overrides = {}
    for argument in arguments:
        key, _, value = argument.partition("=")
        if re.fullmatch(r"out|data\.(path|truth)", key) and not re.search(r"^['\"\[]|,|\$\{", value):
            argument = f"{key}={QuotedString(value, Quote.single).with_quotes()}"  # a path, whatever is in it
        try:
            override = OverridesParser.create().parse_override(argument)
        except CONFIG_ERRORS as error:
            raise UsageError(
                f"cannot read '{argument}' as KEY=VALUE: {one_line(error).split(' See http')[0]}"
            ) from error
        if override.is_delete():
            raise UsageError(f"{argument}: a setting can be changed, but not deleted")
        overrides[override.key_or_group] = override
    return overrides


def values_of(configs: Configs, override: Override) -> list[Any]:
    if not override.is_sweep_override():
        return [override.value()]
    if isinstance(glob := override.value(), Glob):
        return glob.filter(configs.names(override.key_or_group))
    if not override.is_discrete_sweep():
        raise UsageError(f"{override.input_line}: list the values, or use range()")
    values = list(itertools.islice(override.sweep_iterator(), MAX_SEEDS + 1))
    return [Override._convert_value(value) for value in values]


def only_value(override: Override) -> Any:
    if override.is_sweep_override():
        raise UsageError(f"{override.input_line}: {override.key_or_group} takes one value for the whole sweep")
    return override.value()


def whole_numbers(key: str, value: Any) -> list[int]:
    """3, 0..9 (inclusive) or [1,5] as a list."""
    span = re.fullmatch(r"(\d{1,10})\.\.(\d{1,10})", str(value))
    numbers = range(int(span[1]), int(span[2]) + 1) if span else value if isinstance(value, list) else [value]
    if len(numbers) > MAX_SEEDS:
        raise UsageError(f"{key}: {len(numbers):,} values are above the limit of {MAX_SEEDS:,}")
    if not numbers or not all(type(number) is int and 0 <= number < 2**32 for number in numbers):
        raise UsageError(f"{key}={value}: give whole numbers below 2^32, as in 3, 0..9 or [1,5]")
    return list(numbers)


def leaves(config: dict[str, Any], prefix: str) -> Iterator[str]:
    for key, value in config.items():
        if isinstance(value, dict) and key != "space":
            yield from leaves(value, f"{prefix}{key}.")
        elif key != "_target_":
            yield prefix + key


class Planner:
    def __init__(self, configs: Configs) -> None:
        self.configs = configs
        self.cells: dict[str, Cell] = {}
        self.fits = 0
        self.offered = {*CELL_KEYS, *GROUPS, *Options.model_fields}  # settings that some cell has
        self.used: set[str] = set()

    def add_grid(self, base: list[str], axes: dict[str, Override]) -> None:
        values = [values_of(self.configs, override) for override in axes.values()]
        if not 0 < (count := math.prod(map(len, values))) <= MAX_CELLS:
            raise UsageError(f"the sweep has {count:,} combinations of settings; it needs 1 to {MAX_CELLS:,}")
        added = {key for key, override in axes.items() if override.is_add() or override.is_force_add()}
        for point in itertools.product(*values):
            self.add(self.cell(base, dict(zip(axes, point)), added))

    def add(self, cell: Cell) -> None:
        self.fits += len(cell.replicates)
        if self.fits > MAX_FITS:
            raise UsageError(f"the sweep is above the limit of {MAX_FITS:,} fits")
        known = self.cells.setdefault(cell.key, cell)
        known.replicates = list(dict.fromkeys(known.replicates + cell.replicates))

    def cell(self, base: list[str], point: dict[str, Any], added: set[str]) -> Cell:
        config = self.configs.load(*base)
        names = config.pop("hydra")["choices"]
        for group in ("method", "data", "tune"):
            if point.get(group) is not None:
                names[group] = str(point[group])
                config[group] = self.configs.load(*base, f"{group}={names[group]}")[group]
            if group != "tune":
                config[group] = with_defaults(group, names[group], config[group])
            self.offered |= {key for key in leaves(config.get(group) or {}, f"{group}.") if is_setting(key)}
        changes: dict[str, dict[str, Any]] = {"method": {}, "data": {}, "tune": {}}
        prune = point.get("prune", config["prune"])
        given = point | ({} if prune is None else {"method.prune": prune})
        for key, value in given.items():
            if key in ("seed", "scale"):
                config[key] = value
            elif key.partition(".")[0] in changes and "." in key and is_setting(key):
                self.apply(config, changes, key, value, key in added)
        written = {key: config.get(key) for key in CELL_KEYS}
        config = resolved(written)
        method, data = (with_files(group, config[group], self.configs.folder) for group in ("method", "data"))
        if config["tune"] and method.get("space"):
            method["tune"], fixed = self.search(written, config["tune"] | {"space": method["space"]}, given)
            changes["method"] |= {**fixed, "tune": names["tune"], **changes["tune"]}
            self.used.add("tune")
        if config["scale"] not in SCALES:
            raise unknown("scale", str(config["scale"]), SCALES)
        instances = whole_numbers("data.instance", data.pop("instance")) if "instance" in data else [None]
        seeds = whole_numbers("seed", config["seed"])
        if len(instances) * len(seeds) > MAX_FITS:
            raise UsageError(f"the sweep is above the limit of {MAX_FITS:,} fits")
        for column in ("instance", "nodes", "samples"):  # these have columns of their own
            changes["data"].pop(column, None)
        return Cell(
            Choice(names["method"], method, changes["method"]),
            Choice(names["data"], data, changes["data"]),
            config["scale"],
            [Replicate(seed, instance) for instance in instances for seed in seeds],
        )

    def search(self, config: Config, tune: Config, given: Config) -> tuple[Config, Config]:
        """The `tune` setting of an unresolved config's method, and the settings that `given` keeps out of it."""

        def method_with(point: Config) -> Config:
            method = resolved(config | {"method": config["method"] | point})["method"]
            return with_files("method", method, self.configs.folder)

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

    def check_all_used(self, given: dict[str, Override]) -> None:
        methods = ", ".join(dict.fromkeys(cell.method.name for cell in self.cells.values()))
        for key, override in given.items():
            if key == "prune" and override.value() is not None and "method.prune" not in self.used:
                raise UsageError(f"prune= needs a method that gives edge weights, unlike {methods}")
            if key == "tune" and override.value() is not None and key not in self.used:
                raise UsageError(f"tune= needs a method with a `space` in its YAML, unlike {methods}")
            if key not in self.used and key not in CELL_KEYS:
                group = key.partition(".")[0] + "."
                near = [name for name in self.offered if name.startswith(group)]
                raise unknown("setting", key, near or [name for name in self.offered if "." not in name])


def is_setting(key: str) -> bool:
    return key.split(".")[1] not in (RESERVED - {"prune"}) | {"_target_"}
