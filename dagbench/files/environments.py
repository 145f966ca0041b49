"""The column that says under which condition each row was gathered, and what each condition acted on."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from dagbench.errors import UsageError, some, unknown
from dagbench.files.columns import NO_LABEL, Column
from dagbench.files.grid import as_cells, read_cells, with_header
from dagbench.files.numbers import numbers
from dagbench.files.opening import Source, normalized
from dagbench.files.text import unescaped


def spelt(values: list[Any], decimal: str | None = None) -> list[str]:
    """Labels as text, with one spelling for a number: 1.0 and 01 are 1."""
    texts = np.array([normalized(str(value)).strip() for value in values], dtype=object)
    return [f"{x:.15g}" if np.isfinite(x) else text for text, x in zip(texts, numbers(texts, decimal))]


def read_environments(column: pd.Series, decimal: str | None, na: list[Any]) -> tuple[Column, list[str]]:
    """Each row's place among the labels, and the labels: numbers by size, then text by the alphabet."""
    codes, cells = pd.factorize(as_cells(column.to_frame()).iloc[:, 0])
    texts, missing = spelt(list(cells), decimal), NO_LABEL | {mark.lower() for mark in spelt(na)}
    labels = sorted({text for text in texts if text.lower() not in missing})
    labels = [labels[k] for k in np.argsort(numbers(np.array(labels, dtype=object), None), kind="stable")]
    if len({label.lower() for label in labels}) < len(labels):
        raise UsageError(f"column {column.name} has labels that differ only in case, among {some(labels, 20)}")
    places = pd.Series(range(len(labels)), labels, dtype=float).reindex(texts).to_numpy()
    return Column(str(column.name), places[codes], categorical=True), labels


def read_targets(source: Source) -> dict[str, list[str]]:
    """A table as `export` writes it: a line for each environment and target, with no target if it acted on nothing."""
    table = with_header(read_cells(source), source).rename(columns=str.lower)
    if not table.columns.is_unique or not {"environment", "target"} <= set(table):
        raise UsageError(f"{source} needs one column called environment and one called target; it has {some(table)}")
    targets: dict[str, list[str]] = defaultdict(list)
    for label, name in zip(table["environment"], table["target"]):
        targets[unescaped(label)] += [] if name.lower() in ("", "na") else [unescaped(name)]
    return targets


def by_label(targets: dict[Any, list[str]], labels: list[str]) -> dict[str, list[str]]:
    """Under the labels of the table. Case plays no part, as `true` in a setting is no text."""
    known = {label.lower(): label for label in labels}
    found: dict[str, list[str]] = defaultdict(list)
    for key, names in zip(spelt(list(targets)), targets.values()):
        if key.lower() not in known:
            raise UsageError(f"targets: {unknown('environment', key, labels)}")
        found[known[key.lower()]] += names
    return found
