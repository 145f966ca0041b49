"""Local search over causal orders, after BOSS (Andrews et al., 2023) and FLOP (Wienoebst et al., 2025)."""

import copy
import math
from collections.abc import Callable
from itertools import pairwise

from numpy.random import Generator

from dagbench.methods.spline_order.parents import Choice, Fit, Node, members

TIE = 1e-6  # nats


class Ordering:
    """An order, with each node's best parents among those before it."""

    def __init__(self, nodes: list[Node], order: list[int], cost: Callable[[Fit], float]) -> None:
        self.nodes, self.order, self.cost = nodes, list(order), cost
        self.before = [0] * len(order)
        for previous, j in pairwise(order):
            self.before[j] = self.before[previous] | 1 << previous
        self.choices = [node.choose(before) for node, before in zip(nodes, self.before)]

    def total(self) -> float:
        return sum(self.cost(choice.fit) for choice in self.choices)

    def rearrange(self, start: int, segment: list[int]) -> set[int]:
        """Put `segment` in place of the same nodes from `start` on. Returns those near a changed parent set."""
        before, touched = self.before[self.order[start]], 0
        self.order[start : start + len(segment)] = segment
        for j in segment:
            old = self.choices[j]
            if (before ^ self.before[j]) & (old.used | old.wanted):
                new = self.choices[j] = self.nodes[j].choose(before)
                if new.fit is not old.fit:
                    touched |= 1 << j | old.fit.parents | new.fit.parents
            self.before[j] = before
            before |= 1 << j
        return set(members(touched))

    def reinsert(self, v: int, rng: Generator) -> set[int]:
        """Move v to its best place; of equally good ones, any, which lets later moves off a plateau."""
        order, choices, cost, bit = self.order, self.choices, self.cost, 1 << v
        here = order.index(v)
        changes = [math.inf] * len(order)
        changes[here] = 0
        for places in (range(here + 1, len(order)), range(here - 1, -1, -1)):
            own, before, change = choices[v], self.before[v], 0.0
            for place in places:
                u = order[place]
                other = choices[u]
                if self.nodes[v].required >> u & 1 or self.nodes[u].required & bit:
                    break
                before ^= 1 << u
                if (own.used | own.wanted) >> u & 1:
                    change -= cost(own.fit)
                    own = self.nodes[v].choose(before)
                    change += cost(own.fit)
                if (other.used | other.wanted) & bit:
                    change += cost(self.nodes[u].choose(self.before[u] ^ bit).fit) - cost(other.fit)
                changes[place] = change
        lowest = min(changes)
        best = [place for place, change in enumerate(changes) if change <= lowest + TIE]
        place = best[rng.integers(len(best))]
        if place > here:
            touched = self.rearrange(here, [*order[here + 1 : place + 1], v])
        else:
            touched = self.rearrange(place, [v, *order[place:here]])
        return touched if lowest < -TIE else set()

    def settle(self, waiting: set[int], rng: Generator) -> None:
        """Reinsert the waiting nodes, and then those that their moves disturb, until none gains."""
        while waiting:
            waiting = set().union(*(self.reinsert(v, rng) for v in rng.permutation(sorted(waiting)).tolist()))

    def tuck(self, u: int, v: int) -> set[int]:
        """Bring u, with its ancestors, from after v to just before it, unless one of them requires v."""
        start, end = self.order.index(v), self.order.index(u)
        between, moved = self.order[start + 1 : end + 1], 1 << u
        for j in reversed(between):
            if moved >> j & 1:
                moved |= self.choices[j].fit.parents
                if self.nodes[j].required >> v & 1:
                    return set()
        return self.rearrange(
            start, [*(j for j in between if moved >> j & 1), v, *(j for j in between if not moved >> j & 1)]
        )

    def clone(self) -> Ordering:
        twin = copy.copy(self)
        twin.order, twin.before, twin.choices = list(self.order), list(self.before), list(self.choices)
        return twin


def search(ordering: Ordering, kicks: int, rng: Generator) -> Ordering:
    """Settle; then `kicks` times, grant some node a parent that it wants, settle again, and keep any gain."""
    ordering.settle(set(ordering.order), rng)
    lowest = ordering.total()
    for v in rng.permutation(kicks * len(ordering.order)) % len(ordering.order):
        choice: Choice = ordering.choices[v]
        if wanted := members(choice.wanted):
            trial = ordering.clone()
            trial.settle(trial.tuck(wanted[rng.integers(len(wanted))], int(v)), rng)
            if (total := trial.total()) <= lowest + TIE:
                ordering, lowest = trial, total
    return ordering
