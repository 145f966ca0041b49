"""Iterated local search over causal orders, after BOSS (Andrews et al., 2023) and FLOP (Wienoebst et al., 2025)."""

import copy
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from dagbench.methods.spline_order.parents import Fit, Node, members

TIE = 1e-6  # nats
WORK_A_NODE, LEAST_WORK = 2500, 70_000  # for each round of perturbations; 100,000 is about a second


class Ordering:
    """An order, with each node's best parents among those before it. `cost` is what a node's fit adds to the score."""

    def __init__(self, nodes: list[Node], order: list[int], cost: Callable[[Fit], float]) -> None:
        self.nodes, self.order, self.cost = nodes, list(order), cost
        self.is_local_optimum = True  # unless a climb was cut short
        self.place, self.before = np.argsort(order).tolist(), [0] * len(order)
        for previous, j in pairwise(order):
            self.before[j] = self.before[previous] | 1 << previous
        self.choices = [node.choose(before) for node, before in zip(nodes, self.before)]
        self.neighbours: list[set[int]] = [set() for _ in nodes]  # those that could be a node's parent or child
        for node in nodes:
            for i in (i for block in node.blocks for i in members(block.parents)):
                self.neighbours[i].add(node.j)
                self.neighbours[node.j].add(i)

    @property
    def fits(self) -> list[Fit]:
        return [choice.fit for choice in self.choices]

    def graph(self) -> np.ndarray:
        graph = np.zeros((len(self.order),) * 2, dtype=bool)
        for j, fit in enumerate(self.fits):
            graph[members(fit.parents), j] = True
        return graph

    def differences(self, other: Ordering) -> list[tuple[Fit, Fit]]:
        """Return the other's fit and this one's, for each node at which they differ."""
        return [(old.fit, new.fit) for old, new in zip(other.choices, self.choices) if old.fit is not new.fit]

    def excess(self, other: Ordering) -> float:
        """Return how much more this costs than the other."""
        return sum(self.cost(new) - self.cost(old) for old, new in self.differences(other))

    def copy(self) -> Ordering:
        twin = copy.copy(self)
        twin.order, twin.place, twin.before, twin.choices = (
            self.order[:],
            self.place[:],
            self.before[:],
            self.choices[:],
        )
        return twin

    def rearrange(self, start: int, segment: list[int]) -> set[int]:
        """Put `segment` in place of the same nodes from `start` on. Return the nodes near a changed parent set."""
        before, touched = self.before[self.order[start]], 0
        self.order[start : start + len(segment)] = segment
        for place, j in enumerate(segment, start):
            old = self.choices[j]
            if (before ^ self.before[j]) & (old.used | old.wanted):
                new = self.choices[j] = self.nodes[j].choose(before)
                if new.fit is not old.fit:
                    touched |= 1 << j | old.fit.parents | new.fit.parents
            self.place[j], self.before[j] = place, before
            before |= 1 << j
        return set(members(touched))

    def reinsert(self, v: int, rng: Generator) -> set[int]:
        """Move v to its best place, or to any of equally good ones. If that gains, return the nodes that it touches."""
        order, choices, cost, here = self.order, self.choices, self.cost, self.place[v]
        places = sorted(self.place[u] for u in self.neighbours[v])
        changes = {here: 0.0}
        for passed in ([p for p in places if p > here], [p for p in reversed(places) if p < here]):
            own, before, change = choices[v], self.before[v], 0.0
            for place in passed:
                u = order[place]
                if self.nodes[v].required >> u & 1 or self.nodes[u].required >> v & 1:
                    break
                before ^= 1 << u
                if (own.used | own.wanted) >> u & 1:
                    change -= cost(own.fit)
                    own = self.nodes[v].choose(before)
                    change += cost(own.fit)
                if (choices[u].used | choices[u].wanted) >> v & 1:
                    change += cost(self.nodes[u].choose(self.before[u] ^ 1 << v).fit) - cost(choices[u].fit)
                changes[place] = change
        lowest = min(changes.values())
        best = [place for place, change in changes.items() if change <= lowest + TIE]
        place = best[rng.integers(len(best))]
        segment = [*order[here + 1 : place + 1], v] if place > here else [v, *order[place:here]]
        touched = self.rearrange(min(place, here), segment)
        return touched if lowest < -TIE else set()

    def tuck(self, u: int, v: int) -> set[int]:
        """Bring u, with its ancestors, from after v to just before it (Lam et al., 2022), unless one requires v."""
        between, moved = self.order[self.place[v] + 1 : self.place[u] + 1], 1 << u
        for j in reversed(between):
            if moved >> j & 1:
                moved |= self.choices[j].fit.parents
                if self.nodes[j].required >> v & 1:
                    return set()
        segment = [*(j for j in between if moved >> j & 1), v, *(j for j in between if not moved >> j & 1)]
        return self.rearrange(self.place[v], segment)

    def climb(self, waiting: set[int], rng: Generator, work_limit: int) -> None:
        """Reinsert the waiting nodes, and then those that their moves touch, until none gains or the work runs out."""
        while waiting:
            queue, waiting = rng.permutation(sorted(waiting)).tolist(), set()
            for v in queue:
                if self.nodes[v].features.work > work_limit:
                    self.is_local_optimum = False
                    return
                waiting |= self.reinsert(v, rng)


def local_search(ordering: Ordering, perturbations: int, rng: Generator) -> Ordering:
    """Return the best order found with this many perturbations for each node, within a budget of work.

    A perturbation lets a node have a parent that it wants, and climbs from there. The budget bounds the time that a
    dense graph takes, and is counted in regressions so that the result does not depend on the machine.
    """
    d, features = len(ordering.order), ordering.nodes[0].features
    limit = features.work + max(perturbations, 1) * max(WORK_A_NODE * d, LEAST_WORK)
    ordering.climb(set(ordering.order), rng, limit)
    for v in (rng.permutation(perturbations * d) % d).tolist():
        if (wanted := members(ordering.choices[v].wanted)) and features.work < limit:
            trial = ordering.copy()
            trial.climb(trial.tuck(wanted[rng.integers(len(wanted))], v), rng, limit)
            if trial.is_local_optimum and trial.excess(ordering) <= TIE:
                ordering = trial
    return ordering
