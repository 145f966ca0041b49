"""Negative log-likelihoods of a column with levels, given (p, m) centred regressors B."""

import numpy as np
from scipy import special

from dagbench.methods.spline_order.newton import Derivatives, minimum, solved

PRECISION = 0.05  # of a Gaussian prior on each coefficient, which keeps it finite where the levels are separable


def ordered_cost(levels: np.ndarray, B: np.ndarray) -> float:
    """The cumulative logit: P(level <= k) = sigmoid(cut_k - beta . b). Two levels make it logistic regression."""
    (p, m), last = B.shape, levels.max()
    cuts = special.logit(np.bincount(levels).cumsum()[:-1] / m)
    # upper = cut_k - beta . b and lower = cut_(k-1) - beta . b are linear in theta = (beta, cuts)
    U, L = (np.vstack([-B, levels == np.arange(last)[:, None] + shift]) for shift in (0, 1))
    top, bottom = np.where(levels == last, np.inf, 0), np.where(levels == 0, -np.inf, 0)
    prior = np.append(np.full(p, PRECISION), np.zeros(last))

    def objective(theta: np.ndarray) -> tuple[float, Derivatives]:
        upper, lower = special.expit(theta @ U + top), special.expit(theta @ L + bottom)
        mass = upper - lower + 1e-12

        def derivatives() -> tuple[np.ndarray, np.ndarray]:
            u, v = upper * (1 - upper), lower * (1 - lower)
            hessian = (U * u) @ U.T + (L * v) @ L.T + np.diag(prior)
            hessian[p:, p:] += (width * (u * v / mass**2)) @ width.T
            return prior * theta - U @ (u / mass) + L @ (v / mass), hessian

        return prior @ theta**2 / 2 - np.log(mass).sum(), derivatives

    width, centred = U[p:] - L[p:], levels - levels.mean()
    beta = solved(B @ B.T, B @ centred) if p else np.zeros(0)
    spread = np.std(centred - beta @ B) + 0.1 * centred.std()
    return minimum(objective, np.append(1.8 * beta, cuts * centred.std()) / spread)[0]


def categorical_cost(levels: np.ndarray, B: np.ndarray) -> float:
    """The multinomial logit: P(level k) is proportional to exp(w_k . (1, b)), with w_0 = 0."""
    B, counts = np.vstack([np.ones(len(levels)), B]), np.bincount(levels)
    q, p = len(counts) - 1, len(B)
    observed = (levels == np.arange(1, q + 1)[:, None]) @ B.T
    prior = PRECISION * np.tile(np.arange(p) > 0, q)

    def objective(w: np.ndarray) -> tuple[float, Derivatives]:
        odds = np.exp(w.reshape(q, p) @ B)
        total = 1 + odds.sum(0)

        def derivatives() -> tuple[np.ndarray, np.ndarray]:
            weighted = ((odds / total)[:, None] * B).reshape(q * p, -1)
            hessian = np.diag(prior) - weighted @ weighted.T
            hessian.reshape(q, p, q, p)[np.arange(q), :, np.arange(q)] += (weighted @ B.T).reshape(q, p, p)
            return weighted.sum(1) - observed.ravel() + prior * w, hessian

        return np.log(total).sum() - observed.ravel() @ w + prior @ w**2 / 2, derivatives

    return minimum(objective, np.outer(np.log(counts[1:] / counts[0]), np.arange(p) == 0).ravel())[0]
