"""From what a method returned to the graph that is scored: checks, pruning and cycle repair."""

import re
from typing import Any

import numpy as np

from dagbench.errors import UsageError
from dagbench.graphs.dag import break_cycles, is_dag
from dagbench.methods.estimate import Estimate
from dagbench.methods.smooth.additive import AdditiveModels
from dagbench.methods.smooth.pruning import significant_edges

DEFAULT_CUTOFF = 0.001


def parse_rule(rule: Any) -> tuple[str, float]:
    """A `prune` setting as its kind and its threshold or cutoff."""
    if type(rule) in (int, float) and 0 <= rule < np.inf:
        return "threshold", rule
    if rule == "half_mean":
        return rule, 0
    if match := re.fullmatch(r"significance(?::(0?\.0*[1-9]\d*|[1-9]e-\d+))?", str(rule)):
        return "significance", float(match[1] or DEFAULT_CUTOFF)
    raise UsageError(f"prune={rule}: give a threshold such as 0.3, half_mean, significance or significance:0.01")


def finish(estimate: Estimate, X: np.ndarray, rule: Any, promises_dag: bool) -> np.ndarray:
    """The final graph. `estimate.notes` gains the number of edges that were removed from cycles."""
    d = X.shape[1]
    for matrix in (estimate.graph, estimate.weights):
        if matrix is not None and matrix.shape != (d, d):
            raise ValueError(f"the method returned shape {matrix.shape}; {d} columns call for ({d}, {d})")
        if matrix is not None and not np.isfinite(matrix).all():
            raise ValueError("the method returned NaN or infinite values")
    if estimate.notes.get("stop") == "diverged":
        raise FloatingPointError(f"the fit diverged by step {estimate.notes['steps']}")
    kind, level = parse_rule(0 if rule is None else rule)
    if rule is not None and estimate.weights is None:
        raise ValueError(f"prune={rule} needs edge weights, and the method returned none")
    if estimate.graph is not None and rule is None:
        strength = estimate.graph * (1.0 if estimate.weights is None else np.abs(estimate.weights) + 1e-300)
    elif estimate.weights is not None:
        strength = np.abs(estimate.weights)
        if kind == "half_mean" and strength.any():
            level = round(strength[strength > 0].mean() / 2, 1)
        if kind != "significance":
            strength = strength * (strength >= level)
    else:
        raise ValueError("the method returned neither a graph nor weights")
    if not promises_dag and (loops := np.flatnonzero(strength.diagonal()).tolist()):
        raise ValueError(f"the method returned self-loops, at columns {loops}")
    graph = strength > 0
    if promises_dag or rule is not None:
        graph = break_cycles(strength)
        estimate.notes["cycle_removals"] = int(np.count_nonzero(strength) - graph.sum())
    elif not is_dag(graph & (strength != strength.T)):  # equal both ways is undirected
        estimate.notes["cyclic"] = True
    if kind == "significance":
        graph = significant_edges(AdditiveModels(X), graph, level)
    return graph
