"""The layered layout of a graph, after Sugiyama, Tagawa and Toda (1981).

Nodes stand in layers. An edge has a dummy node in each layer that it passes, and bends only between layers, so it
meets no label. A position is (x, y) in points, where x runs along a layer and y from the first layer to the last.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.optimize import isotonic_regression, linprog

from dagbench.graphs.dag import break_cycles, complete_dag, topological_order

NODE_GAP, EDGE_GAP = 20, 10  # between two nodes of a layer, and beside an edge
STUB = 11  # the straight end of an edge, which has room for its mark
MIN_BEND, MAX_BEND = 16, 100  # the room between two layers in which edges bend


def assign_layers(adjacency: np.ndarray, tiers: Sequence[list[int]]) -> np.ndarray:
    """Return each node's layer, with causes before their effects, the tiers in order, and no edge within a layer."""
    priority = (adjacency & ~adjacency.T).astype(float)  # [i, j] is how much it matters that i stands above j
    for earlier, later in pairwise(tiers):
        priority[np.ix_(earlier, later)] = 2  # on a cycle, an edge gives way before a tier does
    order = topological_order(break_cycles(priority))
    joined, d = adjacency | adjacency.T, len(order)
    before = complete_dag(order) & (joined | (priority > 0))
    # A linear program makes the edges shortest in sum, while each pair in `before` is at least a layer apart.
    upper, lower = np.nonzero(before)
    nodes = sparse.identity(d, format="csr")
    lengths = nodes[lower] - nodes[upper]
    cost = joined[upper, lower].astype(float) @ lengths + 0.1 / d  # on a tie, the earlier layer
    wanted = linprog(cost, -lengths, -np.ones(len(upper)), method="highs-ds").x.round()
    layer, capacity = np.full(d, -1), max(6, round(1.6 * d**0.5))
    for j in np.argsort(wanted, kind="stable"):  # a node that finds its layer full moves on, and pushes its successors
        layer[j] = max(wanted[j], layer[before[:, j]].max(initial=-1) + 1)
        while (layer == layer[j]).sum() > capacity:
            layer[j] += 1
    return np.unique(layer, return_inverse=True)[1]


def neighbour_means(x: np.ndarray, links: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return for each node the weighted mean x of the nodes that link to it, and the sum of those links' weights.

    `links` has a (source, target) row for each weight. A node that none links to keeps its own x.
    """
    sources, targets = links.T
    total = np.bincount(targets, weights, len(x)) + 1e-6
    return (np.bincount(targets, weights * x[sources], len(x)) + 1e-6 * x) / total, total


def spread_apart(wanted: np.ndarray, packed: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Return the positions nearest to the `wanted` ones that are at least as far apart as the `packed` ones."""
    return packed + isotonic_regression(wanted - packed, weights=weights).x if len(packed) else packed


class Layout:
    """The boxes of the nodes, and a route for each pair that is `joined`. Dummy nodes are numbered after real ones.

    If edges have labels, of the size `label`, every other layer is left to those.
    """

    def __init__(self, layer: np.ndarray, joined: np.ndarray, sizes: np.ndarray, label: np.ndarray | None) -> None:
        """Add the dummy nodes, order each layer so that few edges cross, and place the nodes."""
        self.real_nodes, layers = len(layer), list(layer if label is None else 2 * layer)
        self.chains: list[list[int]] = []  # for each edge, its nodes from the earlier layer to the later
        for pair in np.argwhere(np.triu(joined)).tolist():
            first, last = sorted(pair, key=layers.__getitem__)
            passed = range(layers[first] + 1, layers[last])
            self.chains.append([first, *range(len(layers), len(layers) + len(passed)), last])
            layers += passed
        self.layer = np.array(layers)
        links = np.array([link for chain in self.chains for link in pairwise(chain)], dtype=int).reshape(-1, 2)
        upper, lower = self.layer[links.T]
        self.links_below = [links[(upper == k) & (lower > k)] for k in range(max(layers) + 1)]  # the last has none

        self.sides: dict[tuple[int, int], list[int]] = {}  # the next nodes of the edges below (1) or above (-1) a node
        for chain in self.chains:
            for node, neighbour in ((chain[0], chain[1]), (chain[-1], chain[-2])):
                self.sides.setdefault((node, 1 if layers[neighbour] >= layers[node] else -1), []).append(neighbour)
        self.sizes = np.pad(sizes, [(0, len(layers) - len(sizes)), (0, 0)])
        for (node, _), neighbours in self.sides.items():  # a box is wide enough for its edges
            self.sizes[node, 0] = max(self.sizes[node, 0], EDGE_GAP * (len(neighbours) + 1))
        if label is not None:
            self.sizes[[chain[1] for chain in self.chains if len(chain) > 2]] = label

        rng, restarts = np.random.default_rng(0), np.clip(10_000 // len(layers), 1, 30)
        self.rows = min((self.barycentre_order(rng) for _ in range(restarts)), key=self.count_crossings)
        self.depths = np.array([self.sizes[row, 1].max(initial=0) for row in self.rows])  # each layer's height
        x = self.place_within_layers()
        self.centres = np.column_stack([x, self.place_layers(x)[self.layer]])

    def barycentre_order(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Return each layer's nodes in order. From a random start, sweeps sort them by their neighbours' mean rank."""
        rows = [np.flatnonzero(self.layer == k) for k in range(len(self.links_below))]
        downward = [(k, self.links_below[k - 1]) for k in range(len(rows))]
        upward = [(k, self.links_below[k][:, ::-1]) for k in reversed(range(len(rows)))]
        rank = rng.random(len(self.layer))
        for k, links in (downward + upward) * 3:
            means, _ = neighbour_means(rank, links, np.ones(len(links)))
            rows[k] = rows[k][np.argsort(means[rows[k]], kind="stable")]
            rank[rows[k]] = (np.arange(len(rows[k])) + 0.5) / len(rows[k])
        return rows

    def count_crossings(self, rows: list[np.ndarray]) -> int:
        """Return the number of pairs of links that cross when the layers are in these orders."""
        rank = np.argsort(np.concatenate(rows))  # within a layer, it grows from left to right
        ends = (rank[links].T for links in self.links_below)
        return sum(int(((upper[:, None] < upper) & (lower[:, None] > lower)).sum()) for upper, lower in ends)

    def place_within_layers(self) -> np.ndarray:
        """Return each node's x, found by moving each layer's nodes towards their neighbours, again and again."""
        x, packed = np.zeros(len(self.layer)), []  # `packed` has each layer's x with its nodes side by side
        for row in self.rows:
            widths = self.sizes[row, 0] + np.where(row < self.real_nodes, NODE_GAP, EDGE_GAP)
            packed.append(widths.cumsum() - widths / 2 - widths.sum() / 2)
            x[row] = packed[-1]
        for tolerance in np.geomspace(500, 0.2, 30):
            for k in [*range(len(packed)), *reversed(range(len(packed)))]:
                row, links = self.rows[k], np.vstack([self.links_below[k - 1], self.links_below[k][:, ::-1]])
                # A link pulls less as it slants more, and more between dummy nodes, so long edges come out straight.
                pull = np.where((links < self.real_nodes).any(1), 1, 4) / (np.ptp(x[links], axis=1) + tolerance)
                wanted, weights = neighbour_means(x, links, pull)
                x[row] = spread_apart(wanted[row], packed[k], weights[row])
        return x

    def place_layers(self, x: np.ndarray) -> np.ndarray:
        """Return each layer's y. Two layers are further apart where an edge moves far sideways between them."""
        widest_shifts = np.array([np.ptp(x[links], axis=1).max(initial=0) for links in self.links_below[:-1]])
        half_heights = self.depths / 2 + [STUB * (row < self.real_nodes).any() for row in self.rows]
        return np.cumsum([0, *(half_heights[:-1] + np.clip(widest_shifts / 4, MIN_BEND, MAX_BEND) + half_heights[1:])])

    def stubs(self) -> dict[tuple[int, int], np.ndarray]:
        """Return for each (node, next node of an edge) the two ends of the straight piece that leaves the node."""
        x, y = self.centres.T
        stubs: dict[tuple[int, int], np.ndarray] = {}
        for (node, side), unsorted in self.sides.items():
            neighbours = np.array(sorted(unsorted, key=x.__getitem__))
            # The pieces are spread along the box's side, each as near as it can be to where its edge is going.
            wanted = np.where(neighbours < self.real_nodes, (x[neighbours] + x[node]) / 2, x[neighbours])
            packed, room = EDGE_GAP * np.arange(len(neighbours)), self.sizes[node, 0] / 2 - EDGE_GAP
            ports = spread_apart(wanted, packed).clip(x[node] - room + packed, x[node] + room - packed[::-1])
            heights = y[node] + side * np.array([self.sizes[node, 1] / 2, self.depths[self.layer[node]] / 2 + STUB])
            for next_node, port in zip(neighbours, ports):
                stubs[node, next_node] = np.column_stack([[port, port], heights])
        return stubs

    def routes(self) -> dict[tuple[int, int], np.ndarray]:
        """Return each edge's points: a straight piece, then for each layer a cubic Bezier curve and another piece."""
        routes, stubs = {}, self.stubs()
        for first, *dummies, last in self.chains:
            first_piece, last_piece = stubs[first, (*dummies, last)[0]], stubs[last, (first, *dummies)[-1]][::-1]
            dummy_pieces = [self.centres[j] + np.outer([-0.5, 0.5], [0, self.depths[self.layer[j]]]) for j in dummies]
            points = list(first_piece)
            for start, end in [*dummy_pieces, last_piece]:  # a curve's two control points, and then the straight piece
                middle = (points[-1][1] + start[1]) / 2 + MIN_BEND * (self.layer[first] == self.layer[last])
                points += [(points[-1][0], middle), (start[0], middle), start, end]
            routes[first, last] = np.array(points)
        return routes
