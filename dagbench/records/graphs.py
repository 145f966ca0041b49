"""The two graphs of a record, and the scores that can be worked out from them at any later time."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from dagbench.data.dataset import Dataset
from dagbench.errors import UsageError
from dagbench.graphs.graph import ENDS, Graph, numbered, plain_marks
from dagbench.graphs.metrics import METRICS, score
from dagbench.graphs.partial_graph import PartialGraph
from dagbench.records.record import Pairs, Record

CHECKED = ("shd", "tpr", "skeleton_f1")  # together they fix how many edges the truth has, and shares with the estimate
GRAPH_FIELDS = ("edges", "marks", "true_edges", "true_marks", "true_absent", "probabilities", "names")
MIN_PROBABILITY, PROBABILITY_DIGITS = 0.001, 4  # a smaller probability is not stored, and is read back as 0


def graph_fields(truth: Graph, estimate: Graph) -> dict[str, Any]:
    """Return the fields of a Record that hold these two graphs."""
    optional = {
        "marks": estimate.marked_edges(),
        "true_marks": truth.marked_edges(),
        "names": [] if truth.names == numbered(len(truth.names)) else truth.names,
    }
    fields: dict[str, Any] = {
        "kind": estimate.kind,
        "edges": np.argwhere(estimate.adjacency).tolist(),
        "true_edges": np.argwhere(truth.adjacency).tolist(),
    }
    if isinstance(truth, PartialGraph):
        fields["true_absent"] = np.argwhere(truth.absent).tolist()
    if (P := estimate.probability) is not None:
        pairs = np.argwhere(P >= MIN_PROBABILITY).tolist()
        fields["probabilities"] = [[i, j, round(float(P[i, j]), PROBABILITY_DIGITS)] for i, j in pairs]
    return fields | {key: value for key, value in optional.items() if value}


def graph_of(record: Record, truth: bool = False, weights: np.ndarray | None = None) -> Graph:
    """Return a record's estimated graph or, with `truth`, its true graph."""
    edges, marked_edges = (record.true_edges, record.true_marks) if truth else (record.edges, record.marks)
    nodes = record.nodes or 0
    names, adjacency = record.names or numbered(nodes), pair_matrix(edges or [], nodes)
    if truth and record.true_absent is not None:
        return PartialGraph(names, adjacency, absent=pair_matrix(record.true_absent, nodes))
    marks = plain_marks(adjacency)
    for i, j, symbol in marked_edges or []:
        marks[j, i], marks[i, j] = ENDS[symbol]
    if truth:
        return Graph.from_marks(names, marks)
    probability = None if record.probabilities is None else weight_matrix(record.probabilities, nodes)
    return Graph.from_marks(names, marks, promised=record.kind, weights=weights, probability=probability)


def pair_matrix(pairs: Pairs, nodes: int) -> np.ndarray:
    """Return the Boolean matrix that a record stores as a list of [i, j]."""
    matrix = np.zeros((nodes, nodes), dtype=bool)
    matrix[tuple(np.array(pairs, dtype=int).reshape(-1, 2).T)] = True
    return matrix


def dataset_of(record: Record) -> Dataset:
    """Make the samples of a fit on dagbench's own data again."""
    return remade(record.settings["data"], record.seed, record.instance, record.scale)


def remade(data: dict[str, Any], seed: int, instance: int | None, scale: Any) -> Dataset:
    """Return the data set that recorded settings of the data describe. Nothing is downloaded for it."""
    from dagbench.data.published import Published
    from dagbench.settings import build

    settings = {key: value for key, value in data.items() if key != "revision"}
    source = build(settings | ({} if instance is None else {"instance": instance}), "data")
    return (partial(source, download=False) if isinstance(source, Published) else source)(seed, scale)


@lru_cache(1024)
def remade_truth(data: str, seed: int, instance: int | None) -> Graph | None:
    """Return the true graph of the data with these settings, given as JSON, if it can be had without a download."""
    settings = json.loads(data)
    if settings["_target_"] == "Simulator":
        settings["samples"] = 3  # which leaves the graph as it is
    try:
        return remade(settings, seed, instance, "raw").truth
    except UsageError:  # a user's data, or a download that is no longer there
        return None


def weight_matrix(entries: list[list[Any]], nodes: int) -> np.ndarray:
    """Return the matrix of weights or probabilities that a record stores as a list of [i, j, value]."""
    weights = np.zeros((nodes, nodes))
    for i, j, weight in entries:
        weights[i, j] = weight
    return weights


def with_truth(record: Record) -> Record:
    """Return a record of format 1 with its true graph, if that can be made again and gives the recorded scores."""
    if record.true_edges is not None or record.status != "ok":
        return record
    truth = remade_truth(json.dumps(record.settings["data"]), record.seed, record.instance)
    if truth is None or len(truth.names) != record.nodes:
        return record
    scores = score(truth, estimate := graph_of(record), CHECKED)
    agrees = all(scores[name] == record.scores[name] for name in CHECKED)
    return replace(record, **graph_fields(truth, estimate)) if agrees else record


def with_all_scores(record: Record, detail: Callable[[], dict[str, Any]]) -> Record:
    """Return a record with a score in each metric that is newer than it. `detail` reads its weights, if needed."""
    if record.status != "ok" or record.scores.keys() >= METRICS.keys():
        return record
    record, newer = with_truth(record), [name for name in METRICS if name not in record.scores]
    if record.true_edges is None:
        return record
    entries = detail().get("weights")
    weights = None if entries is None else weight_matrix(entries, record.nodes or 0)
    scores = score(graph_of(record, truth=True), graph_of(record, weights=weights), newer)
    scores["blank_reason"] = record.scores.get("blank_reason") or scores["blank_reason"]
    return replace(record, scores=record.scores | scores)
