"""From a user's table to checked samples. Nothing is dropped or filled in unless a setting asks for it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from dagbench.data.dataset import MAX_NODES
from dagbench.data.samples import Samples
from dagbench.errors import UsageError, unknown
from dagbench.files.advice import Style, advice
from dagbench.files.arrays import TYPED, as_frame, read_typed
from dagbench.files.columns import MISSING, Column, holds_numbers, read_column
from dagbench.files.degenerate import check_shape
from dagbench.files.grid import MAX_COLUMNS, as_cells, read_cells, with_header
from dagbench.files.networks import READERS
from dagbench.files.numbers import NUMBER, decimal_mark
from dagbench.files.opening import Source
from dagbench.files.screening import Screening
from dagbench.graphs.graph import numbered
from dagbench.settings import Settings

Names = list[str | int] | str | None
SUMMARY = re.compile(r"(grand )?totals?|sum|mean|average", re.IGNORECASE)
STATISTIC = re.compile(rf"{SUMMARY.pattern}|count|median|sd|std|min|max|\d\d%", re.IGNORECASE)  # or a person's name
SAMPLE_NAME = re.compile(r"(cell|sample|subject|patient|obs|gsm|srr)[-_ .]?\d+", re.IGNORECASE)


class Reading(Settings):
    style: Style = "command"  # where the user types these settings, for advice; not itself one of them
    encoding: str = "utf-8"
    sheet: str | int | None = None
    header: bool | None = None  # whether the first row has names, if it is all numbers
    decimal: Literal["point", "comma"] | None = None
    transpose: bool | None = None  # whether the variables are in rows
    skip: list[int] | None = None  # lines that are no samples
    columns: Names = None
    exclude: Names = None
    categorical: Names = None
    na: list[str | int | float] | str | int | float | None = None
    missing: Literal["refuse", "drop"] = "refuse"
    repeats: Literal["refuse", "drop"] = "refuse"
    accept: list[Literal["extremes", "ids", "rows", "repeats", "matrix"]] | None = None  # doubts that are unfounded

    def advice(self, **settings: Any) -> str:
        """A list takes the place of the one that was given, so it includes that one."""
        lists = {key: as_list(getattr(self, key)) + new for key, new in settings.items() if isinstance(new, list)}
        return advice(self.style, **settings | {key: list(dict.fromkeys(values)) for key, values in lists.items()})

    def not_samples(self) -> UsageError:
        return UsageError(
            "the table is a correlation, covariance or adjacency matrix, not samples; give the rows that it was made "
            f"from. If these are real samples, give {self.advice(accept=['matrix'])}"
        )

    def table(self, data: str | Path | pd.DataFrame | np.ndarray) -> pd.DataFrame:
        """Named columns of numbers or text, indexed by line or column, or by position where there are none."""
        if not isinstance(data, str | Path):
            return self.from_frame(as_frame(data))
        narrowed = self.columns or self.exclude or self.transpose
        source = Source(
            Path(data), self.encoding, self.sheet, style=self.style, most_columns=MAX_COLUMNS if narrowed else MAX_NODES
        )
        if source.suffix in TYPED:
            return self.from_frame(as_frame(read_typed(source)))
        if source.suffix in READERS:
            raise UsageError(f"{source}: {source.suffix} is read as a graph, not as a table; save the samples as CSV")
        grid = self.without_skipped(read_cells(source))
        self.check_not_covariances(grid)
        if self.transpose:
            grid = grid.iloc[int(self.has_header(grid.iloc[:, 1:], source)) :]
            grid = pd.DataFrame(grid.to_numpy().T, range(1, grid.shape[1] + 1), dtype=object)
        grid.index.name = "column" if self.transpose else "line"
        if not self.has_header(grid, source):
            return grid.set_axis(numbered(grid.shape[1]), axis=1)
        table = with_header(grid, source)
        if "" in table and any(map(SUMMARY.fullmatch, table[""])):
            lines = [line for line, label in table[""].items() if STATISTIC.fullmatch(label)]
            remedy = self.advice(skip=lines)
            raise UsageError(f"{source}: line {lines[0]} is a summary of the other rows; give {remedy}")
        self.check_layout(table)
        return table.drop(columns="", errors="ignore")

    def from_frame(self, frame: pd.DataFrame) -> pd.DataFrame:
        if self.transpose:
            if frame.shape[1] and not holds_numbers(frame.iloc[:, 0]):
                frame = frame.set_index(frame.columns[0])
            frame = as_frame(frame.T.to_numpy() if isinstance(frame.index, pd.RangeIndex) else frame.T)
        if frame.columns.has_duplicates:
            raise UsageError(f"more than one column is called {frame.columns[frame.columns.duplicated()][0]}")
        table = self.without_skipped(frame.reset_index(drop=True).rename_axis("position"))
        for name in (name for name in frame if not holds_numbers(table[name])):
            table[name] = as_cells(table[[name]])[name]
        if frame.index.dtype.kind == "O" and len(frame) == len(table):
            self.check_layout(pd.concat([as_cells(frame.index.to_frame(False).iloc[:, :1]), table], axis=1))
        else:
            self.check_layout(table)
        table.attrs["categorical"] = [name for name in frame if isinstance(frame[name].dtype, pd.CategoricalDtype)]
        return table

    def without_skipped(self, table: pd.DataFrame) -> pd.DataFrame:
        table = table.drop(index=self.skip, errors="ignore") if self.skip else table
        if not table.size:
            check_shape(*table.shape)
        return table

    def has_header(self, grid: pd.DataFrame, source: Source) -> bool:
        if not grid.size:
            check_shape(*grid.shape)
        first = list(grid.iloc[0])
        if self.header is not None and not self.transpose:
            return self.header
        missing = MISSING | {str(mark).lower() for mark in as_list(self.na)}
        if not all(NUMBER.fullmatch(cell) or cell.lower() in missing for cell in first):
            below = grid.iloc[1:200].to_numpy()
            recurs = all(NUMBER.fullmatch(cell) or cell in column for cell, column in zip(first, below.T))
            measured = sum(bool(NUMBER.fullmatch(cell)) and not cell.isdigit() for cell in first) > len(first) / 2
            if not measured and not (recurs and any(map(NUMBER.fullmatch, first))):
                return True
        elif [cell for cell in first if cell] == [str(j) for j in range(len(first) - (first[0] == ""))]:
            return True  # pandas' default names
        elif not all(cell.isdigit() or not cell for cell in first):
            return False
        if self.header is not None:
            return self.header
        choices = f"{advice(self.style, header=True)} or {advice(self.style, header=False)}"
        raise UsageError(f"{source}: line {grid.index[0]} could be names or values; give {choices}")

    def check_not_covariances(self, grid: pd.DataFrame) -> None:
        """Tetrad's have the sample size, the names, and a triangle or a square."""
        if "matrix" in (self.accept or []) or not 3 <= len(grid) <= grid.shape[1] + 3:
            return
        counts = grid.to_numpy().astype(bool).sum(1)
        sized = counts[0] == 1 and grid.iloc[0, 0].isdigit() and len(grid) == grid.shape[1] + 2
        if sized or (len(grid) > 3 and set(np.diff(counts[1:])) in ({1}, {-1})):
            raise self.not_samples()

    def check_layout(self, table: pd.DataFrame) -> None:
        """What labels in the first column give away."""
        n, names, labels = len(table), list(table.columns[1:]), table.iloc[:, 0]
        if n < 2 or holds_numbers(labels) or NUMBER.fullmatch(labels.iloc[0]):
            return
        if n == len(names) and set(labels) == set(names) and "matrix" not in (self.accept or []):
            raise self.not_samples()
        turned = len(names) > n or all(map(SAMPLE_NAME.fullmatch, names))
        if self.transpose is None and self.columns is None and len(names) > 2 and turned and labels.is_unique:
            raise UsageError(
                f"the table has {n} named rows, such as {labels.iloc[0]}, and {len(names)} columns, such as "
                f"{names[0]}. Are the variables in rows? "
                f"Give {advice(self.style, transpose=True)} or {advice(self.style, transpose=False)}"
            )

    def samples(self, table: pd.DataFrame) -> Samples:
        """The chosen columns, as numbers and codes."""
        return self.screening(table).samples()

    def screening(self, table: pd.DataFrame, conditions: Column | None = None) -> Screening:
        chosen, excluded, categorical = (listed(n, table) for n in (self.columns, self.exclude, self.categorical))
        categorical += table.attrs.get("categorical", [])
        excluded += [conditions.name] if conditions else []
        table = table[[name for name in dict.fromkeys(chosen or table.columns) if name not in excluded]]
        check_shape(*table.shape)
        decimal, na = self.decimal_mark(table), [str(mark) for mark in as_list(self.na)]
        columns = [read_column(name, table[name], decimal, na, name in categorical) for name in table]
        return Screening(self, table, columns, conditions)

    def decimal_mark(self, table: pd.DataFrame) -> str | None:
        return decimal_mark(table.select_dtypes(exclude="number").to_numpy(), advice, self.decimal)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def listed(names: Names, columns: Iterable[str]) -> list[str]:
    wanted = [str(name) for name in as_list(names)]
    for name in wanted:
        if name not in columns:
            raise unknown("column", name, columns)
    return wanted
