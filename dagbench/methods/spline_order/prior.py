"""The prior: random tables with known graphs, from which the network learns what the search's evidence is worth.

A table is drawn in three steps: a graph, a structural equation for each node, and the way in which its rows came to
be recorded. Some tables keep the textbook's assumptions, and the others break several at once, as measured ones do.
Nothing here is shared with the benchmark's generators.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy import signal, special

from dagbench.data.samples import Samples


def z(x: np.ndarray) -> np.ndarray:
    return (x - x.mean(0)) / (x.std(0) + 1e-12)


class Simulation:
    """One random table. Each flaw has a rate, which is the share of the nodes that have it."""

    def __init__(self, rng: Generator) -> None:
        self.rng, self.is_measured = rng, rng.random() < 0.6
        self.shown = round(self.log_uniform(*[(1.9, 2.1), (2.5, 5.5), (5.5, 13), (13, 30)][rng.choice(4, p=[0.3, 0.37, 0.305, 0.025])]))
        self.n = round(self.log_uniform(*[(20, 150), (150, 2000), (2000, 15000)][rng.choice(3, p=[0.13, 0.83, 0.04])]))
        self.d = self.shown + rng.binomial(self.shown + 2, 0.5 * self.rate(0.55, 0.06))
        self.curved, self.joint = rng.choice([0, rng.random(), 1, 1]), rng.choice([0, 0, rng.random(), 1])
        self.wiggly = rng.random() ** 3 / 2 if self.is_measured else rng.choice([rng.random(), 1])
        self.non_gaussian = rng.choice([0, rng.random(), 1]) if self.is_measured or rng.random() < 0.6 else 0
        self.designed, self.derived = self.rate(0.95, 0.05) ** 0.5, 0.3 * self.rate(0.2, 0.02)
        self.heteroscedastic, self.distorted = self.rate(0.6), self.rate(0.85, 0.18)
        self.error, self.confounded, self.cancelled = self.rate(0.5, 0.13), self.rate(0.45, 0.13), self.rate(0.03, 0.06)
        self.in_time, self.clustered = self.rate(0.2, 0.1), self.rate(0.15, 0.03)
        self.categorical = 0.5 * self.rate(0.15, 0.04)
        self.distortion = rng.integers(7) if self.happens(0.15 if self.is_measured else 0.7) else None  # if all columns have the same one
        self.signal, self.spread = rng.normal(0.1 if self.is_measured else 0.6, 0.7), rng.uniform(0.1, 0.5 + self.is_measured / 2)
        self.has_units = not self.is_measured and self.happens(0.4)  # children see their parents' own scales
        self.noise_spread = rng.choice([0, 0, rng.uniform(0, 0.6)])  # of the logs of their noises' deviations
        self.positive = rng.choice([0.5, 0.85]) if self.is_measured else 0.5
        self.unit = rng.integers(round(self.log_uniform(3, self.n / 3)), size=self.n)
        self.period, self.memory = self.log_uniform(4, 4 * self.n), rng.uniform(0.3, 0.98)
        self.has_season, self.values_persist = rng.random(2) < 0.4
        self.factor, self.nominal = 0, np.zeros(self.d, dtype=bool)  # a node with many children; the categories
        self.environments = rng.integers(2, 8) if self.n > 150 and rng.random() < 0.07 else 1
        self.environment = np.arange(self.n) * self.environments // self.n
        self.targets = rng.integers(self.d, size=self.environments)  # of each environment but the first

    def log_uniform(self, low: float, high: float) -> float:
        return np.exp(self.rng.uniform(np.log(low), np.log(high)))

    def happens(self, probability: float) -> bool:
        return self.rng.random() < probability

    def rate(self, if_measured: float, otherwise: float = 0.08) -> float:
        """Return 0, unless the table has the flaw, which it does with one of these probabilities."""
        return min(self.rng.uniform(0.1, 1.3), 1) * self.happens(if_measured if self.is_measured else otherwise)

    def graph(self) -> np.ndarray:
        """Return an upper-triangular DAG, which may have hubs, and several inputs that nothing causes."""
        rng, d = self.rng, self.d
        graph, mean_parents = np.zeros((d, d), dtype=bool), self.log_uniform(0.6, 2.6) * rng.choice([1, 0.15], p=[0.95, 0.05])
        popularity = rng.gamma(rng.choice([0.3, 1.5, 50]) if self.is_measured else rng.choice([1, 50, 50]), size=d) + 1e-3
        inputs = rng.integers(1, max(2, 2 * d // 3 + 1)) if self.happens(0.5 * self.is_measured) else 1
        for j in range(inputs, d):
            count = min(j, rng.poisson(mean_parents * (0.4 + 1.2 * j / d)) + (d < 5 and self.happens(0.7)))
            graph[rng.choice(j, count, replace=False, p=popularity[:j] / popularity[:j].sum()), j] = True
        if self.happens(0.4 * self.is_measured):  # the table was gathered to explain one or two outcomes
            for j in range(max(d - rng.integers(1, 3), inputs), d):
                graph[:j, j] |= rng.random(j) < rng.uniform(0.3, 0.9) * min(1, 10 / d)
        if self.happens(0.15 * self.is_measured) and d > 3:  # several columns reflect one quantity
            factor = rng.integers(d // 2)
            for j in np.flatnonzero((np.arange(d) > factor) & (rng.random(d) < 0.7)):
                graph[:, j] &= rng.random(d) < 0.3
                graph[factor, j] = True
            self.signal, self.factor = self.signal + rng.uniform(0, 1.2), factor
        return graph

    def noise(self, non_gaussian: float) -> np.ndarray:
        """Return standardised noise, which may be flat, skewed, heavy-tailed or a mixture."""
        rng, n = self.rng, self.n
        match rng.integers(4) if self.happens(non_gaussian) else None:
            case 0:
                return z(rng.beta(*rng.uniform(0.8, 3, 2), n))
            case 1:
                return z(rng.gamma(self.log_uniform(0.7, 12), size=n)) * rng.choice([-1, 1, 1])
            case 2:
                return z(rng.standard_t(rng.uniform(2.5, 8), n))
            case 3:
                component = rng.choice(3, n, p=rng.dirichlet([2, 2, 2]))
                return z(rng.normal(0, 1.3, 3)[component] + rng.uniform(0.3, 1.2, 3)[component] * rng.standard_normal(n))
        return rng.standard_normal(n)

    def input(self) -> np.ndarray:
        """Return a root such as a switch, a designed level, a year, an age or a size."""
        rng, kind = self.rng, self.rng.choice(4, p=[0.23, 0.27, 0.2, 0.3])
        if kind == 2:
            return self.noise(1)
        if kind == 3:
            size = rng.gamma(self.log_uniform(0.8, 10), size=self.n) ** rng.uniform(1, 1.5)
            return z(np.round(size / size.std() * self.log_uniform(1.5, 15)) if self.happens(0.5) else size)
        count = 2 if kind == 0 else round(self.log_uniform(3, 60))
        levels = np.arange(count) if self.happens(0.7) else rng.exponential(size=count).cumsum()
        return z(rng.choice(levels, self.n, p=rng.dirichlet(np.full(count, rng.choice([3, 200])))))

    def curve(self, x: np.ndarray) -> np.ndarray:
        """Return a random function of a standardised x: wiggly, saturating, hinged, exponential or quadratic."""
        rng, x = self.rng, x.clip(-5, 5)
        if self.happens(self.wiggly):
            return z(np.cos(np.outer(x, rng.normal(0, self.log_uniform(0.6, 2), 8)) + rng.uniform(0, 7, 8)) @ rng.normal(size=8))
        if self.is_measured and self.happens(0.35):  # diminishing returns, from the least value on
            return z(1 / (x - x.min() + self.log_uniform(0.2, 3)) if self.happens(0.5) else np.exp(-self.log_uniform(0.3, 2) * x))  * -1
        shifted, side = x - rng.normal(0, 0.7), rng.choice([-1, 1])
        curves = np.tanh(rng.uniform(0.5, 2) * shifted), np.logaddexp(0, 2 * side * shifted), np.exp(side * rng.uniform(0.2, 0.8) * x)
        return z([*curves, x + side * rng.uniform(0.1, 0.6) * x**2][rng.integers(4)])

    def effect(self, parents: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return a standardised function of standardised (n, p) parents: additive, or with interactions."""
        rng, p = self.rng, len(weights)
        if not self.happens(self.joint * self.curved):
            return z(np.column_stack([self.curve(x) if self.happens(self.curved) else x for x in parents.T]) @ weights)
        match rng.integers(1 if self.is_measured else 0, 4):
            case 0:  # a steep function of one weighted sum, which may switch many times
                index = np.outer(z(parents @ weights), rng.normal(0, self.log_uniform(0.7, 3), 10))
                return z(np.tanh(self.log_uniform(0.3, 4) * np.sin(index + rng.uniform(0, 7, 10)) @ rng.normal(size=10)))
            case 1:
                return z(np.prod(parents[:, :3].clip(-3, 3) + rng.normal(0, 2, min(p, 3)), 1) + parents[:, 3:] @ weights[3:])
        phases = parents @ rng.normal(0, self.log_uniform(0.3, 0.7 + self.wiggly), (p, 24)) + rng.uniform(0, 7, 24)
        return z(np.cos(phases) @ rng.normal(size=24))

    def shared_noise(self, noise: np.ndarray) -> np.ndarray:
        """Return the noise with what rows have in common: their unit's level, a season or a trend, and the past."""
        rng = self.rng
        if self.happens(self.clustered):
            noise = z(noise + rng.uniform(0.3, 2) * rng.standard_normal(self.n)[self.unit])
        if self.happens(self.in_time) and self.has_season:
            noise = z(noise + rng.normal(0, 1.5) * z(np.sin(2 * np.pi * np.arange(self.n) / self.period + rng.normal())))
        return noise

    def persistent(self, x: np.ndarray) -> np.ndarray:
        is_persistent = not self.has_season and self.happens(1.5 * self.in_time)
        return z(signal.lfilter([1], [1, -self.memory], x - x.mean())) * x.std() if is_persistent else x

    def node(self, j: int, parents: np.ndarray, hidden_causes: np.ndarray) -> np.ndarray:
        """Return the values of node j, given those of its (n, p) parents."""
        rng, p = self.rng, parents.shape[1]
        is_input = not p and self.happens(self.designed)
        noise = self.input() if is_input else self.noise(self.non_gaussian)
        if p > 1 and self.happens(self.derived):  # a sum, a product or a ratio
            sizes = np.exp(rng.uniform(0.05, 0.3) * z(parents).clip(-4, 4)) if self.happens(0.5) else 6 + z(parents).clip(-4, 4)
            return z(sizes.sum(1) if self.happens(0.4) else np.prod(sizes ** rng.choice([1, 1, -1, -2], p), 1)) + self.log_uniform(1e-4, 0.03) * noise
        if not p and self.happens(self.clustered):  # a trait of the unit
            return z(noise[self.unit])
        if p and self.happens(self.heteroscedastic):
            weights = self.rng.normal(size=p)
            noise = z(noise * np.exp(rng.uniform(0.1, 0.9) * z(z(parents) @ weights).clip(-2.2, 2.2)))
        loadings = rng.normal(0, 1, hidden_causes.shape[1]) * (rng.random(hidden_causes.shape[1]) < 0.4 * self.confounded)
        if is_input:  # inputs often vary together, or with time, and yet keep their distributions
            latent = self.persistent(self.shared_noise(rng.standard_normal(self.n) + hidden_causes @ loadings))
            noise = np.sort(noise)[np.argsort(np.argsort(latent))]
        else:
            noise = self.shared_noise(noise + hidden_causes @ loadings)
            noise = noise if self.values_persist else self.persistent(noise)
        weights = rng.uniform(0.3, 1, p) ** (1 + self.is_measured) * np.where(rng.random(p) < self.positive, 1, -1)
        if self.has_units:
            noise = noise * np.exp(rng.normal(0, self.noise_spread))
        if not p:
            effect = 0 * noise
        elif self.has_units and not self.curved:
            effect = parents @ weights * np.exp(self.signal / 2 + 0.3)
        else:
            effect = self.effect(z(parents), weights) * np.exp(rng.normal(self.signal, self.spread)) * p**0.25
        if p and self.happens(self.heteroscedastic * self.is_measured / 2):  # noise that grows with the mean
            noise = z(noise * np.exp(rng.uniform(0.1, 0.5) * z(effect).clip(-2.5, 2.5)))
        x = effect + noise
        if p and self.happens(0.2 * self.is_measured):  # a positive amount, whose noise is a factor
            x = (z(effect) - z(effect).min() + self.log_uniform(0.05, 4)) * np.exp(self.log_uniform(0.08, 0.7) * z(noise).clip(-4, 4))
        for e in np.flatnonzero(self.targets[1:] == j) + 1:  # a hard or a soft intervention
            x = np.where(self.environment == e, rng.integers(2) * effect + rng.normal(0, 1.5) + rng.uniform(0.3, 2) * noise, x)
        return self.persistent(x) if self.values_persist and not is_input else x

    def recorded(self, x: np.ndarray) -> np.ndarray:
        """Return what an instrument or a form makes of a standardised quantity."""
        rng, x = self.rng, x.clip(-5, 5)
        match rng.choice(7, p=[0.36, 0.13, 0.16, 0.11, 0.07, 0.09, 0.08]) if self.distortion is None else self.distortion:
            case 0:  # skewed
                return np.exp(rng.uniform(0.15, 1.1) * x * rng.choice([1, 1, 1, -1]))
            case 1:  # yes or no
                return 1.0 * (x > np.quantile(x, rng.uniform(0.35, 0.88)))
            case 2:  # a rating, or coarsely rounded
                if self.happens(0.5):
                    return np.round(x * rng.uniform(0.7, 4)).clip(-rng.integers(1, 9), rng.integers(1, 9))
                return 1.0 * np.searchsorted(np.quantile(x, rng.dirichlet(np.full(rng.integers(3, 8), rng.choice([3, 3, 3, 400]))).cumsum()[:-1]), x)
            case 3:  # a count
                return 1.0 * rng.poisson(np.exp(rng.uniform(-0.5, 3) + rng.uniform(0.3, 1.1) * x))
            case 4:  # capped
                return np.minimum(x, np.quantile(x, rng.uniform(0.55, 0.97)))
            case 5:  # a spike at zero
                amount = np.exp(rng.uniform(0.3, 1) * (x + rng.uniform(0, 1.5) * rng.standard_normal(self.n)))
                return amount * (x + rng.uniform(0, 1.5) * rng.standard_normal(self.n) > rng.uniform(-1.5, 1))
        return special.expit(rng.uniform(1, 2.5) * x + rng.normal()) if self.happens(0.6) else np.sinh(rng.uniform(0.5, 1.3) * x)

    def category(self, parents: np.ndarray) -> np.ndarray:
        """Return a draw from a multinomial logit of the parents, with a random number standing for each category."""
        count, rng = self.rng.integers(3, 9), self.rng
        utilities = z(parents).clip(-3, 3) @ rng.normal(0, self.log_uniform(0.4, 3), (parents.shape[1], count)) + rng.normal(0, 1, count)
        return z(rng.normal(size=count)[np.argmax(utilities + rng.gumbel(size=(self.n, count)), axis=1)])

    def columns(self, graph: np.ndarray) -> np.ndarray:
        """Return the (n, d) recorded values. A child sees either its parent's true value or the recorded one."""
        rng, (true, shown) = self.rng, np.zeros((2, self.n, self.d))
        hidden_causes = rng.standard_normal((self.n, rng.integers(1, self.d // 2 + 2)))
        for j, is_parent in enumerate(graph.T):
            parents = true[:, is_parent]
            if is_parent.sum() > 1 and self.happens(self.cancelled):  # the first parent's paths nearly cancel
                parents[:, 1:] -= np.outer(z(parents[:, 0]), z(parents[:, 0]) @ parents[:, 1:] / self.n)
                parents[:, 0] = parents[:, 1]
            x = self.node(j, parents, hidden_causes)
            if self.happens(self.categorical):
                x, self.nominal[j] = self.category(parents), True
            true[:, j] = shown[:, j] = x
            if len(np.unique(x)) > 0.9 * self.n:
                if self.happens(self.error):
                    shown[:, j] += x.std() * self.error * rng.uniform(0.1, 0.7) * self.noise(0.3)
                if self.happens(self.distorted * (1 if is_parent.any() or not self.is_measured else 0.6)):
                    shown[:, j] = z(self.recorded(z(shown[:, j])))
                    true[:, j] = shown[:, j] if self.happens(0.4 if self.distortion is None else self.distortion % 2 * 0.2) else x
        return shown

    def table(self) -> tuple[Samples, np.ndarray]:
        """Return the samples and their true graph, in which a path through hidden nodes is an edge."""
        rng, graph = self.rng, self.graph()
        X, early = self.columns(graph), np.linspace(2, 1, self.d)
        early[self.factor] *= 1 + 10 * (self.factor > 0)
        hidden = rng.choice(self.d, self.d - self.shown, replace=False, p=early / early.sum())
        for h in hidden:
            graph |= np.outer(graph[:, h], graph[h])
        kept = np.setdiff1d(np.arange(self.d), hidden)
        targets = [[], *([int(j)] for j in self.targets[1:])] if self.happens(0.6) else [None] * self.environments
        samples = replace(Samples.of(X if self.has_units and self.happens(0.6) else z(X)), environment=self.environment, targets=targets)
        samples = replace(samples, kinds=["categorical" if is_nominal else "continuous" for is_nominal in self.nominal])
        return self.with_knowledge(self.as_gathered(samples.columns(kept)), graph[np.ix_(kept, kept)])

    def as_gathered(self, samples: Samples) -> Samples:
        """Return the samples with categories, stray and missing cells, and with selected, sorted or shuffled rows."""
        rng, X = self.rng, samples.X.copy()
        n, d = X.shape
        is_number, rows = np.array(samples.kinds) == "continuous", np.arange(n)
        if n > 60 and self.rate(0.2, 0.06):
            score = z(X[:, rng.integers(d)]) + rng.choice([0.01, 0.7]) * rng.standard_normal(n)
            rows = rows[np.argsort(np.argsort(score * rng.choice([-1, 1]))) > rng.uniform(0.1, 0.55) * n]
            rows = rows if len(rows) > 20 else np.arange(n)
        if self.rate(0.15):
            is_stray = (rng.random((n, d)) < self.log_uniform(0.001, 0.02)) | (rng.random((n, 1)) < rng.choice([0, 0.01]))
            X += is_stray * is_number * X.std(0) * rng.normal(0, rng.uniform(2, 9), (n, d))
        if n > 60 and self.rate(0.15, 0.14):
            share = rng.uniform(0.02, 0.2) if self.happens(0.5) else rng.uniform(0.05, 0.95, d) * (rng.random(d) < 0.3)
            depends_on = special.expit(rng.choice([0, 0, 3, 50]) * z(X)[:, rng.integers(d, size=d)])
            X[(rng.random((n, d)) < 2 * share * depends_on) & (np.arange(n) > 9)[:, None]] = np.nan
        if self.clustered and self.happens(0.5):
            rows = rows[np.argsort(self.unit[rows], kind="stable")]
        elif self.happens(0.1):
            rows = rng.permutation(rows) if self.in_time else rows[np.argsort(X[rows, -1] + rng.normal(0, 1, len(rows)))]
        group = self.unit if self.happens(0.5 if self.clustered else 0.02) else None
        time = np.arange(n) if self.happens(0.3 if self.in_time else 0.01) else None
        return replace(samples, X=X, group=group, time=time).rows(rows)

    def with_knowledge(self, samples: Samples, graph: np.ndarray) -> tuple[Samples, np.ndarray]:
        """Return the samples, now and then with some true background knowledge, and the graph."""
        if self.happens(0.08):
            tier = np.cumsum(self.rng.random(len(graph)) < 0.25)
            required = graph & (self.rng.random(graph.shape) < self.rng.choice([0, 0.3]))
            samples = replace(samples, allowed=samples.allowed & (tier[:, None] <= tier), required=required)
        return samples, graph
