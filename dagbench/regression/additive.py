"""Additive spline regression as mgcv's `gam` does it: smoothing by GCV, and Wood's (2013) test of a term."""

from collections.abc import Sequence
from functools import cache
from math import ceil

import numpy as np
from scipy import linalg, special

from dagbench.errors import Declined
from dagbench.regression.splines import Basis, thin_plate

LOG_SMOOTHING_RANGE = (-25.0, 12.0)
RIDGE = 1e-11  # keeps nearly collinear parents solvable


class AdditiveModels:
    """Regressions of the columns of (n, d) samples on each other, sharing each column's spline."""

    def __init__(self, X: np.ndarray, k: int = 10) -> None:
        self.X, self.k = X, k
        self.basis = cache(lambda i, k: thin_plate(X[:, i], k))

    def fit(self, child: int, parents: Sequence[int], start: np.ndarray | None = None) -> AdditiveFit:
        n, p = len(self.X), len(parents)
        if n <= p + 2:
            raise Declined(f"{n} rows are too few for a regression on {p} parents")
        k = min(self.k, ceil(n / (3 * p)))  # CAM's rule: at least three rows a coefficient
        return AdditiveFit([self.basis(i, k) for i in parents], self.X[:, child], start)


class AdditiveFit:
    """y on one spline a term. With design B: G = B'B / n, b = B'y / n, P the penalty and K = (G + P)^-1."""

    def __init__(self, terms: list[Basis], y: np.ndarray, start: np.ndarray | None = None) -> None:
        """`start` holds log smoothing parameters for the first terms, from a smaller fit."""
        self.n = len(y)
        B = np.concatenate([term.columns.T for term in terms])
        self.G, self.b = B @ B.T / self.n, B @ (y - y.mean()) / (y.std() * self.n)
        self.roughness = np.concatenate([term.roughness for term in terms])
        self.term_of = np.repeat(np.arange(len(terms)), [len(term.roughness) for term in terms])
        self.member = np.eye(len(terms))[self.term_of]  # (q, terms)
        rho = -np.log([term.roughness[len(term.roughness) // 2] or 1 for term in terms])  # half the freedom
        if start is not None:
            rho[: len(start)] = start
        self.minimise_gcv(rho)

    def smooth(self, rho: np.ndarray) -> float:
        """Fit with log smoothing parameters rho, and return the log of GCV up to a constant."""
        self.rho, self.P = rho, np.exp(rho)[self.term_of] * self.roughness + RIDGE
        self.K = np.linalg.inv(self.G + np.diag(self.P))
        self.beta = self.K @ self.b
        self.unexplained = max(1 - self.beta @ (self.b + self.P * self.beta), 1e-14)  # RSS over y's own
        self.residual_df = self.n - 1 - len(self.b) + self.P @ self.K.diagonal()
        return np.log(self.unexplained / self.residual_df**2)

    def gcv_derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        """Gradient and Hessian of log GCV in rho."""
        K, beta, rss, df = self.K, self.beta, self.unexplained, self.residual_df
        Pm = self.member * (self.P - RIDGE)[:, None]  # each term's penalty
        M = K - (K * self.P) @ K
        d_df = M.diagonal() @ Pm
        dd_df = np.diag(d_df) - 2 * Pm.T @ (K * M) @ Pm
        u, D = K @ (self.P * beta), K @ (Pm * beta[:, None])  # D is -d beta / d rho
        d_rss = 2 * (u * beta) @ Pm
        cross = D.T @ (Pm * u[:, None])
        dd_rss = np.diag(d_rss) + 2 * (D.T @ self.G @ D - cross - cross.T)
        d_rss, d_df = d_rss / rss, d_df / df
        hessian = dd_rss / rss - d_rss[:, None] * d_rss - 2 * (dd_df / df - d_df[:, None] * d_df)
        return d_rss - 2 * d_df, hessian

    def minimise_gcv(self, rho: np.ndarray) -> None:
        """Newton's method, made to descend by flipping negative curvature and halving the step."""
        gcv = self.smooth(rho)
        for _ in range(50):
            gradient, hessian = self.gcv_derivatives()
            curvature, axes = np.linalg.eigh(hessian)
            step = -axes @ np.clip(gradient @ axes / (np.abs(curvature) + 1e-10), -3, 3)
            if -gradient @ step < 1e-3 / self.n:  # a thousandth of a degree of freedom
                return
            for length in 0.5 ** np.arange(8):
                if (trial := self.smooth(np.clip(rho + length * step, *LOG_SMOOTHING_RANGE))) < gcv:
                    break
            else:
                self.smooth(rho)
                return
            rho, gcv = self.rho, trial

    def p_values(self) -> np.ndarray:
        """For each term, the p-value of its being zero, line included."""
        variance = self.unexplained / self.residual_df
        F = self.K @ self.G
        ranks = (2 * F.diagonal() - (F * F.T).sum(1)) @ self.member
        p_values = []
        for rank, own in zip(ranks, self.member.T.astype(bool)):
            spread, axes = linalg.eigh(self.K[np.ix_(own, own)] * variance)
            z = (self.beta[own] @ axes / np.sqrt(np.maximum(spread, 1e-300)))[::-1]
            p_values.append(fractional_rank_test(z, float(np.clip(rank, 1, len(z))), round(self.residual_df)))
        return np.array(p_values)


ANGLES = (np.arange(12)[:, None] + 0.5) * np.pi / 24


def fractional_rank_test(z: np.ndarray, rank: float, df: int) -> float:
    """Wood's statistic on whitened coefficients z, against (a weighted sum of chi-squares) / (chi2_df / df).

    The weights are q - 1 ones and two others. That sum is chi2_(q+1) times a random scale, which depends on
    a uniform angle and a Beta(1, (q - 1) / 2) share, so quadrature over F tails is exact far into the tail.
    """
    q, nu = int(rank), rank % 1
    if nu == 0:
        return float(special.fdtrc(q, df, z[:q] @ z[:q] / q))
    T = z[:q] @ z[:q] + nu * z[q] ** 2 + np.array([1, -1]) * np.sqrt(2 * nu * (1 - nu)) * z[q - 1] * z[q]
    share, mass = beta_quadrature(q)
    scale = 1 - share + share * (1 + nu + np.sqrt(1 - nu**2) * np.cos(2 * ANGLES)) / 2
    return float((special.fdtrc(q + 1, df, np.maximum(T, 0)[:, None, None] / ((q + 1) * scale)) @ mass).mean())


@cache
def beta_quadrature(q: int) -> tuple[np.ndarray, np.ndarray]:
    """Nodes and weights for Beta(1, (q - 1) / 2), which is the point 1 when q = 1."""
    if q == 1:
        return np.ones(1), np.ones(1)
    nodes, weights = special.roots_jacobi(8, (q - 3) / 2, 0)
    return (nodes + 1) / 2, weights / weights.sum()
