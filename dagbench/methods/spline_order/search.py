"""The stages of the search: a linear model, then splines, and then the flexible model if the data ask for it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from dagbench.graphs.dag import topological_order
from dagbench.methods.spline_order.columns import Column, is_heavy_tailed, standardized
from dagbench.methods.spline_order.continuous import regression
from dagbench.methods.spline_order.design import MANY_ROWS, Design
from dagbench.methods.spline_order.imputation import imputed
from dagbench.methods.spline_order.likelihood import Likelihood
from dagbench.methods.spline_order.orders import Ordering, local_search
from dagbench.methods.spline_order.parents import Fit
from dagbench.methods.spline_order.preparation import Table
from dagbench.methods.spline_order.variances import log_prior_if_free, log_prior_if_shared, shared_cost
from dagbench.settings import Settings

MISFIT = 0.003  # nats a cell that the flexible model must gain
FEW_SINUSOIDS = 6
CONVERGED = 0.97  # the correlation of each column's transformation with its last one


@dataclass
class Found:
    """The best order of one search."""

    table: Table
    likelihoods: list[Likelihood]
    ordering: Ordering
    odds_of_shared: float | None = None  # the log odds that the noises share a variance, if that was tried
    shared: bool = False  # whether they were taken to

    @property
    def flexible(self) -> bool:
        return self.likelihoods[0].flexible


class Search(Settings):
    """The search's settings. The network is trained with these defaults, which the method's YAML repeats."""

    splines: PositiveInt = 12  # functions of each parent, its line included
    waves: NonNegativeInt = 12  # the most sinusoids that a node may use
    wave_variables: int = Field(default=4, ge=2)
    false_edges: PositiveFloat = 0.03  # expected for each node, where there is no signal
    kicks: NonNegativeInt = 2  # perturbations for each node
    variances: Literal["auto", "shared", "free"] = "auto"  # of the noises

    def stages(self, table: Table, rng: Generator, on_stage: Callable[[str], None]) -> tuple[list[np.ndarray], Found]:
        """Return the graphs of the linear and of the first spline search, and the result of the last search."""
        on_stage("searching with a linear model")
        linear = Ordering(Design(table, 1, self.false_edges).nodes(0, 0), topological_order(table.required), gaussian)
        linear = local_search(linear, 1, rng)
        order, graphs = linear.order, [linear.graph()]
        for _ in range(0 if table.observed.all() else 2):
            on_stage("imputing missing cells")
            rough = local_search(self.start(table, order, False).ordering, 0, rng)
            table, order = replace(table, columns=imputed(table, rough.fits, rng)), rough.order

        on_stage("searching with splines")
        found = self.searched(table, order, False, rng)
        graphs.append(found.ordering.graph())
        if any(column.is_transformed for column in table.columns) or not fits_well(found):
            for _ in range(2):
                columns = list(map(transformed, found.ordering.fits, found.likelihoods))
                correlations = [np.mean(new.values * old.values) for new, old in zip(columns, table.columns)]
                if found.flexible and (min(correlations) > CONVERGED or not found.ordering.is_local_optimum):
                    break
                on_stage("searching with transformations and varying noise")
                del found.ordering.nodes[0].features.gram  # it would wait for the garbage collector
                table = replace(table, columns=columns)
                found = self.searched(table, found.ordering.order, True, rng)
        return graphs, found

    def start(self, table: Table, order: list[int], flexible: bool) -> Found:
        nodes = Design(table, self.splines, self.false_edges).nodes(self.waves, self.wave_variables)
        likelihoods = [Likelihood(node, table, flexible) for node in nodes]
        return Found(table, likelihoods, Ordering(nodes, order, lambda fit: likelihoods[fit.node.j].cost(fit)))

    def searched(self, table: Table, order: list[int], flexible: bool, rng: Generator) -> Found:
        """Return the best order under free noise variances or, if that is more probable, under a shared one."""
        found = self.start(table, order, flexible)
        as_measured = all(column.kind == "continuous" and not column.is_transformed for column in table.columns)
        if self.variances == "free" or (self.variances == "auto" and not as_measured):
            return replace(found, ordering=local_search(found.ordering, self.kicks, rng))

        nodes, cost, variances = found.ordering.nodes, found.ordering.cost, table.variances / table.variances.min()
        shared = Ordering(
            nodes, order, lambda fit: shared_cost(fit, found.likelihoods[fit.node.j], variances[fit.node.j])
        )
        shared = local_search(shared, self.kicks, rng)
        free = local_search(Ordering(nodes, shared.order, cost), self.kicks, rng)
        odds = (
            log_prior_if_shared(shared.fits, variances) - log_prior_if_free(free.fits, variances) + free.excess(shared)
        )
        is_shared = odds > 0 or self.variances == "shared"
        return replace(found, ordering=shared if is_shared else free, odds_of_shared=odds, shared=is_shared)


def gaussian(fit: Fit) -> float:
    return fit.cost


def fits_well(found: Found) -> bool:
    """Return whether the flexible model would add little to the continuous nodes that have parents.

    Nodes with many sinusoids have no say: what those miss of a mechanism looks like heteroscedastic noise.
    """
    gain = 0.0
    for fit, likelihood in zip(found.ordering.fits, found.likelihoods):
        if fit.parents and likelihood.column.kind == "continuous" and len(fit.sinusoids) <= FEW_SINUSOIDS:
            plain = regression(likelihood.continuous.identity, fit.regression(likelihood.rows)[0])
            gain += plain.cost - likelihood.best_model(fit).cost
    return gain < MISFIT * len(found.likelihoods) * max(found.likelihoods[0].m, MANY_ROWS)


def transformed(fit: Fit, likelihood: Likelihood) -> Column:
    """Return the column under its most likely transformation. A root's serves only to tame heavy tails."""
    column = likelihood.column
    if column.kind != "continuous":
        return column
    best = likelihood.best_model(fit)
    if len(best.slopes) > 1 and (fit.parents or is_heavy_tailed(column.raw)):
        return replace(column, values=standardized(best.slopes @ best.transformation.ramps(column.raw)))
    return replace(column, values=column.raw) if column.is_transformed else column
