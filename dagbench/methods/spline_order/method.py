"""The method: screen the rows, search, weigh the evidence, and decide which edges and arrows to give."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from pydantic import Field

from dagbench.data.samples import Samples
from dagbench.errors import Declined
from dagbench.fitting.method import Estimate, Method
from dagbench.methods.spline_order import network, remarks
from dagbench.methods.spline_order.constraints import constrained
from dagbench.methods.spline_order.decisions import directed, partial_correlations
from dagbench.methods.spline_order.determinism import exact_relations
from dagbench.methods.spline_order.evidence import Evidence, gather
from dagbench.methods.spline_order.preparation import LEAST_ROWS, Table
from dagbench.methods.spline_order.screening import Screened, screened
from dagbench.methods.spline_order.search import Found, Search
from dagbench.runtime import Runtime, ignore_stage

MAX_NODES = 1500
MAX_NOTED_ROWS = 1000


class SplineOrder(Search, Method):
    arrow_threshold: float = Field(ge=0.5, le=1)  # the share of an edge's probability that makes a direction sure
    full_dag: bool  # whether to give the most likely DAG, in which every edge is directed

    def fit_batch(self, batch: list[Samples], seeds: list[int], runtime: Runtime) -> list[Estimate]:
        return [self.fit(samples, seed, runtime.on_stage) for samples, seed in zip(batch, seeds)]

    def fit(self, samples: Samples, seed: int, on_stage: Callable[[str], None] = ignore_stage) -> Estimate:
        n, d = samples.X.shape
        if d > MAX_NODES or n < LEAST_ROWS:
            limits = f"up to {MAX_NODES:,} columns and at least {LEAST_ROWS} rows"
            raise Declined(f"spline_order takes {limits}, not {n} x {d}")
        screening, found, evidence = examine(self, samples, np.random.default_rng(seed), on_stage)
        table, relations = found.table, exact_relations(found)
        probability = network.edge_probabilities(network.Batch.of(evidence), network.shipped_networks())
        probability = constrained(probability, found, evidence, relations)
        absent = 1 - probability - probability.T
        is_joined = np.maximum(probability, probability.T) > absent if self.full_dag else absent < 0.5
        dag, undecided = directed(probability, is_joined, found.ordering.graph(), self.arrow_threshold)
        back = np.ix_(*[np.argsort(table.places)] * 2)
        return Estimate(
            graph=dag[back],
            weights=partial_correlations(found, dag)[back],
            probability=probability[back],
            undecided=None if self.full_dag else undecided[back],
            remarks=[*remarks.on_columns(found, relations, samples.names), *remarks.on_rows(screening)],
            notes={
                "variances": "shared" if found.shared else "free",
                "log_odds_of_shared": found.odds_of_shared,
                "model": "flexible" if found.flexible else "plain",
                "set_aside": np.flatnonzero(screening.repeated | screening.outlying)[:MAX_NOTED_ROWS].tolist(),
            },
        )


def examine(
    search: Search, samples: Samples, rng: Generator, on_stage: Callable[[str], None] = ignore_stage
) -> tuple[Screened, Found, Evidence]:
    """Return the screened samples, the search's result on them, and its evidence."""
    X = samples.observational().X
    is_standardized = np.log(np.nanvar(X, 0) + 1e-300).std() < 1.5 * np.sqrt(2 / len(X))  # they differ by chance
    if search.variances == "auto" and is_standardized:  # the units say nothing
        search = search.model_copy(update={"variances": "free"})
    screening = screened(samples)
    earlier_graphs, found = search.stages(Table.of(screening.samples, rng), rng, on_stage)
    on_stage("weighing the evidence")
    return screening, found, gather(found, *earlier_graphs)
