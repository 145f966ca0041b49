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
    kept = np.flatnonzero(~constant)
    if len(kept) < 2:
        return
    varying = X[:, kept] if constant.any() else X
    correlation = np.corrcoef((varying / np.abs(varying).max(0)).T)
    copies = np.abs(correlation) > 1 - COLLINEAR
    is_later_copy = np.tril(copies, -1).any(1)
    if is_later_copy.any():
        yield "these columns are copies or multiples of each other", kept[copies.sum(0) > 1], kept[is_later_copy]
    kept, correlation = kept[~is_later_copy], correlation[np.ix_(~is_later_copy, ~is_later_copy)]
    if len(X) > len(kept):
        variances, axes = np.linalg.eigh(correlation)
        if (relations := axes[:, variances < COLLINEAR]).size:  # the weighted sums of columns that do not vary
            is_involved = (np.abs(relations) > 1e-4).any(1)
            yield "these columns are collinear", kept[is_involved], kept[redundant_columns(relations)]


def redundant_columns(relations: np.ndarray) -> list[int]:
    """Return a variable to leave out for each linear relation, by Gaussian elimination on (d, k) coefficients."""
    chosen = []
    while relations.size:
        relation, others = relations[:, 0], relations[:, 1:]
        pivot = int(np.flatnonzero(np.abs(relation) > 1e-4 * np.abs(relation).max())[-1])  # its last variable
        chosen.append(pivot)
        relations = others - np.outer(relation / relation[pivot], others[pivot])
    return sorted(chosen)
