"""From what a method returned to the graph that is scored: checks, pruning and cycle repair."""

from typing import Any

import numpy as np

from dagbench.data.samples import Samples
from dagbench.fitting.method import Estimate
from dagbench.graphs.dag import break_cycles
from dagbench.graphs.graph import Graph, Kind, Mark, plain_marks
from dagbench.regression.additive import AdditiveModels
from dagbench.regression.pruning import significant_edges
from dagbench.specs.pruning import parse_rule


def finish(estimate: Estimate, samples: Samples, rule: Any, output: Kind | None) -> Graph:
    """The final graph. `estimate.notes` gains the number of edges that were removed from cycles."""
    check(estimate, len(samples.names))
    edges = estimate.graph if estimate.marks is None else Graph.from_marks(samples.names, estimate.marks).adjacency
    weights = estimate.weights
    kind, level = parse_rule(0 if rule is None else rule)
    if edges is not None and (rule is None or weights is None):
        if rule is not None and (edges & edges.T).any():
            raise ValueError(f"prune={rule} needs edge weights or directed edges, and the method returned neither")
        strength = edges * (1.0 if weights is None else np.abs(weights) + 1e-300)
    elif weights is not None:
        strength = np.abs(weights)
    else:
        raise ValueError("the method returned neither a graph nor weights")
    if kind == "half_mean" and strength.any():
        level = round(strength[strength > 0].mean() / 2, 1)
    if kind != "significance":
        strength = strength * (strength >= level)
    if output != "dag" and (loops := np.flatnonzero(strength.diagonal()).tolist()):
        raise ValueError(f"the method returned self-loops, at columns {loops}")
    if output == "dag" or rule is not None:
        strength = np.where(samples.required, np.inf, strength)  # so that no cycle is broken there
        dag = break_cycles(strength)
        estimate.notes["cycle_removals"] = int(np.count_nonzero(strength) - dag.sum())
        if kind == "significance":
            dag = significant_edges(AdditiveModels(samples.X), dag, level) | samples.required
        return honouring(samples, Graph(samples.names, dag, weights))
    marks = plain_marks(strength > 0) if estimate.marks is None else estimate.marks
    feedback = (strength > 0) & (strength.T > 0) & ((strength != strength.T) | (output == "cyclic"))
    graph = Graph.from_marks(samples.names, np.where(feedback, Mark.BOTH, marks), weights=weights, promised=output)
    if graph.kind == "cyclic":
        estimate.notes["cyclic"] = True
    return honouring(samples, graph)


def honouring(samples: Samples, graph: Graph) -> Graph:
    """A method that claims to use the knowledge fails if it has not. An undirected edge counts both ways."""
    edges = graph.adjacency
    faults = {"the forbidden": edges & samples.forbidden, "a graph without the required": samples.required & ~edges}
    faults["no direction for the required"] = samples.required & (graph.marks == graph.marks.T)
    for fault, pairs in faults.items():
        for i, j in np.argwhere(pairs):
            raise ValueError(f"the method returned {fault} edge {samples.names[i]} -> {samples.names[j]}")
    return graph


def with_open_directions(graph: Graph, undecided: np.ndarray | None, samples: Samples) -> Graph:
    """Each undecided edge is undirected, with its weight both ways, unless the knowledge directs it."""
    if undecided is None:
        return graph
    free = samples.allowed & ~samples.required
    opened = graph.adjacency & ~graph.adjacency.T & (undecided | undecided.T) & free & free.T
    weights = None if graph.weights is None else np.where(opened.T, graph.weights.T, graph.weights)
    return Graph.from_marks(
        graph.names, np.where(opened, Mark.TAIL, graph.marks), weights=weights, promised=graph.promised
    )


def check(estimate: Estimate, d: int) -> None:
    for matrix in (estimate.graph, estimate.weights, estimate.marks, estimate.undecided):
        if matrix is not None and matrix.shape != (d, d):
            raise ValueError(f"the method returned shape {matrix.shape}; {d} columns call for ({d}, {d})")
        if matrix is not None and not np.isfinite(matrix).all():
            raise ValueError("the method returned NaN or infinite values")
    if estimate.notes.get("stop") == "diverged":
        raise FloatingPointError(f"the fit diverged by step {estimate.notes['steps']}")
