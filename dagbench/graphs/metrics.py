"""Scores of an estimated graph against the truth. docs/metrics.md defines them."""

from typing import Any

import gadjid
import numpy as np

from dagbench.graphs.dag import cpdag, extension, is_dag

ROW_TO_COLUMN = "from row to column"


def score(truth: np.ndarray, estimate: np.ndarray, weights: np.ndarray | None = None) -> dict[str, Any]:
    """Every metric. One that is undefined for these graphs is None, and `blank_reason` says why."""
    true_edges, nnz = edge_count(truth), edge_count(estimate)
    shared = np.triu((truth | truth.T) & (estimate | estimate.T))
    equal = (truth == estimate) & (truth == estimate).T
    half_right = (truth & estimate) | (truth & estimate).T  # one of the two is undirected
    hits = float((shared & equal).sum() + (shared & ~equal & half_right).sum() / 2)
    return {
        "tpr": hits / true_edges if true_edges else float(nnz == 0),
        "fdr": 1 - hits / nnz if nnz else 0.0,
        "f1": 2 * hits / (nnz + true_edges) if nnz + true_edges else 1.0,
        "shd": shd(truth, estimate),
        "nnz": nnz,
        "skeleton_f1": 2 * int(shared.sum()) / (nnz + true_edges) if nnz + true_edges else 1.0,
        "auprc": None if weights is None else auprc(truth, weights),
        **structural_scores(truth, estimate),
    }


def edge_count(graph: np.ndarray) -> int:
    return int(np.triu(graph | graph.T).sum())


def shd(truth: np.ndarray, estimate: np.ndarray) -> int:
    """The number of pairs of nodes that the graphs join differently."""
    return edge_count(truth != estimate)


def auprc(truth: np.ndarray, weights: np.ndarray) -> float | None:
    """Average precision of the ordered pairs ranked by |weight|; tied pairs enter together."""
    if not truth.any():
        return None
    pairs = ~np.eye(len(truth), dtype=bool)
    _, level, size = np.unique(-np.abs(weights[pairs]), return_inverse=True, return_counts=True)
    hits = np.bincount(level, truth[pairs])
    return float(hits @ (hits.cumsum() / size.cumsum()) / hits.sum())


def structural_scores(truth: np.ndarray, estimate: np.ndarray) -> dict[str, Any]:
    """The metrics that need acyclic graphs."""
    scores: dict[str, Any] = dict.fromkeys(["shd_cpdag", "sid", "parent_aid", "blank_reason"])
    if not is_dag(truth):
        return scores | {"blank_reason": "the truth has a cycle or an undirected edge"}
    if not is_dag(estimate & ~estimate.T):
        return scores | {"blank_reason": "the estimate has a cycle"}
    member = extension(estimate)
    estimated_class = estimate if member is None else cpdag(member)
    scores["shd_cpdag"] = shd(cpdag(truth), estimated_class)
    directed = not (estimate & estimate.T).any()
    if not directed and (member is None or (estimated_class != estimate).any()):
        return scores | {"blank_reason": "the estimate is neither a DAG nor a CPDAG"}
    coded = np.where(estimate.T & estimate, 2 * np.triu(estimate), estimate).astype(np.int8)
    scores["parent_aid"] = gadjid.parent_aid(truth.astype(np.int8), coded, edge_direction=ROW_TO_COLUMN)[1]
    if not directed:
        return scores | {"blank_reason": "SID needs a DAG, and the estimate has undirected edges"}
    return scores | {"sid": scores["parent_aid"]}  # on DAGs the two coincide
