"""Scoring one graph against another, as users give them."""

from typing import Any

from dagbench.errors import warn
from dagbench.files.advice import Style
from dagbench.files.graph_input import read_graph
from dagbench.files.graph_reading import readings
from dagbench.graphs import metrics
from dagbench.graphs.graph import Graph
from dagbench.graphs.matching import matched


def score_graphs(truth: Any, estimate: Any, settings: dict[str, Any], style: Style = "command") -> dict[str, Any]:
    """Read both graphs, match their nodes by name and return the metrics. Warn if one seems to be transposed."""
    truth_reading, reading = readings(settings, style)
    true_graph = read_graph(truth, truth_reading)
    estimated_graph = read_graph(estimate, reading, true_graph.names, true_graph.lists_all_nodes)
    true_graph, estimated_graph = matched(true_graph, estimated_graph)
    true, estimated = (graph.adjacency & ~graph.adjacency.T for graph in (true_graph, estimated_graph))
    opposite, shared = int((true & estimated.T).sum()), int((true & (estimated | estimated.T)).sum())
    if reading.transpose is None and not isinstance(estimate, Graph) and opposite >= max(2, 0.8 * shared):
        warn(
            f"{opposite} of the {shared} directed edges that the graphs share are reversed. If the estimate "
            f"runs from column to row, as pcalg's and lingam's do, give {reading.advice(transpose=True)}; "
            f"if the truth does, {truth_reading.advice(transpose=not truth_reading.transpose)}"
        )
    return metrics.score(true_graph, estimated_graph)
