"""The column that says under which condition each row was gathered, and what each condition acted on."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from dagbench.errors import UsageError, some, unknown
from dagbench.files.grid import read_cells, with_header
from dagbench.files.numbers import numbers
from dagbench.files.opening import Source, normalized
from dagbench.files.text import unescaped
from dagbench.files.variables import Variable, spelling_fault


def as_labels(values: list[Any], decimal: str | None = None) -> list[str]:
    """Return the values as text, with one spelling for each number: 1.0 and 01 are both 1."""
    texts = np.array([normalized(str(value)).strip() for value in values], dtype=object)
    return [f"{x:.15g}" if np.isfinite(x) else text for text, x in zip(texts, numbers(texts, decimal))]


def read_environments(column: pd.Series, decimal: str | None, missing_marks: set[str]) -> tuple[Variable, list[str]]:
    """Return a variable with the position of each row's label, and the labels: numbers by size, then sorted text."""
    codes, cells = pd.factorize(column)
    texts, missing = as_labels(list(cells), decimal), set(as_labels(list(missing_marks)))
    labels = sorted({text for text in texts if text.lower() not in missing})
    labels = [labels[k] for k in np.argsort(numbers(np.array(labels, dtype=object), None), kind="stable")]
    if fault := spelling_fault(labels):
        raise UsageError(f"column {column.name} {fault}")
    positions = pd.Series(range(len(labels)), labels, dtype=float).reindex(texts).to_numpy()
    return Variable(str(column.name), pd.api.extensions.take(positions, codes, allow_fill=True), True), labels


def read_targets(source: Source) -> dict[str, list[str]]:
    """Return each environment's targets, from a table as `export` writes it. A blank target means that it has none."""
    table = with_header(read_cells(source), source).rename(columns=str.lower)
    if not table.columns.is_unique or not {"environment", "target"} <= set(table):
        raise UsageError(f"{source} needs one column called environment and one called target; it has {some(table)}")
    targets: dict[str, list[str]] = defaultdict(list)
    for label, name in zip(table["environment"], table["target"]):
        targets[unescaped(label)] += [] if name.lower() in ("", "na") else [unescaped(name)]
    return targets


def by_label(targets: dict[Any, list[str]], labels: list[str]) -> dict[str, list[str]]:
    """Return each environment's targets under its label as the table spells it, and refuse an unknown one."""
    known = {label.lower(): label for label in labels}  # case is ignored, as a setting turns `true` into True
    found: dict[str, list[str]] = defaultdict(list)
    for key, names in zip(as_labels(list(targets)), targets.values()):
        if key.lower() not in known:
            raise UsageError(f"targets: {unknown('environment', key, labels)}")
        found[known[key.lower()]] += names
    return found
