"""How well calibrated the graphs are that `discover` would print, and how often their arrows are right.

It reads spline_order's fits in a results folder, such as that of `dagbench run -m experiment=calibration`.
"""

import argparse
from collections import defaultdict
from dataclasses import replace

import numpy as np

from dagbench.data.tuebingen import pair_weight
from dagbench.graphs import metrics
from dagbench.graphs.graph import Graph
from dagbench.graphs.graph_pair import GraphPair
from dagbench.methods.spline_order.decisions import directed
from dagbench.records.fits import current_fits
from dagbench.records.graphs import graph_of
from dagbench.records.record import Record

HEADER = ["Data", "Fits", "Listed", "Calibration error", "Given 0.9", "True of those", "Share of true edges"]
HEADER += ["Right arrows", "Wrong arrows", "Open", "F1"]


def as_discovered(record: Record) -> GraphPair:
    """Return a fit's truth, and the graph that `discover` gives for the fit's probabilities."""
    graph, threshold = graph_of(record), record.settings["method"]["arrow_threshold"]
    P = graph.probability
    dag, undecided = directed(P, P + P.T > 0.5, graph.adjacency, threshold)
    return GraphPair(graph_of(record, truth=True), Graph(graph.names, dag | undecided, probability=P))


def row(name: str, records: list[Record]) -> list[str]:
    """Return the pooled figures of some fits. The Tuebingen pairs' arrows are shares of their usual weights."""
    graphs = list(map(as_discovered, records))
    probability, is_true = map(np.concatenate, zip(*(each.listed_edges() for each in graphs)))
    is_sure, calibration = probability >= 0.9, [""] * 5
    if len(probability):
        error, found = metrics.expected_calibration_error(probability, is_true), is_true[is_sure].sum()
        calibration = [
            f"{len(probability)}",
            f"{error:.3f}",
            f"{is_sure.sum()}",
            f"{found / max(is_sure.sum(), 1):.0%}",
        ]
        calibration.append(f"{found / sum(len(record.true_edges) for record in records):.0%}")
    counts = np.array(
        [[f(each) for f in (metrics.right_arrows, metrics.wrong_arrows, metrics.open_edges)] for each in graphs]
    )
    arrows = [f"{count}" for count in counts.sum(0)]
    if name == "tuebingen":
        weights = [pair_weight(record.settings["data"]["pair"]) for record in records]
        arrows = [f"{share:.0%}" for share in np.average(counts, 0, weights)]
    f1 = "" if any(each.is_partial for each in graphs) else f"{np.mean(list(map(metrics.f1, graphs))):.2f}"
    return [name, f"{len(records)}", *calibration, *arrows, f1]


def group_of(record: Record) -> str:
    violation = record.settings["data"].get("violation")
    return violation["_target_"] if violation else record.data


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--threshold", type=float, help="in place of the fits' own arrow_threshold")
    given = parser.parse_args()
    groups = defaultdict(list)
    for record in current_fits(given.folder, edges=True):
        if record.method == "spline_order" and record.probabilities is not None:
            changed = {"method": {"arrow_threshold": given.threshold}} if given.threshold else {}
            groups[group_of(record)].append(replace(record, settings=record.settings | changed))
    has_full_truth = [
        record for name in groups for record in groups[name] if record.true_absent is None and name != "tuebingen"
    ]
    rows = [HEADER, ["---"] * len(HEADER), *(row(name, groups[name]) for name in sorted(groups))]
    for cells in [*rows, row("all with a full truth", has_full_truth)]:
        print("|", " | ".join(cells), "|")
