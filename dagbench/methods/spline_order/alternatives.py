"""The graphs near the best one: what it costs to remove or reverse each edge, and to have each edge that it lacks."""

from typing import NamedTuple

import numpy as np

from dagbench.methods.spline_order.likelihood import Likelihood
from dagbench.methods.spline_order.orders import Ordering
from dagbench.methods.spline_order.parents import members
from dagbench.methods.spline_order.search import Found, gaussian

MARGIN = 10.0  # nats: the edges of a graph that costs no more than this above the best are reversed in turn
SCORES = ["searched", "Gaussian", "flexible"]  # a direction is safer if they agree


class Alternatives(NamedTuple):
    removal: np.ndarray  # (d, d, 2) the cost of removing the best graph's i -> j: Gaussian, and under its likelihood
    reversal: np.ndarray  # (d, d, 3) and of reversing it, under each of the SCORES
    growth: np.ndarray  # (d, d) the edges that reversing it adds
    excess: np.ndarray  # (d, d) the least extra cost of a visited graph that has i -> j, or infinity


def alternatives(found: Found) -> Alternatives:
    """Return the costs of reversing each edge by a tuck, and of going on from there where that is cheap.

    Going on finds the graphs that only several reversals reach, as along a chain.
    """
    best, d = found.ordering, len(found.likelihoods)
    flexible = found.likelihoods if found.flexible else [Likelihood(node, found.table, True) for node in best.nodes]
    removal, reversal, growth = np.zeros((d, d, 2)), np.zeros((d, d, 3)), np.zeros((d, d))
    excess = np.where(best.graph(), 0, np.inf)
    waiting: list[tuple[Ordering, set[int]]] = [(best, set(range(d)))]  # each with the nodes that its reversal touched
    for ordering, near in waiting:
        for i, j in [(i, k) for k in near for i in members(ordering.choices[k].fit.parents)]:
            is_new = excess[j, i] > MARGIN
            if ordering is not best and not is_new:
                continue
            trial = ordering.copy()
            touched = trial.tuck(j, i)
            changes, cost = trial.differences(best), trial.excess(best)
            for old, new in changes:
                gained = members(new.parents & ~old.parents)
                excess[gained, new.node.j] = np.minimum(excess[gained, new.node.j], cost)
            if is_new and excess[j, i] <= MARGIN and len(waiting) < 3 * d:
                waiting.append((trial, touched))
            if ordering is not best:
                continue
            fit, likelihood = best.choices[j].fit, found.likelihoods[j]
            removal[i, j] = fit.without(i).cost - fit.cost, likelihood.cost(fit.without(i)) - likelihood.cost(fit)
            for old, new in changes:
                costs = best.cost, gaussian, flexible[new.node.j].cost
                reversal[i, j] += [cost_of(new) - cost_of(old) for cost_of in costs]
                growth[i, j] += new.parents.bit_count() - old.parents.bit_count()
    return Alternatives(removal, reversal, growth, excess)
