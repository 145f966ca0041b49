"""The edges whose direction the score leaves open."""

import numpy as np

from dagbench.methods.spline_order.orders import Ordering
from dagbench.methods.spline_order.parents import members
from dagbench.methods.spline_order.passes import Found
from dagbench.methods.spline_order.score import SCORE_ROWS

MARGIN = 6.0  # nats by which chance may favour one direction; the flexible model has twice the scope for that


def undecided(found: Found) -> np.ndarray:
    """Where a shared variance is itself in doubt, it decides nothing."""
    best = found.ordering
    if found.shared and (found.odds or 0) < MARGIN:
        best = Ordering(best.nodes, best.order, lambda fit: found.scores[fit.node.j].total(fit))
    carried_over = max(len(found.table.environment) / SCORE_ROWS, 1)  # chance gains count this many times
    return reversible(best, MARGIN * (1 + found.flexible) * carried_over)


def size(ordering: Ordering) -> int:
    return sum(choice.fit.parents.bit_count() for choice in ordering.choices)


def reversible(best: Ordering, margin: float) -> np.ndarray:
    """(d, d), both ways: the edges that point the other way in a graph, no larger, that costs at most `margin` more.

    Each edge is turned by a tuck, as GRaSP does (Lam et al., 2022). A turn that costs little may free the edges beside
    it, as along a chain, so these are tried from there.
    """
    d, limit = len(best.order), best.total() + margin
    turned = np.zeros((d, d), dtype=bool)
    waiting = [(best, set(range(d)))]
    while waiting:
        ordering, near = waiting.pop()
        for j, choice in enumerate(ordering.choices):
            for i in members(choice.fit.parents):
                if (i in near or j in near) and not turned[i, j]:
                    trial = ordering.clone()
                    touched = trial.tuck(j, i)
                    if trial.choices[i].fit.parents >> j & 1 and trial.total() <= limit and size(trial) <= size(best):
                        for k in touched:
                            flipped = [p for p in members(trial.choices[k].fit.parents) if ordering.before[p] >> k & 1]
                            turned[flipped, k] = turned[k, flipped] = True
                        waiting.append((trial, touched))
    return turned
