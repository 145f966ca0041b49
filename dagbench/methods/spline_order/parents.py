"""The best parents of a node among any allowed set, by grow and shrink, with every step remembered.

Sets of nodes are bit masks. Costs are in nats: n / 2 log(unexplained variance), plus a price for each
parent and each term. Remembering the steps as a tree is BOSS's idea (Andrews et al., 2023).
"""

import math
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dpotrf, dtrtri, dtrtrs

RIDGE = 1e-10
TRUSTED_ROWS = 1000  # with more, a parent costs more


class Term(NamedTuple):
    """Consecutive rows of the features: the first few of a parent's splines, a wave, or rows with no parent."""

    start: int
    size: int
    parents: int
    price: float


class Prices(NamedTuple):
    parent: float
    sizes: np.ndarray  # (K,) of a parent's first 1, 2, ... rows

    @staticmethod
    @cache
    def of(K: int, responses: int, n: int, false_edge_rate: float) -> Prices:
        """Each size is priced as a chi-square test, and the sizes share the false-edge rate.

        With many rows any misfit is significant, so past TRUSTED_ROWS a parent's price grows as the root of n.
        """
        sizes = np.arange(1, K + 1)
        prices = special.chdtri(sizes * responses, false_edge_rate / sizes / (1 / sizes).sum()) / 2
        return Prices(float(prices[0]) * math.sqrt(max(n / TRUSTED_ROWS, 1)), prices - prices[0])


class Features:
    """All responses and candidate regressors, (rows, n), and their Gram matrix. Variable i's K rows start at i K."""

    def __init__(self, rows: np.ndarray, d: int, K: int, false_edge_rate: float) -> None:
        self.rows, self.d, self.K, self.n, self.false_edge_rate = rows, d, K, rows.shape[1], false_edge_rate
        self.gram = rows @ rows.T
        self.gram /= self.n
        self.gram.flat[:: len(rows) + 1] += RIDGE
        self.variances = self.gram.diagonal().copy()

    def write(self, row: int, values: np.ndarray) -> None:
        """Fill a row that no fit has used."""
        self.rows[row] = values
        self.gram[row] = self.gram[:, row] = self.rows @ values / self.n
        self.gram[row, row] = self.variances[row] = self.gram[row, row] + RIDGE


class Role(NamedTuple):
    """What sets one node's regression apart."""

    response: list[int]  # rows of the features: one, or a category's contrasts
    extras: list[Term]  # on offer beside the splines
    allowed: int
    required: int
    kept: np.ndarray  # the samples in which it is no target


class Choice(NamedTuple):
    fit: Fit
    used: int  # parents at any step on the way
    wanted: int  # nodes that would have changed a step, had they been allowed


class Node:
    def __init__(self, features: Features, j: int, role: Role) -> None:
        self.features, self.j, self.n = features, j, len(role.kept)
        self.response, self.extras, self.allowed, self.required, self.kept = role
        self.prices = Prices.of(features.K, len(self.response), self.n, features.false_edge_rate)
        self.variances, self.lost = features.variances, None
        if self.n < features.n:
            # Over the kept samples, and centred on them, the Gram matrix is (gram - lost lost') features.n / n.
            others = np.delete(features.rows, self.kept, axis=1)
            lost = np.column_stack([others, others.sum(1) / math.sqrt(self.n)]) / math.sqrt(features.n)
            self.lost = lost if lost.shape[1] <= len(lost) else np.array(np.linalg.qr(lost.T, "r")).T.copy()
            self.variances = (features.variances - (self.lost**2).sum(1)) * features.n / self.n
        self.spline = cache(lambda i, size: Term(i * features.K, size, 1 << i, float(self.prices.sizes[size - 1])))
        self.fits: dict[frozenset[Term], Fit] = {}
        self.root = self.fit(frozenset(self.spline(i, 1) for i in members(self.required)))

    def gram(self, rows: np.ndarray, square: bool) -> np.ndarray:
        """These rows of the Gram matrix, and the same columns of it or all."""
        gram = self.features.gram[rows[:, None], rows] if square else self.features.gram[rows]
        if self.lost is None:
            return gram
        return (gram - self.lost[rows] @ (self.lost[rows] if square else self.lost).T) * (self.features.n / self.n)

    def values(self, rows: np.ndarray, limit: int | None = None) -> np.ndarray:
        """These rows of the features, in the first `limit` kept samples, and centred."""
        if self.lost is None:
            values = self.features.rows[rows, :limit]
        else:
            values = self.features.rows[rows[:, None], self.kept[:limit]]
        return values if values.shape[1] == self.features.n else values - values.mean(1, keepdims=True)

    def responses(self, samples: np.ndarray) -> np.ndarray:
        return self.features.rows[np.array(self.response)[:, None], samples]

    def fit(self, terms: frozenset[Term]) -> Fit:
        if terms not in self.fits:
            self.fits[terms] = Fit(self, terms)
        return self.fits[terms]

    def choose(self, allowed: int, start: Fit | None = None) -> Choice:
        fit, wanted, barred = start or self.root, 0, ~allowed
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
        self.node, self.terms, q = node, terms, len(node.response)
        self.children: dict[Term, Fit] = {}
        self.parents = 0
        for term in terms:
            self.parents |= term.parents
        rows = [c for term in sorted(terms) for c in range(term.start, term.start + term.size)]
        self.columns = np.array(rows + node.response)
        self.price = node.prices.parent * self.parents.bit_count() + sum(term.price for term in terms)
        self.free_rows = max(node.n - len(self.columns), 1)
        # Unexplained, as a share of the node's own; for several responses, the determinant of their covariance.
        self.variance = max(math.prod(self.factor().diagonal()[-q:].tolist()) ** 2, RIDGE**q)
        self.cost = node.n / 2 * math.log(self.variance) + self.price

    @property
    def regressors(self) -> np.ndarray:
        return self.columns[: -len(self.node.response)]

    @property
    def optional(self) -> int:
        """The parents that are not required."""
        return self.parents & ~self.node.required

    @property
    def is_linear(self) -> bool:
        return all(term.size == 1 for term in self.terms if term.parents)

    def factor(self) -> np.ndarray:
        """The Cholesky factor of the Gram matrix of the regressors and, last, the responses."""
        return dpotrf(self.node.gram(self.columns, square=True), lower=True)[0]

    def grown(self, term: Term) -> Fit:
        if term not in self.children:
            self.children[term] = self.node.fit(frozenset(t for t in self.terms if t.start != term.start) | {term})
        return self.children[term]

    def without(self, parent: int) -> Fit:
        return self.node.fit(frozenset(term for term in self.terms if not term.parents >> parent & 1))

    @cached_property
    def offers(self) -> list[tuple[int, Term]]:
        """Terms that promise a gain: those with no parent, lest a parent stand in for them, and then the best first.

        The promise treats a term's rows as staying uncorrelated.
        """
        node, p = self.node, len(self.regressors)
        d, K, n, prices = node.features.d, node.features.K, node.n, node.prices
        if p + 1 > n / 4:
            return []
        # Row by row of the factor: what each regressor explains of every feature; last, each residual does.
        explained = dtrsm(1.0, self.factor(), node.gram(self.columns, square=False).T, side=1, lower=1, trans_a=1).T
        left = np.maximum(node.variances - np.einsum("ij,ij->j", explained[:p], explained[:p]), 1e-8)
        shares = np.einsum("ij,ij->j", explained[p:], explained[p:]) / left
        gains = -n / 2 * np.log(np.maximum(1 - shares[: d * K].reshape(d, K).cumsum(1), 1e-12)) - prices.sizes
        gains -= prices.parent
        for term in self.terms:
            if term.start < d * K:
                gains[term.start // K] += term.price
        gains[members(self.parents)] += prices.parent
        sizes, gains = gains.argmax(1) + 1, gains.max(1)
        good = np.flatnonzero(gains > 0)
        offers = list(zip(gains[good].tolist(), map(node.spline, good.tolist(), sizes[good].tolist())))
        for term in node.extras:
            gain = -n / 2 * math.log(max(1 - shares[term.start : term.start + term.size].sum(), 1e-12)) - term.price
            offers.append((gain - prices.parent * (term.parents & ~self.parents).bit_count(), term))
        offers = [(gain, term) for gain, term in offers if gain > 0 and not term.parents & ~node.allowed]
        offers.sort(key=lambda offer: (not offer[1].parents, *offer), reverse=True)
        return [(term.parents, term) for _, term in offers]

    @cached_property
    def shrunk(self) -> Fit:
        """After dropping or shortening terms for as long as that lowers the cost."""
        if len(self.terms) < 2:
            return self
        node, (beta, covariance), q = self.node, self.coefficients(), len(self.node.response)
        beta = dtrtrs(self.factor()[-q:, -q:], beta.T, lower=True)[0].T  # in units of the residuals
        single_losses = (node.n / 2 * np.log1p((beta * beta).sum(1) / covariance.diagonal())).tolist()
        once, twice = 0, 0  # the parents in at least one term, and in two
        for term in self.terms:
            once, twice = once | term.parents, twice | once & term.parents
        best, lowest, position = None, 0.0, 0
        for term in sorted(self.terms):
            is_spline, losses = term.parents.bit_count() == 1, [single_losses[position]]  # of keeping 0, 1, ... rows
            if term.size > 1:
                own = slice(position + term.size - 1, position - 1 if position else None, -1)  # roughest first
                z = dtrtrs(dpotrf(covariance[own, own], lower=True)[0], beta[own], lower=True)[0]
                losses = (node.n / 2 * np.log1p((z * z).sum(1).cumsum()[::-1])).tolist()
            position += term.size
            losses[0] -= node.prices.parent * (term.parents & ~twice).bit_count()
            for size in range(bool(term.parents & node.required), term.size) if is_spline else [0]:
                if (change := losses[size] + (node.prices.sizes[size - 1] if size else 0) - term.price) < lowest:
                    lowest = change
                    best = self.terms - {term} | ({node.spline(term.start // node.features.K, size)} if size else set())
        return self if best is None else node.fit(best).shrunk

    def coefficients(self) -> tuple[np.ndarray, np.ndarray]:
        """The (p, responses) least-squares coefficients, and the inverse of the regressors' Gram matrix."""
        inverse, p = dtrtri(factor := self.factor(), lower=True)[0], len(self.regressors)
        return (factor[p:, :p] @ inverse[:p, :p]).T, inverse[:p, :p].T @ inverse[:p, :p]

    def residuals(self, limit: int | None = None) -> np.ndarray:
        """(responses, samples), in the first `limit` kept samples."""
        values, p = self.node.values(self.columns, limit), len(self.regressors)
        return values[p:] - self.coefficients()[0].T @ values[:p]

    def predictions(self, samples: np.ndarray) -> np.ndarray:
        return self.coefficients()[0].T @ self.node.features.rows[self.regressors[:, None], samples]


def members(mask: int) -> list[int]:
    found = []
    while mask:
        found.append(mask.bit_length() - 1)
        mask ^= 1 << found[-1]
    return found


def mask_of(nodes: Iterable[int]) -> int:
    return sum(1 << int(i) for i in nodes)
