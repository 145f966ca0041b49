"""What the network is told: statistics of each column, and of each ordered pair that could be an edge."""

from typing import NamedTuple

import numpy as np

from dagbench.graphs.dag import cpdag
from dagbench.methods.spline_order.alternatives import MARGIN, SCORES, Alternatives, alternatives
from dagbench.methods.spline_order.columns import standardized
from dagbench.methods.spline_order.conditional import ConditionalTests
from dagbench.methods.spline_order.pairwise import pairwise
from dagbench.methods.spline_order.search import Found
from dagbench.methods.spline_order.subsample import Statistics, Subsample, entropies, information, squashed

STRONGEST = 3  # each column is also paired with this many that it is most correlated with, marginally and partially


class Evidence(NamedTuple):
    """The candidate pairs come in both directions: places 2k and 2k + 1 are each other's reverse."""

    source: np.ndarray  # (e,)
    target: np.ndarray  # (e,)
    pairs: Statistics  # each (e,); the first two say whether the edge is allowed, and whether it is required
    nodes: Statistics  # each (d,)


def gather(found: Found, linear: np.ndarray, plain: np.ndarray) -> Evidence:
    """Return the evidence of a search, given also the graphs of its linear stage and of its first with splines."""
    sample, table, nearby = Subsample(found), found.table, alternatives(found)
    graph, d = sample.graph, len(table.columns)
    correlation = sample.values @ sample.values.T / sample.m
    precision = np.linalg.inv(correlation + (1e-4 + (d / sample.m) ** 2) * np.eye(d))
    partial = precision / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))  # up to its sign
    is_candidate = graph | linear | plain | (nearby.excess < MARGIN)
    for matrix in (correlation, partial):
        np.put_along_axis(is_candidate, np.argsort(-np.abs(matrix), axis=1)[:, : STRONGEST + 1], True, axis=1)
    unordered = np.argwhere(np.triu((is_candidate | is_candidate.T) & (table.allowed | table.allowed.T), 1))
    i, j = unordered.ravel(), unordered[:, ::-1].ravel()

    graphs = {"allowed": table.allowed, "required": table.required, "found": graph, "found class": cpdag(graph)}
    graphs |= {"linear": linear, "plain": plain, "linear class": cpdag(linear)}
    tested: dict[tuple[int, int], Statistics] = {}
    for target in np.unique(j).tolist():
        tests = ConditionalTests(sample, target, i[j == target].tolist())
        tested |= {(source, target): tests.statistics(source) for source in tests.candidates}
    pairs: Statistics = {name: edges[i, j] for name, edges in graphs.items()}
    pairs |= of_alternatives(nearby, i, j, len(table.environment), sample.m)
    pairs |= stacked([tested[pair] for pair in zip(i.tolist(), j.tolist())])
    pairs |= pairwise(sample, i, j) | of_values(sample, correlation, i, j)
    whole = of_table(sample)
    return Evidence(i, j, pairs, stacked([of_column(sample, k) | whole for k in range(d)]))


def stacked(rows: list[Statistics]) -> Statistics:
    return {name: np.array([row[name] for row in rows]) for name in (rows[0] if rows else [])}


def of_alternatives(nearby: Alternatives, i: np.ndarray, j: np.ndarray, n: int, m: int) -> Statistics:
    """Return the costs of removing, reversing and adding each edge, in nats and in nats a row."""
    costs = {"Gaussian removal": nearby.removal[i, j, 0], "removal": nearby.removal[i, j, 1]}
    costs |= {f"{name} reversal": cost for name, cost in zip(SCORES, nearby.reversal[i, j].T)}
    costs["excess"] = nearby.excess[i, j].clip(max=n)
    return {
        "visited": np.isfinite(nearby.excess[i, j]),
        "growth": np.arcsinh(nearby.growth[i, j]),
        **{name: squashed(cost / 4 / np.sqrt(n / m)) for name, cost in costs.items()},
        **{f"{name} a row": squashed(50 * cost / n) for name, cost in costs.items()},
    }


def of_values(sample: Subsample, C: np.ndarray, i: np.ndarray, j: np.ndarray) -> Statistics:
    """Return each pair's least correlation given at most one other column, its ties, and the cause of its gaps."""
    spread, places = np.sqrt(1 + 1e-4 - C**2), np.arange(len(i))
    given_one = np.abs(C[i, j, None] - C[i] * C[j]) / (spread[i] * spread[j])  # (e, d)
    given_one[places, i] = given_one[places, j] = np.abs(C[i, j])
    distinct = [len(np.unique(sample.raw[a] + 1j * sample.raw[b])) for a, b in zip(i[::2], j[::2])]
    gaps = standardized(1.0 * sample.observed.T)
    return {
        "least correlation": given_one.min(1),
        "least z": np.arcsinh(np.sqrt(sample.m) * given_one.min(1) / 2),
        "distinct pairs of values": np.log(np.repeat(distinct, 2) / sample.m),
        "gaps depend on i": 2 * np.abs(np.vecdot(sample.values[i], gaps[j]) / sample.m),
    }


def of_column(sample: Subsample, j: int) -> Statistics:
    """Return the statistics of a column's distribution, and of its fit."""
    table, column, fit = sample.table, sample.columns[j], sample.found.ordering.fits[j]
    x, noise, observed = column.raw, sample.noises[j], sample.observed[:, j]
    shares = np.unique(x[observed | ~observed.any()], return_counts=True)[1] / max(observed.sum(), 1)  # of each value
    shapes = {"raw": x, "transformed": column.values, "noise": noise}
    non_gaussian = (fit.cost - sample.found.likelihoods[j].cost(fit)) / len(table.environment)
    between_groups = 0.0  # the share of the variance
    if table.group is not None:
        group = table.group[: sample.m]
        between_groups = np.sum(np.bincount(group, x) ** 2 / np.bincount(group).clip(1)) / sample.m
    return {
        **{kind: column.kind == kind for kind in ("ordered", "binary", "categorical")},
        "transformed": column.is_transformed,
        "levels": np.log(len(shares) / 30) / 2,
        "levels a row": np.log(len(shares) / sample.m) / 2,
        "mode": np.log(shares.max()) / 3,
        "spike at an end": max(shares[0], shares[-1]),
        "range": np.log(np.ptp(x) / 6 + 0.1),
        "unevenness": np.log(len(shares) * shares @ shares),
        "distortion": np.log(1.001 - np.mean(x * column.values)) / 4,
        **{f"{name} skew": np.arcsinh(abs(np.mean(shapes[name] ** 3))) for name in ("raw", "noise")},
        **{f"{name} kurtosis": np.log(np.mean(shapes[name] ** 4) / 3 + 1e-3) for name in ("raw", "noise")},
        **{f"{name} entropy": squashed(5 * entropies(values)) for name, values in shapes.items()},
        "information": np.arcsinh(information(1 - fit.variance)),
        "unexplained": np.log(fit.variance) / 5,
        "regressors": np.log1p(fit.p) / 2,
        "sinusoids": np.log1p(len(fit.sinusoids)) / 2,
        "parents": np.log1p(sample.graph[:, j].sum()),
        "children": np.log1p(sample.graph[j].sum()),
        "gain over Gaussian": squashed(30 * non_gaussian) * (column.kind == "continuous"),
        "missing": 1 - observed.mean(),
        "autocorrelation": table.autocorrelation[j],
        "between groups": between_groups,
        "target": table.targets[:, j].any(),
    }


def of_table(sample: Subsample) -> Statistics:
    """Return what holds for the whole table. Its sizes are capped near the largest that the network has seen."""
    found, table, (n, d) = sample.found, sample.table, sample.table.observed.shape
    return {
        "rows": np.log(min(n, 20_000) / 500),
        "columns": np.log(min(d, 40) / 8),
        "flexible": found.flexible,
        "shared variance": found.shared,
        "density": sum(fit.parents.bit_count() for fit in found.ordering.fits) / d / 2,
        "odds of shared variance": squashed((found.odds_of_shared or 0) / 4),
        "has groups": table.group is not None,
        "has time": table.has_time,
        "local optimum": found.ordering.is_local_optimum,
        "has environments": table.environment.any(),
        "mean autocorrelation": table.autocorrelation.mean(),
        "groups": 0 if table.group is None else np.log(table.group.max() + 1) / 3,
    }
