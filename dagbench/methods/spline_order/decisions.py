"""From probabilities to a graph: which edges to give, which of them as arrows, and with what weights."""

import numpy as np

from dagbench.graphs.dag import break_cycles
from dagbench.methods.spline_order.evidence import Evidence
from dagbench.methods.spline_order.parents import members
from dagbench.methods.spline_order.search import Found
from dagbench.methods.spline_order.subsample import squashed

SEARCH_ODDS = 2  # an unsure edge keeps the search's direction in the DAG, unless the reverse has these odds


def within_guarantees(probability: np.ndarray, found: Found, evidence: Evidence, exact: list[np.ndarray]) -> np.ndarray:
    """Return the probabilities, changed so that what the method promises holds whatever the network says."""
    table = found.table
    probability = np.where(
        table.required | table.required.T, table.required, probability.clip(max=1 - 1e-9) * table.allowed
    )
    is_free = ~(table.required | table.required.T)
    if table.autocorrelation.any() and not table.has_time:  # the rows' order must not create an edge
        holds_without_lags = np.zeros_like(is_free)
        least = squashed(found.ordering.nodes[0].parent_penalty / 4)
        holds_without_lags[evidence.source, evidence.target] = evidence.pairs["gain given the other parents"] > least
        probability[is_free & ~(holds_without_lags | holds_without_lags.T)] = 0
    for related in exact:  # each is a function of the others, so the data cannot say which was computed
        is_open = np.outer(related, related) & is_free & table.allowed & table.allowed.T
        probability = np.where(is_open, (probability + probability.T) / 2, probability)
    return probability


def directed(
    probability: np.ndarray, is_joined: np.ndarray, searched: np.ndarray, threshold: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return a DAG on the joined pairs, and those of them whose direction is not sure.

    Edges are directed from the surest down. One that would close a cycle is reversed, and so is not sure.
    """
    is_sure = is_joined & (probability >= threshold * (probability + probability.T)) & (probability > probability.T)
    preference = np.where(is_sure, SEARCH_ODDS + probability, probability * np.where(searched, SEARCH_ODDS, 1))
    dag = break_cycles(is_joined * preference)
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
