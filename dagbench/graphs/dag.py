"""Orders, cycles and equivalence classes of (d, d) Boolean adjacency matrices."""

from bisect import bisect_left
from graphlib import CycleError, TopologicalSorter

import numpy as np


def topological_order(graph: np.ndarray) -> list[int]:
    """Return the nodes, each after its parents. Raises CycleError if there is no such order."""
    parents = {j: np.flatnonzero(column).tolist() for j, column in enumerate(graph.T)}
    return list(TopologicalSorter(parents).static_order())


def is_dag(graph: np.ndarray) -> bool:
    """Return whether the graph has no directed cycle."""
    try:
        topological_order(graph)
    except CycleError:
        return False
    return True


def complete_dag(order: np.ndarray | list[int]) -> np.ndarray:
    """Return the DAG that has an edge from each node to every later one in `order`."""
    rank = np.argsort(order)
    return rank[:, None] < rank[None, :]


def add_path(reach: np.ndarray, i: int, j: int) -> None:
    """Update `reach` in place for a new edge i -> j. Its [a, b] says whether a is b or has a directed path to b."""
    if not reach[i, j]:
        reach[reach[:, i].copy()] |= reach[j].copy()


def paths_through(graph: np.ndarray, inner: list[int]) -> np.ndarray:
    """Return the matrix whose [i, j] says whether i reaches j directly, or through `inner` nodes alone."""
    paths = graph.copy()
    for k in inner:
        paths[paths[:, k].copy()] |= paths[k].copy()
    return paths


def break_cycles(weights: np.ndarray) -> np.ndarray:
    """Return the DAG left by removing the weakest edge on a cycle until there is none.

    An edge goes exactly when stronger edges close a cycle with it, so one pass from the strongest will do.
    """
    graph = weights != 0
    reach = np.eye(len(graph), dtype=bool)
    for i, j in np.argwhere(graph)[np.argsort(-np.abs(weights[graph], dtype=float), kind="stable")]:
        graph[i, j] = not reach[j, i]
        add_path(reach, i, j)
    return graph


def cpdag(dag: np.ndarray) -> np.ndarray:
    """Return the DAG's Markov equivalence class, by Chickering's (1995) labelling of compelled edges."""
    order = topological_order(dag)
    rank = np.argsort(order)
    compelled = np.zeros_like(dag)
    for y in order:
        parents = dag[:, y]
        if not parents.any():
            continue
        x = np.where(parents, rank, -1).argmax()  # y's last parent
        collider = np.count_nonzero(parents & ~dag[:, x]) > 1  # x itself is one of these
        compelled[:, y] = parents if collider or (compelled[:, x] & ~parents).any() else compelled[:, x]
    return dag | (dag & ~compelled).T


def extension(graph: np.ndarray) -> np.ndarray | None:
    """Return a DAG that directs the undirected edges and adds no collider (Dor and Tarsi, 1992), or else None."""
    undirected = graph & graph.T
    dag = graph & ~undirected
    linked = graph | graph.T | np.eye(len(graph), dtype=bool)
    remaining = np.ones(len(graph), dtype=bool)
    while undirected[np.ix_(remaining, remaining)].any():
        count_before = remaining.sum()
        for x in np.flatnonzero(remaining):
            neighbours = undirected[x] & remaining
            is_sink = not (dag[x] & remaining).any()
            if is_sink and linked[np.ix_(neighbours, linked[x] & remaining)].all():  # so x becomes no new collider
                dag[neighbours, x] = True
                remaining[x] = False
        if remaining.sum() == count_before:
            return None
    return dag if is_dag(dag) else None


def above_acyclic_threshold(weights: np.ndarray) -> np.ndarray:
    """Return the DAG of the non-negative weights that exceed the lowest threshold which leaves no cycle."""
    levels = np.unique(weights)  # the first is the diagonal's 0
    return weights > levels[bisect_left(levels, True, key=lambda level: is_dag(weights > level))]
