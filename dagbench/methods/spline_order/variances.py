"""Whether the noises share a variance, which decides directions that nothing else does."""

import math

import numpy as np
from scipy import special

from dagbench.methods.spline_order.parents import Fit
from dagbench.methods.spline_order.score import Score


def is_standardized(X: np.ndarray) -> bool:
    """Whether the columns' variances differ by no more than chance, so that their units can say nothing."""
    return len(X) > 1 and bool(np.log(X.var(0) + 1e-300).std() < 1.5 * math.sqrt(2 / len(X)))


def shared_cost(fit: Fit, score: Score, variance: float) -> float:
    """n / 2 times the noise's variance, or rather its entropy power, in the column's own units."""
    return fit.node.features.n / 2 * variance * math.exp(min(2 * score.usual(fit) / fit.node.n, 50))


def log_prior(fits: list[Fit], variances: np.ndarray, shared: bool) -> float:
    """Of the residual variances that these fits leave of columns with these variances."""
    log_variances = np.log(variances * [fit.variance * fit.node.n / fit.free_rows for fit in fits])
    if not shared:
        return broad_prior(log_variances)
    errors = [max(np.mean(fit.residuals() ** 4) / fit.variance**2 - 1, 1e-6) / fit.node.n for fit in fits]
    return floor_prior(log_variances, np.sqrt(errors))


def floor_prior(log_variances: np.ndarray, errors: np.ndarray) -> float:
    """Log density if the noises share a variance, which nodes exceed where their model misses something."""
    floors = np.linspace(log_variances.min() - 0.3, log_variances.min() + 0.5, 81)[:, None]
    excess = log_variances - floors
    at_floor = np.exp(-((excess / errors) ** 2) / 2) / (errors * np.sqrt(2 * np.pi))
    above = special.ndtr(excess / errors) * np.exp(-np.abs(excess) / 0.3) / 0.3
    shares = np.linspace(0.3, 1, 8)[:, None, None]
    return float(special.logsumexp(np.log(shares * at_floor + (1 - shares) * above + 1e-300).sum(2), b=0.01 / 8))


def broad_prior(log_variances: np.ndarray) -> float:
    """Log density if they are log-normal, with an unknown spread."""
    spreads, d = np.geomspace(0.15, 10, 20), len(log_variances)
    densities = -d * log_variances.var() / (2 * spreads**2) - (d - 1) * np.log(spreads * np.sqrt(2 * np.pi))
    return float(special.logsumexp(densities, b=1 / 20 / np.sqrt(d)))
