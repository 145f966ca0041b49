"""Background knowledge of a graph: tiers, forbidden and required edges, and the two masks that they come to."""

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
    """A rule that forbids, or requires, every edge from one of `sources` to one of `targets`."""

    sources: list[str]
    targets: list[str]
    origin: str  # the setting, or the line of a file, that gave it
    objection: str = "rules it out"  # what a message says of it, if it forbids a required edge


class Tier(NamedTuple):
    """A group of variables that have no edge to a tier with a lower number."""

    number: int
    names: list[str]
    origin: str
    unlinked: bool = False  # there is no edge within it
    next_only: bool = False  # its edges skip no tier


@dataclass
class Knowledge:
    """The tiers and rules that a user gave for a table."""

    columns: list[str]  # all that the table has
    variables: list[str]  # those of them that the graph has
    orders: list[list[Tier]] = field(default_factory=list)  # each is a series of tiers, and holds by itself
    forbidden: list[Rule] = field(default_factory=list)
    required: list[Rule] = field(default_factory=list)

    def named(self, patterns: Iterable[object], origin: str) -> list[str]:
        """Return the columns that these names mean. `origin` is the setting or line that an error blames.

        A * is a wildcard. It matches the graph's variables, or if none fits, any of the table's columns.
        """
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
        """Return the rule for the edges between the columns that these names or patterns mean."""
        return Rule(self.named(sources, origin), self.named(targets, origin), origin)

    def masks(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the matrices of the allowed and of the required edges. Contradictions are refused."""
        self.check_orders_agree()
        bans = [*self.forbidden, *(rule for order in self.orders for rule in rules_of(order))]
        allowed, required = ~self.edges(bans) & ~np.eye(len(self.variables), dtype=bool), self.required_edges()
        for i, j in np.argwhere(required & ~allowed):
            a, b = self.variables[i], self.variables[j]
            requirement = next(rule for rule in self.required if a in rule.sources and b in rule.targets)
            ban = next(rule for rule in bans if a in rule.sources and b in rule.targets)
            raise UsageError(f"{requirement.origin} asks for the edge {a} -> {b}, but {ban.origin} {ban.objection}")
        return allowed, required

    def edges(self, rules: list[Rule]) -> np.ndarray:
        """Return the adjacency matrix, over the variables, of the edges that these rules cover."""
        index = {name: j for j, name in enumerate(self.variables)}
        mask = np.zeros((len(index), len(index)), dtype=bool)
        for rule in rules:
            rows, columns = ([index[name] for name in end if name in index] for end in (rule.sources, rule.targets))
            mask[np.ix_(rows, columns)] = True
        np.fill_diagonal(mask, False)
        return mask

    def required_edges(self) -> np.ndarray:
        """Return the matrix of the required edges, which must be between variables and make no cycle."""
        for sources, targets, origin, _ in self.required:
            for name in sorted({*sources, *targets}.difference(self.variables)):
                raise UsageError(f"{origin} asks for an edge at {name}, but that column is left out of the graph")
            if len(set(sources)) == 1 and set(sources) == set(targets):
                raise UsageError(f"{origin} asks for an edge from {sources[0]} to itself")
        try:
            topological_order(required := self.edges(self.required))
        except CycleError as error:
            cycle = " -> ".join(self.variables[j] for j in error.args[1])
            raise UsageError(f"the required edges make a cycle: {cycle}") from None
        return required

    def check_orders_agree(self) -> None:
        """Refuse two series of tiers that put the same two variables in opposite orders."""
        for first, second in itertools.combinations(map(tier_of_each, self.orders), 2):
            shared = sorted(first.keys() & second.keys(), key=lambda name: (first[name].number, second[name].number))
            for a, b in itertools.pairwise(shared):
                if second[a].number > second[b].number:
                    raise UsageError(f"{first[a].origin} puts {a} before {b}, but {second[a].origin} puts it after")

    def tiers(self) -> list[list[str]]:
        """Return the variables of each tier in the first series of tiers, earliest first."""
        tier = tier_of_each(self.orders[0]) if self.orders else {}
        ranked = sorted((name for name in self.variables if name in tier), key=lambda name: tier[name].number)
        return [list(names) for _, names in itertools.groupby(ranked, lambda name: tier[name].number)]


def tier_of_each(series: list[Tier]) -> dict[str, Tier]:
    """Return each name's tier. A name that is in two is refused."""
    tiers: dict[str, Tier] = {}
    for tier in series:
        for name in tier.names:
            if (first := tiers.setdefault(name, tier).number) != tier.number:
                raise UsageError(f"{tier.origin} puts {name} in tier {tier.number}, but it is in tier {first} too")
    return tiers


def rules_of(series: list[Tier]) -> Iterator[Rule]:
    """Yield the rules by which a series of tiers forbids edges. Entries with the same number are one tier."""

    def names_in_tiers(low: float, high: float) -> list[str]:
        return [name for tier in series if low <= tier.number <= high for name in tier.names]

    for number, _, origin, unlinked, next_only in series:
        members = names_in_tiers(number, number)
        yield Rule(members, names_in_tiers(-np.inf, number - 1), origin, "allows no edge to an earlier tier")
        if unlinked:
            yield Rule(members, members, origin, "allows no edge within that tier")
        if next_only:
            yield Rule(members, names_in_tiers(number + 2, np.inf), origin, "allows no edge past the next tier")
