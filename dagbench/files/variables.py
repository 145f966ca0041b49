"""Reading one column of a table as numbers or as categories."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dagbench.data.samples import ColumnKind
from dagbench.errors import some
from dagbench.files.grid import as_cells
from dagbench.files.numbers import YES_OR_NO, is_whole, numbers

USUAL_MISSING_MARKS = {"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "?", "*", "."}  # of text files
# These are missing values among numbers, but labels among labels.
MISSING_AMONG_NUMBERS = {"none", "missing", "n.a.", "-", "--", "\u2013", "\u2014"}
MAX_LEVELS = 20
DATE_OR_TIME = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d\d?:\d\d")
HAS_DATES = "has dates or times"


@dataclass
class Variable:
    """A column as numbers, or the reason why it cannot be one of a graph's variables."""

    name: str
    values: np.ndarray  # a number or a category's code for each row, and NaN for any other cell
    categorical: bool = False
    text: pd.Series | None = None  # the cells that have text, if others have numbers
    fault: str = ""

    @property
    def kind(self) -> ColumnKind:
        """The variable's kind. It is discrete if it has only a few different values, all of them whole numbers."""
        if self.categorical:
            return "categorical"
        return "discrete" if is_whole(known := self.known) and len(pd.unique(known)) <= MAX_LEVELS else "continuous"

    @property
    def known(self) -> np.ndarray:
        """The values that are not missing."""
        return self.values[~np.isnan(self.values)]


def as_matrix(variables: list[Variable], n: int) -> np.ndarray:
    """Return the variables' values as the columns of an (n, d) array, even if d is 0."""
    return np.array([variable.values for variable in variables]).reshape(len(variables), n).T


def read_variable(column: pd.Series, decimal: str | None, missing_marks: set[str], categorical: bool) -> Variable:
    """Return a column as numbers or category codes. `missing_marks` are the lower-case cells that mean no value."""
    name = str(column.name)
    if isinstance(column.dtype, pd.CategoricalDtype):
        cells = as_cells(column.to_frame())[name].where(column.notna())
        if column.cat.ordered:
            is_missing = cells.isna() | cells.str.lower().isin(missing_marks)
            return Variable(name, np.where(is_missing, np.nan, column.cat.codes), categorical)
        column, categorical = cells, True
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    is_numeric = column.dtype.kind in "iuf"
    values = column.to_numpy(float, na_value=np.nan) if is_numeric else numbers(column.to_numpy(na_value=""), decimal)
    no_number = np.isnan(values)
    missing_codes = numbers(np.array(list(missing_marks - USUAL_MISSING_MARKS), dtype=object), None)  # such as -999
    is_missing_code = np.isin(values, missing_codes)
    values = np.where(is_missing_code, np.nan, values)
    if not is_numeric and no_number.any():
        words = column[no_number].dropna().str.lower()
        # Where the usual marks apply, words such as "none" are gaps too, unless the column has other text.
        gaps = (
            missing_marks | MISSING_AMONG_NUMBERS
            if missing_marks >= USUAL_MISSING_MARKS and not categorical
            else missing_marks
        )
        if len(text := column.loc[words.index[~words.isin(gaps)]]):
            labels = column[~is_missing_code].drop(words.index[words.isin(missing_marks)], errors="ignore")
            return variable_of_labels(labels.reindex(column.index), text, values, categorical)
    return Variable(name, category_codes(values) if categorical else values, categorical)


def variable_of_labels(labels: pd.Series, text: pd.Series, values: np.ndarray, categorical: bool) -> Variable:
    """Return a column that has text as a categorical variable, or with the fault that speaks against it.

    `labels` are all its cells, `text` those that are no numbers, and `values` the numbers of the others.
    """
    name, has_numbers = str(labels.name), not np.isnan(values).all()
    yes_or_no = {cell: YES_OR_NO.get(cell.lower()) for cell in text.unique()}
    if not has_numbers and set(yes_or_no.values()) == {0, 1}:
        return Variable(name, labels.map(yes_or_no).to_numpy(float), True)
    if categorical:
        return Variable(name, category_codes(labels), True)
    fault = why_no_categories(labels, text, has_numbers)
    return Variable(name, values if fault else category_codes(labels), not fault, text if has_numbers else None, fault)


def why_no_categories(labels: pd.Series, text: pd.Series, has_numbers: bool) -> str:
    """Return what speaks against reading a column's labels as categories, or ''. `text` are those that are no numbers.

    Categories are few, and recur. So 1, 2, 3 and 4plus are categories, but not if 4plus occurs only once.
    """
    example = f"such as '{text.iloc[0][:40]}' at {text.index.name} {text.index[0]}"
    levels = labels.nunique()
    too_many = levels > min(MAX_LEVELS, max(2, labels.count() / 2))
    if DATE_OR_TIME.match(text.iloc[0]):
        return f"{HAS_DATES}, {example}"
    counts = text.value_counts().items()
    has_stray = any(count == 1 or cell == text.name or cell.startswith("#") for cell, count in counts)  # as in #DIV/0!
    if has_numbers and (too_many or has_stray):
        return f"has text among its numbers, {example}"
    if too_many:
        return f"has text with {levels:,} different values, {example}"
    return spelling_fault(sorted(labels.dropna().unique()))


def spelling_fault(labels: list[str]) -> str:
    """Return a description if two of the distinct labels differ only in case, character width or a final dot, or ''."""
    plain = {unicodedata.normalize("NFKC", label).lower().rstrip(".") for label in labels}
    return f"has labels that differ only in case or form, among {some(labels, 20)}" if len(plain) < len(labels) else ""


def category_codes(labels: np.ndarray | pd.Series) -> np.ndarray:
    """Return 0, 1, ... for the labels in sorted order, and NaN for a missing one."""
    codes = pd.factorize(labels, sort=True)[0]
    return np.where(codes < 0, np.nan, codes)
