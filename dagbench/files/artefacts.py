"""Finding numbers in a table that are no measurements, such as codes for missing values, row numbers and totals."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from dagbench.files.numbers import is_whole
from dagbench.files.variables import MAX_LEVELS

NINES = [10.0**k - 1 for k in range(1, 10)]
CODES = [97, 98, 997, 998, 9998, 777, 888, 7777, 8888, 99.9, 999.9, 9999.9, 99.99, 999.99, 999.25, *NINES]
MISSING_CODES = [*CODES, *(-code for code in CODES), -1, -7, -8, -77, -88, -32768, 32767, 65535, 2**31 - 1]
IDENTIFIER = re.compile(r"(?i:(.*[_ .])?id|unnamed: \d+)|.*[a-z]I[Dd]")
UNIT = re.compile(r"(patient|subject|participant|person|animal)([_ .]?(no|nr|number))?", re.IGNORECASE)
TIME = re.compile(r"(.*[_ .])?(date|time|datetime|timestamp|day|week|month|quarter|period)", re.IGNORECASE)
CODE = re.compile(r"[^\W\d]+[-_ .]?\d+")  # such as P017
MIN_ROWS = 10  # in fewer, any of these patterns can be chance


def missing_codes(x: np.ndarray) -> list[float]:
    """Return the usual codes for a missing value, such as -999, that lie well outside the column's other values."""
    values, counts = np.unique(x, return_counts=True)
    is_code = np.isin(values, MISSING_CODES) | (np.abs(values) >= 1e20)
    others = values[~is_code]
    if len(x) < MIN_ROWS or len(others) < 2:
        return []
    low, high, is_varied = others[0], others[-1], len(others) >= MIN_ROWS
    distance = np.maximum(low - values, values - high)  # beyond the range of the other values
    is_level = (np.abs(values) <= 9) & (counts >= len(x) / 4) | (values == -1) & (not is_varied)  # as of a rating
    is_far = (distance >= high - low) | (is_varied & (counts > 2) & (distance > (high - low) / 5))
    has_wrong_sign = (low >= 0) & (values < 0) & ((values < -9) | (counts > 1) & (distance > (high - low) / 20))
    return values[is_code & ~is_level & (is_far | has_wrong_sign)].tolist()


def zero_coded(columns: list[np.ndarray]) -> list[int]:
    """Return the positions of the columns in which 0 seems to stand for a missing value. They hold no NaN.

    Each has a spike of zeros, and then an empty stretch below its many positive values, unlike counts or rainfall. In
    at least one, that stretch is wider than the lowest quarter of those values.
    """
    apart, is_far = [], False
    for j, x in enumerate(columns):
        if not 3 <= (x == 0).sum() < len(x) / 2 or x.min() < 0 or len(values := np.unique(x)[1:]) <= MAX_LEVELS:
            continue
        if values[0] > 3 * np.median(np.diff(values[:MIN_ROWS])):
            low, quartile = np.quantile(x[x > 0], [0.01, 0.25])
            apart.append(j)
            is_far |= low > quartile - low
    return apart if is_far else []


def names_units(name: str, cells: pd.Series) -> bool:
    """Return whether the cells are identifiers that repeat, as a patient's does, by their name or their form."""
    has_codes = all(CODE.fullmatch(str(cell)) for cell in cells.iloc[:100]) and cells.nunique() > MAX_LEVELS
    return bool(IDENTIFIER.fullmatch(name) or UNIT.fullmatch(name) or has_codes) and 2 < cells.nunique() < len(cells)


def is_identifier(name: str, x: np.ndarray, columns: Iterable[np.ndarray]) -> bool:
    """Return whether the column x counts the rows, is called `timestamp`, or is whole numbers called `id` or the like.

    1, 2, 3, ... is no row count if another of the table's `columns` has the same sum, as in a sorted table of ranks.
    """
    if len(x) < MIN_ROWS:
        return False
    if name.lower() == "timestamp" or (IDENTIFIER.fullmatch(name) and is_whole(x)):
        return len(pd.unique(x)) > 2
    return bool((np.diff(x) == 1).all()) and sum(np.nansum(column) == x.sum() for column in columns) == 1


def counts_levels(X: np.ndarray) -> bool:
    """Return whether the first row gives each column's number of levels, as in Benchpress's files."""
    if len(X) < MIN_ROWS or not X.size or not is_whole(X[0]) or not is_whole(X):
        return False
    excess = X[0] - X[1:].max(0)  # 1 if the levels are 0, 1, ... and the highest occurs
    return bool((X.min(0) >= 0).all() and (excess >= 1).all() and np.median(excess) == 1)


def first_summary(X: np.ndarray) -> int | None:
    """Return the position of a row, among the last five, that holds the sums or the means of all the rows above it."""
    for row in range(max(MIN_ROWS, len(X) - 5), len(X)):
        above = X[:row]
        for summary in (np.nansum, np.nanmean):
            matches = (abs(summary(x) - value) < 0.005 * np.nanstd(x) < np.inf for x, value in zip(above.T, X[row]))
            if X.shape[1] > 1 and all(matches) and not (above == X[row]).all(1).any():
                return row
    return None


def is_matrix_of_pairs(X: np.ndarray) -> bool:
    """Return whether X is symmetric like correlations, perhaps with one half blank, or has a graph's zero diagonal."""
    if not 2 <= len(X) == X.shape[1]:
        return False
    filled = np.where(np.isnan(X), X.T, X)
    return np.allclose(filled, filled.T, rtol=1e-3, atol=0) or not X.diagonal().any()


def copied_rows(X: np.ndarray) -> tuple[np.ndarray, bool]:
    """Return which rows repeat an earlier one, and whether the whole table is there several times.

    If it is, the rows of one table do not count as copies, even where they repeat each other.
    """
    hashes = pd.util.hash_pandas_object(pd.DataFrame(X), index=False)
    equal_rows = hashes.groupby(hashes.to_numpy(), sort=False)
    counts = equal_rows.transform("size").to_numpy()
    table_copies = np.gcd.reduce(counts) if equal_rows.ngroups > MAX_LEVELS else 1
    originals = counts // table_copies if table_copies > 1 else 1  # how many of a row's occurrences are no copies
    return equal_rows.cumcount().to_numpy() >= originals, bool(table_copies > 1)


def unlikely_repeats(X: np.ndarray) -> int:
    """Return how many rows repeat an earlier one, if they are 5% of the rows and chance does not explain it, else 0."""
    if (gaps := np.isnan(X)).any():  # a row with few values repeats by chance, so it does not count
        log_possible_rows = ~gaps @ np.log([len(pd.unique(x)) for x in X.T])
        X = X[~gaps.any(1) | (log_possible_rows > np.log(1000 * len(X)))]
    n = len(X)
    if not n or len(pd.unique(X[:, 0])) > 0.95 * n:
        return 0
    is_copy, table_is_repeated = copied_rows(X)
    copies = int(is_copy.sum())
    if copies < max(3, 0.05 * n) or n - copies < MIN_ROWS:
        return 0
    levels = np.array([len(pd.unique(x)) for x in X.T], dtype=float)
    continuous_columns = (levels > min((n - copies) / 2, 100)).sum()
    log_copies_by_chance = np.log(n * n / 2) - np.log(levels).sum()  # the pairs of rows, over the possible rows
    beyond_chance = continuous_columns > 1 and log_copies_by_chance < np.log(copies / 20)
    return copies if table_is_repeated or beyond_chance else 0
