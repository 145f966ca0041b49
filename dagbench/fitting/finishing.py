"""From what a method returned to the graph that is scored: checks, pruning and cycle repair."""

from typing import Any

import numpy as np

from dagbench.data.samples import Samples
from dagbench.fitting.method import Estimate
from dagbench.graphs.dag import break_cycles
from dagbench.graphs.graph import Graph, Kind, Mark, plain_marks
from dagbench.regression.additive import AdditiveModels
from dagbench.regression.significance import significant_edges
from dagbench.specs.prune_rule import parse_rule


def finish(estimate: Estimate, samples: Samples, rule: Any, output: Kind | None) -> Graph:
    """Return the final graph, given the `prune` rule and the kind of graph that the method promises.

    A rule, or the promise of a DAG, has cycles broken. `estimate.notes` then counts the edges that this removed.
    """
    check_matrices(estimate, len(samples.names))
    strength = edge_strengths(estimate, samples.names, rule)
    rule_kind, cutoff = parse_rule(0 if rule is None else rule)
    if rule_kind == "half_mean" and strength.any():
        cutoff = round(strength[strength > 0].mean() / 2, 1)
    if rule_kind != "significance":
        strength = strength * (strength >= cutoff)
    if output != "dag" and (self_loops := np.flatnonzero(strength.diagonal()).tolist()):
        raise ValueError(f"the method returned self-loops, at columns {self_loops}")
    if output == "dag" or rule is not None:
        strength = np.where(samples.required, np.inf, strength)  # so that no cycle is broken there
        dag = break_cycles(strength)
        estimate.notes["cycle_removals"] = int(np.count_nonzero(strength) - dag.sum())
        if rule_kind == "significance":
            dag = significant_edges(AdditiveModels(samples.X), dag, cutoff) | samples.required
        graph = Graph(samples.names, dag, estimate.weights, probability=estimate.probability)
    else:
        marks = plain_marks(strength > 0) if estimate.marks is None else estimate.marks
        # An edge both ways is undirected, unless its two strengths differ or the method allows cycles.
        is_two_cycle = (strength > 0) & (strength.T > 0) & ((strength != strength.T) | (output == "cyclic"))
        marks = np.where(is_two_cycle, Mark.BOTH, marks)
        graph = Graph.from_marks(
            samples.names, marks, weights=estimate.weights, probability=estimate.probability, promised=output
        )
        if graph.kind == "cyclic":
            estimate.notes["cyclic"] = True
    check_knowledge(graph, samples)
    return graph if estimate.undecided is None else with_undirected(graph, estimate.undecided, samples)


def edge_strengths(estimate: Estimate, names: list[str], rule: Any) -> np.ndarray:
    """Return the (d, d) strengths to prune, which are 0 where there is no edge.

    They are the absolute weights, or 1 without any. A `prune` rule sees all weights, also outside the method's graph.
    """
    edges = estimate.graph if estimate.marks is None else Graph.from_marks(names, estimate.marks).adjacency
    if estimate.weights is not None and (edges is None or rule is not None):
        return np.abs(estimate.weights)
    if edges is None:
        raise ValueError("the method returned neither a graph nor weights")
    if rule is not None and (edges & edges.T).any():
        raise ValueError(f"prune={rule} needs edge weights or directed edges, and the method returned neither")
    return edges * (1.0 if estimate.weights is None else np.abs(estimate.weights) + 1e-300)  # an edge may weigh 0


def check_knowledge(graph: Graph, samples: Samples) -> None:
    """Raise a ValueError if the graph has a forbidden edge, or lacks a required one. Undirected is both ways."""
    edges = graph.adjacency
    faults = {"the forbidden": edges & samples.forbidden, "a graph without the required": samples.required & ~edges}
    faults["no direction for the required"] = samples.required & (graph.marks == graph.marks.T)
    for fault, pairs in faults.items():
        for i, j in np.argwhere(pairs):
            raise ValueError(f"the method returned {fault} edge {samples.names[i]} -> {samples.names[j]}")


def with_undirected(graph: Graph, undecided: np.ndarray, samples: Samples) -> Graph:
    """Return the graph with each undecided edge undirected, and weighted both ways, unless knowledge directs it."""
    optional = samples.allowed & ~samples.required
    to_undirect = graph.adjacency & ~graph.adjacency.T & (undecided | undecided.T) & optional & optional.T
    weights = None if graph.weights is None else np.where(to_undirect.T, graph.weights.T, graph.weights)
    marks = np.where(to_undirect, Mark.TAIL, graph.marks)
    return Graph.from_marks(graph.names, marks, weights=weights, probability=graph.probability, promised=graph.promised)


def check_matrices(estimate: Estimate, d: int) -> None:
    """Raise an error if the fit diverged, or if one of its matrices is not d x d, finite and in its range."""
    for matrix in (estimate.graph, estimate.weights, estimate.probability, estimate.marks, estimate.undecided):
        if matrix is not None and matrix.shape != (d, d):
            raise ValueError(f"the method returned shape {matrix.shape}; {d} columns call for ({d}, {d})")
        if matrix is not None and not np.isfinite(matrix).all():
            raise ValueError("the method returned NaN or infinite values")
    if (probability := estimate.probability) is not None:
        if (probability < 0).any() or (probability > 1).any():
            raise ValueError("the method returned probabilities outside [0, 1]")
        if (probability + probability.T > 1 + 1e-6).any():  # allows for rounding in single precision
            raise ValueError("the method returned probabilities of i -> j and j -> i that sum to more than 1")
    if estimate.notes.get("stop") == "diverged":
        raise FloatingPointError(f"the fit diverged by step {estimate.notes['steps']}")
