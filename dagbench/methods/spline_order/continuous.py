"""The likelihood of a continuous column x, given regressors b and scale regressors s:

    h(x) = beta . b + exp(gamma . s) noise

The warp h is increasing and piecewise linear, and the noise has a fitted shape. Either h or gamma may be left out.
With the Jacobian h'(x) counted, all these are densities of the same values, so their costs can be compared.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from dagbench.methods.spline_order.features import unit
from dagbench.methods.spline_order.newton import Derivatives, minimum, solved
from dagbench.methods.spline_order.noise import shape_gain

KNOT_SCORES = np.linspace(-2.6, 2.6, 14)  # a warp bends at the quantiles of these normal scores
KNOT_PRICE = 1.5  # nats
SCALE_PRICE = 4.0  # nats for each regressor of the scale
LEAST_SPREAD = 1e-5


class Warp(NamedTuple):
    """h(x) = slopes . ramps(x). Ramp k rises with x between two neighbouring knots, and is flat elsewhere."""

    knots: np.ndarray  # (k + 1,) from -inf to inf
    counts: np.ndarray  # (k,) rows on each ramp

    @classmethod
    def of(cls, x: np.ndarray, scores: np.ndarray) -> "Warp":
        shares = special.ndtr(scores[special.ndtr(-np.abs(scores)) * len(x) > 4])
        inner = np.unique(np.quantile(x, shares, method="nearest"))
        inner = inner[(inner > x.min()) & (inner < x.max())]
        sides = [np.bincount(np.searchsorted(inner, x, side), minlength=len(inner) + 1) for side in ("left", "right")]
        return cls(np.concatenate([[-np.inf], inner, [np.inf]]), np.mean(sides, 0))

    def ramps(self, x: np.ndarray) -> np.ndarray:
        ramps = x.clip(self.knots[:-1, None], self.knots[1:, None])
        return ramps - ramps.mean(1, keepdims=True)

    def slopes(self, S: np.ndarray) -> np.ndarray:
        """The most likely, which minimise a' S a / 2 - counts . log a, for the ramps' residual products S."""
        if len(S) == 1:
            return np.ones(1)

        def objective(a: np.ndarray) -> tuple[float, Derivatives]:
            value = a @ S @ a / 2 - self.counts @ np.log(a)
            return value, lambda: (S @ a - self.counts / a, S + np.diag(self.counts / a**2))

        S = S + LEAST_SPREAD**2 * np.diag(self.counts)
        start = np.sqrt(self.counts / S.diagonal())
        return minimum(objective, start * np.sqrt(self.counts.sum() / (start @ S @ start)))[1]


class Regression(NamedTuple):
    cost: float  # nats: the negative log-likelihood less m / 2 log(2 pi e), plus the prices of h and gamma
    warp: Warp
    slopes: np.ndarray
    mean: np.ndarray  # (m,) of h(x)
    residual: np.ndarray  # (m,)
    log_scale: np.ndarray  # (m,) centred


class Continuous:
    def __init__(self, x: np.ndarray) -> None:
        self.x, self.warps = x, [Warp.of(x, KNOT_SCORES[:0]), Warp.of(x, KNOT_SCORES)]

    def plain(self, B: np.ndarray) -> Regression:
        line, m = self.warps[0], len(self.x)
        return regression(line, line.ramps(self.x), np.vstack([np.ones(m), B]), np.zeros(m), 0)

    def best(self, B: np.ndarray, S: np.ndarray) -> Regression:
        """Of the models with and without h and gamma. B and S are (p, m) and (s, m), and centred."""
        B, tried = np.vstack([np.ones(len(self.x)), B]), []
        for warp in self.warps:
            ramps = warp.ramps(self.x)
            tried.append(found := regression(warp, ramps, B, np.zeros(len(self.x)), 0))
            if len(chosen := scale_regressors(found, S)):
                for _ in range(2):
                    found = regression(warp, ramps, B, log_scale(found.residual, chosen), SCALE_PRICE * len(chosen))
                tried.append(found)
        return min(tried, key=lambda found: found.cost)


def regression(warp: Warp, ramps: np.ndarray, B: np.ndarray, log_scale: np.ndarray, price: float) -> Regression:
    """Weighted least squares for beta, and the warp that suits it. The log scales sum to 0."""
    weights = np.exp(-2 * log_scale)
    weighted = B * weights
    residuals = ramps - solved(weighted @ B.T, weighted @ ramps.T).T @ B
    slopes = warp.slopes((residuals * weights) @ residuals.T)
    residual = slopes @ residuals
    noise = residual * np.sqrt(weights)
    cost = len(noise) * np.log(noise.std() + LEAST_SPREAD) - warp.counts @ np.log(slopes) - shape_gain(noise)
    price += KNOT_PRICE * (len(slopes) - 1)
    return Regression(cost + price, warp, slopes, slopes @ ramps - residual, residual, log_scale)


def scale_regressors(found: Regression, S: np.ndarray) -> np.ndarray:
    """Those of S, the mean and their sizes whose score tests against |residual| promise more than their price."""
    if not len(S):
        return S
    S = np.vstack([S, unit(found.mean)])
    S = unit(np.vstack([S, np.sqrt(1 + 4 * S**2)]))
    return S[(S @ unit(np.abs(found.residual))) ** 2 / (2 * S.shape[1]) > SCALE_PRICE + 1]


def log_scale(residual: np.ndarray, S: np.ndarray) -> np.ndarray:
    """gamma . s, as if the noise were Laplace, so that outliers have little say: least sum(|r| / scale + log scale)."""
    size = np.abs(residual) / (np.abs(residual).mean() + 1e-300) + 0.01
    S = np.vstack([np.ones(len(size)), S])

    def objective(gamma: np.ndarray) -> tuple[float, Derivatives]:
        ratio = size * np.exp(-gamma @ S)
        return ratio.sum() + len(size) * gamma[0], lambda: (S @ (1 - ratio), (S * ratio) @ S.T)

    return minimum(objective, np.zeros(len(S)))[1][1:] @ S[1:]
