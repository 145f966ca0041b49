"""Evidence from conditional tests: what a candidate parent adds to several sets of other variables. None uses lags."""

import numpy as np
from scipy import fft
from scipy.linalg.lapack import dpotrf

from dagbench.methods.spline_order.columns import residuals_of, standardized, whitened
from dagbench.methods.spline_order.parents import mask_of, members
from dagbench.methods.spline_order.subsample import SPLINES, Statistics, Subsample, information, squashed

KERNELS = 70  # Gaussian kernels that stand for any interaction between a node's other parents


class ConditionalTests:
    """The tests of node j's candidate parents, in the rows where j is observed and no target. Sets are bit masks."""

    def __init__(self, sample: Subsample, j: int, candidates: list[int]) -> None:
        self.sample, self.j, self.candidates = sample, j, candidates
        fit, table, m = sample.found.ordering.fits[j], sample.table, sample.m
        rows = fit.node.kept[fit.node.kept < m]
        rows = rows[sample.observed[rows, j]]
        self.rows = rows if len(rows) > SPLINES else np.arange(m)
        blocks = [(1 << i, sample.bases[i]) for i in candidates]  # each with the variables that it is a function of
        for sinusoid in fit.sinusoids:
            values = [table.columns[i].compressed[:m] for i in sinusoid.variables]
            blocks.append((mask_of(sinusoid.variables), sinusoid.rows(values)))
        blocks.append((0, table.environment[:m] == np.unique(table.environment[self.rows])[1:, None]))
        self.masks = [mask for mask, block in blocks for _ in block]
        # B's rows are the blocks, then each candidate's noise, and last the response.
        B = np.vstack([*(block for _, block in blocks), sample.noises[candidates]])[:, self.rows]
        self.B = np.vstack([B, whitened(sample.columns[j].response[:, self.rows])])
        self.response = list(range(len(B), len(self.B)))
        self.gram = np.cov(self.B, bias=True) + 1e-8 * np.eye(len(self.B))

    def statistics(self, i: int) -> Statistics:
        """Return the statistics of i -> j."""
        graph, j, fits = self.sample.graph, self.j, self.sample.found.ordering.fits
        rest = mask_of(self.candidates) & ~(1 << i)
        others, grandparents = fits[j].parents & rest, fits[i].parents & rest
        noise = len(self.masks) + self.candidates.index(i)
        conditions = {
            "the other parents": self.terms(others),
            "i's parents too": self.terms(others | grandparents),
            "those that are not i's children": self.terms(others & ~mask_of(np.flatnonzero(graph[i]))),
            "j's children too": self.terms(others | mask_of(np.flatnonzero(graph[j])) & rest),
            "all candidates": self.terms(rest),
            # If i's noise leaves nothing to i itself, the two share a hidden cause.
            "i's noise too": [*self.terms(others), noise],
        }
        own = [k for k, mask in enumerate(self.masks) if mask >> i & 1 and not mask & ~(others | 1 << i)]
        statistics: Statistics = {}
        for name, given in conditions.items():
            line, best = self.gains(own, given)
            statistics[f"line given {name}"] = squashed(line / 4)
            statistics[f"gain given {name}"] = squashed(best / 4)
            statistics[f"gain a row given {name}"] = squashed(200 * best / len(self.rows))
        return statistics | self.on_complete_rows(i, own, others)

    def terms(self, variables: int) -> list[int]:
        """Return the rows of B that are functions of these variables alone; only lines, if the samples are few."""
        chosen, limit = [k for k, mask in enumerate(self.masks) if not mask & ~variables], len(self.rows) / 3
        if len(chosen) < limit:
            return chosen
        return [k for k in chosen if not k or self.masks[k] != self.masks[k - 1]][: int(limit)]

    def gains(self, added: list[int], given: list[int]) -> tuple[float, float]:
        """Return the nats that the first added row gains, and the most that the first few do, less a penalty."""
        order, q = np.array(given + added + self.response), len(self.response)
        explained = dpotrf(self.gram[order[:, None], order], lower=True)[0][-q:, len(given) :] ** 2
        shares = (explained[:, : len(added)] / explained.sum(1, keepdims=True)).sum(0).cumsum() / q
        nats = information(shares) * q * (len(self.rows) - len(given))
        return nats[0], max(nats - 1.5 * q * np.arange(len(added)))

    def on_complete_rows(self, i: int, own: list[int], others: int) -> Statistics:
        """Return tests that use no imputed cell, and that let the other parents interact in any way."""
        sample, given, q = self.sample, self.B[self.terms(others)], len(self.response)
        complete = sample.observed[np.ix_(self.rows, [i, *members(others)])].all(1)
        if complete.sum() <= len(given) + len(own) + 5:
            complete = sample.observed[self.rows, i]
        complete |= complete.sum() < 5
        if sample.graph[i, self.j] and others.bit_count() > 1 and len(self.rows) > 4 * KERNELS:
            T = np.array([sample.columns[k].compressed for k in members(others)]).T  # (m, parents)
            squared_distances = np.vecdot(T, T)[:KERNELS, None] + np.vecdot(T, T) - 2 * T[:KERNELS] @ T.T
            given = np.vstack([given, np.exp(-squared_distances[:, self.rows] / (1.5 * T.shape[1]))])

        residuals, m = residuals_of(self.B[own + self.response][:, complete], given[:, complete]), complete.sum()
        basis, Y = whitened(residuals[:-q]), whitened(residuals[-q:])
        coefficients = Y @ basis.T / m
        nats = information(np.square(coefficients).sum() / q) * q * (m - len(given)) - len(own) * q / 2
        best = np.vecdot(coefficients, coefficients).argmax()  # of a category's indicators
        tests = robust_tests(
            sample, np.array([Y[best], standardized(coefficients[best] @ basis)]), self.rows[complete], i
        )
        return {
            "complete gain": squashed(nats / 4),
            "complete gain a row": squashed(200 * nats / m),
            "degrees of freedom": squashed(len(own) / 4),
            **{f"z by {name}": squashed(z * abs(z) / 8) for name, z in tests.items()},
            "complete rows": np.log(m / sample.m),
        }


def robust_tests(sample: Subsample, pair: np.ndarray, rows: np.ndarray, i: int) -> dict[str, float]:
    """Return cluster-robust z statistics for a `pair` of a residual and its fitted value, whose product is u.

    Each is sum(u) / sqrt(sum over clusters of sum(u)^2). The clusters are rows, ties in column i, the user's groups,
    or the frequencies of a series. A group's level drops out within groups, and a season under clipping.
    """

    def z(pair: np.ndarray, clusters: np.ndarray | None = None) -> float:
        u = pair[0] * pair[1]
        return u.sum() / np.sqrt(np.square(u if clusters is None else np.bincount(clusters, u)).sum() + 1e-9)

    tests = {"row": z(pair), "bounded row": z(np.tanh(1.5 * pair)), "ties": z(pair, sample.columns[i].levels[rows])}
    tests |= dict.fromkeys(["group", "within group", "frequency", "clipped frequency"], tests["row"])
    if sample.table.group is not None:
        group = sample.table.group[rows]
        means = np.array([np.bincount(group, x) / np.bincount(group).clip(1) for x in pair])
        tests["group"], tests["within group"] = z(pair, group), z(pair - means[:, group])
    if sample.table.autocorrelation.any():
        spectrum = fft.dct(pair[:, np.argsort(sample.table.place_in_time[rows])])
        limit = 2 * np.median(np.abs(spectrum), axis=1, keepdims=True)
        tests["frequency"], tests["clipped frequency"] = z(spectrum), z(spectrum.clip(-limit, limit))
    return tests
