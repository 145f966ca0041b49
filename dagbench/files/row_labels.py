"""The columns that `group=` and `time=` name, which label the rows and are no variables of the graph."""

import re

import numpy as np
import pandas as pd

from dagbench.errors import UsageError
from dagbench.files.grid import as_cells
from dagbench.files.numbers import decimal_mark, numbers
from dagbench.files.tables import TableOptions
from dagbench.files.variables import MISSING_AMONG_NUMBERS, Variable, read_variable

DAY_AND_MONTH = re.compile(r"^([A-Za-z]+,? )?(\d\d?)[-/.](\d\d?)(?:[-/.]|(?!\d))")  # either first, after any weekday


def filled_cells(column: pd.Series, missing_marks: set[str]) -> pd.Series:
    """Return the cells that are not missing, as text."""
    cells = as_cells(column.dropna().to_frame()).iloc[:, 0]
    return cells[(cells != "") & ~cells.str.lower().isin(missing_marks)]


def read_groups(column: pd.Series, missing_marks: set[str]) -> Variable:
    """Return the position of each row's label among all labels: numbers by size, then sorted text."""
    cells = filled_cells(column, missing_marks)
    labels = np.sort(cells.unique())
    labels = labels[np.argsort(numbers(labels, None), kind="stable")]
    positions = cells.map(pd.Series(range(len(labels)), labels))
    return Variable(str(column.name), positions.reindex(column.index).to_numpy(float), True)


def read_times(column: pd.Series, decimal: str | None, missing_marks: set[str], options: TableOptions) -> Variable:
    """Return a column of numbers as it is, and one of dates or times as the seconds since the earliest."""
    cells = filled_cells(column, missing_marks | MISSING_AMONG_NUMBERS)
    variable = read_variable(
        column, decimal or decimal_mark(cells.to_numpy(), options.advice, None), missing_marks, False
    )
    times = pd.Series(np.nan if variable.categorical else variable.values, column.index)
    if variable.text is not None and len(variable.text) < len(cells) / 2:  # numbers, with some stray text
        times[variable.text.index] = np.nan
    elif variable.categorical or variable.fault:
        dates = pd.to_datetime(month_first(cells, options), format="mixed", utc=True, errors="coerce")
        times = (dates - dates.min()).dt.total_seconds().reindex(column.index)
    if len(unreadable := cells[~np.isfinite(times[cells.index])]):
        raise UsageError(
            f"column {column.name} has '{unreadable.iloc[0][:40]}' at {column.index.name} {unreadable.index[0]}, which "
            "is no number, date or time; write it like 12.5, 2024-01-31 or 2024-01-31 14:05"
        )
    return Variable(variable.name, times.to_numpy(float))


def month_first(cells: pd.Series, options: TableOptions) -> pd.Series:
    """Return the dates with each month before its day. Ask for `dayfirst` if they do not show which is which."""
    first, second = (part.astype(int) for _, part in cells.str.extract(DAY_AND_MONTH)[[1, 2]].dropna().items())
    if first.empty:
        return cells
    dayfirst = bool((first > 12).any()) if options.dayfirst is None else options.dayfirst
    month = second if dayfirst else first
    if (month > 12).any():
        place, order = month.idxmax(), "day, then month" if dayfirst else "month, then day"
        raise UsageError(
            f"the dates in column {cells.name} are read as {order}, but {cells.index.name} {place} has "
            f"'{cells[place]}'; write them all one way, best like 2024-01-31"
        )
    if options.dayfirst is None and max(first.max(), second.max()) <= 12 and (first != second).any():
        place = (first != second).idxmax()
        raise UsageError(
            f"'{cells[place]}' in column {cells.name}, at {cells.index.name} {place}, could begin with the day or the "
            f"month; give {options.advice(dayfirst=True)} or {options.advice(dayfirst=False)}"
        )
    cells = cells.str.replace(DAY_AND_MONTH, r"\3/\2/" if dayfirst else r"\2/\3/", regex=True)
    return cells.str.replace(r"^(\d\d?)/(\d\d?)/(\d{4})", r"\3-\1-\2", regex=True)  # which is read much faster
