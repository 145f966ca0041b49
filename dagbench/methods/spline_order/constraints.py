"""What holds of the probabilities whatever the network says: knowledge, significance, and what the data cannot show."""

import numpy as np

from dagbench.methods.spline_order.evidence import Evidence
from dagbench.methods.spline_order.search import Found
from dagbench.methods.spline_order.subsample import SPLINES, squashed

UNLISTED = 1 / 3  # the most that an insignificant pair keeps, with which it is in no graph


def constrained(probability: np.ndarray, found: Found, evidence: Evidence, exact: list[np.ndarray]) -> np.ndarray:
    """Return the (d, d) probabilities within the constraints. `exact` has a mask for each set of related columns."""
    table, d = found.table, len(probability)
    if not len(evidence.source):
        return 1.0 * table.required
    joined = probability + probability.T
    factor = np.where(is_significant(found, evidence), 1, UNLISTED / joined.clip(UNLISTED))
    probability = (factor * probability).clip(max=1 - 1e-9) * table.allowed
    probability = np.where(table.required | table.required.T, table.required, probability)

    # Imputed values can mimic a direction, so it counts for less by the share of a column's gaps that another explains.
    explained = np.zeros(d)
    np.maximum.at(explained, evidence.target, np.square(evidence.pairs["gaps depend on i"] / 2))
    doubt = np.maximum.outer(explained, explained)
    for related in exact:  # each is a function of the others, so the data cannot say which was computed
        doubt[np.ix_(related, related)] = 1
    is_free = table.allowed & table.allowed.T & ~(table.required | table.required.T)
    probability = probability + is_free * doubt * (probability.T - probability) / 2
    return propagated(probability, ~is_free & (probability > 0.5), found)


def is_significant(found: Found, evidence: Evidence) -> np.ndarray:
    """Return, both ways, whether a pair is dependent by a test that suits how the rows were gathered."""
    table, pairs, penalty = found.table, evidence.pairs, found.ordering.nodes[0].parent_penalty
    passes = pairs["gain given the other parents"] > squashed(penalty / 4)
    if table.has_time or not table.autocorrelation.any():  # otherwise the rows' order could create an edge
        passes |= np.any([pairs["found"], pairs["linear"], pairs["plain"]], 0)
        passes |= pairs["transformed mean"] > squashed((penalty + SPLINES) / 10)
    if table.group is not None:
        passes &= np.maximum(pairs["z by group"], pairs["z by within group"]) > squashed((2 * penalty + SPLINES) / 8)
    significant = np.zeros_like(table.allowed)
    significant[evidence.source, evidence.target] = passes
    return significant | significant.T


def propagated(probability: np.ndarray, is_known: np.ndarray, found: Found) -> np.ndarray:
    """Return the probabilities after Meek's first rule has carried the known arrows on along the search's graph.

    If a -> b is known and the search has b -> c, it saw no collider. So c -> b is possible only if a and c are joined.
    """
    probability, is_known, graph = probability.copy(), is_known.copy(), found.ordering.graph()
    for b in found.ordering.order:
        for c in np.flatnonzero(graph[b]) if is_known[:, b].any() else []:
            chance = (probability[:, c] + probability[c])[is_known[:, b]].min()
            probability[b, c] += (1 - chance) * probability[c, b]
            probability[c, b] *= chance
            is_known[b, c] |= chance < 0.5 < probability[b, c]
    return probability
