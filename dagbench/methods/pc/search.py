"""The two stages of PC that test independence."""

from collections.abc import Iterator
from itertools import combinations, count, islice

import numpy as np

from dagbench.methods.pc.independence import Test

SETS_AT_ONCE = 1000


def skeleton(p_values: Test, alpha: float, joined: np.ndarray, required: np.ndarray) -> np.ndarray:
    """Part the pairs that some neighbours of either separate. The neighbours change only between sizes of set."""
    for size in count():
        if not len(xs := np.flatnonzero(joined.sum(1) > size)):
            break
        before, joined = joined, joined.copy()
        for x in xs:
            for sets in subsets(np.flatnonzero(before[x]), size):
                if not len(ys := np.flatnonzero(joined[x] & ~required[x])):
                    break
                parted = ys[((p_values(x, ys, sets) > alpha) & ~holds(sets, ys)).any(0)]
                joined[x, parted] = joined[parted, x] = False
    return joined


def colliders(p_values: Test, joined: np.ndarray) -> list[tuple[int, int, int]]:
    """The unshielded triples x - y - z whose ends are best separated by a set without y, the best separated first."""
    best: dict[tuple[int, int, int], np.ndarray] = {}  # by the neighbours of x: the largest p without y, and with it
    for x, near in enumerate(joined):
        ys, zs = np.flatnonzero(near), np.flatnonzero(joined[near].any(0) & ~near & (np.arange(len(near)) != x))
        if not len(zs):
            continue
        largest = np.zeros((len(ys), len(zs), 2))
        for sets in (sets for size in range(len(ys) + 1) for sets in subsets(ys, size)):
            p, inside = p_values(x, zs, sets), holds(sets, ys).T
            for own, has_y in zip(largest, inside):
                own[:] = np.maximum(own, np.column_stack([p[rows].max(0, initial=0) for rows in (~has_y, has_y)]))
        best |= {(x, ys[i], zs[k]): largest[i, k] for i, k in np.argwhere(joined[np.ix_(ys, zs)])}
    both = {(x, y, z): np.maximum(own, best[z, y, x]) for (x, y, z), own in best.items() if x < z}
    found = [triple for triple, (without, within) in both.items() if without > within]
    return sorted(found, key=lambda triple: (-both[triple][0], triple[1]))


def subsets(nodes: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """All of that size, as the rows of a few arrays."""
    each = combinations(nodes.tolist(), size)
    while sets := list(islice(each, SETS_AT_ONCE)):
        yield np.array(sets, dtype=int)


def holds(sets: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    return (sets[:, :, None] == nodes).any(1)
