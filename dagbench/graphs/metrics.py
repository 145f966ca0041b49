"""The registry of metrics. A function that is added here is in every record, listing and score, with no refit."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import comb, exp, lgamma
from typing import Any, Literal

import numpy as np

from dagbench.graphs.comparison import Comparison, Undefined, directed, pair_count
from dagbench.graphs.dag import cpdag
from dagbench.graphs.graph import Graph

Measure = Callable[[Comparison], float | None]


@dataclass(frozen=True)
class Metric:
    measure: Measure
    label: str
    better: Literal["higher", "lower"] | None
    decimals: int = 2
    headline: bool = False  # in a run's summary
    flatters_empty: bool = False  # the empty graph is perfect in it


METRICS: dict[str, Metric] = {}


def metric(label: str, better: Literal["higher", "lower"] | None, **display: Any) -> Callable[[Measure], Measure]:
    def register(measure: Measure) -> Measure:
        METRICS[measure.__name__] = Metric(measure, label, better, **display)
        return measure

    return register


def score(truth: Graph, estimate: Graph, names: Iterable[str] = METRICS) -> dict[str, Any]:
    """The metrics by name. One that is undefined for these graphs is None, and `blank_reason` says why."""
    graphs, scores, reason = Comparison(truth, estimate), {}, None
    for name in names:
        try:
            scores[name] = METRICS[name].measure(graphs)
        except Undefined as error:
            scores[name], reason = None, reason or str(error)
    return {**scores, "blank_reason": reason}


@metric("TPR", "higher", headline=True)
def tpr(graphs: Comparison) -> float:
    return graphs.hits / graphs.true_edges if graphs.true_edges else float(graphs.estimated_edges == 0)


@metric("FDR", "lower", headline=True, flatters_empty=True)
def fdr(graphs: Comparison) -> float:
    return 1 - graphs.hits / graphs.estimated_edges if graphs.estimated_edges else 0.0


@metric("F1", "higher", headline=True)
def f1(graphs: Comparison) -> float:
    return 2 * graphs.hits / total if (total := graphs.estimated_edges + graphs.true_edges) else 1.0


@metric("SHD", "lower", decimals=1, headline=True)
def shd(graphs: Comparison) -> int:
    """The number of pairs of nodes that the graphs join differently."""
    return int(graphs.differing.sum())


@metric("NNZ", None, decimals=1, headline=True)
def nnz(graphs: Comparison) -> int:
    return graphs.estimated_edges


@metric("AUPRC", "higher")
def auprc(graphs: Comparison) -> float | None:
    """Average precision of the ordered pairs ranked by |weight|; tied pairs enter together."""
    truth, weights = graphs.truth.adjacency, graphs.estimate.weights
    if weights is None or not truth.any():
        return None
    pairs = ~np.eye(len(truth), dtype=bool)
    _, level, size = np.unique(-np.abs(weights[pairs]), return_inverse=True, return_counts=True)
    hits = np.bincount(level, truth[pairs])
    return float(hits @ (hits.cumsum() / size.cumsum()) / hits.sum())


@metric("CPDAG SHD", "lower", decimals=1)
def shd_cpdag(graphs: Comparison) -> int:
    true_class, estimated_class = cpdag(graphs.true_dag), graphs.estimated_class
    return pair_count(true_class != (graphs.estimate.adjacency if estimated_class is None else estimated_class))


@metric("Skeleton F1", "higher")
def skeleton_f1(graphs: Comparison) -> float:
    return 2 * int(graphs.shared.sum()) / total if (total := graphs.estimated_edges + graphs.true_edges) else 1.0


@metric("SID", "lower", decimals=1)
def sid(graphs: Comparison) -> int:
    distance = graphs.parent_aid  # on DAGs the two coincide
    if graphs.undirected.any():
        raise Undefined("SID needs a DAG, and the estimate has undirected edges")
    return distance


@metric("Parent AID", "lower", decimals=1)
def parent_aid(graphs: Comparison) -> int:
    return graphs.parent_aid


@metric("Order errors", "lower", decimals=1, flatters_empty=True)
def order_errors(graphs: Comparison) -> int:
    """The true edges i -> j for which the estimate makes j an ancestor of i."""
    return int((directed(graphs.truth) & graphs.ancestry.T).sum())


@metric("p by chance", "lower", decimals=3)
def p_chance(graphs: Comparison) -> float:
    """The probability that as many random pairs include at least as many true ones (Petersen, 2025)."""

    def log_comb(n: int, k: int) -> float:
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

    pairs, true, drawn = comb(len(graphs.truth.names), 2), graphs.true_edges, graphs.estimated_edges
    if (hits := int(graphs.shared.sum())) == max(0, true + drawn - pairs):  # no skeleton has fewer
        return 1.0
    ways = (log_comb(true, k) + log_comb(pairs - true, drawn - k) for k in range(hits, min(true, drawn) + 1))
    return min(1.0, sum(exp(log_ways - log_comb(pairs, drawn)) for log_ways in ways))
