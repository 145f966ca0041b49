"""Finding samples on which no method is defined: too few of them, or columns that determine each other."""

from collections.abc import Iterator

import numpy as np

from dagbench.data.dataset import MAX_NODES
from dagbench.data.samples import is_constant
from dagbench.errors import UsageError
from dagbench.files.artefacts import MIN_ROWS
from dagbench.files.gaps import pairwise_correlations

COLLINEAR = 1e-10  # the share of a variance that may be left unexplained
ARE_COLLINEAR = "these columns are collinear"


def check_shape(n: int, d: int) -> None:
    """Refuse n rows of d columns if they are too few or too many for a graph."""
    if n < 3 or not 2 <= d <= MAX_NODES:
        raise UsageError(
            f"there are {n} rows and {d} columns; at least 3 rows and 2 to {MAX_NODES:,} columns are needed"
        )


def degenerate(X: np.ndarray) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield each fault of samples, with the positions of the columns that have it and of those to leave out."""
    constant = is_constant(X)
    if constant.any():
        yield "these columns are constant", np.flatnonzero(constant), np.flatnonzero(constant)
    gap_counts = np.isnan(X).sum(0)
    kept = np.array([j for j in np.argsort(gap_counts, kind="stable") if not constant[j]])  # the fullest copy is kept
    if len(kept) < 2:
        return
    varying = X[:, kept] / np.nanmax(np.abs(X), 0)[kept]
    correlation = correlations_despite_gaps(varying) if gap_counts.any() else np.corrcoef(varying.T)
    copies = np.abs(correlation) > 1 - COLLINEAR
    is_later_copy = np.tril(copies, -1).any(1)
    if is_later_copy.any():
        yield "these columns are copies or multiples of each other", kept[copies.sum(0) > 1], kept[is_later_copy]
    tested, rows = ~is_later_copy, ~np.isnan(varying).any(1)  # only complete rows can show collinearity
    if rows.sum() <= tested.sum():
        return
    if not rows.all():
        tested &= ~is_constant(varying[rows])
        correlation = np.corrcoef(varying[rows].T)
    variances, axes = np.linalg.eigh(correlation[np.ix_(tested, tested)])
    if (relations := axes[:, variances < COLLINEAR]).size:  # the weighted sums of columns that do not vary
        is_involved = (np.abs(relations) > 1e-4).any(1)
        yield ARE_COLLINEAR, kept[tested][is_involved], kept[tested][redundant_columns(relations)]


def correlations_despite_gaps(X: np.ndarray) -> np.ndarray:
    """Return the columns' correlations, with 0 for a pair that shares so few rows that they could agree by chance."""
    correlation, shared = pairwise_correlations(X, X)
    counts = shared.diagonal()
    is_trusted = (shared >= MIN_ROWS) & (shared >= np.maximum.outer(counts, counts) / 2)
    return np.where(is_trusted | np.eye(len(counts), dtype=bool), correlation, 0)


def redundant_columns(relations: np.ndarray) -> list[int]:
    """Return a variable to leave out for each linear relation, by Gaussian elimination on (d, k) coefficients."""
    chosen = []
    while relations.size:
        relation, others = relations[:, 0], relations[:, 1:]
        pivot = int(np.flatnonzero(np.abs(relation) > 1e-4 * np.abs(relation).max())[-1])  # its last variable
        chosen.append(pivot)
        relations = others - np.outer(relation / relation[pivot], others[pivot])
    return sorted(chosen)
