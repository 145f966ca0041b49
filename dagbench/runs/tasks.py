"""One task of a sweep, start to end: make the data, run the method, score its graphs and record them."""

import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from dagbench.data.dataset import Dataset
from dagbench.errors import Declined
from dagbench.fitting.learner import Learner, Outcome
from dagbench.graphs.metrics import score
from dagbench.graphs.sortability import r_squared, sortability
from dagbench.records.graphs import graph_fields
from dagbench.runs.placement import Bundle, parts_of
from dagbench.runs.provenance import watched_fields
from dagbench.runs.usage import Usage
from dagbench.specs.cell import Cell
from dagbench.specs.description import Tag


def fit(task: Cell | Bundle, learner: Learner, started: Callable[[], None]) -> list[dict[str, Any]]:
    """Make each fit's data, run the method on them as one batch, and return each fit's scores, graphs and times.

    The method gets the columns in a shuffled order. `started` is called as the fitting begins, for the time limit.
    """
    datasets = [cell.dataset(replicate) for cell in parts_of(task) for replicate in cell.replicates]
    seeds = [dataset.method_seed(seed) for dataset, (seed, _) in zip(datasets, task.replicates)]
    column_orders = [dataset.column_order(seed) for dataset, (seed, _) in zip(datasets, task.replicates)]
    shuffled = [dataset.samples.columns(order) for dataset, order in zip(datasets, column_orders)]
    started()
    # The only children of a batched method are compilers, whose time is set-up.
    with Usage(with_children=not task.method.has(Tag.BATCHED)) as usage:
        outcomes = learner(shuffled, seeds)
    runtime, batch_size = learner.runtime, len(seeds)
    shared: dict[str, Any] = {
        "seconds": (usage.seconds - runtime.setup_seconds) / batch_size,
        "cpu_seconds": (usage.cpu_seconds - runtime.setup_cpu_seconds) / batch_size,
        "setup_seconds": runtime.setup_seconds / batch_size,
        "batch": batch_size,
        "peak_mb": usage.peak_mb,
    }
    shared |= watched_fields(parts_of(task)[0])  # the cells of a bundle run the same files of the user's
    return [assess(*each) | shared for each in zip(datasets, column_orders, outcomes)]


def assess(dataset: Dataset, column_order: np.ndarray, outcome: Outcome) -> dict[str, Any]:
    """Return a fit's status, scores and graphs. The graphs are in the order of the source's columns again."""
    (estimate, graph, error), X, truth = outcome, dataset.samples.X, dataset.truth
    detail: dict[str, Any] = {"trace": estimate.trace}
    fields = {"samples": len(X), "nodes": X.shape[1], "notes": estimate.notes, "detail": detail}
    fields["samples_hash"] = dataset.samples.content_hash()
    if not dataset.is_shuffled:  # the record's graphs have the source's order, so note the one that the method saw
        fields["column_order"] = column_order.tolist()
    if isinstance(error, Declined):
        return fields | {"status": "skipped", "reason": str(error)}
    if graph is None:
        return fields | {"status": "error", "error": "".join(traceback.format_exception(error))}
    graph = graph.over(dataset.samples.names)
    if (W := graph.weights) is not None:
        detail["weights"] = [[i, j, float(W[i, j])] for i, j in np.argwhere(W).tolist()]
    has_gaps = dataset.samples.has_gaps
    return fields | {
        "status": "ok",
        "scores": score(truth, graph),
        "var_sortability": sortability(truth.adjacency, np.nanvar(X, 0) if has_gaps else X.var(0)),
        "r2_sortability": None if has_gaps else sortability(truth.adjacency, r_squared(X)),
        **graph_fields(truth, graph),
    }
