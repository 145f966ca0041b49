"""Statistics of how a node depends on a candidate parent, alone and given others. None of them uses lags."""

import numpy as np
from scipy import fft, special
from scipy.linalg.lapack import dpotrf

from dagbench.methods.spline_order.columns import residuals_of, standardized, whitened
from dagbench.methods.spline_order.parents import members
from dagbench.methods.spline_order.preparation import SAMPLE_ROWS
from dagbench.methods.spline_order.search import Found

SPLINES = 6  # functions of each variable
KERNELS = 70  # Gaussian kernels that stand for any interaction between a node's other parents


def entropies(rows: np.ndarray) -> np.ndarray:
    """Return the entropy of each row by Vasicek's spacings, less that of a Gaussian with the same variance."""
    m = rows.shape[-1]
    places = np.linspace(0, m - 1, min(m // 5 + 2, 25)).round().astype(int)
    spacings = np.diff(np.sort(standardized(rows).astype(np.float32))[..., places])
    return np.log((spacings + 1e-3) / np.diff(special.ndtri((places + 0.5) / m))).mean(-1)


def information(share: np.ndarray | float) -> np.ndarray:
    """Return the nats a row that explaining this share of a variance gains."""
    return -np.log1p(-np.clip(share, 0, 1 - 1e-6)) / 2


class Dependence:
    """The statistics of a table's first m rows, given the graph that the search found."""

    def __init__(self, found: Found, graph: np.ndarray) -> None:
        self.found, self.graph, self.table = found, graph, found.table
        self.rows = np.arange(m := min(len(self.table.environment), SAMPLE_ROWS))
        self.columns = [column.at(self.rows) for column in self.table.columns]
        self.bases = [whitened(column.basis(max(min(SPLINES, m // 12), 1))[:, :m]) for column in self.table.columns]
        self.raw, self.values = np.array([(column.raw, column.values) for column in self.columns]).swapaxes(0, 1)
        regressions = (fit.regression(slice(m)) for fit in found.ordering.fits)
        self.noises = standardized(np.array([responses[0] - predictions[0] for _, responses, predictions in regressions]))

    def marginal(self, i: int, effects: np.ndarray) -> np.ndarray:
        """Return a row for each effect: how well additive-noise and location-scale models on i alone describe it."""
        basis, m, found = self.bases[i], len(self.rows), []
        for Y in (self.raw[effects], self.values[effects]):
            coefficients = Y @ basis.T / m
            residuals = standardized(Y - coefficients @ basis)
            sizes, linear = np.abs(residuals), Y - coefficients[:, :1] * basis[0]
            scale = np.maximum(sizes.mean(1, keepdims=True) + sizes @ basis.T / m @ basis, 0.15)
            shares = [(each**2).sum(1) for each in (coefficients[:, :1], coefficients[:, 1:], coefficients)]
            shares += [((standardized(each) @ basis.T / m) ** 2).sum(1) for each in (sizes, np.sign(residuals))]
            found += [np.arcsinh(factor * information(share)) / 2 for share in shares for factor in (30, m / 10)]
            # Each model's gain in nats a row over Y's own distribution. The difference of the two directions' gains
            # is the log-likelihood ratio between them.
            gain, own = information(shares[2]), entropies(Y)
            gains = information(shares[0]) - entropies(linear), gain - entropies(residuals)
            scaled = gain - entropies(residuals / scale) - np.log(scale).mean(1) - np.log((residuals / scale).std(1) + 1e-9)
            found += [each + own for each in (*gains, scaled)]
        return np.column_stack(found)

    def conditional(self, j: int, causes: np.ndarray) -> np.ndarray:
        """Return a row for each candidate cause of j: what it adds to several sets of other variables."""
        graph, fit, table = self.graph, self.found.ordering.fits[j], self.table
        rows = np.intersect1d(self.rows[table.observed[self.rows, j]], fit.node.kept)
        rows = rows if len(rows) > SPLINES else self.rows
        regressors = [(1 << i, self.bases[i]) for i in causes.tolist()]
        for block in (fit.node.blocks[b] for b in fit.sizes):
            if block.sinusoid:
                regressors.append((block.parents, block.sinusoid.rows([table.columns[i].compressed[self.rows] for i in block.sinusoid.variables])))
        regressors.append((0, table.environment[self.rows] == np.unique(table.environment[rows])[1:, None]))
        masks = [mask for mask, block in regressors for _ in block]
        B = np.vstack([*(block for _, block in regressors), self.noises[causes], self.columns[j].response])[:, rows]
        B[-fit.node.q :] = whitened(B[-fit.node.q :])
        gram = np.atleast_2d(np.cov(B, bias=True)) + 1e-8 * np.eye(len(B))
        response, m = list(range(len(B) - fit.node.q, len(B))), len(rows)
        parents, children = fit.parents, sum(1 << int(k) for k in np.flatnonzero(graph[j]))
        candidates = sum(1 << i for i in causes.tolist())

        def terms(variables: int) -> list[int]:
            """Return the rows of B that are functions of these variables alone; only lines, if rows are few."""
            chosen = [k for k, mask in enumerate(masks) if not mask & ~variables]
            return chosen if len(chosen) < m / 3 else [k for k in chosen if not k or masks[k] != masks[k - 1]][: m // 3]

        def gains(added: list[int], given: list[int]) -> list[float]:
            """Return what the first added row gains, and what the best number of them does, in nats and in nats a row."""
            order = np.array(given + added + response)
            explained = dpotrf(gram[order[:, None], order], lower=True)[0][-len(response) :, len(given) :] ** 2
            shares = (explained[:, : len(added)] / explained.sum(1, keepdims=True)).sum(0).cumsum() / len(response)
            nats = information(shares) * len(response) * (m - len(given))
            best = max(nats - 1.5 * len(response) * np.arange(len(added)))
            return [nats[0] / 4, best / 4, 200 * best / m]

        found = []
        for position, i in enumerate(causes.tolist()):
            others, grandparents = parents & ~(1 << i), self.found.ordering.fits[i].parents & candidates
            given, its_children = terms(others), sum(1 << int(k) for k in np.flatnonzero(graph[i]))
            own = [k for k, mask in enumerate(masks) if mask >> i & 1 and not mask & ~(parents | 1 << i)]
            sets = [others | grandparents, others & ~its_children, (parents | children) & ~(1 << i), candidates & ~(1 << i)]
            row = [*gains(own, given), *(gain for each in sets for gain in gains(own, terms(each)))]
            # If only i's noise matters, and not i itself, the two share a hidden cause.
            row += gains(own, [*terms(others & ~grandparents), len(masks) + position])
            row += gains(own, [*given, len(masks) + position])
            family = [i, *members(others)]
            complete = table.observed[np.ix_(rows, family)].all(1)
            complete = complete if complete.sum() > len(given) + len(own) + 5 else table.observed[rows, i]
            complete |= complete.sum() < 5
            extra = self.kernels(others)[:, rows] if graph[i, j] and others.bit_count() > 1 and m > 4 * KERNELS else B[:0]
            row += self.robust(B[own + response][:, complete], np.vstack([B[given], extra])[:, complete], len(own), rows[complete], i)
            found.append([*np.arcsinh(row) / 2, np.log(complete.sum() / len(self.rows))])
        return np.array(found)

    def kernels(self, variables: int) -> np.ndarray:
        T = np.array([self.columns[i].compressed for i in members(variables)])
        centres = T[:, :KERNELS].T
        return np.exp((2 * centres @ T - np.vecdot(centres, centres)[:, None] - (T * T).sum(0)) / (1.5 * len(T)))

    def robust(self, tested: np.ndarray, given: np.ndarray, k: int, rows: np.ndarray, i: int) -> list[float]:
        """Return score tests of the first k `tested` rows on the rest, whose variances allow for dependent samples.

        With u the product of a sample's residual and its fitted value, z = sum(u) / sqrt(sum over clusters of
        sum(u)^2). The clusters are single samples, samples that tie in column i, the user's groups, and the
        frequencies of a series. Within groups, and with the strongest frequencies clipped, shared levels drop out.
        """
        residuals, m = residuals_of(tested, given), len(rows)
        basis, Y = whitened(residuals[:k]), whitened(residuals[k:])
        coefficients = Y @ basis.T / m
        best = np.vecdot(coefficients, coefficients).argmax()
        pair = np.array([Y[best], standardized(coefficients[best] @ basis)])

        def z(pair: np.ndarray, clusters: np.ndarray | None = None) -> float:
            u = pair[0] * pair[1]
            return u.sum() / np.sqrt(np.square(u if clusters is None else np.bincount(clusters, u)).sum() + 1e-9)

        by_row = by_group = within = by_frequency = clipped = z(pair)
        if self.table.group is not None:
            group = self.table.group[rows]
            means = np.array([np.bincount(group, x) / np.bincount(group).clip(1) for x in pair])
            by_group, within = z(pair, group), z(pair - means[:, group])
        if self.table.autocorrelation.any():
            spectrum = fft.dct(pair[:, np.argsort(np.argsort(self.table.sequence)[rows])])
            limit = 2 * np.median(np.abs(spectrum), axis=1, keepdims=True)
            by_frequency, clipped = z(spectrum), z(spectrum.clip(-limit, limit))
        nats = information((coefficients**2).sum() / len(Y)) * len(Y) * (m - len(given)) - k * len(Y) / 2
        tests = by_row, z(np.tanh(1.5 * pair)), z(pair, self.columns[i].levels[rows]), by_group, within, by_frequency, clipped
        return [nats / 4, 200 * nats / m, k / 4, *(np.sign(test) * test**2 / 8 for test in tests)]
