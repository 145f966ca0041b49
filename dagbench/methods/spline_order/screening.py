"""Finding repeated rows and outliers, before any model is fitted."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from dagbench.data.samples import Samples
from dagbench.methods.spline_order.columns import MAX_CATEGORIES, Column, has_levels

FENCE = 5.0  # a normal score
LEAST_ROWS = 50  # that are screened together
MOST_OUTLIERS = 0.4  # the share of the rows that may be set aside


class Screened(NamedTuple):
    samples: Samples  # what is left
    repeated: np.ndarray  # (n,) Boolean
    outlying: np.ndarray  # (n,) Boolean
    blanked: int  # outlying cells of the other rows, which became missing


def screened(samples: Samples) -> Screened:
    """Return the samples without repeated rows and outliers. Each environment is judged apart."""
    X, repeated = samples.X.astype(float), repeated_rows(samples)
    outlying, far = np.zeros(len(X), dtype=bool), np.zeros(X.shape, dtype=bool)
    parts = np.where(np.bincount(samples.environment)[samples.environment] < LEAST_ROWS, -1, samples.environment)
    for part in [] if samples.keep_extremes else np.unique(parts):  # the small environments are one part
        if len(rows := np.flatnonzero((parts == part) & ~repeated)) >= LEAST_ROWS:
            outlying[rows], far[rows] = outliers(X[rows], np.array(samples.kinds) != "categorical")
    X[far] = np.nan
    return Screened(replace(samples, X=X).rows(~(repeated | outlying)), repeated, outlying, int(far[~outlying].sum()))


def repeated_rows(samples: Samples) -> np.ndarray:
    """Return whether each row copies an earlier one, if there are far more copies than chance would give."""
    n, counts = len(samples.X), [np.unique(x, return_counts=True)[1] for x in samples.X.T]
    repeated = np.zeros(n, dtype=bool)
    if not samples.keep_repeats and all(len(own) < n for own in counts) and not all(map(has_levels, counts)):
        firsts = np.unique(np.column_stack([samples.X, samples.environment]), axis=0, return_index=True)[1]
        by_chance = n**2 / 2 * np.prod([own @ own / n**2 for own in counts])  # pairs, if columns are independent
        repeated[np.delete(np.arange(n), firsts)] = n - len(firsts) > 20 * by_chance
    return repeated


def outliers(X: np.ndarray, is_number: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the (n,) rows to set aside, and the (n, d) far cells. A rare class with a large effect is kept."""
    rare = []
    for x, number in zip(X.T, is_number):
        levels, counts = np.unique(x[~np.isnan(x)], return_counts=True)
        if len(levels) <= (2 if number else MAX_CATEGORIES):
            rare += [x == level for level in levels[(counts >= 3) & (counts < len(x) / 5)]]
    classes = np.array(rare, dtype=float).reshape(-1, len(X))

    def is_usual_in_class(flags: np.ndarray) -> np.ndarray:
        return classes.T @ (classes / classes.sum(1, keepdims=True) @ flags > 0.25) > 0

    far = is_far(X, FENCE) & is_number
    spared = is_usual_in_class(far)
    far &= ~spared
    bad = far.sum(1) > np.quantile(far.sum(1), 1 - MOST_OUTLIERS, method="higher")
    if (judged := ~(far | spared | np.isnan(X)).any(1)).sum() >= LEAST_ROWS:
        contradicted = np.zeros(len(X), dtype=bool)
        contradicted[judged] = multivariate_outliers(X[np.ix_(judged, is_number)])
        bad |= contradicted & ~is_usual_in_class(contradicted)
    return bad, far


def is_far(X: np.ndarray, score: float) -> np.ndarray:
    """Return whether each cell lies beyond the place where its column's tail would reach this normal score.

    The quantiles are extrapolated in steps of 0.9 in the score, each g >= 1 times the last, as a log-normal's are.
    """
    far = np.zeros(X.shape, dtype=bool)
    for side in (X, -X):
        low, middle, high, top = np.nanquantile(side, special.ndtr([-0.9, 0, 0.9, 1.8]), axis=0)
        step = np.maximum(top - high, (high - low) / 2)
        with np.errstate(all="ignore"):
            g = np.clip((top - high) / (high - middle), 1 + 1e-6, 4)
            far |= (high > middle) & (side > top + step * g * (g ** (score / 0.9 - 2) - 1) / (g - 1))
    return far


def multivariate_outliers(X: np.ndarray) -> np.ndarray:
    """Return whether each row has a far residual in some continuous column, given the others."""
    columns = (Column.of(x, categorical=False) for x in X.T)
    T = np.array([column.values for column in columns if column.kind == "continuous"]).reshape(-1, len(X)).T
    outlying = np.zeros(len(X), dtype=bool)
    for _ in range(3 if T.shape[1] > 1 else 0):  # each time without the rows that were found, which mask others
        precision = np.linalg.inv(np.cov(T[~outlying].T) + 1e-3 * np.eye(T.shape[1]))
        found = is_far(T @ precision, FENCE + 0.5).any(1)
        if (found == outlying).all() or found.mean() > MOST_OUTLIERS:
            break
        outlying = found
    return outlying
