"""The edges whose direction the score leaves open."""

import numpy as np

from dagbench.methods.spline_order.orders import Ordering
from dagbench.methods.spline_order.parents import members
from dagbench.methods.spline_order.passes import Found
from dagbench.methods.spline_order.score import SCORE_ROWS

MARGIN = 6.0  # nats by which chance may favour one direction; the flexible model has twice the scope for that


def undecided(found: Found) -> np.ndarray:
    carried_over = max(len(found.table.environment) / SCORE_ROWS, 1)  # chance gains count this many times
    return reversible(found.ordering, MARGIN * (1 + found.flexible) * carried_over)


def reversible(best: Ordering, margin: float) -> np.ndarray:
    """(d, d), both ways: the edges that point the other way under an order that costs at most `margin` more.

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
                    if trial.choices[i].fit.parents >> j & 1 and trial.total() <= limit:
                        for k in touched:
                            flipped = [p for p in members(trial.choices[k].fit.parents) if ordering.before[p] >> k & 1]
                            turned[flipped, k] = turned[k, flipped] = True
                        waiting.append((trial, touched))
    return turned
