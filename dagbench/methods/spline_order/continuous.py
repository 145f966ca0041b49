"""The likelihood of a continuous column x, given regressors b of its mean and s of its scale:

    h(x) = beta . b + exp(gamma . s) noise

The transformation h is increasing and piecewise linear, and the noise has a fitted shape. Either h or gamma may be
left out. With the Jacobian h'(x) counted, all these are densities of the same values, so their costs can be compared.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from dagbench.methods.spline_order.columns import standardized
from dagbench.methods.spline_order.newton import Derivatives, minimum, solved
from dagbench.methods.spline_order.noise import shape_gain

KNOT_QUANTILES = special.ndtr(np.linspace(-2.6, 2.6, 14))  # where h may bend
KNOT_PENALTY, SCALE_PENALTY = 1.5, 4.0  # nats for each knot, and for each regressor of the scale
LEAST_SPREAD = 1e-5


class Transformation:
    """h(x) = slopes . ramps(x). Ramp k rises with x between two neighbouring knots, and is flat elsewhere."""

    def __init__(self, x: np.ndarray, quantiles: np.ndarray) -> None:
        inner = np.unique(
            np.quantile(x, quantiles[np.minimum(quantiles, 1 - quantiles) * len(x) > 4], method="nearest")
        )
        inner = inner[(inner > x.min()) & (inner < x.max())]
        sides = [np.bincount(np.searchsorted(inner, x, side), minlength=len(inner) + 1) for side in ("left", "right")]
        self.knots, self.counts = np.concatenate([[-np.inf], inner, [np.inf]]), np.mean(sides, 0)  # rows on each ramp
        self.ramps_of_x = self.ramps(x)

    def ramps(self, x: np.ndarray) -> np.ndarray:
        return np.clip(x, self.knots[:-1, None], self.knots[1:, None])

    def slopes(self, S: np.ndarray) -> np.ndarray:
        """Return the most likely slopes, which minimise a' S a / 2 - counts . log a, for the ramps' residual Gram S."""

        def objective(a: np.ndarray) -> tuple[float, Derivatives]:
            value = a @ S @ a / 2 - self.counts @ np.log(a)
            return value, lambda: (S @ a - self.counts / a, S + np.diag(self.counts / a**2))

        if len(S) == 1:
            return np.ones(1)
        S = S + LEAST_SPREAD**2 * np.diag(self.counts)
        start = np.sqrt(self.counts / np.abs(S.diagonal()))
        return minimum(objective, start * np.sqrt(self.counts.sum() / abs(start @ S @ start)))[1]


class Regression(NamedTuple):
    cost: float  # nats: the negative log-likelihood less m/2 log(2 pi e), plus the penalties of h and gamma
    transformation: Transformation
    slopes: np.ndarray
    mean: np.ndarray  # (m,) of h(x)
    residual: np.ndarray  # (m,)
    is_heteroscedastic: bool


class Continuous:
    """The models of one column's m values. B and S hold the regressors b and s as rows."""

    def __init__(self, x: np.ndarray) -> None:
        self.identity, self.piecewise = Transformation(x, KNOT_QUANTILES[:0]), Transformation(x, KNOT_QUANTILES)

    def best(self, B: np.ndarray, S: np.ndarray) -> Regression:
        """Return the best of the models with and without h and gamma."""
        plain, transformed = regression(self.identity, B), regression(self.piecewise, B)
        tried = [plain, transformed] if transformed.cost < plain.cost else [plain]
        for model in list(tried) if len(S) else []:
            if len(chosen := scale_regressors(model, S)):
                found = regression(model.transformation, B, log_scale(model.residual, chosen))
                tried.append(found._replace(cost=found.cost + SCALE_PENALTY * len(chosen)))
        return min(tried, key=lambda model: model.cost)


def regression(h: Transformation, B: np.ndarray, log_scale: np.ndarray | None = None) -> Regression:
    """Return the weighted least-squares fit of beta, with the slopes of h that suit it. The log scales sum to 0."""
    m, p = B.shape[1], len(B) + 1
    rows = np.vstack([np.ones(m), B, h.ramps_of_x])
    weighted = rows if log_scale is None else rows * np.exp(-log_scale)
    gram = weighted @ weighted.T
    beta = solved(gram[:p, :p], gram[:p, p:])
    slopes = h.slopes(gram[p:, p:] - gram[p:, :p] @ beta)
    mean = beta @ slopes @ rows[:p]
    residual = slopes @ rows[p:] - mean
    noise = residual if log_scale is None else residual * np.exp(-log_scale)
    cost = m * np.log(noise.std() + LEAST_SPREAD) - h.counts @ np.log(slopes) - shape_gain(noise)
    return Regression(cost + KNOT_PENALTY * (len(slopes) - 1), h, slopes, mean, residual, log_scale is not None)


def scale_regressors(model: Regression, S: np.ndarray) -> np.ndarray:
    """Return those of S, the mean and their sizes whose score tests against |residual| exceed their penalty."""
    S = np.vstack([S, standardized(model.mean)])
    S = standardized(np.vstack([S, np.sqrt(1 + 4 * S**2)]))
    return S[(S @ standardized(np.abs(model.residual))) ** 2 / (2 * S.shape[1]) > SCALE_PENALTY + 1]


def log_scale(residual: np.ndarray, S: np.ndarray) -> np.ndarray:
    """Return the gamma . s that minimises sum(|r| / scale + log scale): Laplace noise gives outliers little say."""
    size = np.abs(residual) / (np.abs(residual).mean() + 1e-300) + 0.01
    S = np.vstack([np.ones(len(size)), S])

    def objective(gamma: np.ndarray) -> tuple[float, Derivatives]:
        ratio = size * np.exp(-gamma @ S)
        return ratio.sum() + len(size) * gamma[0], lambda: (S @ (1 - ratio), (S * ratio) @ S.T)

    return minimum(objective, np.zeros(len(S)))[1][1:] @ S[1:]
