"""The method: screen the rows, search, weigh the evidence, and decide which edges and arrows to give."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from pydantic import Field

from dagbench.data.samples import Samples
from dagbench.errors import Declined
from dagbench.fitting.method import Estimate, Method
from dagbench.graphs.dag import break_cycles
from dagbench.methods.spline_order import network, remarks
from dagbench.methods.spline_order.determinism import exact_relations
from dagbench.methods.spline_order.evidence import Evidence, gather, partial_correlations
from dagbench.methods.spline_order.preparation import LEAST_ROWS, Table
from dagbench.methods.spline_order.screening import Screened, screened
from dagbench.methods.spline_order.search import Found, Search
from dagbench.runtime import Runtime, ignore_stage

MAX_NODES = 1500
MAX_NOTED_ROWS = 1000
SEARCH_ODDS = 2  # the DAG keeps the search's direction unless the reverse is this many times as probable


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
        table, probability = found.table, network.edge_probabilities(evidence, network.shipped_weights())
        probability *= table.allowed & (evidence.is_supported | table.required)
        relations = exact_relations(found)
        for related in relations:  # each is a function of the others, so the data cannot say which was derived
            is_open = np.outer(related, related) & table.allowed & table.allowed.T & ~(table.required | table.required.T)
            probability = np.where(is_open, (probability + probability.T) / 2, probability)

        dag, undecided = self.decided(probability, found.ordering.graph(), table.required)
        back = np.ix_(*[np.argsort(table.places)] * 2)
        return Estimate(
            graph=dag[back],
            weights=(dag * partial_correlations(found, dag))[back],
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

    def decided(self, probability: np.ndarray, searched: np.ndarray, required: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return a DAG of the edges to give, and those of its pairs whose direction is not sure.

        Edges are directed from the surest down. One that would close a cycle is reversed, and so is not sure.
        """
        joined = probability + probability.T
        is_given = (np.maximum(probability, probability.T) > 1 - joined) if self.full_dag else (joined > 0.5)
        is_sure = is_given & (probability >= self.arrow_threshold * joined) & (probability > probability.T)
        preference = is_given * probability * np.where(searched, SEARCH_ODDS, 1) + SEARCH_ODDS * (is_sure + 2 * required)
        dag = break_cycles(preference)
        return dag, (dag & ~is_sure) | (dag & ~is_sure).T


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
    return screening, found, gather(found, earlier_graphs)
