"""The prior: random tables with known graphs, from which the network learns what the search's evidence is worth.

A table is drawn in three steps: a graph, a structural equation for each node, and the way in which its rows were
gathered. There are three families of tables. Nothing here is shared with the benchmark's generators.

- `mixed` tables are mostly small, as the search is quick on those. Six in ten imitate measured tables, and break
  several assumptions at once.
- `one flaw` tables are larger, and show the mark that a single broken assumption leaves on a whole graph.
- `sparse` tables are small, and often linear and sound, so that they show what an independence is worth.
"""

from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.random import Generator
from scipy import signal, special

from dagbench.data.samples import Samples

Family = Literal["mixed", "one flaw", "sparse"]
COLUMNS = {(1.9, 2.1): 0.3, (2.5, 5.5): 0.37, (5.5, 13): 0.305, (13, 30): 0.025}  # ranges, with their probabilities
ROWS = {(20, 150): 0.13, (150, 2000): 0.83, (2000, 15000): 0.04}
FLAWS = {  # the probability of each in a table that imitates a measured one, in another, and as the one flaw
    "hidden nodes": (0.55, 0.06, 0.04),
    "designed inputs": (0.95, 0.05, 0.04),
    "derived columns": (0.2, 0.02, 0),
    "heteroscedastic": (0.6, 0.08, 0.04),
    "distorted": (0.85, 0.18, 0.28),
    "inexact": (0.5, 0.13, 0.2),
    "confounded": (0.45, 0.13, 0.12),
    "cancelled": (0.03, 0.06, 0.04),
    "in time": (0.2, 0.1, 0.08),
    "clustered": (0.15, 0.03, 0.02),
    "categories": (0.15, 0.04, 0.05),
    "selection": (0.2, 0.06, 0.02),
    "stray cells": (0.15, 0.08, 0.03),
    "gaps": (0.15, 0.14, 0.04),
}
SPARSE_FLAWS = {"none": 0.56, "gaps": 0.16, "in time": 0.14, "selection": 0.04, "distorted": 0.06, "clustered": 0.04}
DISTORTIONS = {"skewed": 0.36, "binary": 0.13, "rating": 0.16, "count": 0.11, "capped": 0.07, "zeros": 0.09, "S": 0.08}


def z(x: np.ndarray) -> np.ndarray:
    """Return x standardised."""
    return (x - x.mean(0)) / (x.std(0) + 1e-12)


class Simulation:
    """One random table, of n rows and d nodes, of which some are hidden."""

    def __init__(self, rng: Generator, family: Family) -> None:
        self.rng, self.family, self.flaw = rng, family, ""
        self.is_measured = family == "mixed" and self.happens(0.6)
        if family == "one flaw":
            self.flaw = self.one_of({name: chances[2] for name, chances in FLAWS.items()})
            self.shown, self.n = round(self.log_uniform(7, 18)), round(self.log_uniform(300, 2000))
        elif family == "sparse":
            self.flaw = self.one_of(SPARSE_FLAWS)
            self.shown, self.n = round(self.log_uniform(2.5, 6.5)), round(self.log_uniform(80, 2000))
        else:
            self.shown = round(self.log_uniform(*self.one_of(COLUMNS)))
            self.n = round(self.log_uniform(*self.one_of(ROWS)))
        self.d = self.shown + rng.binomial(self.shown + 2, 0.5 * self.rate("hidden nodes"))

        # The share of the nodes, or of the edges, that have each property
        self.curved = rng.choice([0, rng.random(), 1, 1]) * (family != "sparse" or self.happens(0.4))
        self.interacting = rng.choice([0, 0, rng.random(), 1])
        self.wiggly = rng.random() ** 3 / 2 if self.is_measured else rng.choice([rng.random(), 1])
        self.non_gaussian = rng.choice([0, rng.random(), 1]) if self.is_measured or self.happens(0.6) else 0
        self.designed, self.derived = self.rate("designed inputs") ** 0.5, 0.3 * self.rate("derived columns")
        self.heteroscedastic, self.distorted = self.rate("heteroscedastic"), self.rate("distorted")
        self.inexact, self.confounded = self.rate("inexact"), self.rate("confounded")
        self.cancelled, self.in_time = self.rate("cancelled"), self.rate("in time")
        self.clustered, self.categorical = self.rate("clustered"), 0.5 * self.rate("categories")

        has_one_distortion = self.happens(0.15 if self.is_measured else 0.7)
        self.distortion = list(DISTORTIONS)[rng.integers(len(DISTORTIONS))] if has_one_distortion else None
        self.signal = rng.normal(0.1 if self.is_measured else 0.6, 0.7)  # the mean log of an effect over its noise
        self.signal_spread = rng.uniform(0.1, 0.5 + self.is_measured / 2)
        self.has_units = not self.is_measured and self.happens(0.4)  # children see their parents' own scales
        self.noise_spread = rng.choice([0, 0, rng.uniform(0, 0.6)])  # of the logs of their noises' deviations
        self.positive = rng.choice([0.5, 0.85]) if self.is_measured else 0.5  # the share of the weights
        self.unit = rng.integers(round(self.log_uniform(3, self.n / 3)), size=self.n)  # such as each row's patient
        self.period, self.persistence = self.log_uniform(4, 4 * self.n), rng.uniform(0.3, 0.98)
        self.has_season, self.values_persist = rng.random(2) < 0.4  # otherwise only the noises persist
        self.environments = rng.integers(2, 8) if self.n > 150 and self.happens(0.07) else 1
        self.environment = np.arange(self.n) * self.environments // self.n
        self.targets = rng.integers(self.d, size=self.environments)  # the first environment's is not used
        self.factor = 0  # a node that many columns reflect, if there is one
        self.is_category = np.zeros(self.d, dtype=bool)

    def log_uniform(self, low: float, high: float) -> float:
        return np.exp(self.rng.uniform(np.log(low), np.log(high)))

    def one_of[T](self, probabilities: dict[T, float]) -> T:
        return list(probabilities)[self.rng.choice(len(probabilities), p=list(probabilities.values()))]

    def happens(self, probability: float) -> bool:
        return self.rng.random() < probability

    def rate(self, flaw: str) -> float:
        """Return the random share of the nodes that have a flaw, which is 0 in a table without it."""
        if self.flaw:
            return min(self.rng.uniform(0.3, 1.6), 1) * (flaw == self.flaw)
        return min(self.rng.uniform(0.1, 1.3), 1) * self.happens(FLAWS[flaw][0 if self.is_measured else 1])

    def table(self) -> tuple[Samples, np.ndarray]:
        """Return the samples and their true graph, in which a path through hidden nodes is an edge."""
        rng, graph = self.rng, self.graph()
        X, chances = self.columns(graph), np.linspace(2, 1, self.d)  # early nodes and factors are hidden more often
        chances[self.factor] *= 1 + 10 * (self.factor > 0)
        hidden = rng.choice(self.d, self.d - self.shown, replace=False, p=chances / chances.sum())
        for h in hidden:
            graph |= np.outer(graph[:, h], graph[h])
        shown = np.setdiff1d(np.arange(self.d), hidden)
        targets: list[list[int] | None] = [None] * self.environments
        if self.happens(0.6):  # they are known
            targets = [[], *([int(j)] for j in self.targets[1:])]
        samples = Samples.of(X if self.has_units and self.happens(0.6) else z(X))
        kinds = np.where(self.is_category, "categorical", "continuous").tolist()
        samples = replace(samples, kinds=kinds, environment=self.environment, targets=targets)
        samples, graph = self.gathered(samples.columns(shown)), graph[np.ix_(shown, shown)]
        if self.happens(0.08):  # some true background knowledge
            tier = np.cumsum(rng.random(len(graph)) < 0.25)
            required = graph & (rng.random(graph.shape) < rng.choice([0, 0.3]))
            samples = replace(samples, allowed=samples.allowed & (tier[:, None] <= tier), required=required)
        return samples, graph

    def graph(self) -> np.ndarray:
        """Return an upper-triangular DAG, which may have hubs, and several inputs that nothing causes."""
        rng, d, graph = self.rng, self.d, np.zeros((self.d, self.d), dtype=bool)
        if self.family == "sparse":
            return np.triu(rng.random((d, d)) < rng.uniform(0.7, 2.1) / d, 1)
        mean_parents = self.log_uniform(0.6, 2.6) * self.one_of({1: 0.95, 0.15: 0.05})
        popularity = rng.gamma(rng.choice([0.3, 1.5, 50] if self.is_measured else [1, 50, 50]), size=d) + 1e-3
        inputs = rng.integers(1, max(2, 2 * d // 3 + 1)) if self.happens(0.5 * self.is_measured) else 1
        for j in range(inputs, d):
            count = min(j, rng.poisson(mean_parents * (0.4 + 1.2 * j / d)) + (d < 5 and self.happens(0.7)))
            graph[rng.choice(j, count, replace=False, p=popularity[:j] / popularity[:j].sum()), j] = True
        if self.happens(0.4 * self.is_measured):  # the table was gathered to explain one or two outcomes
            for j in range(max(d - rng.integers(1, 3), inputs), d):
                graph[:j, j] |= rng.random(j) < rng.uniform(0.3, 0.9) * min(1, 10 / d)
        if self.happens(0.15 * self.is_measured) and d > 3:  # several columns reflect one quantity
            self.factor = rng.integers(d // 2)
            for j in np.flatnonzero((np.arange(d) > self.factor) & (rng.random(d) < 0.7)):
                graph[:, j] &= rng.random(d) < 0.3
                graph[self.factor, j] = True
            self.signal += rng.uniform(0, 1.2)
        return graph

    def columns(self, graph: np.ndarray) -> np.ndarray:
        """Return the (n, d) recorded values. A child sees either its parent's true value or the recorded one."""
        rng, (seen, recorded) = self.rng, np.zeros((2, self.n, self.d))
        hidden_causes = rng.standard_normal((self.n, rng.integers(1, self.d // 2 + 2)))
        for j, is_parent in enumerate(graph.T):
            parents = seen[:, is_parent]
            if is_parent.sum() > 1 and self.happens(self.cancelled):  # the first parent only undoes its other paths
                parents[:, 1:] -= np.outer(z(parents[:, 0]), z(parents[:, 0]) @ parents[:, 1:] / self.n)
                parents[:, 0] = parents[:, 1]
            x = self.node(j, parents, hidden_causes)
            if self.happens(self.categorical):
                x, self.is_category[j] = self.category(parents), True
            seen[:, j] = recorded[:, j] = x
            if len(np.unique(x)) <= 0.9 * self.n:  # levels are recorded as they are
                continue
            if self.happens(self.inexact):
                recorded[:, j] += x.std() * self.inexact * rng.uniform(0.1, 0.7) * self.noise(0.3)
            if self.happens(self.distorted * (1 if is_parent.any() or not self.is_measured else 0.6)):
                recorded[:, j] = z(self.distort(z(recorded[:, j]).clip(-5, 5)))
                if self.happens({None: 0.4, "binary": 0.2, "count": 0.2, "zeros": 0.2}.get(self.distortion, 0)):
                    seen[:, j] = recorded[:, j]
        return recorded

    def node(self, j: int, parents: np.ndarray, hidden_causes: np.ndarray) -> np.ndarray:
        """Return the values of node j, given those of its (n, p) parents."""
        rng, p, causes = self.rng, parents.shape[1], hidden_causes.shape[1]
        is_input = not p and self.happens(self.designed)
        noise = self.input() if is_input else self.noise(self.non_gaussian)
        if p > 1 and self.happens(self.derived):
            return self.formula(z(parents).clip(-4, 4)) + self.log_uniform(1e-4, 0.03) * noise
        if not p and self.happens(self.clustered):  # a trait of the unit
            return z(noise[self.unit])
        if p and self.happens(self.heteroscedastic):
            driver = z(z(parents) @ rng.normal(size=p)).clip(-2.2, 2.2)
            noise = z(noise * np.exp(rng.uniform(0.1, 0.9) * driver))
        confounding = hidden_causes @ (rng.normal(0, 1, causes) * (rng.random(causes) < 0.4 * self.confounded))
        if is_input:  # inputs often vary together, or with time, and yet keep their distributions
            latent = self.persistent(self.with_shared_levels(rng.standard_normal(self.n) + confounding))
            noise = np.sort(noise)[np.argsort(np.argsort(latent))]
        else:
            noise = self.with_shared_levels(noise + confounding)
            noise = noise if self.values_persist else self.persistent(noise)

        weights = rng.uniform(0.3, 1, p) ** (1 + self.is_measured) * np.where(rng.random(p) < self.positive, 1, -1)
        if self.has_units:
            noise = noise * np.exp(rng.normal(0, self.noise_spread))
        if not p or (self.has_units and not self.curved):
            effect = parents @ weights * np.exp(self.signal / 2 + 0.3)
        else:
            effect = self.mechanism(z(parents), weights) * np.exp(rng.normal(self.signal, self.signal_spread)) * p**0.25
        if p and self.happens(self.heteroscedastic * self.is_measured / 2):  # noise that grows with the mean
            noise = z(noise * np.exp(rng.uniform(0.1, 0.5) * z(effect).clip(-2.5, 2.5)))
        x = effect + noise
        if p and self.happens(0.2 * self.is_measured):  # a positive amount, whose noise is a factor
            mean = z(effect) - z(effect).min() + self.log_uniform(0.05, 4)
            x = mean * np.exp(self.log_uniform(0.08, 0.7) * z(noise).clip(-4, 4))
        for e in np.flatnonzero(self.targets[1:] == j) + 1:  # a hard or a soft intervention
            intervened = rng.integers(2) * effect + rng.normal(0, 1.5) + rng.uniform(0.3, 2) * noise
            x = np.where(self.environment == e, intervened, x)
        return self.persistent(x) if self.values_persist and not is_input else x

    def noise(self, non_gaussian: float) -> np.ndarray:
        """Return standardised noise, which with this probability is flat, skewed, heavy-tailed or a mixture."""
        rng, n = self.rng, self.n
        match rng.integers(4) if self.happens(non_gaussian) else None:
            case 0:
                return z(rng.beta(*rng.uniform(0.8, 3, 2), n))
            case 1:
                return z(rng.gamma(self.log_uniform(0.7, 12), size=n)) * rng.choice([-1, 1, 1])
            case 2:
                return z(rng.standard_t(rng.uniform(2.5, 8), n))
            case 3:
                part = rng.choice(3, n, p=rng.dirichlet([2, 2, 2]))
                return z(rng.normal(0, 1.3, 3)[part] + rng.uniform(0.3, 1.2, 3)[part] * rng.standard_normal(n))
        return rng.standard_normal(n)

    def input(self) -> np.ndarray:
        """Return a root such as a switch, a designed level, a year, an age or a size."""
        rng, kind = self.rng, self.one_of({"switch": 0.23, "levels": 0.27, "any": 0.2, "size": 0.3})
        if kind == "any":
            return self.noise(1)
        if kind == "size":
            size = rng.gamma(self.log_uniform(0.8, 10), size=self.n) ** rng.uniform(1, 1.5)
            return z(np.round(size / size.std() * self.log_uniform(1.5, 15)) if self.happens(0.5) else size)
        count = 2 if kind == "switch" else round(self.log_uniform(3, 60))
        levels = np.arange(count) if self.happens(0.7) else rng.exponential(size=count).cumsum()
        return z(rng.choice(levels, self.n, p=rng.dirichlet(np.full(count, rng.choice([3, 200])))))

    def curve(self, x: np.ndarray) -> np.ndarray:
        """Return a random function of a standardised x: wiggly, saturating, hinged, exponential or quadratic."""
        rng, x = self.rng, x.clip(-5, 5)
        if self.happens(self.wiggly):
            phases = np.outer(x, rng.normal(0, self.log_uniform(0.6, 2), 8)) + rng.uniform(0, 7, 8)
            return z(np.cos(phases) @ rng.normal(size=8))
        if self.is_measured and self.happens(0.35):  # diminishing returns
            if self.happens(0.5):
                return -z(1 / (x - x.min() + self.log_uniform(0.2, 3)))
            return -z(np.exp(-self.log_uniform(0.3, 2) * x))
        shifted, side = x - rng.normal(0, 0.7), rng.choice([-1, 1])
        curves = [np.tanh(rng.uniform(0.5, 2) * shifted), np.logaddexp(0, 2 * side * shifted)]
        curves += [np.exp(side * rng.uniform(0.2, 0.8) * x), x + side * rng.uniform(0.1, 0.6) * x**2]
        return z(curves[rng.integers(4)])

    def mechanism(self, parents: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return a standardised function of standardised (n, p) parents: additive, or with interactions."""
        rng, p = self.rng, len(weights)
        if not self.happens(self.interacting * self.curved):
            return z(np.column_stack([self.curve(x) if self.happens(self.curved) else x for x in parents.T]) @ weights)
        match rng.integers(1 if self.is_measured else 0, 4):
            case 0:  # a steep function of one weighted sum, which may switch many times
                phases = np.outer(z(parents @ weights), rng.normal(0, self.log_uniform(0.7, 3), 10))
                waves = self.log_uniform(0.3, 4) * np.sin(phases + rng.uniform(0, 7, 10))
                return z(np.tanh(waves @ rng.normal(size=10)))
            case 1:
                product = np.prod(parents[:, :3].clip(-3, 3) + rng.normal(0, 2, min(p, 3)), 1)
                return z(product + parents[:, 3:] @ weights[3:])
        phases = parents @ rng.normal(0, self.log_uniform(0.3, 0.7 + self.wiggly), (p, 24)) + rng.uniform(0, 7, 24)
        return z(np.cos(phases) @ rng.normal(size=24))

    def formula(self, parents: np.ndarray) -> np.ndarray:
        """Return a column that was computed from positive sizes: their sum, or their product or ratio."""
        sizes = np.exp(self.rng.uniform(0.05, 0.3) * parents) if self.happens(0.5) else 6 + parents
        if self.happens(0.4):
            return z(sizes.sum(1))
        return z(np.prod(sizes ** self.rng.choice([1, 1, -1, -2], sizes.shape[1]), 1))

    def category(self, parents: np.ndarray) -> np.ndarray:
        """Return a draw from a multinomial logit of the parents, with a random number standing for each category."""
        rng, count = self.rng, self.rng.integers(3, 9)
        slopes = rng.normal(0, self.log_uniform(0.4, 3), (parents.shape[1], count))
        utilities = z(parents).clip(-3, 3) @ slopes + rng.normal(0, 1, count)
        return z(rng.normal(size=count)[np.argmax(utilities + rng.gumbel(size=(self.n, count)), axis=1)])

    def with_shared_levels(self, noise: np.ndarray) -> np.ndarray:
        """Return the noise, perhaps with its unit's level, and with a season or, if the period is long, a trend."""
        if self.happens(self.clustered):
            noise = z(noise + self.rng.uniform(0.3, 2) * self.rng.standard_normal(self.n)[self.unit])
        if self.happens(self.in_time) and self.has_season:
            amplitude, phase = self.rng.normal(0, 1.5), self.rng.normal()
            noise = z(noise + amplitude * z(np.sin(2 * np.pi * np.arange(self.n) / self.period + phase)))
        return noise

    def persistent(self, x: np.ndarray) -> np.ndarray:
        """Return x, or in some tables the autoregressive series of the same variance whose innovations it is."""
        if self.has_season or not self.happens(1.5 * self.in_time):
            return x
        return z(signal.lfilter([1], [1, -self.persistence], x - x.mean())) * x.std()

    def distort(self, x: np.ndarray) -> np.ndarray:
        """Return what an instrument or a form makes of a standardised quantity."""
        rng = self.rng
        match self.distortion or self.one_of(DISTORTIONS):
            case "skewed":
                return np.exp(rng.uniform(0.15, 1.1) * x * rng.choice([1, 1, 1, -1]))
            case "binary":
                return 1.0 * (x > np.quantile(x, rng.uniform(0.35, 0.88)))
            case "rating" if self.happens(0.5):  # with even steps
                return np.round(x * rng.uniform(0.7, 4)).clip(-rng.integers(1, 9), rng.integers(1, 9))
            case "rating":
                shares = rng.dirichlet(np.full(rng.integers(3, 8), rng.choice([3, 3, 3, 400])))
                return 1.0 * np.searchsorted(np.quantile(x, shares.cumsum()[:-1]), x)
            case "count":
                return 1.0 * rng.poisson(np.exp(rng.uniform(-0.5, 3) + rng.uniform(0.3, 1.1) * x))
            case "capped":
                return np.minimum(x, np.quantile(x, rng.uniform(0.55, 0.97)))
            case "zeros":
                amount = np.exp(rng.uniform(0.3, 1) * (x + rng.uniform(0, 1.5) * rng.standard_normal(self.n)))
                return amount * (x + rng.uniform(0, 1.5) * rng.standard_normal(self.n) > rng.uniform(-1.5, 1))
        if self.happens(0.6):  # an S-shaped curve, or its inverse
            return special.expit(rng.uniform(1, 2.5) * x + rng.normal())
        return np.sinh(rng.uniform(0.5, 1.3) * x)

    def gathered(self, samples: Samples) -> Samples:
        """Return the samples, perhaps with selected, sorted or shuffled rows, and with stray or missing cells."""
        rng, X, (n, d), rows = self.rng, samples.X.copy(), samples.X.shape, np.arange(self.n)
        if n > 60 and self.rate("selection"):
            score = z(X[:, rng.integers(d)]) + rng.choice([0.01, 0.7]) * rng.standard_normal(n)
            is_selected = np.argsort(np.argsort(score * rng.choice([-1, 1]))) > rng.uniform(0.1, 0.55) * n
            rows = rows[is_selected] if is_selected.sum() > 20 else rows
        if self.rate("stray cells"):  # or whole rows
            is_stray = rng.random((n, d)) < self.log_uniform(0.001, 0.02)
            is_stray |= rng.random((n, 1)) < rng.choice([0, 0.01])
            X += is_stray * np.equal(samples.kinds, "continuous") * X.std(0) * rng.normal(0, rng.uniform(2, 9), (n, d))
        if n > 60 and self.rate("gaps"):  # in all columns or in a few, which may depend on some column
            share = rng.uniform(0.02, 0.2) if self.happens(0.5) else rng.uniform(0.05, 0.95, d) * (rng.random(d) < 0.3)
            propensity = special.expit(rng.choice([0, 0, 3, 50]) * z(X)[:, rng.integers(d, size=d)])
            X[(rng.random((n, d)) < 2 * share * propensity) & (np.arange(n) > 9)[:, None]] = np.nan
        if self.clustered and self.happens(0.5):
            rows = rows[np.argsort(self.unit[rows], kind="stable")]
        elif self.happens(0.1):  # a series in no order, or rows that are roughly sorted
            order = rng.permutation(len(rows)) if self.in_time else np.argsort(X[rows, -1] + rng.normal(size=len(rows)))
            rows = rows[order]
        group = self.unit if self.happens(0.5 if self.clustered else 0.02) else None
        time = np.arange(n) if self.happens(0.3 if self.in_time else 0.01) else None
        return replace(samples, X=X, group=group, time=time).rows(rows)
