"""A small graph network that turns the evidence on each candidate pair into the probabilities of its three states.

Each ordered pair has a state vector h. A layer mixes it with the state of the reverse pair, with means over the
pairs at its two ends, in its triangles and in its table. So the network takes any number of columns, in any order.
It is written with operators that NumPy's arrays and torch's tensors share: fits use the first, training the second.
"""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from dagbench.methods.spline_order.evidence import Evidence

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
WIDTH, LAYERS = 64, 3
IMPOSSIBLE = 40.0  # the logit by which knowledge rules a state out

Array = Any  # of NumPy or of torch


class Batch(NamedTuple):
    """The evidence of one or more tables, with the indices along which the layers pass messages."""

    source: Array  # (e,) nodes
    target: Array
    pairs: Array  # (e, features)
    nodes: Array  # (d, features)
    table: Array  # (e,) the table of each pair
    triangles: Array  # (3, t) the pairs i -> j, i -> k and k -> j, for each k that is paired with both i and j

    @classmethod
    def of(cls, evidence: Evidence) -> Batch:
        index = np.full((len(evidence.nodes),) * 2, -1)
        index[evidence.source, evidence.target] = np.arange(len(evidence.source))
        pair, k = np.nonzero((index[evidence.source] >= 0) & (index.T[evidence.target] >= 0))
        triangles = np.array([pair, index[evidence.source[pair], k], index[k, evidence.target[pair]]])
        return cls(*evidence[:4], np.zeros_like(evidence.source), triangles)


def shapes(pair_features: int, node_features: int) -> dict[str, tuple[int, int]]:
    """Return the shape of each weight matrix. Its last row is the bias."""
    w, inputs = WIDTH, {"pair": pair_features, "reverse": pair_features, "source": node_features, "target": node_features}
    sizes = {name: (count, 2 * w) for name, count in inputs.items()} | {"start": (2 * w, w), "end": (w, 2)}
    layer = dict.fromkeys(["pair", "reverse", "source", "target", "table"], (w, w))
    layer |= {"message": (w, w), "first leg": (w, w // 4), "second leg": (w, w // 4), "triangle": (w // 4, w), "update": (w, w)}
    sizes |= {f"{name} {k}": size for k in range(LAYERS) for name, size in layer.items()}
    return {name: (rows + 1, columns) for name, (rows, columns) in sizes.items()}


def logits(weights: Mapping[str, Array], batch: Batch, summed: Callable[[Array, Array, int], Array]) -> tuple[Array, Array]:
    """Return the (e,) logits of each pair's edge and of no edge. `summed(rows, index, size)` adds rows by their index."""

    def linear(name: str, x: Array) -> Array:
        return x @ weights[name][:-1] + weights[name][-1]

    def normalised(x: Array) -> Array:
        return x * ((x * x).mean(-1)[:, None] + 1e-4) ** -0.5

    def pooled(x: Array, index: Array, size: int, power: float) -> Array:
        return summed(x, index, size) * (summed(x[:, :1] * 0 + 1, index, size) + 1) ** -power

    source, target, pairs, nodes, table, (pair, first_leg, second_leg) = batch
    reverse = np.arange(len(source)) ^ 1
    h = linear("pair", pairs) + linear("reverse", pairs[reverse]) + linear("source", nodes)[source] + linear("target", nodes)[target]
    h = linear("start", h.clip(0))
    for k in range(LAYERS):
        x = normalised(h)
        message = linear(f"message {k}", x).clip(0)
        at_node = normalised(pooled(message, target, len(nodes), 0.5))
        legs = (linear(f"first leg {k}", x)[first_leg] + linear(f"second leg {k}", x)[second_leg]).clip(0)
        mixed = linear(f"pair {k}", x) + linear(f"reverse {k}", x)[reverse]
        mixed = mixed + linear(f"source {k}", at_node)[source] + linear(f"target {k}", at_node)[target]
        mixed = mixed + linear(f"triangle {k}", pooled(legs, pair, len(source), 0.5))
        mixed = mixed + linear(f"table {k}", pooled(message, table, int(table.max()) + 1, 1))[table]
        h = h + linear(f"update {k}", mixed.clip(0))
    edge, none = linear("end", normalised(h)).T
    is_allowed, is_required = pairs[:, 0], pairs[:, 1]
    return edge + IMPOSSIBLE * (is_required + is_allowed - 1), none + none[reverse]


@cache
def shipped_weights() -> dict[str, np.ndarray]:
    with np.load(WEIGHTS_FILE) as stored:
        return {name: matrix.astype(np.float32) for name, matrix in stored.items()}


def edge_probabilities(evidence: Evidence, weights: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return the (d, d) probabilities of i -> j. A pair that is no candidate has 0."""

    def summed(rows: np.ndarray, index: np.ndarray, size: int) -> np.ndarray:
        np.add.at(sums := np.zeros((size, rows.shape[1]), rows.dtype), index, rows)
        return sums

    probability = np.zeros((len(evidence.nodes),) * 2)
    if len(evidence.source):
        edge, none = logits(weights, Batch.of(evidence), summed)
        states = np.array([edge, edge[np.arange(len(edge)) ^ 1], none], dtype=float)
        probability[evidence.source, evidence.target] = special.softmax(states, axis=0)[0]
    return probability
