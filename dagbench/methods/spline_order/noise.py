"""How much better than a Gaussian a skewed, peaked or flat density fits a residual."""

from functools import cache

import numpy as np

from dagbench.methods.spline_order.columns import standardized

REACH, BINS = 12, 960  # residuals are counted in bins that reach this many standard deviations each way
SHAPE_PENALTY = 3.0  # nats: a Gaussian sample seldom gains more


@cache
def log_ratios() -> np.ndarray:
    """Return the (bins, shapes) log densities, less a Gaussian's, of standardised sinh-arcsinh distributions."""
    skew, tail = (axis.reshape(-1, 1) for axis in np.meshgrid(np.linspace(-1.5, 1.5, 31), 1.15 ** np.arange(-7, 8)))
    nodes, weights = np.polynomial.hermite_e.hermegauss(100)
    draws, weights = np.sinh((np.arcsinh(nodes) + skew) / tail), weights[:, None] / weights.sum()
    mean = draws @ weights
    sd = np.sqrt((draws - mean) ** 2 @ weights)
    u = (np.arange(BINS) + 0.5) * 2 * REACH / BINS - REACH
    x = mean + sd * u
    angle = tail * np.arcsinh(x) - skew
    density = sd * tail * np.cosh(angle) / np.hypot(1, x) * np.exp(-(np.sinh(angle) ** 2) / 2)
    density += 1e-5 * np.exp(-np.abs(u) / 2)  # no outlier is impossible
    return np.ascontiguousarray((np.log(density) + u**2 / 2).T, dtype=np.float32)


def shape_gain(residual: np.ndarray) -> float:
    """Return the best shape's log-likelihood less the Gaussian's and its own penalty, in nats, or 0."""
    bins = np.minimum(np.maximum((standardized(residual) + REACH) * (BINS / 2 / REACH), 0), BINS - 1).astype(int)
    counts = np.bincount(bins - (first := bins.min())).astype(np.float32)
    return max(float((counts @ log_ratios()[first : first + len(counts)]).max()) - SHAPE_PENALTY, 0)
