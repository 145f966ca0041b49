"""A KEY is a column of `dagbench results` or a setting. Here are a record's keys, and how their values compare."""

import re
from collections.abc import Callable
from operator import methodcaller
from typing import Any

from dagbench.records.fits import Row
from dagbench.report.catalogue import part_names, shipped
from dagbench.report.labels import brief, last_line, machine_of, word
from dagbench.report.listings import FIT_COLUMNS, NOTE_COLUMNS
from dagbench.specs.identity import flat

PARTS = {"data.graph": "graph", "data.mechanism": "mechanism", "data.noise": "noise", "data.root_noise": "noise"}
ALIASES = {"data.nodes": "nodes", "data.instance": "instance", "prune": "method.prune"}
FIT_KEYS = {*FIT_COLUMNS, *NOTE_COLUMNS, "error", "machine", "batch"}


def canonical_key(key: str) -> str:
    """Without a filter's `!`."""
    return ALIASES.get(key := key.removesuffix("!"), key)


def is_of_method(key: str) -> bool:
    return canonical_key(key).startswith(("method", "tune")) or key in ("control", "unrepeatable")


def settings_by_key(record: Row) -> dict[str, Any]:
    """What all the fits of a cell share, under the keys that `run` takes."""
    keys = {key: record[key] for key in ("method", "data", "nodes", "samples", "scale")}
    keys |= {tag: tag in record.get("tags", []) for tag in ("control", "unrepeatable")}
    for part in ("method", "data"):
        settings = record["settings"][part]
        preset = shipped("simulator" if settings.get("_target_") == "Simulator" else f"{part}/{record[part]}")
        keys |= flat(preset.get("neutral", {}) | settings, f"{part}.")
        for key, group in PARTS.items():
            if target := keys.get(f"{key}._target_"):
                keys[key] = part_names(group).get(target, target)
        keys |= flat(record["changes"][part], f"{part}.")
    keys = {re.sub(r"^(data\.(?=violation)|method\.(?=tune))", "", key): value for key, value in keys.items()}
    if "tune.trials" in keys:
        keys["tune.trials"] = len(keys["tune.trials"])
    keys = {"violation": None, "violation.strength": 0, "tune": None} | keys
    return {key: hashable(brief(value)) for key, value in keys.items() if not key.endswith("_target_")}


def fit_value(key: str) -> Callable[[Row], Any]:
    """For a key in which the fits of a cell can differ."""
    if key in NOTE_COLUMNS or key.startswith("notes."):
        name = key.removeprefix("notes.")
        return lambda record: hashable(notes[name]) if name in (notes := record.get("notes", ())) else None
    return {"error": last_line, "machine": machine_of}.get(key, methodcaller("get", key))


def hashable(value: Any) -> Any:
    return str(value) if isinstance(value, list | dict) else value


def matches(value: Any, wanted: Any) -> bool:
    """Text stands for the number, the range, the truth value or the null that it spells."""
    text = word(wanted)
    if value is None or value == "":
        return text.lower() in ("", "null", "none")
    if isinstance(value, str | bool):
        return word(value) == (text.lower() if isinstance(value, bool) else text)
    low, _, high = text.partition("..")
    try:
        return float(low) <= value <= float(high or low)
    except ValueError:
        return False


def value_order(value: Any) -> tuple:
    return value is not None, isinstance(value, str), 0 if value is None else value
