"""The score of a node's fit: its penalised likelihood, row by row, in place of the Gaussian one that chose it."""

from functools import cache, cached_property

import numpy as np

from dagbench.methods.spline_order.columns import standardized
from dagbench.methods.spline_order.continuous import Continuous, Regression
from dagbench.methods.spline_order.levels import categorical_cost, ordered_cost
from dagbench.methods.spline_order.noise import shape_gain
from dagbench.methods.spline_order.parents import Fit, Node, members
from dagbench.methods.spline_order.preparation import SAMPLE_ROWS, Table

SLOPE_PENALTY = 6.0  # nats, for parents that act otherwise in an environment where a node is no known target
SOFT_PENALTY = 3.0  # nats, for parents that still act where a node is a target


class Likelihood:
    """One node's. If it is `flexible`, a continuous node may be transformed, heteroscedastic, or change its slopes."""

    def __init__(self, node: Node, table: Table, flexible: bool) -> None:
        self.node, self.table, self.column, self.flexible = node, table, table.columns[node.j], flexible
        rows, self.targeted = node.kept[:SAMPLE_ROWS], table.targeted_rows(node.j)
        self.rows, self.m = rows if self.targeted else slice(len(rows)), len(rows)
        self.natural_cost, self.cost = cache(self.cost_where_natural), cache(self.cost_in_all_rows)

    def cost_in_all_rows(self, fit: Fit) -> float:
        """Return the fit's cost. Where the node is a target, x = a + b prediction + c noise; b = 0 is a hard one."""
        cost = self.natural_cost(fit)
        for rows in self.targeted if fit.parents else []:
            _, responses, predictions = fit.regression(rows)
            correlations = np.mean(standardized(predictions) * standardized(responses), axis=1).clip(0)
            cost += min(0, len(rows) / 2 * np.log(1 + 1e-10 - correlations**2).sum() + SOFT_PENALTY)
        return cost

    def cost_where_natural(self, fit: Fit) -> float:
        """Return the Gaussian cost, less what the column's own likelihood gains over it, scaled up from m rows."""
        B, responses, predictions = fit.regression(self.rows)
        residuals = responses - predictions
        if self.column.kind == "continuous" and not self.flexible:
            return fit.cost - shape_gain(residuals[0]) * self.node.n / self.m
        self.node.features.work += self.m * (fit.p + 20) // 200
        if self.column.kind == "continuous":
            own = self.best_model(fit).cost
        else:
            model = categorical_cost if self.column.kind == "categorical" else ordered_cost
            own = model(self.levels, B) if self.levels.any() else 0
        covariance = residuals @ residuals.T / self.m + 1e-10 * np.eye(len(residuals))
        return fit.cost - (self.m / 2 * np.linalg.slogdet(covariance)[1] - own) * self.node.n / self.m

    def best_model(self, fit: Fit) -> Regression:
        """Return the best flexible model of a continuous node, on the fit's regressors."""
        B, [response], [prediction] = fit.regression(self.rows)
        slopes = self.environments[:0]  # regressors that let the parents act more or less strongly in an environment
        if fit.parents and len(self.environments):
            means = self.environments @ prediction / self.environments.sum(1)
            slopes = standardized(self.environments * (prediction - means[:, None]))
            gains = (slopes @ standardized(response - prediction)) ** 2 / (2 * self.m)
            slopes = slopes[gains > max(SLOPE_PENALTY / 2, gains.min())]  # the least changed is the standard
        parents = [self.table.columns[i].compressed[self.rows] for i in members(fit.parents)]
        best = self.continuous.best(np.vstack([B, slopes]), np.vstack([*parents, self.environments]))
        return best._replace(cost=best.cost + SLOPE_PENALTY * len(slopes))

    @cached_property
    def continuous(self) -> Continuous:
        return Continuous(self.column.raw[self.rows])

    @cached_property
    def levels(self) -> np.ndarray:
        return np.unique(self.column.levels[self.rows], return_inverse=True)[1]

    @cached_property
    def environments(self) -> np.ndarray:
        """The (environments, m) indicators, or none if there is only one environment."""
        present = np.unique(environment := self.table.environment[self.rows])
        return 1.0 * (environment == present[:, None]) if len(present) > 1 else np.empty((0, self.m))
