"""What an order pays for a node's fit: its likelihood row by row, in place of the Gaussian one that chose it."""

from functools import cache, cached_property

import numpy as np

from dagbench.methods.spline_order.continuous import Continuous, Regression
from dagbench.methods.spline_order.features import unit
from dagbench.methods.spline_order.levels import categorical_cost, ordered_cost
from dagbench.methods.spline_order.noise import shape_gain
from dagbench.methods.spline_order.parents import Fit, Node, members
from dagbench.methods.spline_order.preparation import Table

SCORE_ROWS = 5000  # what a likelihood gains over the Gaussian one is judged on this many rows
CHANGE_PRICE = 6.0  # nats, for parents that act otherwise in an environment where a node is no known target
SOFT_PRICE = 3.0  # nats, for parents that still act where a node is a target


class Score:
    """One node's. Only if it is `flexible` may a continuous node have a warp, a varying scale or changed slopes."""

    def __init__(self, node: Node, table: Table, flexible: bool) -> None:
        self.node, self.table, self.column, self.flexible = node, table, table.columns[node.j], flexible
        self.rows, self.targeted = node.kept[:SCORE_ROWS], table.targeted(node.j)
        self.usual, self.total = cache(self.usual_cost), cache(self.total_cost)

    def total_cost(self, fit: Fit) -> float:
        return self.usual(fit) + self.targeted_cost(fit)

    def usual_cost(self, fit: Fit) -> float:
        """In the rows where the node is no target."""
        residuals, m = fit.residuals(SCORE_ROWS), len(self.rows)
        if self.column.kind == "continuous" and not self.flexible:
            return fit.cost - shape_gain(residuals[0]) * self.node.n / m
        gaussian = m / 2 * np.linalg.slogdet(residuals @ residuals.T / m + 1e-10 * np.eye(len(residuals)))[1]
        return fit.cost - (gaussian - self.likelihood_cost(fit)) * self.node.n / m

    def likelihood_cost(self, fit: Fit) -> float:
        if self.column.kind == "continuous":
            return self.regression(fit).cost
        if not self.levels.any():
            return 0
        model = categorical_cost if self.column.kind == "categorical" else ordered_cost
        return model(self.levels, self.node.values(fit.regressors, SCORE_ROWS))

    def regression(self, fit: Fit) -> Regression:
        B, changes = self.node.values(fit.regressors, SCORE_ROWS), self.changes(fit)
        scale = np.vstack([self.table.smooth[:, members(fit.parents)][self.rows].T, self.conditions])
        best = self.continuous.best(np.vstack([B, changes]), scale)
        return best._replace(cost=best.cost + CHANGE_PRICE * len(changes))

    def changes(self, fit: Fit) -> np.ndarray:
        """Regressors that let the parents act more or less strongly, in environments where they seem to."""
        if not fit.parents or not len(self.conditions):
            return self.conditions[:0]
        prediction, residual = fit.predictions(self.rows)[0], unit(fit.residuals(SCORE_ROWS)[0])
        means = self.conditions @ prediction / self.conditions.sum(1)
        changes = unit(self.conditions * (prediction - means[:, None]))
        gains = (changes @ residual) ** 2 / (2 * len(residual))
        return changes[gains > max(CHANGE_PRICE / 2, gains.min())]  # the least changed is the standard

    def misfit(self, fit: Fit) -> float:
        """What the flexible model gains over the plain one."""
        return self.continuous.plain(self.node.values(fit.regressors, SCORE_ROWS)).cost - self.regression(fit).cost

    def is_uneven(self, fit: Fit) -> bool:
        return self.column.kind == "continuous" and self.regression(fit).is_uneven

    def targeted_cost(self, fit: Fit) -> float:
        """Where it is a target, x = a + b prediction + c noise, with a, b and c free; b = 0 is a hard intervention."""
        cost = 0.0
        for rows in self.targeted if fit.parents else []:
            correlations = np.mean(unit(fit.predictions(rows)) * unit(self.node.responses(rows)), axis=1)
            cost += min(0, len(rows) / 2 * np.log(1 + 1e-10 - correlations.clip(0) ** 2).sum() + SOFT_PRICE)
        return cost

    @cached_property
    def continuous(self) -> Continuous:
        return Continuous(self.column.raw[self.rows])

    @cached_property
    def levels(self) -> np.ndarray:
        return np.unique(self.column.levels[self.rows], return_inverse=True)[1]

    @cached_property
    def conditions(self) -> np.ndarray:
        """(environments, m) indicators, on which the noise's scale may depend."""
        present = np.unique(environment := self.table.environment[self.rows])
        return 1.0 * (environment == present[:, None]) if len(present) > 1 else np.empty((0, len(self.rows)))
