"""A true graph that is known only in part."""

from dataclasses import dataclass, field

import numpy as np

from dagbench.graphs.graph import Graph


@dataclass(frozen=True, eq=False)
class PartialGraph(Graph):
    """A truth that says of each ordered pair that it is an edge, that it is `absent`, or nothing."""

    absent: np.ndarray = field(kw_only=True)  # (d, d) Boolean: the edges that are known not to exist

    @classmethod
    def from_edges(cls, names: list[str], adjacency: np.ndarray) -> PartialGraph:
        """Return the truth that has these edges, rules out their reverses, and says nothing of other pairs."""
        return cls(names, adjacency, absent=adjacency.T & ~adjacency)

    @classmethod
    def from_tiers(cls, names: list[str], tiers: list[list[str]]) -> PartialGraph:
        """Return the truth that rules out each edge into an earlier tier. It says nothing of a node with no tier."""
        tier_of = {name: k for k, tier in enumerate(tiers) for name in tier}
        tier = np.array([tier_of.get(name, np.nan) for name in names])
        return cls(names, np.zeros((len(names), len(names)), dtype=bool), absent=tier[:, None] > tier)

    def over(self, names: list[str], what: str = "the graph", names_from: str = "the data") -> PartialGraph:
        """Return the same truth with its nodes in the order of `names`. Nothing is known of any new name."""
        absent = Graph(self.names, self.absent).over(names, what, names_from).adjacency
        return PartialGraph(names, super().over(names, what, names_from).adjacency, absent=absent)
