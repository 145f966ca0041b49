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
WARP_DOUBT = 10  # nats: a warp that loses more than this is not tried with gamma
LEAST_SPREAD = 1e-5


class Warp(NamedTuple):
    """h(x) = slopes . ramps(x). Ramp k rises with x between two neighbouring knots, and is flat elsewhere."""

    knots: np.ndarray  # (k + 1,) from -inf to inf
    counts: np.ndarray  # (k,) rows on each ramp

    @classmethod
    def of(cls, x: np.ndarray, scores: np.ndarray) -> Warp:
        shares = special.ndtr(scores[special.ndtr(-np.abs(scores)) * len(x) > 4])
        inner = np.unique(np.quantile(x, shares, method="nearest"))
        inner = inner[(inner > x.min()) & (inner < x.max())]
        sides = [np.bincount(np.searchsorted(inner, x, side), minlength=len(inner) + 1) for side in ("left", "right")]
        return cls(np.concatenate([[-np.inf], inner, [np.inf]]), np.mean(sides, 0))

    def ramps(self, x: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(x, self.knots[:-1, None]), self.knots[1:, None])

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
    is_uneven: bool  # whether it has gamma


class Continuous:
    """The models of one column. B and S are (p, m) and (s, m), and centred."""

    def __init__(self, x: np.ndarray) -> None:
        self.x, self.line, self.bent = x, Warp.of(x, KNOT_SCORES[:0]), Warp.of(x, KNOT_SCORES)

    def plain(self, B: np.ndarray) -> Regression:
        return self.regression(self.line, B)

    def best(self, B: np.ndarray, S: np.ndarray) -> Regression:
        """Of those with and without h and gamma."""
        plain, warped = self.plain(B), self.regression(self.bent, B)
        tried = [plain, warped] if warped.cost < plain.cost + WARP_DOUBT else [plain]
        for even in list(tried):
            if len(chosen := scale_regressors(even, S)):
                found = self.regression(even.warp, B, log_scale(even.residual, chosen))
                tried.append(found._replace(cost=found.cost + SCALE_PRICE * len(chosen)))
        return min(tried, key=lambda found: found.cost)

    def regression(self, warp: Warp, B: np.ndarray, log_scale: np.ndarray | None = None) -> Regression:
        """Weighted least squares for beta, and the warp that suits it. The log scales sum to 0."""
        m, p = len(self.x), len(B) + 1
        rows = np.vstack([np.ones(m), B, warp.ramps(self.x)])
        weighted = rows if log_scale is None else rows * np.exp(-log_scale)
        gram = weighted @ weighted.T
        beta = solved(gram[:p, :p], gram[:p, p:])
        slopes = warp.slopes(gram[p:, p:] - gram[p:, :p] @ beta)
        mean = beta @ slopes @ rows[:p]
        residual = slopes @ rows[p:] - mean
        noise = residual if log_scale is None else residual * np.exp(-log_scale)
        cost = m * np.log(noise.std() + LEAST_SPREAD) - warp.counts @ np.log(slopes) - shape_gain(noise)
        return Regression(cost + KNOT_PRICE * (len(slopes) - 1), warp, slopes, mean, residual, log_scale is not None)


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
