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
ANGLES = (np.arange(12)[:, None] + 0.5) * np.pi / 24  # the midpoint rule on a quarter circle


class AdditiveModels:
    """Regressions of the columns of (n, d) samples on each other, sharing each column's spline."""

    def __init__(self, X: np.ndarray, k: int = 10) -> None:
        self.X, self.k = X, k
        self.basis = cache(lambda i, k: thin_plate(X[:, i], k))

    def fit(self, child: int, parents: Sequence[int], start: np.ndarray | None = None) -> AdditiveFit:
        """Return the regression of a column on a spline of each parent, from log smoothing parameters `start`."""
        n, p = len(self.X), len(parents)
        if n <= p + 2:
            raise Declined(f"{n} rows are too few for a regression on {p} parents")
        k = min(self.k, ceil(n / (3 * p)))  # CAM's rule: at least three rows a coefficient
        return AdditiveFit([self.basis(i, k) for i in parents], self.X[:, child], start)


class AdditiveFit:
    """A penalised regression of y on one spline for each term, smoothed by generalised cross-validation (GCV).

    With the (n, q) design B: G = B'B / n, b = B'y / n, P is the diagonal penalty, and K = (G + P)^-1.
    rho holds the terms' log smoothing parameters, and `start` may give first values for the leading ones.
    """

    def __init__(self, terms: list[Basis], y: np.ndarray, start: np.ndarray | None = None) -> None:
        """Fit y on the terms' splines. `start` may give first log smoothing parameters for the leading terms."""
        self.n = len(y)
        B = np.concatenate([term.columns.T for term in terms])
        self.G, self.b = B @ B.T / self.n, B @ (y - y.mean()) / (y.std() * self.n)
        self.roughness = np.concatenate([term.roughness for term in terms])
        self.term_of = np.repeat(np.arange(len(terms)), [len(term.roughness) for term in terms])
        self.in_term = np.eye(len(terms))[self.term_of]  # (q, terms)
        rho = -np.log([term.roughness[len(term.roughness) // 2] or 1 for term in terms])  # half the degrees of freedom
        if start is not None:
            rho[: len(start)] = start
        self.minimise_gcv(rho)

    def smooth(self, rho: np.ndarray) -> float:
        """Solve the penalised regression with log smoothing parameters rho, and return log GCV up to a constant."""
        self.rho, self.P = rho, np.exp(rho)[self.term_of] * self.roughness + RIDGE  # the diagonal penalty
        self.K = np.linalg.inv(self.G + np.diag(self.P))  # G is the design's Gram matrix, and b its product with y
        self.beta = self.K @ self.b
        self.unexplained = max(1 - self.beta @ (self.b + self.P * self.beta), 1e-14)  # the share of y's variance
        self.residual_df = self.n - 1 - len(self.b) + self.P @ self.K.diagonal()
        return np.log(self.unexplained / self.residual_df**2)

    def gcv_derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the gradient and Hessian in rho of log GCV, which is log(rss) - 2 log(df) for the residual df."""
        K, beta, rss, df = self.K, self.beta, self.unexplained, self.residual_df  # K is (Gram + penalty)^-1
        penalty = self.in_term * (self.P - RIDGE)[:, None]  # (q, terms): each term's penalty
        M = K - (K * self.P) @ K
        d_df = M.diagonal() @ penalty  # d_ marks a gradient, and dd_ a Hessian
        dd_df = np.diag(d_df) - 2 * penalty.T @ (K * M) @ penalty
        u, D = K @ (self.P * beta), K @ (penalty * beta[:, None])  # D is -d beta / d rho
        d_rss = 2 * (u * beta) @ penalty
        cross = D.T @ (penalty * u[:, None])
        dd_rss = np.diag(d_rss) + 2 * (D.T @ self.G @ D - cross - cross.T)
        d_rss, d_df = d_rss / rss, d_df / df
        hessian = dd_rss / rss - d_rss[:, None] * d_rss - 2 * (dd_df / df - d_df[:, None] * d_df)
        return d_rss - 2 * d_df, hessian

    def minimise_gcv(self, rho: np.ndarray) -> None:
        """Fit with the rho that minimises GCV, by Newton's method with negative curvature flipped and step halving."""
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
            else:  # no step helps, so go back
                self.smooth(rho)
                return
            rho, gcv = self.rho, trial

    def p_values(self) -> np.ndarray:
        """Return, for each term, the p-value of the hypothesis that its whole function is zero (Wood, 2013)."""
        variance = self.unexplained / self.residual_df
        F = self.K @ self.G  # maps the unpenalised coefficients to the penalised ones
        ranks = (2 * F.diagonal() - (F * F.T).sum(1)) @ self.in_term  # each term's effective degrees of freedom
        p_values = []
        for rank, columns in zip(ranks, self.in_term.T.astype(bool)):
            variances, axes = linalg.eigh(self.K[np.ix_(columns, columns)] * variance)
            z = (self.beta[columns] @ axes / np.sqrt(np.maximum(variances, 1e-300)))[::-1]  # whitened coefficients
            p_values.append(fractional_rank_test(z, float(np.clip(rank, 1, len(z))), round(self.residual_df)))
        return np.array(p_values)


def fractional_rank_test(z: np.ndarray, rank: float, df: int) -> float:
    """Return the p-value of Wood's statistic for whitened coefficients z, at a rank q + nu that need not be whole.

    Under the null, the statistic is a weighted sum of chi-squares over chi2_df / df. The sum is chi2_(q+1) times a
    scale that depends on a uniform angle and a Beta(1, (q - 1) / 2) share, so the p-value is an average of F tails.
    """
    q, nu = int(rank), rank % 1
    if nu == 0:
        return float(special.fdtrc(q, df, z[:q] @ z[:q] / q))
    T = z[:q] @ z[:q] + nu * z[q] ** 2 + np.array([1, -1]) * np.sqrt(2 * nu * (1 - nu)) * z[q - 1] * z[q]
    share, mass = beta_quadrature(q)
    scale = 1 - share + share * (1 + nu + np.sqrt(1 - nu**2) * np.cos(2 * ANGLES)) / 2
    tails = special.fdtrc(q + 1, df, np.maximum(T, 0)[:, None, None] / ((q + 1) * scale))  # (T, angle, share)
    return float((tails @ mass).mean())


@cache
def beta_quadrature(q: int) -> tuple[np.ndarray, np.ndarray]:
    """Return Gaussian quadrature's nodes and weights for Beta(1, (q - 1) / 2), which is the point 1 when q = 1."""
    if q == 1:
        return np.ones(1), np.ones(1)
    nodes, weights = special.roots_jacobi(8, (q - 3) / 2, 0)
    return (nodes + 1) / 2, weights / weights.sum()
