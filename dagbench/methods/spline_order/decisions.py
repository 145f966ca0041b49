"""From probabilities to a graph: which edges to give, which of them as arrows, and with what weights."""

import numpy as np

from dagbench.graphs.dag import add_path
from dagbench.methods.spline_order.parents import members
from dagbench.methods.spline_order.search import Found

SEARCH_ODDS = 2  # an unsure edge keeps the search's direction in the DAG, unless the reverse has these odds


def directed(
    probability: np.ndarray, is_joined: np.ndarray, searched: np.ndarray, threshold: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return a DAG on the joined pairs, and those of them whose direction is not sure.

    Edges are directed from the surest down. One that would close a cycle is reversed, and so is not sure.
    """
    is_sure = is_joined & (probability >= threshold * (probability + probability.T)) & (probability > probability.T)
    preference = np.where(is_sure, SEARCH_ODDS + probability, probability * np.where(searched, SEARCH_ODDS, 1))
    dag, reach = np.zeros_like(is_joined), np.eye(len(is_joined), dtype=bool)
    possible = is_joined & (probability > 0)
    for i, j in np.argwhere(possible)[np.argsort(-preference[possible], kind="stable")]:
        if not reach[j, i]:
            dag[i, j] = True
            add_path(reach, i, j)
    return dag, (dag & ~is_sure) | (dag & ~is_sure).T


def partial_correlations(found: Found, dag: np.ndarray) -> np.ndarray:
    """Return for each edge the root of the share that it explains of the variance that the other parents leave."""
    shares = np.zeros(dag.shape)
    for j, fit in enumerate(found.ordering.fits):
        parents = np.flatnonzero(dag[:, j]).tolist()
        for i in set(members(fit.parents)).difference(parents):
            fit = fit.without(i)
        for b, block in enumerate(fit.node.blocks):  # a parent that the search did not choose gets a few splines
            if block.parents & ~fit.parents and not block.sinusoid and members(block.parents)[0] in parents:
                fit = fit.node.fit(fit.sizes | {b: min(4, len(block.rows))})
        for i in parents:
            shares[i, j] = max(1 - fit.variance / fit.without(i).variance, 1e-12)
    return np.sqrt(shares)
