"""Scoring one graph against another, as users give them."""

from typing import Any

from dagbench.errors import warn
from dagbench.files.advice import Style
from dagbench.files.graph_reading import readings
from dagbench.files.graphs import read_graph
from dagbench.graphs import metrics
from dagbench.graphs.graph import Graph
from dagbench.graphs.matching import matched

NEARLY_ALL = 0.8


def score_graphs(truth: Any, estimate: Any, settings: dict[str, Any], style: Style = "command") -> dict[str, Any]:
    truth_reading, reading = readings(settings, style)
    known = read_graph(truth, truth_reading)
    known, found = matched(known, read_graph(estimate, reading, known.names, known.lists_all_nodes))
    true, estimated = (graph.adjacency & ~graph.adjacency.T for graph in (known, found))
    turned, kept = int((true & estimated.T).sum()), int((true & estimated).sum())
    asked = reading.transpose is not None or isinstance(estimate, Graph)
    if not asked and turned >= max(2, NEARLY_ALL * (turned + kept)):
        warn(
            f"{turned} of the {turned + kept} directed edges that the graphs share are reversed. If the estimate "
            f"runs from column to row, as pcalg's and lingam's do, give {reading.advice(transpose=True)}; "
            f"if the truth does, {truth_reading.advice(transpose=not truth_reading.transpose)}"
        )
    return metrics.score(known, found)
