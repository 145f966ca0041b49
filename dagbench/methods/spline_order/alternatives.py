"""The graphs near the best one: what it costs to reverse each edge, and to have each edge that it lacks."""

from typing import NamedTuple

import numpy as np

from dagbench.methods.spline_order.likelihood import Likelihood
from dagbench.methods.spline_order.orders import Ordering
from dagbench.methods.spline_order.parents import members
from dagbench.methods.spline_order.search import Found

MARGIN = 10.0  # nats: the edges of a graph that costs no more than this above the best are reversed in turn


class Alternatives(NamedTuple):
    excess: np.ndarray  # (d, d) the least extra cost of a visited graph that has i -> j, or infinity
    reversal: np.ndarray  # (d, d, 4) of reversing the best graph's i -> j: under the search's score and three others
    growth: np.ndarray  # (d, d) the edges that this adds
    survives: np.ndarray  # (d, d) whether the pair is then still joined


def alternatives(found: Found) -> Alternatives:
    """Return the costs of reversing each edge by a tuck, and of going on from there where that is cheap.

    Going on finds the graphs that only several reversals reach, as along a chain. The three other scores assume
    Gaussian noise, noise of any shape, and the flexible model: a direction is safer if they agree.
    """
    best, d = found.ordering, len(found.likelihoods)
    others = [Likelihood(node, found.table, not found.flexible) for node in best.nodes]
    plain, flexible = (others, found.likelihoods) if found.flexible else (found.likelihoods, others)
    result = Alternatives(np.where(best.graph(), 0, np.inf), np.zeros((d, d, 4)), np.zeros((d, d)), np.zeros((d, d)))
    waiting: list[tuple[Ordering, set[int]]] = [(best, set(range(d)))]
    for ordering, near in waiting:
        for i, j in [(i, j) for j in near for i in members(ordering.choices[j].fit.parents)]:
            if ordering is not best and result.excess[j, i] <= MARGIN:
                continue
            trial = ordering.copy()
            touched = trial.tuck(j, i)
            changes, excess, is_new = trial.differences(best), trial.excess(best), result.excess[j, i] > MARGIN
            for old, new in changes:
                gained = members(new.parents & ~old.parents)
                result.excess[gained, new.node.j] = np.minimum(result.excess[gained, new.node.j], excess)
            if is_new and result.excess[j, i] <= MARGIN and len(waiting) < 3 * d:
                waiting.append((trial, touched))
            if ordering is best:
                result.reversal[i, j, 0], result.survives[i, j] = excess, trial.choices[i].fit.parents >> j & 1
                for old, new in changes:
                    k = new.node.j
                    costs = [[fit.cost, plain[k].cost(fit), flexible[k].cost(fit)] for fit in (old, new)]
                    result.reversal[i, j, 1:] += np.diff(costs, axis=0)[0]
                    result.growth[i, j] += new.parents.bit_count() - old.parents.bit_count()
    return result
