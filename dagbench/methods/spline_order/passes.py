"""Searching with the plain model, and again with the flexible one if the data ask for it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from dagbench.graphs.dag import topological_order
from dagbench.methods.spline_order.columns import Column, is_heavy
from dagbench.methods.spline_order.design import Design
from dagbench.methods.spline_order.orders import Ordering, search
from dagbench.methods.spline_order.parents import TRUSTED_ROWS, Fit
from dagbench.methods.spline_order.preparation import Table
from dagbench.methods.spline_order.score import Score
from dagbench.methods.spline_order.variances import log_prior, shared_cost
from dagbench.settings import Settings

MISFIT = 0.003  # nats a cell that the flexible model must gain
FEW_WAVES = 6
FEW_NODES = 200  # a larger table gets one flexible search, not two
SETTLED = 0.97  # the correlation of each column's warp with its last one


@dataclass
class Found:
    table: Table
    design: Design
    scores: list[Score]
    ordering: Ordering
    flexible: bool
    shared: bool = False  # whether the noises were taken to share a variance
    odds: float | None = None  # of that, as a log

    @property
    def fits(self) -> list[Fit]:
        return [choice.fit for choice in self.ordering.choices]


class Passes(Settings):
    splines: PositiveInt  # functions of each parent, its line included
    waves: NonNegativeInt  # the most that a node may use
    wave_variables: int = Field(ge=2)
    false_edges: PositiveFloat  # expected for each node, where there is no signal
    kicks: NonNegativeInt  # for each node
    variances: Literal["auto", "shared", "free"]  # of the noises

    def explored(self, table: Table, rng: Generator) -> Found:
        found = self.searched(table, topological_order(table.required), False, rng)
        if not any(column.is_warped for column in table.columns) and fits_well(found):
            return found
        for _ in range(2 if len(table.columns) <= FEW_NODES else 1):
            columns = list(map(rewarped, found.fits, found.scores))
            if found.flexible and all(np.mean(a.values * b.values) > SETTLED for a, b in zip(columns, table.columns)):
                break
            table, order = replace(table, columns=columns), found.ordering.order
            found.design.release()
            found = self.searched(table, order, True, rng)
        return found

    def started(self, table: Table, order: list[int], flexible: bool) -> Found:
        design = Design(table, self.splines, self.waves, self.wave_variables, self.false_edges)
        nodes = design.nodes()
        scores = [Score(node, table, flexible) for node in nodes]
        return Found(table, design, scores, Ordering(nodes, order, lambda fit: scores[fit.node.j].total(fit)), flexible)

    def searched(self, table: Table, order: list[int], flexible: bool, rng: Generator) -> Found:
        """Under free noise variances. A search under a shared one is its rival or, at the least, its first start."""
        found = self.started(table, order, flexible)
        as_measured = all(column.kind == "continuous" and not column.is_warped for column in table.columns)
        could_share = self.variances == "shared" or (as_measured and self.variances == "auto")
        if not could_share and (flexible or not as_measured):
            return replace(found, ordering=search(found.ordering, self.kicks, rng))
        nodes, cost, variances = found.ordering.nodes, found.ordering.cost, table.variances / table.variances.min()
        shared = Ordering(nodes, order, lambda fit: shared_cost(fit, found.scores[fit.node.j], variances[fit.node.j]))
        shared = search(shared, self.kicks, rng)
        free = search(Ordering(nodes, shared.order, cost), self.kicks, rng)

        def evidence(ordering: Ordering) -> float:
            fits = [choice.fit for choice in ordering.choices]
            return log_prior(fits, variances, ordering is shared) - sum(map(cost, fits))

        odds = evidence(shared) - evidence(free)
        is_shared = odds > 0 if self.variances == "auto" else self.variances == "shared"
        return replace(found, ordering=shared if is_shared else free, shared=is_shared, odds=odds)


def fits_well(found: Found) -> bool:
    """Whether the flexible model would add little to the nodes that have parents.

    Nodes with many waves have no say: what the waves miss of their mechanisms looks like uneven noise.
    """
    gain = sum(
        score.misfit(fit)
        for fit, score in zip(found.fits, found.scores)
        if fit.parents and score.column.kind == "continuous"
        if sum(term.parents.bit_count() > 1 for term in fit.terms) <= FEW_WAVES
    )
    return gain < MISFIT * len(found.scores) * max(len(found.scores[0].rows), TRUSTED_ROWS)


def rewarped(fit: Fit, score: Score) -> Column:
    """The column under its most likely warp. A root's says nothing of how it acts, so it serves only heavy tails."""
    column = score.column
    if column.kind != "continuous":
        return column
    best = score.regression(fit)
    is_warped = len(best.slopes) > 1 and (fit.parents or is_heavy(column.raw))
    return column.warped(best.slopes @ best.warp.ramps(column.raw) if is_warped else None)
