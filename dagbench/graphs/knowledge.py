"""What is known of a graph beforehand, and the two masks that it comes to."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from graphlib import CycleError
from typing import NamedTuple

import numpy as np

from dagbench.errors import UsageError, unknown
from dagbench.graphs.dag import topological_order


class Rule(NamedTuple):
    """It is about every edge from one of `sources` to one of `targets`."""

    sources: list[str]
    targets: list[str]
    origin: str  # the setting, or the line of a file, that gave it
    objection: str = "rules it out"


class Tier(NamedTuple):
    number: int
    names: list[str]
    origin: str
    unlinked: bool = False  # there is no edge within it
    next_only: bool = False  # its edges skip no tier


@dataclass
class Knowledge:
    columns: list[str]  # all that the table has
    variables: list[str]  # those of them that the graph has
    orders: list[list[Tier]] = field(default_factory=list)  # each is a series of tiers, and holds by itself
    forbidden: list[Rule] = field(default_factory=list)
    required: list[Rule] = field(default_factory=list)

    def named(self, patterns: Iterable[object], origin: str) -> list[str]:
        """The columns that these names mean. A name with * means the variables that fit it, or else the columns."""
        names = []
        for pattern in map(str, patterns):
            if pattern in self.columns:
                names.append(pattern)
                continue
            fits = re.compile(".*".join(map(re.escape, re.split(r"\*+", pattern))), re.DOTALL).fullmatch
            if not (fitting := list(filter(fits, self.variables)) or list(filter(fits, self.columns))):
                raise UsageError(f"{origin}: {unknown('column', pattern, self.columns)}")
            names += fitting
        return names

    def rule(self, sources: Iterable[object], targets: Iterable[object], origin: str) -> Rule:
        return Rule(self.named(sources, origin), self.named(targets, origin), origin)

    def masks(self) -> tuple[np.ndarray, np.ndarray]:
        """The edges between the variables that there may be, and those that there must be."""
        self.check_orders()
        bans = [*self.forbidden, *(rule for order in self.orders for rule in rules_of(order))]
        allowed, required = ~self.edges(bans) & ~np.eye(len(self.variables), dtype=bool), self.required_edges()
        for i, j in np.argwhere(required & ~allowed):
            a, b = self.variables[i], self.variables[j]
            need, ban = (next(r for r in rs if a in r.sources and b in r.targets) for rs in (self.required, bans))
            raise UsageError(f"{need.origin} asks for the edge {a} -> {b}, but {ban.origin} {ban.objection}")
        return allowed, required

    def edges(self, rules: list[Rule]) -> np.ndarray:
        place = {name: j for j, name in enumerate(self.variables)}
        mask = np.zeros((len(place),) * 2, dtype=bool)
        for rule in rules:
            mask[np.ix_(*([place[name] for name in end if name in place] for end in rule[:2]))] = True
        np.fill_diagonal(mask, False)
        return mask

    def required_edges(self) -> np.ndarray:
        for sources, targets, origin, _ in self.required:
            for name in sorted({*sources, *targets}.difference(self.variables)):
                raise UsageError(f"{origin} asks for an edge at {name}, but that column is left out of the graph")
            if len(set(sources)) == 1 and set(sources) == set(targets):
                raise UsageError(f"{origin} asks for an edge from {sources[0]} to itself")
        required = self.edges(self.required)
        try:
            topological_order(required)
        except CycleError as error:
            cycle = " -> ".join(self.variables[j] for j in error.args[1])
            raise UsageError(f"the required edges make a cycle: {cycle}") from None
        return required

    def check_orders(self) -> None:
        places = list(map(tier_of_each, self.orders))
        for first, second in itertools.combinations(places, 2):
            shared = sorted(first.keys() & second.keys(), key=lambda name: (first[name].number, second[name].number))
            for a, b in itertools.pairwise(shared):
                if second[a].number > second[b].number:
                    raise UsageError(f"{first[a].origin} puts {a} before {b}, but {second[a].origin} puts it after")

    def tiers(self) -> list[list[str]]:
        """The variables of the first order, by tier."""
        place = tier_of_each(self.orders[0]) if self.orders else {}
        ranked = sorted((name for name in self.variables if name in place), key=lambda name: place[name].number)
        return [list(names) for _, names in itertools.groupby(ranked, lambda name: place[name].number)]


def tier_of_each(order: list[Tier]) -> dict[str, Tier]:
    place: dict[str, Tier] = {}
    for tier in order:
        for name in tier.names:
            if (other := place.setdefault(name, tier)).number != tier.number:
                raise UsageError(
                    f"{tier.origin} puts {name} in tier {tier.number}, but it is in tier {other.number} too"
                )
    return place


def rules_of(order: list[Tier]) -> Iterator[Rule]:
    """The edges that the tiers forbid. Entries with one number are one tier."""

    def between(low: float, high: float) -> list[str]:
        return [name for tier in order if low <= tier.number <= high for name in tier.names]

    for number, _, origin, unlinked, next_only in order:
        own = between(number, number)
        yield Rule(own, between(-np.inf, number - 1), origin, "allows no edge to an earlier tier")
        if unlinked:
            yield Rule(own, own, origin, "allows no edge within that tier")
        if next_only:
            yield Rule(own, between(number + 2, np.inf), origin, "allows no edge past the next tier")
