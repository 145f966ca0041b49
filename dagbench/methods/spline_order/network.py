"""A small graph network that turns the evidence on each candidate pair into the probabilities of its three states.

Each ordered pair has a vector h. A layer mixes it with that of the reverse pair, and with sums over the pairs at its
two ends, in its triangles and in its table. So the network takes any number of columns, in any order. It is written
with operators that NumPy's arrays and torch's tensors share: fits use the first, and training the second.
"""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from dagbench.methods.spline_order.evidence import Evidence
from dagbench.methods.spline_order.subsample import Statistics

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
WIDTH, LAYERS = 64, 3
IMPOSSIBLE = 40.0  # the logit by which knowledge rules a state out
# The last calibration, on the measured development sets. It applies as far as a table looks like a measured one.
EDGE_SHIFT, DIRECTION_FACTOR = 0.3, 0.7  # on the log odds of an edge, and on those of its direction

Array = Any  # of NumPy or of torch


class Batch(NamedTuple):
    """The evidence of one or more tables, with the indices along which the layers pass messages."""

    source: Array  # (e,) nodes
    target: Array
    pairs: Array  # (e, statistics)
    nodes: Array  # (d, statistics)
    table: Array  # (e,) the table of each pair
    triangles: Array  # (t, 3) the pairs i -> j, i -> k and k -> j, for each k that is paired with both i and j

    @classmethod
    def of(cls, evidence: Evidence) -> Batch:
        source, target, pairs, nodes = evidence.source, evidence.target, matrix(evidence.pairs), matrix(evidence.nodes)
        place = np.full((len(nodes), len(nodes)), -1)
        place[source, target] = np.arange(len(source))
        pair, k = np.nonzero((place[source] >= 0) & (place.T[target] >= 0))
        triangles = np.column_stack([pair, place[source[pair], k], place[k, target[pair]]])
        return cls(source, target, pairs, nodes, np.zeros_like(source), triangles)


def matrix(statistics: Statistics) -> np.ndarray:
    return np.nan_to_num(np.column_stack(list(statistics.values())).astype(np.float32)).clip(-6, 6)


def shapes(pair_statistics: int, node_statistics: int) -> dict[str, tuple[int, int]]:
    """Return the shape of each weight matrix. Its last row is the bias."""
    w, leg = WIDTH, WIDTH // 4
    sizes = dict.fromkeys(["pair", "reverse"], (pair_statistics, 2 * w))
    sizes |= dict.fromkeys(["source", "target"], (node_statistics, 2 * w)) | {"start": (2 * w, w), "end": (w, 3)}
    layer = dict.fromkeys(["pair", "reverse", "source", "target", "table", "message", "update"], (w, w))
    layer |= {"first leg": (w, leg), "second leg": (w, leg), "triangle": (leg, w)}
    sizes |= {f"{name} {k}": size for k in range(LAYERS) for name, size in layer.items()}
    return {name: (rows + 1, columns) for name, (rows, columns) in sizes.items()}


def logits(weights: Mapping[str, Array], batch: Batch, summed: Callable[[Array, Array, int], Array]) -> list[Array]:
    """Return, for each unordered pair, the logits of no edge, of its two directions, and of a measured table.

    `summed(rows, index, size)` adds up the rows that have the same index.
    """

    def linear(name: str, x: Array) -> Array:
        return x @ weights[name][:-1] + weights[name][-1]

    def normalised(x: Array) -> Array:
        return x * ((x * x).mean(-1)[:, None] + 1e-4) ** -0.5

    def pooled(x: Array, index: Array, size: int, power: float) -> Array:
        return summed(x, index, size) * (summed(x[:, :1] * 0 + 1, index, size) + 1) ** -power

    source, target, pairs, nodes, table, triangles = batch
    (pair, first_leg, second_leg), reverse = triangles.T, np.arange(len(source)) ^ 1
    h = linear("pair", pairs) + linear("reverse", pairs)[reverse]
    h = linear("start", (h + linear("source", nodes)[source] + linear("target", nodes)[target]).clip(0))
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
    edge, none, measured = linear("end", normalised(h)).T
    is_allowed, is_required = pairs[:, 0], pairs[:, 1]
    edge = edge + IMPOSSIBLE * (is_required + is_allowed - 1)
    return [none[::2] + none[1::2], edge[::2], edge[1::2], measured[::2] + measured[1::2]]


@cache
def shipped_networks() -> list[dict[str, np.ndarray]]:
    """Return the weights of each network of the ensemble. The file has them stacked."""
    with np.load(WEIGHTS_FILE) as stored:
        return [dict(zip(stored, own)) for own in zip(*(values.astype(np.float32) for values in stored.values()))]


def edge_probabilities(batch: Batch, networks: list[dict[str, np.ndarray]]) -> np.ndarray:
    """Return the (d, d) probabilities of i -> j in one table, from the networks' mean logits. Other pairs have 0."""

    def summed(rows: np.ndarray, index: np.ndarray, size: int) -> np.ndarray:
        np.add.at(sums := np.zeros((size, rows.shape[1]), rows.dtype), index, rows)
        return sums

    probability, i, j = np.zeros((len(batch.nodes),) * 2), batch.source[::2], batch.target[::2]
    if len(i):
        none, forward, backward, measured = np.mean([logits(each, batch, summed) for each in networks], 0, float)
        looks_measured = special.expit(measured.mean())
        joined = special.expit(np.logaddexp(forward, backward) - none + EDGE_SHIFT * looks_measured)
        direction = (forward - backward) * DIRECTION_FACTOR**looks_measured
        probability[i, j], probability[j, i] = joined * special.expit(direction), joined * special.expit(-direction)
    return probability
