"""Which row precedes which, and whether successive rows are correlated."""

import numpy as np
from scipy import special

from dagbench.methods.spline_order.columns import Column, residuals_of, standardized

LEAST_AUTOCORRELATION = 0.15


def previous_rows(sequence: np.ndarray, series: np.ndarray) -> np.ndarray:
    """Return the row before each in its series, given all rows in `sequence`. A first row gets the one after it."""
    sequence = sequence[np.argsort(series[sequence], kind="stable")]
    continues = series[sequence[1:]] == series[sequence[:-1]]
    previous = np.arange(len(sequence))
    previous[sequence[:-1][continues]] = sequence[1:][continues]
    previous[sequence[1:][continues]] = sequence[:-1][continues]
    return previous


def sort_keys(X: np.ndarray, run: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Return the rows of X (d, n) by which its samples are sorted within each run, and the runs in which they tie.

    A key is monotone in each run, or has each of its values in one stretch, as when labels are in no order.
    """
    keys: list[int] = []
    while run.max() < len(run) / 2:  # in shorter runs, anything is sorted
        steps = np.sign(np.diff(X)) * (np.diff(run) == 0)
        changes = np.abs(steps).sum(1)
        is_key = (changes > 0) & (np.abs(steps.sum(1)) == changes)
        for j in np.flatnonzero((changes > 0) & (changes < len(run) / 4)):
            is_key[j] |= len(np.unique(X[j] + 1j * run)) == changes[j] + run.max() + 1
        if not is_key.any():
            break
        keys.append(int(np.where(is_key, changes, np.inf).argmin()))
        run = np.append(0, np.cumsum((np.diff(run) != 0) | (steps[keys[-1]] != 0)))
    return keys, run


def autocorrelations(
    columns: list[Column], observed: np.ndarray, sequence: np.ndarray, series: np.ndarray, may_be_sorted: bool
) -> np.ndarray:
    """Return each column's correlation with its previous row, or 0 if that is slight or not significant.

    The series' means and any sort keys are regressed out first: sorted rows are no time series.
    """
    sequence = sequence[np.argsort(series[sequence], kind="stable")]
    T, observed = np.array([column.compressed[sequence] for column in columns]), observed[sequence].T
    run = np.unique(series[sequence], return_inverse=True)[1]
    keys, ties = sort_keys(np.where(observed, T, np.nan), run) if may_be_sorted else ([], run)
    if keys:
        T = residuals_of(T, np.vstack([columns[j].basis(12)[:, sequence] for j in keys]))
    cell = ties if ties.max() < len(run) / 4 else run
    T = standardized(observed * (T - np.array([np.bincount(cell, t) / np.bincount(cell) for t in T])[:, cell]))
    correlations = np.vecdot(T[:, 1:] * (np.diff(run) == 0), T[:, :-1]) / len(run)
    correlations[keys] = 0
    least = max(LEAST_AUTOCORRELATION, special.ndtri(1 - 1e-4 / len(columns)) / np.sqrt(len(run)))
    return correlations * (correlations > least)
