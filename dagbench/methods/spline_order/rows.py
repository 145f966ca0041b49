"""Rows that are set aside, and whether the others follow each other in time."""

import numpy as np
from scipy import special

from dagbench.data.samples import Samples
from dagbench.methods.spline_order.columns import Column, has_levels
from dagbench.methods.spline_order.features import ordered_basis, unit

FENCE = 5.0  # normal scores
MOST_SET_ASIDE = 0.4
LEAST_MEMORY = 0.15


def repeated_rows(samples: Samples) -> np.ndarray:
    """(n,) whether a row copies an earlier one, if there are far more copies than chance would give."""
    n = len(samples.X)
    counts = [np.unique(x, return_counts=True)[1] for x in samples.X.T]
    repeated = np.ones(n, dtype=bool)
    repeated[np.unique(np.column_stack([samples.X, samples.environment]), axis=0, return_index=True)[1]] = False
    by_chance = n**2 / 2 * np.prod([own @ own / n**2 for own in counts])  # pairs, if the columns are independent
    return repeated & (repeated.sum() > 20 * by_chance and not all(map(has_levels, counts)))


def far_cells(samples: Samples) -> np.ndarray:
    """(n, d) whether a cell lies beyond where its column's own tail would end, in its environment."""
    far = np.zeros(samples.X.shape, dtype=bool)
    for e in np.unique(samples.environment):
        rows = samples.environment == e
        if rows.sum() >= 50:
            far[rows] = (samples.X[rows] > fence(samples.X[rows])) | (-samples.X[rows] > fence(-samples.X[rows]))
    return far & (np.array(samples.kinds) != "categorical")


def fence(X: np.ndarray) -> np.ndarray:
    """(d,) the quantiles at normal score FENCE, if each step of 0.9 in the score is g >= 1 times the last."""
    low, middle, high, top = np.quantile(X, special.ndtr([-0.9, 0, 0.9, 1.8]), axis=0)
    step = np.maximum(top - high, (high - low) / 2)
    with np.errstate(all="ignore"):
        g = np.clip((top - high) / (high - middle), 1 + 1e-6, 4)
        return np.where(high > middle, top + step * g * (g ** (FENCE / 0.9 - 2) - 1) / (g - 1), np.inf)


def worst_rows(far: np.ndarray) -> np.ndarray:
    """(n,) the rows with a far cell or, if too many have one, those with several."""
    counts = far.sum(1)
    return counts > np.quantile(counts, 1 - MOST_SET_ASIDE, method="higher")


def previous_rows(environment: np.ndarray) -> np.ndarray:
    """(n,) the row before each in its environment; for the first, the one after."""
    previous = np.arange(len(environment))
    for e in np.unique(environment):
        rows = np.flatnonzero(environment == e)
        previous[rows] = rows[np.abs(np.arange(len(rows)) - 1).clip(max=len(rows) - 1)]
    return previous


def memory(columns: list[Column], environment: np.ndarray, previous: np.ndarray) -> np.ndarray:
    """(d,) each column's correlation with its previous row, or 0 if that is slight.

    Environments, and columns by which the table is sorted, are regressed out first: sorted rows are no time series.
    """
    T, n = np.stack([column.smooth() for column in columns]), len(environment)
    steps = np.sign(T - T[:, previous])
    is_key = (np.abs(steps.sum(1)) > 0.9 * np.abs(steps).sum(1) - 2 * len(np.unique(environment))) | ~steps.any(1)
    T = T - np.stack([np.bincount(environment, t) / np.bincount(environment).clip(1) for t in T])[:, environment]
    if keys := [ordered_basis([t], t, 12) for t in T[is_key][:3]]:
        T = T - np.linalg.lstsq(np.vstack(keys).T, T.T, rcond=1e-4)[0].T @ np.vstack(keys)
    correlation = np.array([np.mean(t * t[previous]) for t in map(unit, T)]) * ~is_key
    least = max(LEAST_MEMORY, special.ndtri(1 - 1e-4 / len(columns)) / np.sqrt(n))
    return correlation * (np.abs(correlation) > least)
