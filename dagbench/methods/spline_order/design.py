"""The design matrix: which regressors each node may use, and at what penalty."""

import numpy as np
from scipy import special

from dagbench.methods.spline_order.columns import residuals_of, whitened
from dagbench.methods.spline_order.interactions import Sinusoid, best_sinusoid, sinusoid_penalty
from dagbench.methods.spline_order.parents import Block, Features, Fit, Node, mask_of, members
from dagbench.methods.spline_order.preparation import SAMPLE_ROWS, Table

MAX_SPLINES = 6000  # of all columns together, as the Gram matrix grows with their square
MAX_VALUES = 80_000_000  # in the design matrix; nodes get fewer sinusoids than would pass this
MANY_NODES, CANDIDATES = 60, 8  # in a wider table, a node keeps its Markov blanket and this many further candidates
MANY_ROWS = 1000  # past this, a parent's penalty grows as the root of n, since any misfit becomes significant
CONTEXT_LEVEL = 0.002  # the significance level of an environment's shift, or of a node's own lag
MAX_SHIFTS = 16  # blocks that the environments' indicators are divided into
LAGS = 3


class Design:
    """The features of a table. In a time series, each row of a parent's block is followed by its previous value."""

    def __init__(self, table: Table, splines: int, false_edges: float) -> None:
        self.table, (n, d) = table, table.observed.shape
        self.copies = 2 if table.autocorrelation.any() else 1
        self.level = min(false_edges / max(d / 2, 5), 0.05)  # a node has d / 2 candidate parents on average
        self.K = max(1, min(splines, n // 10, MAX_SPLINES // d // self.copies))
        self.parts: list[np.ndarray] = []
        self.count = 0
        self.bases = [self.add(self.with_lag(column.basis(self.K))) for column in table.columns]
        self.responses = [self.add(column.response) for column in table.columns]
        self.splines: dict[int, list[Block]] = {}
        self.candidates = table.allowed.copy()

        others = np.argsort(-np.bincount(table.environment), kind="stable")[1:]  # all but the largest environment
        shifts = [table.environment == some[:, None] for some in np.array_split(others, MAX_SHIFTS) if len(some)]
        shift_rows = [self.add(indicators) for indicators in shifts]
        self.extras: list[list[Block]] = []
        for j, column in enumerate(table.columns):
            context, lagged = list(shift_rows), column.response
            for _ in range(LAGS if table.autocorrelation[j] else 0):
                context.append(self.add(lagged := lagged[:, table.previous]))
            penalties = (special.chdtri(len(rows) * len(lagged), CONTEXT_LEVEL) / 2 for rows in context)
            self.extras.append([whole_block(rows, 0, penalty) for rows, penalty in zip(context, penalties)])

    def add(self, rows: np.ndarray) -> range:
        """Append the rows to the features, whitened, and return their positions."""
        self.parts.append(whitened(rows))
        self.count += len(rows)
        return range(self.count - len(rows), self.count)

    def with_lag(self, rows: np.ndarray) -> np.ndarray:
        return np.stack([rows, rows[:, self.table.previous]], 1).reshape(2 * len(rows), -1) if self.copies > 1 else rows

    def features(self) -> Features:
        rows = np.vstack([*self.parts, np.zeros(len(self.table.environment))])
        self.parts = [rows[:-1]]
        return Features(rows)

    def node(self, features: Features, j: int) -> Node:
        """Return node j. Each size of a parent's block is penalised as a chi-square test, and they share the level."""
        sizes, kept = np.arange(1, self.K * self.copies + 1), self.table.natural_rows(j)
        critical = special.chdtri(sizes * len(self.responses[j]), self.level / sizes / (1 / sizes).sum()) / 2
        penalties, candidates = critical - critical[0], np.flatnonzero(self.candidates[:, j]).tolist()
        if (q := len(self.responses[j])) not in self.splines:  # nodes with as many responses share their blocks
            self.splines[q] = [Block(rows, 1 << i, penalties[: len(rows)]) for i, rows in enumerate(self.bases)]
        splines = [self.splines[q][i] for i in candidates]
        parent_penalty = float(critical[0] * np.sqrt(max(len(kept) / MANY_ROWS, 1)))
        node = Node(features, j, self.responses[j], splines + self.extras[j], kept, parent_penalty)
        node.required = mask_of(np.flatnonzero(self.table.required[:, j]))
        return node

    def nodes(self, max_sinusoids: int, max_arity: int) -> list[Node]:
        """Return the nodes, after regressing each on all its candidates to screen them and to find its interactions."""
        features, (n, d) = self.features(), self.table.observed.shape
        max_sinusoids = min(max_sinusoids, max(1, min(MAX_SPLINES, MAX_VALUES // n - self.count) // (2 * d)))
        likely = self.table.required.copy()
        for j in range(d if max_sinusoids or d > MANY_NODES else 0):
            node = self.node(features, j)
            blanket = node.choose(-1)
            strongest = [parents.bit_length() - 1 for parents, _ in node.root.additions if parents][:CANDIDATES]
            likely[[*members(blanket.used), *strongest], j] = True
            variables = np.flatnonzero((likely if d > MANY_NODES else self.candidates)[:, j])
            for sinusoid in self.sinusoids(blanket.fit, variables, max_sinusoids, max_arity):
                values = [self.table.columns[i].compressed for i in sinusoid.variables]
                rows = self.add(self.with_lag(sinusoid.rows(values)))
                penalty = sinusoid_penalty(len(values)) + len(rows) * node.q - 2  # a nat for each further coefficient
                self.extras[j].append(whole_block(rows, mask_of(sinusoid.variables), penalty, sinusoid))
            del node.gram  # fits and nodes refer to each other, so it would wait for the garbage collector
        if d > MANY_NODES:
            self.candidates &= likely | likely.T
        if len(self.parts) > 1:
            del features.gram
            features = self.features()
        return [self.node(features, j) for j in range(d)]

    def sinusoids(self, fit: Fit, variables: np.ndarray, limit: int, max_arity: int) -> list[Sinusoid]:
        """Return at most `limit` sinusoids in these variables, each of which explains some of the fit's residual."""
        if len(variables) < 2 or not limit:
            return []
        rows = fit.node.kept[:SAMPLE_ROWS]
        found: list[Sinusoid] = []
        T = np.array([self.table.columns[i].compressed[rows] for i in variables], dtype=np.float32)
        penalties = np.where(np.isin(variables, members(fit.parents)), 0, special.chdtri(1, self.level / 3) / 2)
        _, responses, predictions = fit.regression(rows)
        for residual in responses - predictions:
            while len(found) < limit and (sinusoid := best_sinusoid(residual, T, penalties, max_arity)):
                used = list(sinusoid.variables)
                [residual], penalties[used] = residuals_of(residual[None], sinusoid.rows(T[used]).astype(float)), 0
                found.append(sinusoid._replace(variables=tuple(variables[used].tolist())))
        return found


def whole_block(rows: range, parents: int, penalty: float, sinusoid: Sinusoid | None = None) -> Block:
    """Return a block of which a fit uses all rows or none."""
    return Block(rows, parents, np.append(np.full(len(rows) - 1, np.inf), penalty), sinusoid)
