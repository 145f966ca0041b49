"""The DataFrame with a row for each fit, from which every table, figure and listing is made.

A *key* is a column of this frame, a setting as `run` takes it, or `notes.NAME`. `column` returns any of them.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from dagbench.errors import unknown
from dagbench.graphs.metrics import METRICS, Metric
from dagbench.records.record import Record
from dagbench.report.catalogue import Catalogue, shipped
from dagbench.report.labels import joined, spelt
from dagbench.specs.identity import digest, flat
from dagbench.specs.shipped import CONF

# The numbers that a view can show beside the metrics, with their labels and decimals
TIMES = {"seconds": ("Seconds", 2), "cpu_seconds": ("Processor seconds", 3)}
MEASUREMENTS = TIMES | {"peak_mb": ("Peak MB", 0), "steps": ("Steps", 0), "cycle_removals": ("Cycle removals", 1)}
MEASUREMENTS |= {"var_sortability": ("Var-sortability", 2), "r2_sortability": ("R2-sortability", 2)}

ARROWS = ["right_arrows", "wrong_arrows", "open_edges"]  # the metrics that are shown for a partial truth
FIT_FIELDS = ["method", "data", "instance", "nodes", "samples", "scale", "seed", "status"]
RUN_FIELDS = ["var_sortability", "r2_sortability", "cpu_seconds", "peak_mb", "device", "id"]
NOTES = ["stop", "steps", "cycle_removals", "cyclic", "observational_rows"]
TAGS = ["control", "unrepeatable"]
PARTS = {"data.graph": "graph", "data.mechanism": "mechanism", "data.noise": "noise", "data.root_noise": "noise"}
ALIASES = {"data.nodes": "nodes", "data.instance": "instance", "prune": "method.prune"}


def metric_named(name: str) -> Metric:
    """Return a metric, or a measurement such as `seconds` in the form of a metric that has no better direction."""
    if name in MEASUREMENTS:
        label, decimals = MEASUREMENTS[name]
        return Metric(lambda graphs: None, label, None, decimals)
    if name not in METRICS:
        raise unknown("metric", name, [*METRICS, *MEASUREMENTS])
    return METRICS[name]


def has_partial_truth(fits: pd.DataFrame) -> bool:
    """Return whether some fit was scored against a partial truth, which leaves its SHD blank."""
    return bool((fits.shd.isna() & fits.nnz.notna()).any())


def canonical_key(key: str) -> str:
    """Return a key with any alias resolved, and without the `!` that negates a filter."""
    return ALIASES.get(key := key.removesuffix("!"), key)


def is_method_key(key: str) -> bool:
    """Return whether a key describes the method, as opposed to the data."""
    return canonical_key(key).startswith(("method", "tune")) or key in TAGS


@dataclass(eq=False)
class Config:
    """A method or a data set with the settings that it was run with. All fits that have these share one object."""

    part: str  # `method` or `data`
    name: str
    overrides: dict[str, Any]  # what the command changed in its YAML
    settings: dict[str, Any]  # all that decides its result, under dotted names
    keys: dict[str, Any]  # the same under the keys that `run` takes, with the defaults that records leave out


def config_of(record: Record, part: str) -> Config:
    """Return the Config of a record's method or of its data, as `part` says."""
    name, settings, overrides = getattr(record, part), record.settings[part], record.changes[part]
    preset = shipped("simulator" if settings.get("_target_") == "Simulator" else f"{part}/{name}")
    keys = flat(preset.get("neutral", {}) | settings, f"{part}.")  # records leave out settings at their neutral values
    for key, group in PARTS.items():  # a simulator's parts are stored by class, but typed by name
        if class_name := keys.get(f"{key}._target_"):
            keys[key] = names_by_class(group).get(class_name, class_name)
    keys = {"violation.strength": 0} | keys | flat(overrides, f"{part}.")
    # `violation` and `tune` are stored inside the data and the method, but typed on their own.
    keys = {re.sub(r"^(data\.(?=violation)|method\.(?=tune))", "", key): value for key, value in keys.items()}
    if "tune.trials" in keys:
        keys["tune.trials"] = len(keys["tune.trials"])
    keys = {key: simple(value) for key, value in keys.items() if not key.endswith("_target_")}
    return Config(part, name, overrides, flat(settings), keys | {tag: tag in record.tags for tag in TAGS})


@cache
def names_by_class(group: str) -> dict[str, str]:
    """Return the config names of the built-in graphs, mechanisms or noises, by the names of their classes."""
    return {shipped(f"{group}/{name}")["_target_"].rpartition(".")[2]: name for name in Catalogue(CONF).files(group)}


def simple(value: Any) -> Any:
    """Return a value that fits a table's cell: a list or a dict as text, and a file's hash by its first digits."""
    return re.sub(r"(sha256:\w{8})\w+", r"\1", str(value)) if isinstance(value, str | list | dict) else value


def variants(configs: Iterable[Config], shown: Collection[str] = ()) -> dict[Config, str]:
    """Return for each config the text that sets it apart from others of its name. Mostly that is empty.

    The text has its overrides, then any other setting in which it still differs from a config with those overrides.
    The keys that are `shown` elsewhere in a view are left out, and so is the size of the data.
    """
    shown_settings = {re.sub(r"^(method|data|tune)\.", "", key) for key in shown}
    alike = defaultdict(list)
    for config in configs:
        overrides = spelt({key: value for key, value in sorted(config.overrides.items()) if key not in shown_settings})
        alike[config.name, overrides, *map(config.keys.get, shown)].append(config)
    texts = {}
    for (_, spelt_overrides, *_), group in alike.items():
        names = {name for config in group for name in config.settings}
        names -= {"nodes", "samples"} if group[0].part == "data" else set()
        differing = sorted(name for name in names if len({repr(config.settings.get(name)) for config in group}) > 1)
        for config in group:
            texts[config] = joined(
                spelt_overrides, spelt({name: simple(config.settings.get(name)) for name in differing})
            )
    return texts


def frame_of(records: list[Record]) -> pd.DataFrame:
    """Return a row for each fit: its record's fields, scores and main notes, its configs, and what it ran on."""
    fields = [*FIT_FIELDS, *RUN_FIELDS, "seconds", "batch", "samples_hash", "kind"]
    field_values = pd.DataFrame(map(attrgetter(*fields), records), columns=fields, dtype=object)
    scores = pd.DataFrame([record.scores for record in records], columns=list(METRICS), dtype=float)
    fits = field_values.join(scores).assign(fit=field_values.index, record=np.fromiter(records, object))
    for name in NOTES:
        fits[name] = column(fits, f"notes.{name}")
    reasons = [record.error or record.reason for record in records]
    fits["error"] = pd.Series([text and text.strip().rpartition("\n")[2] for text in reasons], dtype=object)
    machines = [f"the study's {record.cpu}" if record.copied_from == "study" else record.cpu for record in records]
    fits["machine"] = pd.Series(machines, dtype=object)
    # The folder's own machine is that of its newest fit, if possible one that is not a copy.
    newest = max(fits.index, key=lambda row: (not records[row].copied_from, records[row].finished), default=None)
    fits["timed_elsewhere"] = fits.machine.notna() & (fits.machine != fits.machine.get(newest))
    for part in ("method", "data"):
        fits[f"{part}_config"] = configs = shared_configs(records, part)
        fits[f"{part}_variant"] = configs.map(variants(configs.unique()))
    # A fit that never ran may not know the size of its data, so it takes that of another on those data.
    settings_hash = fits.data_config.map({config: digest(config.settings) for config in fits.data_config.unique()})
    fits[["nodes", "samples"]] = fits.groupby(settings_hash)[["nodes", "samples"]].transform("first")
    return fits.join(data_sets(fits, settings_hash))


def shared_configs(records: list[Record], part: str) -> pd.Series:
    """Return each record's `method` or `data` as a Config. Records in which it is the same get the same object."""
    by_content: dict[str, Config] = {}
    by_cell: dict[tuple[str, str], Config] = {}  # a cell's records have equal settings, so only one is looked at
    for record in records:
        name = getattr(record, part)
        if (record.cell, name) not in by_cell:
            content = repr([name, record.settings[part], record.changes[part], part == "method" and record.tags])
            by_cell[record.cell, name] = by_content[content] = by_content.get(content) or config_of(record, part)
    return pd.Series([by_cell[record.cell, getattr(record, part)] for record in records], dtype=object)


def data_sets(fits: pd.DataFrame, settings_hash: pd.Series) -> pd.DataFrame:
    """Return for each fit a number for its `data_set`, one for its `unit`, and whether its samples are `seed_drawn`.

    Seeds that gave the same samples are one data set. A unit is what statistics count as one independent observation.
    A seed keeps its graph from one simulated setting to the next, so all that it draws is one unit. Data that no seed
    changes are one unit in all their scalings. `settings_hash` is that of each fit's data settings.
    """
    # A source is data with certain settings or, in a published collection, one of its data sets.
    source = settings_hash.groupby([settings_hash, fits.instance], dropna=False).ngroup()
    scaled_source = settings_hash.groupby([source, fits.scale]).ngroup()
    seed = pd.Series(pd.factorize(fits.seed, sort=True)[0])
    # A failed fit or an old record has no hash, so it takes that of another fit on the same source and seed.
    samples_hash = fits.samples_hash.groupby([scaled_source, seed]).transform("first")
    seed_drawn = varies_with_seed(fits, scaled_source, seed, samples_hash)

    # Samples are numbered by the lowest seed that drew them, or by -1 if no seed changes them.
    draw = seed.groupby([scaled_source, samples_hash]).transform("min").fillna(seed).where(seed_drawn, -1)
    data_set = settings_hash.groupby([scaled_source, draw]).ngroup()

    # Sources that gave the same samples are merged under the lowest of their numbers.
    lowest_with_same_samples = source.groupby(samples_hash).transform("min").fillna(source)
    merged_source = lowest_with_same_samples.groupby(source).transform("min")
    unit = draw.where(seed_drawn, -1 - merged_source)  # negative, so as not to be taken for a seed
    return pd.DataFrame({"data_set": data_set, "unit": unit, "seed_drawn": seed_drawn})


def varies_with_seed(fits: pd.DataFrame, source: pd.Series, seed: pd.Series, samples_hash: pd.Series) -> pd.Series:
    """Return for each fit whether its source of data gives other samples for another seed."""
    can_compare = seed.where(samples_hash.notna()).groupby(source).transform("nunique") > 1
    hashes_differ = samples_hash.groupby(source).transform("nunique") > 1
    # Without two seeds' hashes to compare, a generator is presumed to do so, and so are data with a chosen size.
    random = [c for c in fits.data_config.unique() if "samples" in c.settings or c.settings["_target_"] == "Generator"]
    return hashes_differ.where(can_compare, fits.data_config.isin(random) & fits.instance.isna())


def column(fits: pd.DataFrame, key: str) -> pd.Series:
    """Return each fit's value of a key, which is null where a fit has none."""
    if key in fits:
        return fits[key]
    if key.startswith("notes."):
        name = key.removeprefix("notes.")
        values = [simple(record.notes[name]) if name in record.notes else None for record in fits.record.to_numpy()]
    else:
        configs = fits.method_config if is_method_key(key) else fits.data_config
        values = [config.keys.get(key) for config in configs.to_numpy()]
    return pd.Series(values, fits.index, dtype=object)


def distinct(fits: pd.DataFrame, key: str) -> list[Any]:
    """Return the values that a key has: None if some fit has none, then the numbers, then the texts."""
    values = {None if pd.isna(value) else value for value in column(fits, key).unique().tolist()}
    return sorted(values, key=lambda value: (value is not None, isinstance(value, str), value))
