"""Laying out the features of a table, and each node's regression on them."""

import numpy as np
from scipy import special

from dagbench.methods.spline_order.columns import Column
from dagbench.methods.spline_order.features import SEARCH_ROWS, Wave, WaveSearch, ordered_basis, wave_cost, whitened
from dagbench.methods.spline_order.parents import TRUSTED_ROWS, Features, Node, Prices, Role, Term, mask_of, members
from dagbench.methods.spline_order.preparation import Table

MAX_FEATURES, MAX_VALUES = 20_000, 80_000_000  # nodes get fewer waves than would pass these: 3.2 GB and 0.64 GB
CONTEXT_RATE = 0.002  # of false terms for environments and a node's own past
SHIFT_TERMS = 16  # the most that the environments are divided into
OWN_LAGS = 3


class Design:
    """Rows of features, in blocks: the columns' bases, their noises, the environments, responses and their past, waves.

    If the rows are a time series, each row of a basis or a wave is followed by its value in the previous sample.
    """

    def __init__(self, table: Table, splines: int, waves: int, max_arity: int, false_edges: float) -> None:
        self.table, (n, d) = table, table.smooth.shape
        self.copies = 2 if table.memory.any() else 1
        K = min(splines, max(1, n // 10), max(1, MAX_FEATURES // d // self.copies - 2))
        self.K, self.rate = K * self.copies, min(false_edges / max(d / 2, 5), 0.05)  # d / 2 candidates a node
        shifts, responses = shift_blocks(table.environment), [response(column) for column in table.columns]
        fixed = d * (self.K + 1) + sum(map(len, shifts)) + sum(map(len, responses)) * (1 + OWN_LAGS * (self.copies - 1))
        self.max_waves = min(waves, max(1, (min(MAX_FEATURES, MAX_VALUES // n) - fixed) // (2 * self.copies * d)))
        self.rows, self.count = np.zeros((fixed + 2 * self.copies * d * self.max_waves, n)), 0
        for j, column in enumerate(table.columns):
            self.add(self.with_past(basis(column, table.smooth[:, j], K)))
            self.count = (j + 1) * self.K
        self.count += d  # for the noises
        shifted = [(self.add(block), len(block)) for block in shifts]
        self.roles = []
        for j, own in enumerate(responses):
            start, context = self.add(own), list(shifted)
            for _ in range(OWN_LAGS * (self.copies - 1)):
                context.append((self.add(own := own[:, table.previous]), len(own)))
            extras = [Term(*block, 0, special.chdtri(block[1] * len(own), CONTEXT_RATE) / 2) for block in context]
            allowed, required = (mask_of(np.flatnonzero(edges[:, j])) for edges in (table.allowed, table.required))
            self.roles.append(Role(list(range(start, start + len(own))), extras, allowed, required, table.kept(j)))
        self.add_waves(max_arity)

    def noise_row(self, j: int) -> int:
        return len(self.roles) * self.K + j

    def add(self, block: np.ndarray) -> int:
        """Append the block, whitened, and return where it starts."""
        start, self.count = self.count, self.count + len(block)
        self.rows[start : self.count] = whitened(block)
        return start

    def with_past(self, block: np.ndarray) -> np.ndarray:
        if self.copies == 1:
            return block
        return np.stack([block, block[:, self.table.previous]], axis=1).reshape(2 * len(block), -1)

    def nodes(self) -> list[Node]:
        self.features = Features(self.rows[: self.count], len(self.roles), self.K, self.rate)
        return [Node(self.features, j, role) for j, role in enumerate(self.roles)]

    def release(self) -> None:
        """Free the last nodes' Gram matrix. Fits refer to their nodes and back, so it would outlive them."""
        del self.features.gram

    def add_waves(self, max_arity: int) -> None:
        finder = WaveSearch(self.table.smooth, max_arity, Prices.of(self.K, 1, TRUSTED_ROWS, self.rate).parent)
        for role, waves in zip(self.roles, [waves_of(node, finder, self.max_waves) for node in self.nodes()]):
            for wave in waves:
                block = self.with_past(wave.rows(self.table.smooth))
                price = wave_cost(len(wave.variables)) + len(block) * len(role.response) - 2  # a nat a further row
                role.extras.append(Term(self.add(block), len(block), mask_of(wave.variables), price))
        self.release()


def basis(column: Column, t: np.ndarray, K: int) -> np.ndarray:
    if column.kind == "categorical":
        return column.indicators()[:K]
    return ordered_basis([column.raw] if column.values is column.raw else [column.values, column.raw], t, K)


def response(column: Column) -> np.ndarray:
    return column.indicators() if column.kind == "categorical" else column.values[None]


def shift_blocks(environment: np.ndarray) -> list[np.ndarray]:
    """Indicators of all environments but the largest: one to a block, unless there are many."""
    others = np.argsort(-np.bincount(environment), kind="stable")[1:]
    return [1.0 * (environment == own[:, None]) for own in np.array_split(others, SHIFT_TERMS) if len(own)]


def waves_of(node: Node, finder: WaveSearch, limit: int) -> list[Wave]:
    """Waves that explain what splines of all the other variables leave of a node."""
    blanket, kept = node.choose(-1).fit, node.kept[node.kept < SEARCH_ROWS]
    known, barred = set(members(blanket.parents)), members(~node.allowed & (1 << node.features.d) - 1)
    waves: list[Wave] = []
    for found in blanket.residuals(max(len(kept), 1)):
        residual = np.zeros(len(finder.T))
        residual[kept] = found
        while len(waves) < limit and (wave := finder.best(residual, known, barred)):
            rows = wave.rows(finder.T)
            residual = residual - (rows @ residual / len(residual)) @ rows
            known |= set(wave.variables)
            waves.append(wave)
    return waves
