"""Whether the rows follow each other in time."""

import numpy as np
from scipy import special

from dagbench.methods.spline_order.columns import Column
from dagbench.methods.spline_order.features import ordered_basis, tamed, unit

LEAST_MEMORY = 0.15  # a correlation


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
    T, n = np.stack([tamed(column.values) for column in columns]), len(environment)
    is_key = np.array([is_sorted(t, previous, environment.max() + 1) for t in T])
    T = T - np.stack([np.bincount(environment, t) / np.bincount(environment) for t in T])[:, environment]
    if keys := [ordered_basis([t], t, 12) for t in T[is_key][:3]]:
        T = T - np.linalg.lstsq(np.vstack(keys).T, T.T, rcond=1e-4)[0].T @ np.vstack(keys)
    correlation = np.array([np.mean(t * t[previous]) for t in map(unit, T)]) * ~is_key
    least = max(LEAST_MEMORY, special.ndtri(1 - 1e-4 / len(columns)) / np.sqrt(n))
    return correlation * (np.abs(correlation) > least)


def is_sorted(t: np.ndarray, previous: np.ndarray, environments: int) -> bool:
    """Whether, in each environment, a column that varies nearly always steps one way, or has each level in one run."""
    steps, levels = np.sign(t - t[previous]), len(np.unique(t))
    changes = np.count_nonzero(steps)
    is_grouped = changes < levels * environments < len(t) / 10
    return changes > 0 and (is_grouped or abs(steps.sum()) > 0.9 * changes - 2 * environments)
