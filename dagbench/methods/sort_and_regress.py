"""Controls that order the nodes by variance or by R^2, and then choose parents (Reisach et al., 2021 and 2023)."""

from typing import Literal

import numpy as np

from dagbench.data.samples import Samples
from dagbench.fitting.method import Estimate, Method, require_more_rows
from dagbench.graphs.sortability import r_squared
from dagbench.regression.lasso import weights_along


class SortAndRegress(Method):
    by: Literal["variance", "r2"]

    def fit(self, samples: Samples, seed: int) -> Estimate:
        require_more_rows(samples.X)
        X = samples.X - samples.X.mean(0)
        order = np.argsort(X.var(0) if self.by == "variance" else r_squared(X), kind="stable")
        return Estimate(weights=weights_along(X, order))
