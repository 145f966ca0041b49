"""The metrics. A function that is added here, with `@metric`, is in every record, listing and score, with no refit."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import comb, exp, lgamma
from typing import Any, Literal

import numpy as np

from dagbench.graphs.dag import add_path, cpdag
from dagbench.graphs.graph import Graph
from dagbench.graphs.graph_pair import GraphPair, Undefined, pair_count

Measure = Callable[[GraphPair], float | None]
BINS = 5  # of equal width, in which probabilities are compared with outcomes
PARTIAL = "the truth is known only in part"


@dataclass(frozen=True)
class Metric:
    """A metric's function, and how its values are shown."""

    measure: Measure
    label: str
    better: Literal["higher", "lower"] | None
    decimals: int = 2
    headline: bool = False  # whether a run's summary shows it
    flatters_empty: bool = False  # whether the empty graph gets its best value
    flatters_undirected: bool = False  # whether it does not count an undirected edge as an error
    partial: bool = False  # whether it can use a truth that is known only in part


METRICS: dict[str, Metric] = {}


def metric(label: str, better: Literal["higher", "lower"] | None, **display: Any) -> Callable[[Measure], Measure]:
    """Return a decorator that adds a function to `METRICS`, under its own name."""

    def register(measure: Measure) -> Measure:
        METRICS[measure.__name__] = Metric(measure, label, better, **display)
        return measure

    return register


def score(truth: Graph, estimate: Graph, names: Iterable[str] = METRICS) -> dict[str, Any]:
    """Return the metrics by name. One that is undefined for these graphs is None, and `blank_reason` says why."""
    graphs, scores, reason = GraphPair(truth, estimate), {}, None
    for name in names:
        try:
            if graphs.is_partial and not METRICS[name].partial:
                raise Undefined(PARTIAL)
            scores[name] = METRICS[name].measure(graphs)
        except Undefined as error:
            scores[name], reason = None, reason or str(error)
    return {**scores, "blank_reason": reason}


@metric("TPR", "higher", headline=True, partial=True)
def tpr(graphs: GraphPair) -> float:
    """Return the true positive rate: the share of the true edges that the estimate has."""
    if graphs.is_partial and not graphs.true_edges:
        raise Undefined(PARTIAL)
    return graphs.hits / graphs.true_edges if graphs.true_edges else float(graphs.estimated_edges == 0)


@metric("FDR", "lower", headline=True, flatters_empty=True)
def fdr(graphs: GraphPair) -> float:
    """Return the false discovery rate: the share of the estimated edges that the truth lacks."""
    return 1 - graphs.hits / graphs.estimated_edges if graphs.estimated_edges else 0.0


@metric("F1", "higher", headline=True)
def f1(graphs: GraphPair) -> float:
    """Return the harmonic mean of the edges' precision and recall."""
    return 2 * graphs.hits / total if (total := graphs.estimated_edges + graphs.true_edges) else 1.0


@metric("SHD", "lower", decimals=1, headline=True)
def shd(graphs: GraphPair) -> int:
    """Return the structural Hamming distance: the number of pairs of nodes that the graphs join differently."""
    return graphs.differing_pairs


@metric("NNZ", None, decimals=1, headline=True, partial=True)
def nnz(graphs: GraphPair) -> int:
    """Return the number of estimated edges."""
    return pair_count(graphs.whole_estimate.adjacency)


@metric("AUPRC", "higher")
def auprc(graphs: GraphPair) -> float | None:
    """Return the average precision of the ordered pairs, by probability or else by weight. Ties enter together."""
    truth = graphs.truth.adjacency
    weights = graphs.estimate.weights if graphs.probability is None else graphs.probability
    if weights is None or not truth.any():
        return None
    pairs = ~np.eye(len(truth), dtype=bool)
    _, rank, pairs_per_rank = np.unique(-np.abs(weights[pairs]), return_inverse=True, return_counts=True)
    hits = np.bincount(rank, truth[pairs])
    precision = hits.cumsum() / pairs_per_rank.cumsum()
    return float(hits @ precision / hits.sum())


@metric("CPDAG SHD", "lower", decimals=1)
def shd_cpdag(graphs: GraphPair) -> int:
    """Return the SHD between the Markov equivalence classes. An estimate that extends to no DAG is taken as it is."""
    true_class, estimated_class = cpdag(graphs.true_dag), graphs.estimated_class
    return pair_count(true_class != (graphs.estimate.adjacency if estimated_class is None else estimated_class))


@metric("Skeleton F1", "higher")
def skeleton_f1(graphs: GraphPair) -> float:
    """Return F1 with the edges' directions ignored."""
    return 2 * graphs.shared_pairs / total if (total := graphs.estimated_edges + graphs.true_edges) else 1.0


@metric("SID", "lower", decimals=1)
def sid(graphs: GraphPair) -> int:
    """Return the structural intervention distance, which between two DAGs equals the parent AID."""
    distance = graphs.parent_aid
    if graphs.undirected.any():
        raise Undefined("SID needs a DAG, and the estimate has undirected edges")
    return distance


@metric("Parent AID", "lower", decimals=1)
def parent_aid(graphs: GraphPair) -> int:
    """Return the number of causal effects that adjusting for the estimate's parents gets wrong."""
    return graphs.parent_aid


@metric("Order errors", "lower", decimals=1, flatters_empty=True, flatters_undirected=True)
def order_errors(graphs: GraphPair) -> int:
    """Return the number of true edges i -> j for which the estimate makes j an ancestor of i."""
    if graphs.truth.kind == "cyclic":
        raise Undefined("the truth has a cycle")
    is_ancestor = np.eye(len(graphs.truth.names), dtype=bool)
    for i, j in np.argwhere(graphs.estimate.directed).tolist():
        add_path(is_ancestor, i, j)
    return int((graphs.truth.directed & is_ancestor.T).sum())


@metric("p by chance", "lower", decimals=3)
def p_chance(graphs: GraphPair) -> float:
    """Return the chance that a random skeleton of this size has at least as many true edges (Petersen, 2025)."""

    def log_comb(n: int, k: int) -> float:
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

    pairs, true, drawn = comb(len(graphs.truth.names), 2), graphs.true_edges, graphs.estimated_edges
    if (hits := graphs.shared_pairs) == max(0, true + drawn - pairs):  # no skeleton has fewer
        return 1.0
    ways = (log_comb(true, k) + log_comb(pairs - true, drawn - k) for k in range(hits, min(true, drawn) + 1))
    return min(1.0, sum(exp(log_ways - log_comb(pairs, drawn)) for log_ways in ways))


@metric("Right arrows", "higher", decimals=1, partial=True)
def right_arrows(graphs: GraphPair) -> int:
    """Return the number of arrows that run with the known order: along a true edge, or into a later tier."""
    return int((graphs.estimate.directed & graphs.ordered).sum())


@metric("Wrong arrows", "lower", decimals=1, flatters_empty=True, flatters_undirected=True, partial=True)
def wrong_arrows(graphs: GraphPair) -> int:
    """Return the number of arrows that run against the known order: against a true edge, or into an earlier tier."""
    return int((graphs.estimate.directed & graphs.ordered.T).sum())


@metric("Open edges", None, decimals=1, partial=True)
def open_edges(graphs: GraphPair) -> int:
    """Return the number of edges that the estimate leaves without a direction, although their order is known."""
    return int((graphs.undirected & ~graphs.estimate.directed & graphs.ordered).sum())


@metric("Brier score", "lower", decimals=3, partial=True)
def brier(graphs: GraphPair) -> float | None:
    """Return the mean squared error of the probabilities, over the ordered pairs that the truth speaks of."""
    if graphs.probability is None or not graphs.known.any():
        return None
    return float(np.mean((graphs.probability - graphs.truth.directed)[graphs.known] ** 2))


@metric("Calibration error", "lower", decimals=3, partial=True)
def calibration_error(graphs: GraphPair) -> float | None:
    """Return the expected calibration error of the listed edges."""
    probability, is_true = graphs.listed_edges()
    return expected_calibration_error(probability, is_true) if len(probability) else None


def reliability(probability: np.ndarray, is_true: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the count, the mean probability and the share that are true, for each bin that has any of these edges."""
    bin_number = np.minimum(probability * BINS, BINS - 1).astype(int)
    _, bins, count = np.unique(bin_number, return_inverse=True, return_counts=True)
    return count, np.bincount(bins, probability) / count, np.bincount(bins, is_true) / count


def expected_calibration_error(probability: np.ndarray, is_true: np.ndarray) -> float:
    """Return the gap between a bin's mean probability and its share of true edges, averaged by the bins' counts."""
    count, predicted, observed = reliability(probability, is_true)
    return float(np.average(np.abs(predicted - observed), weights=count))
