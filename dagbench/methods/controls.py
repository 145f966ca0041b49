"""Controls: what can be scored without any causal reasoning."""

from typing import Any, Literal

import numpy as np
from pydantic import NonNegativeFloat

from dagbench.graphs.dag import complete_dag
from dagbench.graphs.sortability import r_squared
from dagbench.methods.estimate import Estimate, require_more_rows
from dagbench.settings import Settings


class Empty(Settings):
    def __call__(self, X: np.ndarray, seed: int) -> Estimate:
        return Estimate(np.zeros((X.shape[1],) * 2, dtype=bool))


class Random(Settings):
    degree: NonNegativeFloat

    def __call__(self, X: np.ndarray, seed: int) -> Estimate:
        rng, d = np.random.default_rng(seed), X.shape[1]
        return Estimate(complete_dag(rng.permutation(d)) & (rng.random((d, d)) < self.degree / (d - 1)))


class SortAndRegress(Settings):
    """Order the nodes by a statistic, then pick parents by the adaptive lasso (Reisach et al., 2021, 2023)."""

    by: Literal["variance", "r2"]

    def model_post_init(self, context: Any) -> None:
        import sklearn.linear_model  # noqa: F401  (so that no fit is timed with it)

    def __call__(self, X: np.ndarray, seed: int) -> Estimate:
        from sklearn.linear_model import LassoLarsIC

        require_more_rows(X)
        X, d = X - X.mean(0), X.shape[1]
        order = np.argsort(X.var(0) if self.by == "variance" else r_squared(X), kind="stable")
        weights = np.zeros((d, d))
        for position, child in enumerate(order[1:], 1):
            earlier = order[:position]
            size = np.abs(np.linalg.lstsq(X[:, earlier], X[:, child], rcond=None)[0])
            weights[earlier, child] = size * LassoLarsIC("bic").fit(X[:, earlier] * size, X[:, child]).coef_
        return Estimate(weights=weights)
