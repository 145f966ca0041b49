"""The options for reading a table, and the step from a file or a frame to named columns."""

import os
import re
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import model_validator

from dagbench.data.dataset import MAX_NODES
from dagbench.errors import UsageError, unknown
from dagbench.files.advice import Style, advice
from dagbench.files.arrays import TYPED_SUFFIXES, read_typed
from dagbench.files.degenerate import check_shape
from dagbench.files.frames import as_frame, column_name
from dagbench.files.graph_formats import READERS
from dagbench.files.grid import MAX_COLUMNS, as_cells, read_cells, with_header
from dagbench.files.numbers import NUMBER
from dagbench.files.opening import Source
from dagbench.files.variables import MISSING_AMONG_NUMBERS, USUAL_MISSING_MARKS
from dagbench.graphs.graph import numbered
from dagbench.settings import Settings

type Names = list[Any] | str | int | None
type Mark = str | int | float
TOTAL = re.compile(r"(grand )?totals?|sum|mean|average", re.IGNORECASE)
STATISTIC = re.compile(rf"{TOTAL.pattern}|count|median|sd|std|min|max|\d\d%", re.IGNORECASE)
SAMPLE_NAME = re.compile(r"(cell|sample|subject|patient|gsm|srr)[-_ .]?\d+", re.IGNORECASE)


class TableOptions(Settings):
    """The settings for reading a table, which docs/own-data.md explains."""

    style: Style = "command"  # where the user types these settings, for advice; not itself one of them
    encoding: str = "utf-8"
    sheet: str | int | None = None
    header: bool | None = None  # whether the first row has names
    decimal: Literal["point", "comma"] | None = None
    dayfirst: bool | None = None  # whether 01/02/2024 is in February
    transpose: bool | None = None  # whether the variables are in rows
    skip: list[int] | None = None  # lines that are no samples
    columns: Names = None
    exclude: Names = None
    categorical: Names = None
    na: list[Mark | list[Mark]] | Mark | None = None  # a pair is a column and a mark that holds for it alone
    missing: Literal["auto", "refuse", "drop"] = "auto"  # `auto` keeps the gaps if the method can use them
    repeats: Literal["refuse", "drop"] = "refuse"
    accept: list[Literal["extremes", "ids", "rows", "repeats", "matrix"]] | None = None  # checks to overrule

    @model_validator(mode="before")
    @classmethod
    def in_plain_types(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """Convert the settings' tuples, arrays and paths to lists and text, before they are validated."""
        return plain(settings)

    def accepts(self, check: str) -> bool:
        """Return whether the user has overruled this input check."""
        return check in (self.accept or [])

    def advice(self, **settings: Any) -> str:
        """Return the settings as the user would type them. A list includes the items that were already given."""
        for key, value in settings.items():
            if isinstance(value, list):
                given = as_list(getattr(self, key))
                given = [column_name(item) if isinstance(item, list) and key != "na" else item for item in given]
                settings[key] = list({str(item): item for item in given + value}.values())
        return advice(self.style, **settings)

    def matrix_error(self) -> UsageError:
        """Return the error for a table that has a row for each variable and a column for each variable."""
        return UsageError(
            "the table is a correlation, covariance or adjacency matrix, not samples; give the rows that it was made "
            f"from. If these are real samples, give {self.advice(accept=['matrix'])}"
        )

    def missing_marks(self, typed: bool, name: str | None = None) -> set[str]:
        """Return the lower-case cells that stand for a missing value in all columns, or in the one with this name.

        Typed data have nulls, and need no marks.
        """
        usual = set() if typed else {""} if self.na == [] else USUAL_MISSING_MARKS
        marks = [item for item in as_list(self.na) if not isinstance(item, list)]
        marks += [mark for column, mark in self.column_marks if str(column) == name]
        return usual | {str(mark).lower() for mark in marks}

    @property
    def column_marks(self) -> list[list[Any]]:
        """The items of `na` that are a column and its own mark for a missing value."""
        pairs = [item for item in as_list(self.na) if isinstance(item, list)]
        if any(len(pair) != 2 for pair in pairs):
            example = advice(self.style, na=[-999, ["weight", 0]])
            raise UsageError(f"na lists marks, or pairs of a column and its mark, as in {example}")
        return pairs

    def table(self, data: Any) -> pd.DataFrame:
        """Return a file, a frame or an array as named columns.

        The index is named `line` or `column` for a file of text cells, and `position` for data that have types.
        """
        if not isinstance(data, str | os.PathLike):
            return self.from_frame(as_frame(data))
        most_columns = MAX_COLUMNS if self.columns or self.exclude or self.transpose else MAX_NODES
        source = Source(Path(data), self.encoding, self.sheet, style=self.style, most_columns=most_columns)
        if source.suffix in READERS:
            raise UsageError(f"{source}: {source.suffix} is read as a graph, not as a table; save the samples as CSV")
        is_typed = source.suffix in TYPED_SUFFIXES
        return self.from_frame(as_frame(read_typed(source))) if is_typed else self.from_cells(source)

    def from_cells(self, source: Source) -> pd.DataFrame:
        """Return the table in a text file or a spreadsheet, with every cell as text and without the rows' names."""
        grid = self.without_skipped(read_cells(source))
        starts_with_size = grid.iloc[0, 0].isdigit() and not any(grid.iloc[0, 1:])
        if starts_with_size and len(grid) == grid.shape[1] + 2 and not self.accepts("matrix"):  # Tetrad's covariances
            raise self.matrix_error()
        if self.transpose:
            if self.has_header(grid.iloc[:, 1:], source):  # which names the samples
                grid = grid.iloc[1:]
            grid = pd.DataFrame(grid.to_numpy().T, range(1, grid.shape[1] + 1), dtype=object)
        grid.index.name = "column" if self.transpose else "line"
        if not self.has_header(grid, source):
            return grid.set_axis(numbered(grid.shape[1]), axis=1)
        table = with_header(grid, source)
        if "" in table and any(map(TOTAL.fullmatch, table[""])):  # the unnamed column has the rows' names
            lines = [line for line, row_name in table[""].items() if STATISTIC.fullmatch(row_name)]
            remedy = self.advice(skip=lines)
            raise UsageError(f"{source}: line {lines[0]} is a summary of the other rows; give {remedy}")
        self.check_orientation(table.iloc[:, 0], table.columns[1:])
        return table.drop(columns="", errors="ignore")

    def from_frame(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return a frame as a table, with the variables in its columns and its rows indexed by position.

        Columns that are not numbers, durations or categories become text, and keep their nulls.
        """
        has_row_names = frame.shape[1] > 0 and frame.dtypes.iloc[0].kind in "OU"
        by_row_name = frame.set_index(frame.columns[0]) if has_row_names else frame
        if self.transpose:
            turned = by_row_name.T
            frame = as_frame(turned.to_numpy() if isinstance(by_row_name.index, pd.RangeIndex) else turned)
        self.check_orientation(by_row_name.index, by_row_name.columns)
        table = self.without_skipped(frame.reset_index(drop=True).rename_axis("position"))
        for name, column in table.items():
            if column.dtype.kind not in "iufm" and not isinstance(column.dtype, pd.CategoricalDtype):
                table[name] = as_cells(column.to_frame())[name].where(column.notna())
        return table

    def without_skipped(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the table without the rows in `skip`, and refuse it if nothing is left."""
        table = table.drop(index=self.skip, errors="ignore") if self.skip else table
        if not table.size:
            check_shape(*table.shape)  # which raises
        return table

    def has_header(self, grid: pd.DataFrame, source: Source) -> bool:
        """Return whether the first row has names, and ask for `header` if it could be names or values."""
        if not grid.size:
            check_shape(*grid.shape)  # which raises
        if self.header is not None and not self.transpose:
            return self.header
        first_row, columns_below = list(grid.iloc[0]), grid.iloc[1:200].to_numpy().T
        missing = self.missing_marks(typed=False) | MISSING_AMONG_NUMBERS
        numeric = [cell for cell in first_row if NUMBER.fullmatch(cell)]
        words = {j: cell for j, cell in enumerate(first_row) if cell not in numeric and cell.lower() not in missing}
        fractions = sum(not cell.isdigit() for cell in numeric)
        words_recur = all(cell in columns_below[j] for j, cell in words.items())  # as the labels of categories do
        default_names = [str(j) for j in range(len(first_row) - (first_row[0] == ""))]  # pandas writes 0, 1, 2, ...
        looks_like_names = words and fractions <= len(first_row) / 2 and not (numeric and words_recur)
        if looks_like_names or [cell for cell in first_row if cell] == default_names:
            return True
        if not words and not all(cell.isdigit() or not cell for cell in first_row):  # whole numbers could be names
            return False
        if self.header is not None:
            return self.header
        choices = f"{self.advice(header=True)} or {self.advice(header=False)}"
        raise UsageError(f"{source}: line {grid.index[0]} could be names or values; give {choices}")

    def check_orientation(self, row_names: pd.Series | pd.Index, names: pd.Index) -> None:
        """Ask for `transpose` if the rows have names, and the columns outnumber them or are named like samples."""
        seems_turned = len(names) > len(row_names) or all(map(SAMPLE_NAME.fullmatch, names))
        if self.transpose is not None or self.columns or len(row_names) < 2 or len(names) < 3 or not seems_turned:
            return
        first_name = next(iter(row_names))
        if isinstance(first_name, str) and not NUMBER.fullmatch(first_name) and row_names.is_unique:
            raise UsageError(
                f"the table has {len(row_names)} named rows, such as {first_name}, and {len(names)} columns, such as "
                f"{names[0]}. Are the variables in rows? "
                f"Give {self.advice(transpose=True)} or {self.advice(transpose=False)}"
            )


def plain(value: Any) -> Any:
    """Return a setting with lists, numbers and text in place of tuples, arrays, NumPy's scalars and paths."""
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    if pd.api.types.is_list_like(value):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def as_list(value: Any) -> list[Any]:
    """Return a setting that takes none, one or several items as a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def named_columns(setting: Names, table: pd.DataFrame) -> list[str]:
    """Return the names in a setting, after checking that the table has each."""
    names = [column_name(name) for name in as_list(setting)]
    for name in names:
        if name not in table:
            raise unknown("column", name, table.columns)
    return names
