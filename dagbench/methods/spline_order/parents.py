"""A node's best parents among any allowed set, by grow and shrink (Andrews et al., 2023), with each step cached.

Sets of nodes are bit masks. A fit's cost, in nats, is n/2 log(residual variance) plus a penalty for each parent and
each term. All regressions are solved from one Gram matrix.
"""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dpotrf, dtrtri, dtrtrs

from dagbench.methods.spline_order.interactions import Sinusoid

RIDGE = 1e-9


class Block(NamedTuple):
    """Regressors of which a fit uses the first few: a parent's splines, a sinusoid, or lags or environments."""

    rows: range  # of the features
    parents: int
    penalties: np.ndarray  # of using the first 1, 2, ... rows; infinite for a size that may not be used
    sinusoid: Sinusoid | None = None


class Features:
    """All responses and regressors, as centred rows, with their Gram matrix. The last row is 0, for padding."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows, self.gram = rows, rows @ rows.T  # (features, n) and (features, features)
        self.work = 0  # done on these features so far; a regression on p rows counts p + 10


class Choice(NamedTuple):
    fit: Fit
    used: int  # the parents at any step on the way
    wanted: int  # the nodes that would have changed a step, had they been allowed


class Node:
    """The regressions of column j on its blocks, in the `kept` samples: those in which no intervention sets it."""

    def __init__(
        self, features: Features, j: int, response: range, blocks: list[Block], kept: np.ndarray, penalty: float
    ) -> None:
        self.features, self.j, self.blocks, self.kept, self.parent_penalty = features, j, blocks, kept, penalty
        self.n, self.q, self.width = len(kept), len(response), max((len(block.rows) for block in blocks), default=1)
        is_used = np.arange(self.width) < np.array([len(block.rows) for block in blocks])[:, None]
        rows = np.where(
            is_used, np.array([block.rows.start for block in blocks], int)[:, None] + np.arange(self.width), -1
        )
        self.penalties = np.full(rows.shape, np.inf)
        self.penalties[is_used] = np.concatenate([[], *(block.penalties for block in blocks)])
        self.rows = np.append(rows, response)  # this node's features: each block, padded, and then the response
        self.response = list(range(rows.size, len(self.rows)))

        # Over the kept samples, and centred on them, the Gram matrix is that of all samples less lost lost'.
        lost = features.rows[np.ix_(self.rows, np.delete(np.arange(features.rows.shape[1]), kept))]
        self.lost = np.column_stack([lost, lost.sum(1) / math.sqrt(self.n)])
        self.variances = (features.gram.diagonal()[self.rows] - np.vecdot(self.lost, self.lost)) / self.n + RIDGE
        self.gram = np.empty((len(self.rows), len(self.rows)))  # a block's rows are filled when it is first used
        self.filled: set[int] = set()
        self.fill(self.response)
        self.fits: dict[frozenset[tuple[int, int]], Fit] = {}
        self.required = 0

    def fill(self, positions: list[int] | range) -> None:
        products = self.features.gram[self.rows[positions, None], self.rows] - self.lost[positions] @ self.lost.T
        self.gram[positions] = products / self.n
        self.gram[positions, positions] += RIDGE

    @cached_property
    def root(self) -> Fit:
        """The fit with the lines of the required parents alone."""
        required = (b for b, block in enumerate(self.blocks) if block.parents & self.required and not block.sinusoid)
        return self.fit(dict.fromkeys(required, 1))

    def fit(self, sizes: dict[int, int]) -> Fit:
        """Return the regression on the first `sizes[b]` rows of each block b."""
        if (key := frozenset(sizes.items())) not in self.fits:
            for b in sizes.keys() - self.filled:
                self.fill(range(b * self.width, b * self.width + len(self.blocks[b].rows)))
                self.filled.add(b)
            self.fits[key] = Fit(self, sizes)
            self.features.work += self.fits[key].p + 10
        return self.fits[key]

    def choose(self, allowed: int) -> Choice:
        """Return the fit that grow and shrink find among the allowed parents."""
        fit, wanted, barred = self.root, 0, ~allowed
        while True:
            for parents, term in fit.additions:
                if parents & barred:
                    wanted |= parents & barred
                    continue
                if term not in fit.grown:
                    fit.grown[term] = self.fit(fit.sizes | dict([term]))
                if fit.grown[term].cost < fit.cost:
                    fit = fit.grown[term]
                    break
            else:
                return Choice(fit.shrunk, fit.parents, wanted)


class Fit:
    """The least-squares regression of a node on the first `sizes[b]` rows of each block b."""

    def __init__(self, node: Node, sizes: dict[int, int]) -> None:
        self.node, self.sizes, self.parents, penalty = node, sizes, 0, 0.0
        positions: list[int] = []  # among the node's features
        self.grown: dict[tuple[int, int], Fit] = {}
        for b, size in sizes.items():
            self.parents |= node.blocks[b].parents
            penalty += node.penalties.item(b, size - 1)
            positions += range(b * node.width, b * node.width + size)
        self.p, self.positions = len(positions), np.array(positions + node.response)
        # The share of the variance that is left; for several responses, the determinant of their covariance.
        self.variance = max(math.prod(self.factor().diagonal()[self.p :].tolist()) ** 2, RIDGE**node.q)
        self.cost = node.n / 2 * math.log(self.variance) + penalty + node.parent_penalty * self.parents.bit_count()

    @property
    def sinusoids(self) -> list[Sinusoid]:
        return [sinusoid for b in self.sizes if (sinusoid := self.node.blocks[b].sinusoid)]

    def factor(self) -> np.ndarray:
        """Return the Cholesky factor of the Gram matrix of the regressors and, last, the responses."""
        return dpotrf(self.node.gram[self.positions[:, None], self.positions], lower=True)[0]

    def without(self, parent: int) -> Fit:
        blocks = self.node.blocks
        return self.node.fit({b: size for b, size in self.sizes.items() if not blocks[b].parents >> parent & 1})

    @cached_property
    def additions(self) -> list[tuple[int, tuple[int, int]]]:
        """The parents and the (block, size) of each addition that promises a gain, were its rows uncorrelated.

        Blocks with no parent come first, so that no parent stands in for them. The others follow, best first.
        """
        node, p = self.node, self.p
        if p + 1 > node.n / 4 or not node.blocks:
            return []
        # Each feature's covariance with the orthonormalised regressors and, last, with the residuals.
        loadings = dtrsm(1.0, self.factor(), node.gram[self.positions].T, side=1, lower=1, trans_a=1).T ** 2
        shares = loadings[p:].sum(0) / np.maximum(node.variances - loadings[:p].sum(0), 10 * RIDGE)
        explained = shares[: -node.q].reshape(-1, node.width).cumsum(1)
        gains = -node.n / 2 * np.log(np.maximum(1 - explained, RIDGE)) - node.penalties
        for b, size in self.sizes.items():
            gains[b, :size] = -np.inf
            gains[b] += node.penalties.item(b, size - 1)
        best_sizes, best_gains, found = gains.argmax(1).tolist(), gains.max(1), []
        for b in np.flatnonzero(best_gains > 0).tolist():
            parents = node.blocks[b].parents
            if (gain := best_gains.item(b) - node.parent_penalty * (parents & ~self.parents).bit_count()) > 0:
                found.append((not parents, gain, parents, (b, best_sizes[b] + 1)))
        return [addition[2:] for addition in sorted(found, reverse=True)]

    @cached_property
    def shrunk(self) -> Fit:
        """The fit after dropping or shortening blocks for as long as that lowers the cost."""
        if len(self.sizes) < 2:
            return self
        node, inverse = self.node, dtrtri(self.factor(), lower=True)[0]
        beta = inverse[self.p :, : self.p].T  # (p, q) coefficients, up to sign, in units of the residuals
        covariance = inverse[: self.p, : self.p].T @ inverse[: self.p, : self.p]
        single_wald = (np.vecdot(beta, beta) / covariance.diagonal()).tolist()
        once, twice = 0, 0  # the parents in at least one block, and in two
        for b in self.sizes:
            once, twice = once | node.blocks[b].parents, twice | once & node.blocks[b].parents
        best, lowest, start = None, 0.0, 0
        for b, size in self.sizes.items():
            block, wald = node.blocks[b], single_wald[start : start + 1]  # Wald statistics of keeping 0, 1, ... rows
            if size > 1:
                own = slice(start + size - 1, start - 1 if start else None, -1)  # roughest first
                z = dtrtrs(dpotrf(covariance[own, own], lower=True)[0], beta[own], lower=True)[0]
                wald = np.vecdot(z, z).cumsum()[::-1].tolist()
            start += size
            penalties = [-node.parent_penalty * (block.parents & ~twice).bit_count(), *block.penalties.tolist()]
            for shorter in range(bool(block.parents & node.required and not block.sinusoid), size):
                if (change := node.n / 2 * math.log1p(wald[shorter]) + penalties[shorter] - penalties[size]) < lowest:
                    best, lowest = self.sizes | {b: shorter}, change
        return self if best is None else node.fit({b: size for b, size in best.items() if size}).shrunk

    def regression(self, samples: np.ndarray | slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the (p, m) regressors, the (q, m) responses and their predictions in these samples, all centred."""
        rows, factor, p = self.node.rows[self.positions], self.factor(), self.p
        values = self.node.features.rows[rows if isinstance(samples, slice) else rows[:, None], samples]
        values -= values.mean(1, keepdims=True)
        beta = dtrtrs(factor[:p, :p], factor[p:, :p].T, lower=True, trans=1)[0] if p else factor[:0]
        return values[:p], values[p:], beta.T @ values[:p]


def members(mask: int) -> list[int]:
    found = []
    while mask:
        found.append(mask.bit_length() - 1)
        mask ^= 1 << found[-1]
    return found


def mask_of(nodes: Iterable[int]) -> int:
    return sum(1 << int(i) for i in nodes)
