"""Directing a skeleton: its colliders, and then all that follows by Meek's (1995) rules."""

import numpy as np

from dagbench.graphs.dag import add_path


class Pattern:
    """`may[i, j]` is whether i may point to j."""

    def __init__(self, may: np.ndarray) -> None:
        self.may, self.reach = may.copy(), np.eye(len(may), dtype=bool)
        self.apart = ~(may | may.T | self.reach)
        for i, j in np.argwhere(may & ~may.T):
            add_path(self.reach, i, j)

    def direct(self, i: int, j: int) -> None:
        self.may[j, i] = False
        add_path(self.reach, i, j)

    def direct_without_cycle(self, i: int, j: int) -> None:
        if not self.reach[j, i]:
            self.direct(i, j)

    def parents(self, j: int) -> np.ndarray:
        return self.may[:, j] & ~self.may[j]

    def children(self, i: int) -> np.ndarray:
        return self.may[i] & ~self.may[:, i]

    def undirected(self, i: int) -> np.ndarray:
        return self.may[i] & self.may[:, i]

    def follows(self, a: int, b: int, knowing: bool) -> bool:
        """Whether the second, third or fourth rule turns a - b into a -> b. Only knowledge calls for the fourth."""
        into_b, beside_a = self.parents(b), self.undirected(a)
        return bool(
            (self.children(a) & into_b).any()  # a -> c -> b
            or self.apart[np.ix_(beside_a & into_b, beside_a & into_b)].any()  # a - c -> b <- d - a, c apart from d
            # a - c -> d -> b, with c apart from b
            or (knowing and any((self.children(c) & into_b).any() for c in np.flatnonzero(beside_a & self.apart[b])))
        )


def directed(may: np.ndarray, colliders: list[tuple[int, int, int]]) -> np.ndarray:
    """Where the tests contradict each other, the earlier direction stands. The order is causal-learn's."""
    pattern, knowing = Pattern(may), (may != may.T).any()
    for x, y, z in colliders:
        if pattern.may[x, y] and pattern.may[z, y]:
            pattern.direct(x, y)
            pattern.direct(z, y)
    may = pattern.may
    edges = sorted(np.argwhere(may).tolist(), key=lambda edge: (not may[edge[1], edge[0]], edge[::-1]))
    while True:
        before = may.sum()
        for i, j in edges:
            if not may[j, i]:
                for k in np.flatnonzero(pattern.undirected(j) & pattern.apart[i]):  # the first rule
                    pattern.direct_without_cycle(j, k)
        for a, b in edges:
            if may[a, b] and may[b, a] and pattern.follows(a, b, knowing):
                pattern.direct_without_cycle(a, b)
        if may.sum() == before:
            return may
