"""Finding samples on which no method is defined: too few of them, or columns that determine each other."""

from collections.abc import Iterator

import numpy as np

from dagbench.data.dataset import MAX_NODES
from dagbench.errors import UsageError

COLLINEAR = 1e-10  # the share of a variance that may be left unexplained


def check_shape(n: int, d: int) -> None:
    """Refuse n rows of d columns if they are too few or too many for a graph."""
    if n < 3 or not 2 <= d <= MAX_NODES:
        raise UsageError(
            f"there are {n} rows and {d} columns; at least 3 rows and 2 to {MAX_NODES:,} columns are needed"
        )


def degenerate(X: np.ndarray) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield each fault of finite samples, with the positions of the columns that have it and of those to leave out."""
    constant = (X[0] == X).all(0)
    if constant.any():
        yield "these columns are constant", np.flatnonzero(constant), np.flatnonzero(constant)
    left = np.flatnonzero(~constant)
    if len(left) < 2:
        return
    varying = X[:, left] if constant.any() else X
    correlation = np.corrcoef((varying / np.abs(varying).max(0)).T)
    copies = np.abs(correlation) > 1 - COLLINEAR
    later = np.tril(copies, -1).any(1)
    if later.any():
        yield "these columns are copies or multiples of each other", left[copies.sum(0) > 1], left[later]
    left, correlation = left[~later], correlation[np.ix_(~later, ~later)]
    if len(X) > len(left):
        variances, axes = np.linalg.eigh(correlation)
        if (null := axes[:, variances < COLLINEAR]).size:
            yield "these columns are collinear", left[(np.abs(null) > 1e-4).any(1)], left[redundant_columns(null)]


def redundant_columns(relations: np.ndarray) -> list[int]:
    """Return a variable to leave out for each linear relation, by Gaussian elimination on (d, k) coefficients."""
    chosen = []
    while relations.size:
        first, others = relations[:, 0], relations[:, 1:]
        last = int(np.flatnonzero(np.abs(first) > 1e-4 * np.abs(first).max())[-1])  # of the variables in it
        chosen.append(last)
        relations = others - np.outer(first / first[last], others[last])
    return sorted(chosen)
