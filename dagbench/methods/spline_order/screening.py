"""Finding repeated rows, bad rows and stray cells, before any model is fitted."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from dagbench.data.samples import Samples
from dagbench.methods.spline_order.columns import MAX_CATEGORIES, Column, has_levels

FENCE, RESIDUAL_FENCE = 5.0, 5.5  # normal scores
FALSE_ROWS = 3e-5  # expected in a table, if its whitened columns were independent
LEAST_ROWS = 50  # that are screened together
MOST_FAR_ROWS = 0.4  # the share that may be set aside for their stray cells


class Screened(NamedTuple):
    samples: Samples  # what is left
    repeated: np.ndarray  # (n,) Boolean
    outlying: np.ndarray  # (n,) Boolean
    mended: int  # stray cells that became their column's median


def screened(samples: Samples) -> Screened:
    """Each environment is judged apart, and the small ones together."""
    X, repeated = samples.X.astype(float), repeated_rows(samples)
    outlying, mended, is_number = np.zeros(len(X), dtype=bool), 0, np.array(samples.kinds) != "categorical"
    groups = np.where(np.bincount(samples.environment)[samples.environment] < LEAST_ROWS, -1, samples.environment)
    for group in [] if samples.keep_extremes else np.unique(groups):
        if len(rows := np.flatnonzero((groups == group) & ~repeated)) >= LEAST_ROWS:
            X[rows], outlying[rows], count = without_strays(X[rows], is_number)
            mended += count
    return Screened(replace(samples, X=X).rows(~(repeated | outlying)), repeated, outlying, mended)


def without_strays(X: np.ndarray, is_number: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """X with medians in its far cells, the (n,) rows to set aside, and the number of far cells in the others."""
    classes, far = rare_classes(X, is_number), is_far(X, FENCE) & is_number
    spared = is_explained(far, classes)
    far &= ~spared
    X = np.where(far, np.median(X, axis=0), X)
    bad = far.sum(1) > np.quantile(far.sum(1), 1 - MOST_FAR_ROWS, method="higher")
    if (judged := ~(bad | spared.any(1))).sum() >= LEAST_ROWS / 2:
        unlike = unlike_rows(X[np.ix_(judged, is_number)])
        bad[judged] = unlike & ~is_explained(unlike, classes[:, judged])
    return X, bad, int(far[~bad].sum())


def repeated_rows(samples: Samples) -> np.ndarray:
    """(n,) whether a row copies an earlier one, if there are far more copies than chance would give."""
    n, counts = len(samples.X), [np.unique(x, return_counts=True)[1] for x in samples.X.T]
    repeated = np.zeros(n, dtype=bool)
    if not samples.keep_repeats and all(len(own) < n for own in counts) and not all(map(has_levels, counts)):
        firsts = np.unique(np.column_stack([samples.X, samples.environment]), axis=0, return_index=True)[1]
        by_chance = n**2 / 2 * np.prod([own @ own / n**2 for own in counts])  # pairs, if columns are independent
        repeated[np.delete(np.arange(n), firsts)] = n - len(firsts) > 20 * by_chance
    return repeated


def rare_classes(X: np.ndarray, is_number: np.ndarray) -> np.ndarray:
    """(classes, n) indicators of the rare levels of binary and categorical columns."""
    classes = []
    for x, number in zip(X.T, is_number):
        levels, counts = np.unique(x, return_counts=True)
        if len(levels) <= (2 if number else MAX_CATEGORIES):
            classes += [x == level for level in levels[(counts >= 3) & (counts < len(x) / 5)]]
    return np.array(classes, dtype=float).reshape(-1, len(X))


def is_explained(flags: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """As the (n,) or (n, d) flags: whether a quarter of the row's class has one. A rare cause may act strongly."""
    shares = classes / classes.sum(1, keepdims=True).clip(1) @ flags
    return classes.T @ (shares > 0.25) > 0


def is_far(X: np.ndarray, score: float) -> np.ndarray:
    return (fence(X, score) < X) | (fence(-X, score) < -X)


def fence(X: np.ndarray, score: float) -> np.ndarray:
    """(d,) where each column's upper tail would reach this normal score.

    The quantiles are carried on in steps of 0.9 in the score, each g >= 1 times the last, as a log-normal's are.
    """
    low, middle, high, top = np.quantile(X, special.ndtr([-0.9, 0, 0.9, 1.8]), axis=0)
    step = np.maximum(top - high, (high - low) / 2)
    with np.errstate(all="ignore"):
        g = np.clip((top - high) / (high - middle), 1 + 1e-6, 4)
        return np.where(high > middle, top + step * g * (g ** (score / 0.9 - 2) - 1) / (g - 1), np.inf)


def unlike_rows(X: np.ndarray) -> np.ndarray:
    """(n,) whether a row breaks the linear ties between the continuous columns: in one by far, or in many at once."""
    columns = (Column.of(x, categorical=False) for x in X.T)
    T = np.array([column.values for column in columns if column.kind == "continuous"]).reshape(-1, len(X)).T
    unlike = np.zeros(len(X), dtype=bool)
    for _ in range(3 if T.shape[1] > 1 else 0):  # each time without the rows that were found, which mask others
        variances, axes = np.linalg.eigh(np.cov(T[~unlike].T))
        residuals = T @ (axes / (variances + 0.001) @ axes.T)  # each column's, given the others, up to a factor
        white = T @ (axes / np.sqrt(variances + 0.02) @ axes.T)
        found = is_far(residuals, RESIDUAL_FENCE).any(1) | is_surprising(white)
        if (found == unlike).all() or found.mean() > MOST_FAR_ROWS:
            break
        unlike = found
    return unlike


def is_surprising(white: np.ndarray) -> np.ndarray:
    """(n,) by Fisher's method: minus the logs of a row's tail shares in k independent columns add up to a gamma(k)."""
    n, k = white.shape
    ranks = np.argsort(np.argsort(-np.abs(white - np.median(white, axis=0)).T))
    surprise = -np.log((ranks + 0.5) / n).sum(0)
    return (special.gammaincc(k, surprise) < FALSE_ROWS / n) & (surprise > 2 * k)
