"""The values that a key takes in a view, with their order and their names in print."""

import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from dagbench.report.folder import Fits
from dagbench.report.keys import PARTS, is_of_method, matches, value_order
from dagbench.report.labels import Key, joined, variants, word
from dagbench.report.views import View, items

SIZES = ("nodes", "samples")
NAMED = PARTS | {"violation": "violation"}  # the keys whose values are configs, and the groups of those


class Level(NamedTuple):
    """One value of a key."""

    value: Any  # for CSV and Python
    label: str  # for print


def heading(view: View, key: str) -> str:
    return view.labels.get(key, key.removeprefix("data.").removeprefix("method.").replace(".", " "))


def phrase(view: View, key: str, level: Level) -> str:
    """A label that can stand without its heading."""
    if level.value is None:
        return "" if is_of_method(key) else f"no {heading(view, key)}"
    if key in SIZES:
        return f"{level.label} {heading(view, key)}"
    is_name = key in (*NAMED, "method", "data", "metric", "scale")
    return level.label if is_name else f"{heading(view, key)}={level.label}"


Ranked = tuple[np.ndarray, dict[int, tuple[Any, Level]]]  # codes, and for each a value to sort by and its level


def ordered(codes: np.ndarray, ranked: dict[int, tuple[Any, Level]]) -> tuple[np.ndarray, list[Level]]:
    order = sorted(ranked, key=lambda code: ranked[code][0])
    positions = np.zeros(max(order) + 1, dtype=int)
    positions[order] = range(len(order))
    return positions[codes], [ranked[code][1] for code in order]


def place_in_filter(view: View, key: str, value: Any) -> int:
    """Names come in the order in which a filter lists them."""
    options = items(view.where.get(key, [])) if isinstance(value, str) else []
    return next((place for place, option in enumerate(options) if matches(value, option)), 0)


def plain(fits: Fits, view: View, key: str) -> Ranked:
    def label(value: Any) -> str:
        if value is None or value == "":
            return "none"
        group = NAMED.get(key)
        return view.labels.get(word(value)) or (group and fits.folder.catalogue.label(group, value)) or word(value)

    codes, values = fits.column(key)
    present = {code: values[code] for code in np.unique(codes)}
    return codes, {
        code: ((place_in_filter(view, key, value), value_order(value)), Level(value, label(value)))
        for code, value in present.items()
    }


def names(fits: Fits, view: View, part: str, shown: list[str]) -> Ranked:
    """A method or a data set by its name, and by all that sets it apart which no key shows."""
    own = [
        key
        for key in shown
        if is_of_method(key) == (part == "method") and key in fits.folder.cell_keys - {part, *SIZES}
    ]

    def elsewhere(cell: Key) -> dict[str, Any]:
        return {re.sub(r"^(method|data|tune)\.", "", key): fits.folder.settings[cell].get(key) for key in own}

    def variant(cell: Key, rest: str) -> str:
        scale = "raw" if part == "method" or "scale" in shown else fits.folder.settings[cell]["scale"]
        return joined(f"{part}_variant" not in shown and rest, scale != "raw" and f"scale={scale}")

    rests = variants(list(fits.heads.values()), part, elsewhere)
    codes, pairs = fits.by_cell({cell: (head[part], variant(cell, rests[cell])) for cell, head in fits.heads.items()})
    labels, ranked = labels_of(fits, view, part), {}
    for code, (name, rest) in enumerate(pairs):
        listed_at = (view.order.index(name) if name in view.order else len(view.order)) if part == "method" else 0
        label = view.labels.get(value := joined(name, rest)) or joined(labels[name], rest)
        ranked[code] = (
            (place_in_filter(view, part, name), listed_at, labels[name], naturally(rest)),
            Level(value, label),
        )
    return codes, ranked


def naturally(text: str) -> list[Any]:
    """So that k=2 comes before k=10."""
    return [float(part) if k % 2 else part for k, part in enumerate(re.split(r"(\d+\.?\d*)", text))]


def labels_of(fits: Fits, view: View, part: str) -> dict[str, str]:
    """Each name in print. Two never share one."""
    recorded = {head[part]: head.get("label") if part == "method" else None for head in fits.heads.values()}
    labels = {
        name: view.labels.get(name) or fits.folder.catalogue.label(part, name) or label or name
        for name, label in recorded.items()
    }
    users = Counter(labels.values())
    return {
        name: label if users[label] == 1 or label == name else f"{label} ({name})" for name, label in labels.items()
    }
