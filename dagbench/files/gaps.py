"""Statistics of a table that has missing cells, or gaps."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from dagbench.data.samples import standardize
from dagbench.files.variables import MAX_LEVELS, Variable

FALSE_NOTES = 0.01  # the chance that a table whose cells are missing completely at random gets a note
MIN_EXPECTED = 10  # rows, for the normal approximation


def pairwise_correlations(A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the correlation of each column of A with each of B, and the number of rows that have both values.

    Each correlation is over those rows. It is 0 if either column is constant there.
    """
    in_a, in_b = (~np.isnan(A)).astype(float), (~np.isnan(B)).astype(float)
    A, B = np.nan_to_num(standardize(A)), np.nan_to_num(standardize(B))
    shared = in_a.T @ in_b
    n = np.maximum(shared, 1)
    mean_a, mean_b = A.T @ in_b / n, in_a.T @ B / n
    variance_a, variance_b = (A**2).T @ in_b / n - mean_a**2, in_a.T @ B**2 / n - mean_b**2
    both_vary = np.minimum(variance_a, variance_b) > 1e-9
    return (A.T @ B / n - mean_a * mean_b) / np.sqrt(np.where(both_vary, variance_a * variance_b, np.inf)), shared


def gap_dependences(variables: list[Variable]) -> dict[str, str]:
    """Return, for each variable whose gaps depend on another, the name of the one on which they depend most.

    Wilcoxon's rank-sum test compares the other variable between the rows that have a gap and those that do not, with
    Bonferroni's correction for the number of pairs. Categories are tested level by level.
    """
    incomplete = [variable for variable in variables if np.isnan(variable.values).any()]
    if not incomplete:
        return {}
    gaps = np.column_stack([np.isnan(variable.values) for variable in incomplete])
    names, columns = zip(*((variable.name, x) for variable in variables for x in ordered_columns(variable)))
    ranks = pd.DataFrame(np.column_stack(columns)).rank().to_numpy()
    correlation, n = pairwise_correlations(gaps.astype(float), ranks)
    z = np.abs(correlation) * np.sqrt(np.maximum(n - 1, 0))

    gap_counts = gaps.T.astype(float) @ ~np.isnan(ranks)
    off_mode = np.array([1 - pd.Series(x).value_counts(normalize=True).max() for x in columns])
    z[np.minimum(gap_counts, n - gap_counts) * off_mode < MIN_EXPECTED] = 0
    is_significant = z.max(1) > -NormalDist().inv_cdf(FALSE_NOTES / z.size / 2)
    return {incomplete[j].name: names[z[j].argmax()] for j in np.flatnonzero(is_significant)}


def ordered_columns(variable: Variable) -> list[np.ndarray]:
    """Return the variable's values or, if it has a few unordered categories, an indicator of each."""
    x = variable.values
    if not variable.categorical or not 2 < len(levels := np.unique(x[~np.isnan(x)])) <= MAX_LEVELS:
        return [x]
    return [np.where(np.isnan(x), np.nan, x == level) for level in levels]
