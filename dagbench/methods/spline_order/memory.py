"""Whether the rows follow each other in time."""

import numpy as np
from scipy import special

from dagbench.methods.spline_order.columns import Column
from dagbench.methods.spline_order.features import ordered_basis, unit

LEAST_MEMORY = 0.15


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
