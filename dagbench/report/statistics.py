"""Intervals and tests. Each value that they are given stands for one independent data set."""

from collections.abc import Sequence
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


class Luck(NamedTuple):
    """The variance of a mean that comes from its seeds, and the degrees of freedom of that estimate."""

    variance: float = 0.0
    freedom: int = 1


def seed_luck(scores: np.ndarray) -> Luck:
    """Of (sets, seeds) scores. A seed may be lucky on all the given sets at once, which more sets cannot mend.

    This is the seeds' variance component in a two-way analysis of variance, over their number.
    """
    sets, seeds = scores.shape
    if min(sets, seeds) < 2:
        return Luck()
    residuals = scores - scores.mean(0) - scores.mean(1, keepdims=True) + scores.mean()
    noise = (residuals**2).sum() / (sets - 1) / (seeds - 1)
    return Luck(max(0.0, scores.mean(0).var(ddof=1) - noise / sets) / seeds, seeds - 1)


def standard_error(values: np.ndarray, lucks: Sequence[Luck]) -> tuple[float, float]:
    """Of the mean of two values or more, with Satterthwaite's degrees of freedom."""
    parts = [Luck(values.var(ddof=1) / len(values), len(values) - 1), *lucks]
    if (total := sum(part.variance for part in parts)) < ROUNDING**2:
        return 0.0, len(values) - 1
    return total**0.5, total**2 / sum(part.variance**2 / part.freedom for part in parts)


def paired(differences: np.ndarray, *lucks: Luck) -> Paired:
    """The paired t-test. Differences that are all the same have no spread to go by, and get the sign test."""
    if (n := len(differences)) < 2:
        return Paired(float(differences[0]) if n else np.nan, np.nan, np.nan, np.nan)
    mean, (error, freedom) = float(differences.mean()), standard_error(differences, lucks)
    if not error:
        return Paired(mean, mean, mean, 1.0 if abs(mean) < ROUNDING else 0.5 ** (n - 1))
    margin = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    return Paired(mean, mean - margin, mean + margin, float(2 * stdtr(freedom, -abs(mean) / error)))


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's correction. A NaN is no test, and stays."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return corrected


def leading(losses: np.ndarray, lucks: list[Luck], same_data: bool) -> np.ndarray:
    """Of (methods, draws) losses, the methods that cannot be told from the one with the lowest mean.

    Where the draws are seeds on the `same_data`, a difference that never varies is certain.
    """
    gaps = losses - losses[best := losses.mean(1).argmin()]
    p = np.array([np.nan if k == best else paired(gap, lucks[k], lucks[best]).p for k, gap in enumerate(gaps)])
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
