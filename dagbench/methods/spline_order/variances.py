"""Whether the noises share a variance, which decides directions that nothing else does (Peters and Bühlmann, 2014)."""

import math

import numpy as np
from scipy import special

from dagbench.methods.spline_order.likelihood import Likelihood
from dagbench.methods.spline_order.parents import Fit

EXCESS = 0.3  # the mean log excess over the shared variance, at a node whose model misses something


def shared_cost(fit: Fit, likelihood: Likelihood, variance: float) -> float:
    """Return n/2 times the noise's variance, or rather its entropy power, for a column with this variance."""
    n = len(likelihood.table.environment)
    return n / 2 * variance * math.exp(min(2 * likelihood.natural_cost(fit) / fit.node.n, 50))


def log_variances(fits: list[Fit], variances: np.ndarray) -> np.ndarray:
    """Return the logs of the unbiased residual variances, for columns with these variances."""
    return np.log(variances * [fit.variance * fit.node.n / max(fit.node.n - fit.p - 1, 1) for fit in fits])


def log_prior_if_shared(fits: list[Fit], variances: np.ndarray) -> float:
    """Return the log density of the residual variances, if some share lie at one floor and the others above it."""
    logs, errors = log_variances(fits, variances), np.empty(len(fits))
    for j, fit in enumerate(fits):
        _, responses, predictions = fit.regression(fit.node.kept)
        errors[j] = np.sqrt(
            max(np.mean(np.square(responses - predictions) ** 2) / fit.variance**2 - 1, 1e-6) / fit.node.n
        )
    excess = logs - (logs.min() + np.arange(-0.3, 0.5, 0.01))[:, None]  # (floors, d)
    at_floor = np.exp(-((excess / errors) ** 2) / 2) / (errors * np.sqrt(2 * np.pi))
    above = special.ndtr(excess / errors) * np.exp(-np.abs(excess) / EXCESS) / EXCESS
    shares = np.linspace(0.3, 1, 8)[:, None, None]
    return float(special.logsumexp(np.log(shares * at_floor + (1 - shares) * above + 1e-300).sum(2), b=0.01 / 8))


def log_prior_if_free(fits: list[Fit], variances: np.ndarray) -> float:
    """Return the log density of the residual variances, if they are log-normal with an unknown spread."""
    spreads, d = np.geomspace(0.15, 10, 20), len(fits)
    squares = d * log_variances(fits, variances).var()
    densities = -squares / (2 * spreads**2) - (d - 1) * np.log(spreads * np.sqrt(2 * np.pi))
    return float(special.logsumexp(densities, b=1 / len(spreads) / np.sqrt(d)))
