"""The method: set rows aside, search, widen the model if the data ask for it, and prune."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from dagbench.data.samples import Samples
from dagbench.errors import Declined
from dagbench.fitting.method import Estimate, Method
from dagbench.graphs.dag import topological_order
from dagbench.methods.spline_order.columns import is_heavy
from dagbench.methods.spline_order.design import Design
from dagbench.methods.spline_order.orders import Ordering, search
from dagbench.methods.spline_order.parents import Fit, members
from dagbench.methods.spline_order.proxies import without_proxies
from dagbench.methods.spline_order.pruning import without_flukes, without_unearned
from dagbench.methods.spline_order.rows import far_cells, repeated_rows, worst_rows
from dagbench.methods.spline_order.score import Score
from dagbench.methods.spline_order.table import Table
from dagbench.methods.spline_order.variances import log_prior, shared_cost

MAX_NODES = 1500
PASSES = 2
GATE = 3
DEBUG = False


class Found(NamedTuple):
    ordering: Ordering
    scores: list[Score]
    odds: float | None


class SplineOrder(Method):
    splines: PositiveInt  # functions of each parent, its line included
    waves: NonNegativeInt  # the most that a node may use
    wave_variables: int = Field(ge=2)
    false_edges: PositiveFloat  # expected for each node, where there is no signal
    kicks: NonNegativeInt  # for each node
    variances: Literal["auto", "shared", "free"]  # of the noises

    def fit(self, samples: Samples, seed: int) -> Estimate:
        n, d = samples.X.shape
        if d > MAX_NODES or n < 10:
            raise Declined(f"spline_order takes up to {MAX_NODES:,} columns and at least 10 rows, not {n} x {d}")
        rng = np.random.default_rng(seed)
        aside = repeated_rows(samples) | worst_rows(far_cells(samples))
        table = Table.of(samples.rows(~aside), rng)
        found = self.searched(table, topological_order(table.required), False, rng)
        passes = 1
        for k in range(PASSES):
            fits = [choice.fit for choice in found.ordering.choices]
            columns, gain = list(table.columns), []
            for j, (fit, score) in enumerate(zip(fits, found.scores)):
                if columns[j].kind == "continuous":
                    best = score.regression(fit)
                    plain = score.continuous.plain(score.node.values(fit.regressors, 10000))
                    gain.append((plain.cost - best.cost) * bool(fit.parents) * 1000 / max(len(score.rows), 1000))
                    warp = len(best.slopes) > 1 and (fit.parents or is_heavy(columns[j].raw))
                    columns[j] = columns[j].warped(best.slopes @ best.warp.ramps(columns[j].raw) if warp else None)
            if DEBUG:
                print(k, np.round(gain).astype(int), sum(c.is_warped for c in columns))
            heavy = any(c.is_warped and c.kind == "continuous" for c in table.columns)
            if k == 0 and not heavy and sum(gain) < GATE * d:
                break
            if k and not any(c.is_warped and c.kind == "continuous" for c in columns + table.columns):
                break
            table = replace(table, columns=columns)
            found = self.searched(table, found.ordering.order, True, rng)
            passes += 1
        T = table.smooth()
        fits = [without_proxies(choice.fit, T, self.wave_variables) for choice in found.ordering.choices]
        fits = [without_unearned(fit, score) for fit, score in zip(fits, found.scores)]
        fits = without_flukes(fits, found.scores, self.false_edges * d)
        back = np.argsort(table.places)
        notes = {"set_aside": np.flatnonzero(aside).tolist(), "passes": passes}
        return Estimate(weights=strengths(fits)[np.ix_(back, back)], notes=notes, model=(table, fits, found))

    def searched(self, table: Table, order: list[int], flexible: bool, rng: Generator) -> Found:
        T = table.smooth()
        design = Design(table, T, self.splines, self.waves, self.false_edges)
        design.add_waves(self.wave_variables)
        nodes = design.nodes()
        scores = [Score(node, column, T, table.environment, flexible) for node, column in zip(nodes, table.columns)]
        comparable = all(column.kind == "continuous" and not column.is_warped for column in table.columns)

        def free_cost(fit: Fit) -> float:
            return scores[fit.node.j].total(fit)

        if not comparable:
            return Found(search(Ordering(nodes, order, free_cost), self.kicks, rng), scores, None)
        variances = table.variances / table.variances.min()

        def evidence(ordering: Ordering, is_shared: bool) -> float:
            fits = [choice.fit for choice in ordering.choices]
            return log_prior(fits, variances, is_shared) - sum(map(free_cost, fits))

        shared = Ordering(nodes, order, lambda fit: shared_cost(fit, scores[fit.node.j], variances[fit.node.j]))
        shared = search(shared, self.kicks, rng)
        free = search(Ordering(nodes, shared.order, free_cost), self.kicks, rng)
        odds = evidence(shared, True) - evidence(free, False)
        use_shared = odds > 0 if self.variances == "auto" else self.variances == "shared"
        return Found(shared if use_shared else free, scores, odds)


def strengths(fits: list[Fit]) -> np.ndarray:
    """[i, j] is the root of the share of j's variance that i explains, of what the other parents leave."""
    weights = np.zeros((len(fits),) * 2)
    for j, fit in enumerate(fits):
        for i in members(fit.parents):
            weights[i, j] = np.sqrt(max(1 - fit.variance / fit.without(i).variance, 1e-12))
    return weights
