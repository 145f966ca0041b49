"""One task of a sweep, start to end: make the data, run the method, score its graphs and record them."""

import resource
import sys
import time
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
from dagbench.specs.cell import Cell


def fit(task: Cell | Bundle, learner: Learner, started: Callable[[], None]) -> list[dict[str, Any]]:
    """The part of each replicate's record that only running it can give."""
    datasets = [cell.dataset(replicate) for cell in parts_of(task) for replicate in cell.replicates]
    seeds = [dataset.method_seed(seed) for dataset, (seed, _) in zip(datasets, task.replicates)]
    orders = [dataset.column_order(seed) for dataset, (seed, _) in zip(datasets, task.replicates)]
    shown = [dataset.samples.columns(order) for dataset, order in zip(datasets, orders)]
    started()
    start, cpu_start, runtime = time.perf_counter(), time.process_time(), learner.runtime
    outcomes = learner(shown, seeds)
    shared: dict[str, Any] = {
        "seconds": (time.perf_counter() - start - runtime.setup_seconds) / len(seeds),
        "cpu_seconds": (time.process_time() - cpu_start - runtime.setup_cpu_seconds) / len(seeds),
        "setup_seconds": runtime.setup_seconds / len(seeds),
        "batch": len(seeds),
        "peak_mb": peak_megabytes(),
    }
    data = parts_of(task)[0].data  # a bundle's cells share their own files
    if any((imported := {"method": task.method.own.unforeseen(), "data": data.own.unforeseen()}).values()):
        shared["imported"] = imported
    return [assess(*each) | shared for each in zip(datasets, orders, outcomes)]


def assess(dataset: Dataset, column_order: np.ndarray, outcome: Outcome) -> dict[str, Any]:
    """A fit's status, scores and graphs. The graphs are put back in the order of the source's columns."""
    (estimate, graph, error), X, truth = outcome, dataset.samples.X, dataset.truth
    detail: dict[str, Any] = {"trace": estimate.trace}
    fields = {"samples": len(X), "nodes": X.shape[1], "notes": estimate.notes, "detail": detail}
    fields["samples_hash"] = dataset.samples.content_hash()
    if not dataset.is_shuffled:
        fields["column_order"] = column_order.tolist()
    if isinstance(error, Declined):
        return fields | {"status": "skipped", "reason": str(error)}
    if graph is None:
        return fields | {"status": "error", "error": "".join(traceback.format_exception(error))}
    graph = graph.over(dataset.samples.names)
    if (W := graph.weights) is not None:
        detail["weights"] = [[i, j, float(W[i, j])] for i, j in np.argwhere(W).tolist()]
    return fields | {
        "status": "ok",
        "scores": score(truth, graph),
        "var_sortability": sortability(truth.adjacency, X.var(0)),
        "r2_sortability": sortability(truth.adjacency, r_squared(X)),
        **graph_fields(truth, graph),
    }


def peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
