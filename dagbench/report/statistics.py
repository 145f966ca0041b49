"""Intervals and tests. Each value that they are given stands for one independent data set."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit  # scipy.stats takes twice as long to load

LEVEL = 0.05
DECIMALS = 10  # scores that agree in as many are equal
ROUNDING = 10.0**-DECIMALS


class Paired(NamedTuple):
    difference: float
    low: float
    high: float
    p: float


def margin(sd: np.ndarray | float, n: np.ndarray | int) -> np.ndarray:
    """Half the width of Student's interval for a mean. It is NaN for a single value."""
    return stdtrit(n - 1, 1 - LEVEL / 2) * sd / np.sqrt(n)


def paired(differences: np.ndarray) -> Paired:
    """The paired t-test. Differences that are all the same have no spread to go by, and get the sign test."""
    n = len(differences)
    if n < 2:
        return Paired(float(differences[0]) if n else np.nan, np.nan, np.nan, np.nan)
    mean, sd = float(differences.mean()), float(differences.std(ddof=1))
    if sd < ROUNDING:
        return Paired(mean, mean, mean, 1.0 if abs(mean) < ROUNDING else 0.5 ** (n - 1))
    half = float(margin(sd, n))
    return Paired(mean, mean - half, mean + half, float(2 * stdtr(n - 1, -abs(mean) / sd * n**0.5)))


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's correction. A NaN is no test, and stays."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return corrected


def leading(losses: np.ndarray, same_data: bool) -> np.ndarray:
    """Of (methods, draws) losses, the methods that cannot be told from the one with the lowest mean.

    Where the draws are seeds on the `same_data`, a difference that never varies is certain.
    """
    gaps = losses - losses[best := losses.mean(1).argmin()]
    p = np.array([np.nan if k == best else paired(gap).p for k, gap in enumerate(gaps)])
    if same_data or losses.shape[1] == 1:
        p[(np.ptp(gaps, axis=1) < ROUNDING) & (gaps[:, 0] > ROUNDING)] = 0
    return ~(holm(p) < LEVEL)


def critical_difference(methods: int, settings: int) -> float:
    """Nemenyi's, between mean ranks (Demšar, 2006)."""
    from scipy.stats import studentized_range

    return float(studentized_range.ppf(1 - LEVEL, methods, np.inf) * np.sqrt(methods * (methods + 1) / (12 * settings)))


def told_apart(scores: np.ndarray) -> np.ndarray:
    """Of (units, methods) scores, which pairs of methods differ."""
    count = scores.shape[1]
    pairs, apart = list(combinations(range(count), 2)), np.zeros((count, count), dtype=bool)
    apart[np.triu_indices(count, 1)] = holm(np.array([paired(scores[:, a] - scores[:, b]).p for a, b in pairs])) < LEVEL
    return apart | apart.T
