"""The best parents of a node among any allowed set, by grow and shrink, with every step remembered.

Sets of nodes are bit masks. Costs are in nats: n / 2 log(unexplained variance), plus a price for each
parent and each term. Remembering the steps as a tree is BOSS's idea (Andrews et al., 2023).
"""

import math
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dpotrf, dtrtrs

from dagbench.methods.spline_order.features import Wave, wave_cost
from dagbench.methods.spline_order.noise import shape_gain

SHAPE_ROWS = 20_000  # the noise's shape is judged on this many rows
RIDGE = 1e-10


class Term(NamedTuple):
    """Consecutive rows of the features: the first few of a parent's splines, or a wave."""

    start: int
    size: int
    parents: int
    price: float


class Features:
    """All candidate regressors, (rows, n), and their Gram matrix. Variable i's K splines start at i K."""

    def __init__(self, rows: np.ndarray, K: int, waves: list[list[Wave]], false_edge_rate: float) -> None:
        self.rows, self.K, self.d, self.n = rows, K, len(waves), rows.shape[1]
        self.gram = rows @ rows.T
        self.gram /= self.n
        self.gram.flat[:: len(rows) + 1] += RIDGE
        # Each size of a spline is priced as a chi-square test, and the sizes share the false-edge rate.
        sizes = np.arange(1, K + 1)
        prices = special.chdtri(sizes, false_edge_rate / sizes / (1 / sizes).sum()) / 2
        self.parent_price, self.size_prices = float(prices[0]), prices - prices[0]
        self.waves: list[list[Term]] = []
        start = self.d * K
        for own in waves:
            masks = [sum(1 << i for i in wave.variables) for wave in own]
            self.waves.append([Term(start + 2 * k, 2, m, wave_cost(m.bit_count())) for k, m in enumerate(masks)])
            start += 2 * len(own)
        self.spline = cache(lambda i, size: Term(i * K, size, 1 << i, float(prices[size - 1] - prices[0])))


class Choice(NamedTuple):
    fit: "Fit"
    used: int  # parents at any step on the way
    wanted: int  # nodes that would have changed a step, had they been allowed


class Node:
    def __init__(self, features: Features, j: int) -> None:
        self.features, self.j = features, j
        self.fits: dict[frozenset[Term], Fit] = {}
        self.root = self.fit(frozenset())

    def fit(self, terms: frozenset[Term]) -> "Fit":
        if terms not in self.fits:
            self.fits[terms] = Fit(self, terms)
        return self.fits[terms]

    def choose(self, allowed: int) -> Choice:
        fit, wanted, barred = self.root, 0, ~allowed
        while True:
            for parents, term in fit.offers:
                if parents & barred:
                    wanted |= parents & barred
                elif (grown := fit.grown(term)).cost < fit.cost:
                    fit = grown
                    break
            else:
                return Choice(fit.shrunk, fit.parents, wanted)


class Fit:
    """The regression of a node on some terms."""

    def __init__(self, node: Node, terms: frozenset[Term]) -> None:
        features = node.features
        self.node, self.terms = node, terms
        self.children: dict[Term, Fit] = {}
        self.parents = 0
        for term in terms:
            self.parents |= term.parents
        self.columns = np.array(
            [c for term in sorted(terms) for c in range(term.start, term.start + term.size)] + [node.j * features.K]
        )
        self.price = features.parent_price * self.parents.bit_count() + sum(term.price for term in terms)
        self.free_rows = features.n - len(self.columns)
        self.variance = max(float(self.factor()[-1, -1]) ** 2, RIDGE)  # unexplained, as a share of the node's own
        self.cost = features.n / 2 * math.log(self.variance) + self.price

    def factor(self) -> np.ndarray:
        """The Cholesky factor of the Gram matrix of the regressors and, last, the node."""
        return dpotrf(self.node.features.gram[self.columns[:, None], self.columns], lower=True)[0]

    def grown(self, term: Term) -> "Fit":
        if term not in self.children:
            self.children[term] = self.node.fit(frozenset(t for t in self.terms if t.start != term.start) | {term})
        return self.children[term]

    def without(self, parent: int) -> "Fit":
        return self.node.fit(frozenset(term for term in self.terms if not term.parents >> parent & 1))

    @cached_property
    def offers(self) -> list[tuple[int, Term]]:
        """Terms that promise a gain, best first. The promise treats a term's rows as staying uncorrelated."""
        features, j = self.node.features, self.node.j
        d, K, n = features.d, features.K, features.n
        if len(self.columns) > n / 4:
            return []
        # Row by row of the factor: what each regressor explains of every feature; last, the residual does.
        explained = dtrsm(1.0, self.factor(), features.gram[self.columns].T, side=1, lower=1, trans_a=1).T
        left = np.maximum(1 - np.einsum("ij,ij->j", explained[:-1], explained[:-1]), 1e-8)
        shares = explained[-1] ** 2 / left
        gains = -n / 2 * np.log(np.maximum(1 - shares[: d * K].reshape(d, K).cumsum(1), 1e-12)) - features.size_prices
        gains -= features.parent_price
        for term in self.terms:
            if term.start < d * K:
                gains[term.start // K] += term.price
        gains[members(self.parents)] += features.parent_price
        gains[j] = 0
        sizes, gains = gains.argmax(1) + 1, gains.max(1)
        good = np.flatnonzero(gains > 0)
        offers = list(zip(gains[good].tolist(), map(features.spline, good.tolist(), sizes[good].tolist())))
        for wave in features.waves[j]:
            gain = -n / 2 * np.log(max(1 - shares[wave.start : wave.start + 2].sum(), 1e-12)) - wave.price
            offers.append((gain - features.parent_price * (wave.parents & ~self.parents).bit_count(), wave))
        return [(term.parents, term) for gain, term in sorted(offers, reverse=True) if gain > 0]

    @cached_property
    def shrunk(self) -> "Fit":
        """After dropping or shortening terms for as long as that lowers the cost."""
        if len(self.terms) < 2:
            return self
        features, best, lowest = self.node.features, None, 0.0
        beta, covariance = self.coefficients()
        position = 0
        for term in sorted(self.terms):
            own = slice(position + term.size - 1, position - 1 if position else None, -1)  # roughest first
            position += term.size
            z = dtrtrs(dpotrf(covariance[own, own], lower=True)[0], beta[own], lower=True)[0]
            losses = features.n / 2 * np.log1p((z * z).cumsum()[::-1] / self.variance)  # of keeping 0, 1, ... rows
            others = 0
            for other in self.terms - {term}:
                others |= other.parents
            losses[0] -= features.parent_price * (term.parents & ~others).bit_count()
            losses[1:] += features.size_prices[: term.size - 1] if term.parents.bit_count() == 1 else np.inf
            if losses.min() - term.price < lowest:
                lowest, size = losses.min() - term.price, int(losses.argmin())
                best = self.terms - {term} | ({features.spline(term.start // features.K, size)} if size else set())
        return self if best is None else self.node.fit(best).shrunk

    def coefficients(self) -> tuple[np.ndarray, np.ndarray]:
        """The least-squares coefficients, and the inverse of the regressors' Gram matrix."""
        gram = self.node.features.gram[self.columns[:-1, None], self.columns]
        inverse = np.linalg.inv(gram[:, :-1])
        return inverse @ gram[:, -1], inverse

    def residual(self, rows: int | None = None) -> np.ndarray:
        return np.append(-self.coefficients()[0], 1) @ self.node.features.rows[self.columns, :rows]

    @cached_property
    def shaped_cost(self) -> float:
        """The cost under a noise density that is fitted to the residual."""
        return self.cost - shape_gain(self.residual(SHAPE_ROWS))


def members(mask: int) -> list[int]:
    found = []
    while mask:
        found.append(mask.bit_length() - 1)
        mask ^= 1 << found[-1]
    return found
