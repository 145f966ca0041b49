"""GraN-DAG's neighbour selection, by fully grown extremely randomised trees (Geurts, Ernst and Wehenkel, 2006).

A node draws one threshold for each feature, uniformly over its rows' range, and splits on the best. Here all the nodes
of about one size, in all trees, do so at once.
"""

import numpy as np
import torch
from numpy.random import Generator

TREES_AT_ONCE = 10
SETTLED = 0.15  # an importance is known once its standard error is this share of the threshold
ROWS_AT_ONCE = 1 << 19  # rows x trees
VALUES_AT_ONCE = 1 << 18  # rows x features, which then stay in the cache


def by_extra_trees(X: np.ndarray, rng: Generator, trees: int, threshold: float) -> np.ndarray:
    """Return whether each column i has `threshold` times the mean importance in a forest that predicts j, at [i, j].

    A forest stops growing once every importance is either known or three standard errors from the threshold.
    """
    n, d = X.shape
    cutoff, growing, grown = threshold / d, np.arange(d), 0  # `growing` lists the columns whose forests go on
    sums, squares, mean = np.zeros((3, d, d))
    while len(growing) and grown < trees:
        new_trees = min(TREES_AT_ONCE, trees - grown)
        grown += new_trees
        for targets in np.array_split(growing, min(len(growing), len(growing) * new_trees * n // ROWS_AT_ONCE + 1)):
            by_tree = importances(X, targets.repeat(new_trees), rng).reshape(len(targets), new_trees, d)
            sums[targets] += by_tree.sum(1)
            squares[targets] += (by_tree**2).sum(1)
        mean[growing] = sums[growing] / grown
        standard_error = np.sqrt(np.maximum(squares / grown - mean**2, 0) / max(1, grown - 1))
        in_doubt = standard_error >= np.maximum(SETTLED * cutoff, np.abs(mean - cutoff) / 3)
        growing = growing[in_doubt[growing].any(1)]
    return cutoff <= mean.T


def importances(X: np.ndarray, targets: np.ndarray, rng: Generator) -> np.ndarray:
    """Grow a tree for each column in `targets`, and return the (trees, d) shares of variance that splits remove."""
    n, d = X.shape
    values = torch.tensor((X - X.mean(0)) / X.std(0), dtype=torch.float32).contiguous()
    rows = np.tile(np.arange(n), len(targets))  # n for each tree; a node is `size` of them from its `start`
    start, size = n * np.arange(len(targets)), np.full(len(targets), n)
    total = np.zeros((len(targets), d))
    while len(size):  # split all the nodes of one depth
        width = np.ceil(2 ** (np.ceil(3 * np.log2(size)) / 3)).astype(int)  # each size, padded to one of a few
        left_size, feature, gain = np.zeros_like(size), np.zeros_like(size), np.zeros(len(size))
        for m in np.unique(width):
            same_width, offsets = np.flatnonzero(width == m), np.arange(m)[:, None]
            for nodes in np.array_split(
                same_width, min(len(same_width), len(same_width) * m * d // VALUES_AT_ONCE + 1)
            ):
                real = offsets < size[nodes]  # (m, N): false for the padding, which repeats a node's first row
                members = rows[start[nodes] + offsets * real]
                feature[nodes], gain[nodes], left = best_splits(values, members, real, targets[start[nodes] // n], rng)
                left_count = (left & real).cumsum(0)
                left_size[nodes] = left_count[-1]
                # Reorder each node's rows, so that its left child's come first.
                new_offsets = np.where(left, left_count - 1, left_count[-1] + offsets - left_count)
                rows[(start[nodes] + new_offsets)[real]] = members[real]
        total += np.bincount(start // n * d + feature, gain, total.size).reshape(total.shape)
        # The children are the next nodes, except those of one row and those of a split that gained nothing.
        start, size = np.append(start, start + left_size), np.append(left_size, size - left_size) * np.tile(gain > 0, 2)
        start, size = start[size > 1], size[size > 1]
    return total / np.maximum(total.sum(1, keepdims=True), 1e-300)


def best_splits(
    values: torch.Tensor, rows: np.ndarray, real: np.ndarray, target: np.ndarray, rng: Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Split N tree nodes, and return for each the feature, the sum of squares that it removes, and the rows sent left.

    `rows` is (m, N) indices into the (n, d) `values`, and `real` is false for padding. A node predicts its `target`.
    """
    (m, N), nodes = rows.shape, np.arange(rows.shape[1])
    x = values.index_select(0, torch.from_numpy(rows.ravel())).view(m, N, -1).numpy()
    count, y = real.sum(0, dtype=np.float32), x[:, nodes, target] * real
    y = (y - y.sum(0) / count) * real
    lowest = x.min(0)
    thresholds = lowest + rng.random(x.shape[1:], np.float32) * (x.max(0) - lowest)
    is_left = torch.from_numpy(x).le_(torch.from_numpy(thresholds))  # in place, so x now holds 0 or 1
    sums, sizes = torch.from_numpy(np.stack([y.T, real.T], 1)).bmm(is_left.transpose(0, 1)).unbind(1)  # on the left
    # With y centred, a split removes sum^2 n / (n_left n_right).
    gains = sums.square_().div_(sizes * (torch.from_numpy(count)[:, None] - sizes)).nan_to_num_(0, 0).numpy()
    gains[nodes, target] = 0
    feature = (gains * (1 + 1e-5 * rng.random(gains.shape, np.float32))).argmax(1)  # ties are common in small nodes
    return feature, gains[nodes, feature] * count, x[:, nodes, feature] > 0
