"""Putting a graph's nodes in layers: causes before their effects, and tiers in order."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import optimize, sparse

from dagbench.graphs.dag import break_cycles, topological_order


def layer_of_each(adjacency: np.ndarray, tiers: Sequence[list[int]], widest: int) -> np.ndarray:
    """(d,) layers from 0, of at most `widest` nodes. No edge lies within one, and no two tiers share one."""
    d, before = len(adjacency), precedence(adjacency, tiers)
    joined = np.pad(adjacency | adjacency.T, (0, len(before) - d))
    layers, sizes = shortest(before, joined, d), Counter[int]()
    rank = np.argsort(topological_order(before))
    for j in np.lexsort([rank, layers]):  # a node that finds its layer full moves on, and pushes what follows it
        layers[j] = max(layers[j], (layers[before[:, j]] + (j < d)).max(initial=0))
        while j < d and sizes[layers[j]] >= widest:
            layers[j] += 1
        sizes[layers[j]] += j < d
    return np.unique(layers[:d], return_inverse=True)[1]


def precedence(adjacency: np.ndarray, tiers: Sequence[list[int]]) -> np.ndarray:
    """A DAG with a direction for every edge. Past the graph's nodes it has a border between each two tiers."""
    d, borders = len(adjacency), max(len(tiers) - 1, 0)
    strength = np.pad(adjacency & ~adjacency.T, (0, borders)).astype(float)
    for border, (earlier, later) in enumerate(pairwise(tiers), d):
        strength[earlier, border] = strength[border, later] = 2  # an edge gives way before a tier does
    before = break_cycles(strength)
    rank = np.argsort(topological_order(before))[:d]
    before[:d, :d] = (adjacency | adjacency.T) & (rank[:, None] < rank)
    return before


def shortest(before: np.ndarray, joined: np.ndarray, d: int) -> np.ndarray:
    """The layers that make the edges shortest in sum. A border lies on the last layer of its earlier tier."""
    first, second = np.nonzero(before)
    if not len(first):
        return np.zeros(len(before), dtype=int)
    nodes = sparse.identity(len(before), format="csr")
    lengths = nodes[second] - nodes[first]
    cost = joined[first, second].astype(float) @ lengths + 0.1 / len(before)  # on a tie, the earlier layer
    return optimize.linprog(cost, -lengths, -1.0 * (second < d), method="highs-ds").x.round().astype(int)
