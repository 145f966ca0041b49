"""Where a picture's labels and edges go, after Sugiyama, Tagawa and Toda (1981).

Labels stand in rows. An edge has a slot of its own in each row that it passes, and bends only between rows, so it
can meet no label. A place is (across, along) the rows, in points.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import optimize, stats

NODE_GAP, EDGE_GAP = 20, 9  # between neighbours in a row
PORT_GAP = 10  # between the edges at one side of a node
STUB = 11  # the straight end of an edge, which has room for its mark
EFFORT, MAX_TRIES = 10_000, 20  # in the search for few crossings; the effort is slots times tries
MAX_STRETCH = 1.6


@dataclass
class Slots:
    """The nodes, then the places where edges pass a row, with their order in each row."""

    row: np.ndarray  # of each slot
    chains: list[np.ndarray]  # for each edge, its slots from the earlier row to the later

    @classmethod
    def of(cls, rows: np.ndarray, pairs: np.ndarray) -> Slots:
        row, chains = list(rows), []
        for first, last in pairs:
            passed = range(rows[first] + 1, rows[last])
            chains.append(np.array([first, *range(len(row), len(row) + len(passed)), last]))
            row += passed
        return cls(np.array(row), chains)

    def __post_init__(self) -> None:
        self.links = np.array([link for chain in self.chains for link in pairwise(chain)], dtype=int).reshape(-1, 2)
        self.links_below = [self.links[self.row[self.links[:, 0]] == k] for k in range(self.row.max() + 1)]
        rng = np.random.default_rng(0)
        tries = np.clip(EFFORT // len(self.row), 1, MAX_TRIES)
        self.rows = min((self.untangled(rng) for _ in range(tries)), key=self.crossings)

    def untangled(self, rng: np.random.Generator) -> list[np.ndarray]:
        """From a random order, sweep down and up, sorting each row by its neighbours' mean place in the last."""
        rows = [rng.permutation(np.flatnonzero(self.row == k)) for k in range(self.row.max() + 1)]
        place, seen = np.zeros(len(self.row)), []
        for row in rows:
            place[row] = (np.arange(len(row)) + 0.5) / len(row)
        for downward in [True, False] * 4:
            for k in range(1, len(rows)) if downward else reversed(range(len(rows) - 1)):
                links = self.links_below[k - 1] if downward else self.links_below[k][:, ::-1]
                rows[k] = rows[k][np.argsort(pulled(place, links, np.ones(len(links)))[0][rows[k]], kind="stable")]
                place[rows[k]] = (np.arange(len(rows[k])) + 0.5) / len(rows[k])
            seen.append(rows.copy())
        return min(seen, key=self.crossings)

    def crossings(self, rows: list[np.ndarray]) -> float:
        """The share of pairs of links whose upper and lower ends are in opposite orders."""
        if len(self.links) < 2:
            return 0
        upper, lower = np.argsort(np.concatenate(rows))[self.links].T
        return (1 - stats.kendalltau(np.lexsort([lower, upper]).argsort(), np.lexsort([upper, lower]).argsort())[0]) / 2


def pulled(place: np.ndarray, links: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each slot, the mean place of those that link to it, or else its own; and their weight."""
    total = np.bincount(links[:, 1], weights, len(place)) + 1e-6
    return (np.bincount(links[:, 1], weights * place[links[:, 0]], len(place)) + 1e-6 * place) / total, total


def in_order(wanted: np.ndarray, tight: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The places that are nearest to those `wanted`, and at least as far apart as the `tight` ones."""
    return tight + optimize.isotonic_regression(wanted - tight, weights=weights).x if len(tight) else tight


class Layout:
    def __init__(self, slots: Slots, node_sizes: np.ndarray, note_size: np.ndarray | None, page: np.ndarray) -> None:
        """With `note_size`, each edge's first slot has room for a note. The rows spread towards the shape of `page`."""
        self.slots, d = slots, len(node_sizes)
        self.is_node = np.arange(len(slots.row)) < d
        self.sizes = np.vstack([node_sizes, np.zeros((len(slots.row) - d, 2))])
        ends = np.array([chain[[0, -1]] for chain in slots.chains], dtype=int).reshape(-1, 2)
        ports = np.maximum(*(np.bincount(end, minlength=d) for end in ends.T))
        self.sizes[:d, 0] = np.maximum(node_sizes[:, 0], PORT_GAP * (ports + 1))
        if note_size is not None:
            self.sizes[[chain[1] for chain in slots.chains]] = note_size
        self.depths = np.array([self.sizes[row, 1].max(initial=0) for row in slots.rows])
        self.across = self.straightened()
        self.along = self.spaced()
        shares = np.ptp(self.bounds, axis=0) / page
        self.pages = shares.max()  # how much it has to shrink to fit one
        self.across *= np.clip(shares[1] / shares[0], 1, MAX_STRETCH)
        self.along = self.spaced()

    def straightened(self) -> np.ndarray:
        """Again and again, move each row as near to its neighbours as its order and its gaps allow.

        A link pulls less as it slants more, so that edges come out straight but for a few clear bends.
        """
        across, half, tight = np.zeros(len(self.sizes)), self.sizes[:, 0] / 2, []
        for row in self.slots.rows:
            gaps = np.where(self.is_node[row[1:]] & self.is_node[row[:-1]], NODE_GAP, EDGE_GAP)
            tight.append(np.cumsum([0, *(half[row[:-1]] + gaps + half[row[1:]])])[: len(row)])
            across[row] = tight[-1] - tight[-1].max(initial=0) / 2
        below = self.slots.links_below
        for tolerance in np.geomspace(500, 0.2, 30):
            for k in [*range(len(tight)), *reversed(range(len(tight)))]:
                links, row = np.vstack([below[k - 1], below[k][:, ::-1]]), self.slots.rows[k]  # the last row has none
                pulls = np.where(self.is_node[links].any(1), 1, 4) / (np.ptp(across[links], axis=1) + tolerance)
                wanted, weights = pulled(across, links, pulls)
                across[row] = in_order(wanted[row], tight[k], weights[row])
        return across

    def spaced(self) -> np.ndarray:
        """The middle of each row. Edges that move far across get more room to do it."""
        shifts = [np.ptp(self.across[links], axis=1).max(initial=0) for links in self.slots.links_below[:-1]]
        reach = self.depths / 2 + [STUB * self.is_node[row].any() for row in self.slots.rows]
        return np.cumsum([0, *(reach[:-1] + np.clip(0.25 * np.array(shifts), 16, 100) + reach[1:])])

    @property
    def centres(self) -> np.ndarray:
        return np.column_stack([self.across, self.along[self.slots.row]])

    @property
    def bounds(self) -> np.ndarray:
        """The lowest corner and the highest."""
        return np.array([(self.centres - self.sizes / 2).min(0), (self.centres + self.sizes / 2).max(0)])

    def routes(self) -> list[np.ndarray]:
        """For each edge, (slots, 2, 2): where its straight piece at each slot begins and ends."""
        chains, row, routes = self.slots.chains, self.slots.row, []
        firsts, seconds, before_lasts, lasts = np.array([c[[0, 1, -2, -1]] for c in chains], dtype=int).reshape(-1, 4).T
        starts = self.ports(firsts, seconds, self.across[seconds])
        ends = self.ports(lasts, before_lasts, np.where(before_lasts == firsts, starts, self.across[before_lasts]))
        for chain, start, end in zip(chains, starts, ends):
            across = np.array([start, *self.across[chain[1:-1]], end])
            along = self.along[row[chain], None] + self.depths[row[chain], None] * [-0.5, 0.5]
            along[0] = self.along[row[chain[0]]] + self.sizes[chain[0], 1] / 2, along[0, 1] + STUB
            along[-1] = along[-1, 0] - STUB, self.along[row[chain[-1]]] - self.sizes[chain[-1], 1] / 2
            routes.append(np.stack(np.broadcast_arrays(across[:, None], along), axis=2))
        return routes

    def ports(self, nodes: np.ndarray, neighbours: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Where each edge meets its node: near the place `wanted`, and in the order of the slots that they lead to."""
        places = np.zeros(len(nodes))
        for node in np.unique(nodes):
            own = np.flatnonzero(nodes == node)
            own, tight = own[np.argsort(self.across[neighbours[own]])], PORT_GAP * np.arange(len(own))
            low, high = self.across[node] + (self.sizes[node, 0] / 2 - PORT_GAP) * np.array([-1, 1])
            places[own] = in_order(wanted[own], tight).clip(low + tight, high - tight[::-1])
        return places
