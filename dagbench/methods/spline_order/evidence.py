"""What the network is told: numbers for each column, and for each ordered pair that could be an edge."""

from typing import NamedTuple

import numpy as np

from dagbench.graphs.dag import cpdag, paths_through
from dagbench.methods.spline_order.alternatives import MARGIN, alternatives
from dagbench.methods.spline_order.columns import standardized
from dagbench.methods.spline_order.dependence import Dependence, entropies, information
from dagbench.methods.spline_order.parents import members
from dagbench.methods.spline_order.search import Found

STRONGEST = 3  # each column is also paired with this many that it is most correlated with, marginally and partially


class Evidence(NamedTuple):
    """The candidate pairs come in both directions: rows 2k and 2k + 1 are each other's reverse."""

    source: np.ndarray  # (e,)
    target: np.ndarray  # (e,)
    pairs: np.ndarray  # (e, features); the first two say whether the edge is allowed, and whether it is required
    nodes: np.ndarray  # (d, features)
    is_supported: np.ndarray | bool = True  # (d, d) whether an edge may be given


def gather(found: Found, earlier_graphs: list[np.ndarray]) -> Evidence:
    """Return the evidence of a search. Nats are compressed by arcsinh, so that every feature is of order 1."""
    table, graph, nearby = found.table, found.ordering.graph(), alternatives(found)
    (n, d), dependence = table.observed.shape, Dependence(found, graph)
    m = len(dependence.rows)
    correlation = dependence.values @ dependence.values.T / m
    precision = np.linalg.inv(correlation + (1e-4 + (d / m) ** 2) * np.eye(d))
    partial = -precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    is_candidate = graph | np.any(earlier_graphs, 0) | (nearby.excess < MARGIN)
    for matrix in (correlation, partial):
        np.put_along_axis(is_candidate, np.argsort(-np.abs(matrix), axis=1)[:, : STRONGEST + 1], True, axis=1)
    unordered = np.argwhere(np.triu((is_candidate | is_candidate.T) & (table.allowed | table.allowed.T), 1))
    i, j = unordered.ravel(), unordered[:, ::-1].ravel()

    removal = np.zeros((d, d, 2))  # the cost of dropping an edge, under the Gaussian score and the search's
    for fit, likelihood in zip(found.ordering.fits, found.likelihoods):
        for parent in members(fit.parents):
            rest = fit.without(parent)
            removal[parent, fit.node.j] = rest.cost - fit.cost, likelihood.cost(rest) - likelihood.cost(fit)
    nats = np.column_stack([removal[i, j], nearby.reversal[i, j], nearby.excess[i, j].clip(max=n)])
    is_ancestor = paths_through(graph, list(range(d)))
    flags = [table.allowed, table.required, graph, cpdag(graph), *earlier_graphs, cpdag(earlier_graphs[0]), is_ancestor]
    flags += [nearby.survives, np.isfinite(nearby.excess), np.arcsinh(nearby.growth)]

    # The least partial correlation given any one other column, and how many distinct pairs of values there are
    spread = np.sqrt(1 + 1e-4 - correlation**2)
    given_one = np.abs(correlation[i, j, None] - correlation[i] * correlation[j]) / (spread[i] * spread[j])
    given_one[np.arange(len(i)), i] = given_one[np.arange(len(i)), j] = np.abs(correlation[i, j])
    correlations = np.column_stack([np.abs(correlation[i, j]), partial[i, j] * np.sign(correlation[i, j]), given_one.min(1)])
    distinct = [len(np.unique(dependence.raw[a] + 1j * dependence.raw[b])) for a, b in unordered]

    order = np.argsort(i, kind="stable")
    marginal = np.vstack([dependence.marginal(k, j[i == k]) for k in np.unique(i)])[np.argsort(order)]
    conditional = np.vstack([dependence.conditional(k, j[i == k]) for k in np.unique(i)])[np.argsort(order)]
    reverse = np.arange(len(i)) ^ 1
    is_gain = np.arange(marginal.shape[1]) % 13 >= 10
    likelihood_ratios = (marginal - marginal[reverse])[:, is_gain]
    pairs = [
        *(flag[i, j] for flag in flags),
        np.arcsinh(nats / 4 / np.sqrt(max(n / m, 1))) / 2,
        np.arcsinh(50 * nats / n) / 2,
        conditional[reverse],
        marginal[:, ~is_gain],
        np.arcsinh(20 * likelihood_ratios) / 2,
        np.arcsinh(np.sqrt(m) * likelihood_ratios) / 2,
        np.arcsinh(5 * marginal[:, is_gain]) / 2,
        correlations,
        np.arcsinh(np.sqrt(m) * correlations / 2),
        np.log(np.repeat(distinct, 2) / m),
        2 * np.abs(np.vecdot(dependence.values[i], standardized(1.0 * table.observed[:m].T)[j]) / m),  # gaps depend on i
    ]
    is_supported = np.ones((d, d), dtype=bool)
    if table.autocorrelation.any() and not table.has_time:  # lags alone must not create an edge
        gain = 4 * np.sinh(2 * conditional[:, 1])
        is_supported[i, j] = np.maximum(gain, gain[reverse]) > found.ordering.nodes[0].parent_penalty
    return Evidence(i, j, bounded(np.column_stack(pairs)), bounded(node_features(found, dependence, graph)), is_supported)


def partial_correlations(found: Found, dag: np.ndarray) -> np.ndarray:
    """Return for each edge the root of the share that it explains of the variance that the other parents leave."""
    shares = np.zeros(dag.shape)
    for j, fit in enumerate(found.ordering.fits):
        lines = {block.parents: b for b, block in enumerate(fit.node.blocks) if not block.sinusoid}
        for i in members(fit.parents):
            fit = fit if dag[i, j] else fit.without(i)
        for i in np.flatnonzero(dag[:, j]).tolist():
            if not fit.parents >> i & 1 and (b := lines.get(1 << i)) is not None:
                fit = fit.node.fit(fit.sizes | {b: min(4, len(fit.node.blocks[b].rows))})
        for i in np.flatnonzero(dag[:, j]).tolist():
            shares[i, j] = max(1 - fit.variance / fit.without(i).variance, 1e-12)
    return np.sqrt(shares)


def node_features(found: Found, dependence: Dependence, graph: np.ndarray) -> np.ndarray:
    """Return a row for each column: its distribution, its fit, and what holds for the whole table."""
    table, (n, d), rows = found.table, found.table.observed.shape, []
    whole = [np.log(min(n, 20_000) / 500), np.log(min(d, 40) / 8), found.flexible, found.shared, graph.sum() / d / 2]
    whole += [np.arcsinh((found.odds_of_shared or 0) / 4) / 2, table.group is not None, table.has_time, found.ordering.is_local_optimum]
    whole += [table.environment.any(), table.autocorrelation.mean(), 0 if table.group is None else np.log(table.group.max() + 1) / 3]
    for j, (column, fit, likelihood) in enumerate(zip(dependence.columns, found.ordering.fits, found.likelihoods)):
        x, noise, observed = column.raw, dependence.noises[j], table.observed[dependence.rows, j]
        shares = np.unique(x[observed | ~observed.any()], return_counts=True)[1] / max(observed.sum(), 1)
        sinusoids = sum(fit.node.blocks[b].sinusoid is not None for b in fit.sizes)
        between_groups = 0
        if table.group is not None:
            group = table.group[dependence.rows]
            between_groups = np.mean(np.bincount(group, x)[group] ** 2 / np.bincount(group)[group] ** 2)
        rows.append([
            *(column.kind == kind for kind in ("ordered", "binary", "categorical")), column.is_transformed,
            np.log(len(shares) / 30) / 2, np.log(len(shares) / len(x)) / 2, np.log(shares.max()) / 3, max(shares[0], shares[-1]),
            np.log(np.ptp(x) / 6 + 0.1), np.log(len(shares) * shares @ shares), np.log(1.001 - np.mean(x * column.values)) / 4,
            *(np.arcsinh(abs(np.mean(v * v * v))) for v in (x, noise)), *(np.log(np.mean((v * v) ** 2) / 3 + 1e-3) for v in (x, noise)),
            *np.arcsinh(5 * entropies(np.array([x, column.values, noise]))) / 2,
            np.arcsinh(information(1 - fit.variance)), np.log(fit.variance) / 5, np.log1p(fit.p) / 2, np.log1p(sinusoids) / 2,
            np.log1p(graph[:, j].sum()), np.log1p(graph[j].sum()),
            np.arcsinh(30 * (fit.cost - likelihood.cost(fit)) / n) / 2 * (column.kind == "continuous"),
            1 - observed.mean(), table.autocorrelation[j], between_groups, table.targets[:, j].any(), *whole,
        ])  # fmt: skip
    return np.array(rows, dtype=float)


def bounded(features: np.ndarray) -> np.ndarray:
    return np.nan_to_num(features.astype(np.float32)).clip(-6, 6)
