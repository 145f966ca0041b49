"""Simulated data with the flaws of measured data. Each flaw has several forms, none from `dagbench.data.violations`.

A case is a function of a `Model` that gives samples. A seed has the same graph and mechanisms in every case.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import signal, special

from dagbench.data.samples import Samples, standardize

# A node's values from its index, its (n, p) standardised parents, their effect and its noise.
Equation = Callable[[int, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
SHAPES = [np.tanh, lambda x: np.sin(1.5 * x), lambda x: np.sqrt(1 + 2 * x**2), lambda x: x + np.sin(2 * x) / 2]


def shapes(rng: np.random.Generator, parents: np.ndarray) -> np.ndarray:
    """Return a weighted sum of one of the SHAPES for each parent."""
    effects = [standardize(SHAPES[rng.integers(len(SHAPES))](x + rng.uniform(-0.5, 0.5))) for x in parents.T]
    return (rng.uniform(0.5, 1.2, len(effects)) * rng.choice([-1, 1], len(effects))) @ effects


def sines(rng: np.random.Generator, parents: np.ndarray) -> np.ndarray:
    """Return a sum of twenty random sinusoids for each parent."""
    draws = [(rng.normal(0, 1.2, 20), rng.uniform(0, 2 * np.pi, 20), rng.normal(size=20)) for _ in parents.T]
    return 0.8 * sum(standardize(np.cos(np.outer(x, w) + b) @ a) for x, (w, b, a) in zip(parents.T, draws))


def bends(rng: np.random.Generator, parents: np.ndarray) -> np.ndarray:
    """Return a sum of a line, a tanh and a capped square for each parent."""
    a, b, c = rng.uniform(0.4, 1, (3, parents.shape[1])) * rng.choice([-1, 1], (3, parents.shape[1]))
    return parents @ (a / 2) + np.tanh(2 * parents) @ b + (parents**2).clip(max=9) @ (c / 3)


MECHANISMS = {"shapes": shapes, "sines": sines, "bends": bends}


@dataclass
class Model:
    """A random DAG with additive mechanisms. `third` lists the third of its nodes that some cases alter."""

    seed: int
    mechanism: str
    d: int = 15
    degree: float = 3
    n: int = 1000

    def __post_init__(self) -> None:
        self.rng = np.random.default_rng([self.seed, 0])
        self.order = self.rng.permutation(self.d)
        rank = np.argsort(self.order)
        self.truth = (self.rng.random((self.d, self.d)) < self.degree / (self.d - 1)) & (rank[:, None] < rank)
        self.third = self.rng.permutation(self.d)[: self.d // 3]

    def solve(self, equation: Equation = lambda j, parents, effect, noise: effect + noise) -> np.ndarray:
        """Return (n, d) samples, in which each node is its `equation`, standardised."""
        X = np.empty((self.n, self.d))
        for j in self.order:
            rng, parents = np.random.default_rng([self.seed, 1, j]), X[:, self.truth[:, j]]
            effect = MECHANISMS[self.mechanism](rng, parents) if parents.size else np.zeros(self.n)
            X[:, j] = standardize(equation(j, parents, effect, rng.uniform(0.4, 0.8) * rng.standard_normal(self.n)))
        return X

    def with_noise(self, changed: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Return samples in which each noise is `changed`, but keeps its variance."""
        return self.solve(lambda j, parents, effect, noise: effect + noise.std() * standardize(changed(noise)))

    def with_scale(self, scale: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """Return samples in which each noise is multiplied by `scale(parents, effect)`."""
        return self.solve(lambda j, parents, f, noise: f + noise * (scale(parents, f) if parents.size else 1))

    def with_third(self, draw: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """Return samples in which a third of the nodes are `draw(effect, noise)`."""
        return self.solve(lambda j, parents, f, noise: draw(f, noise) if j in self.third else f + noise)

    def with_cells(self, cells: np.ndarray, wrong: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Return samples X in which the masked cells are taken from `wrong(X)`."""
        X = self.solve()
        return np.where(cells, wrong(X), X)

    def rows(self, count: int) -> np.ndarray:
        """Return an (n, 1) mask of `count` random rows."""
        return self.rng.permutation(self.n)[:, None] < count

    def cells(self, share: float) -> np.ndarray:
        """Return an (n, d) mask that has each cell with probability `share`."""
        return self.rng.random((self.n, self.d)) < share


def autoregressive(x: np.ndarray, rho: float) -> np.ndarray:
    """Return the first-order autoregressive series whose innovations are the centred x."""
    return signal.lfilter([1], [1, -rho], x - x.mean())


def cut(x: np.ndarray, *shares: float) -> np.ndarray:
    """Return the level of each value, when x is cut at these quantiles."""
    return np.searchsorted(np.quantile(x, shares), x).astype(float)


def distorted(model: Model) -> np.ndarray:
    """Return samples in which each column has passed through one of five increasing functions."""
    curves = [np.exp, lambda x: -np.exp(-x / 2), lambda x: x**3 + x / 3, lambda x: special.expit(2 * x), np.sinh]
    return np.column_stack([curves[j % len(curves)](x) for j, x in enumerate(model.solve().T)])


def cut_afterwards(model: Model) -> np.ndarray:
    """Return samples in which a third of the columns are split at their medians, after their children saw them."""
    X = model.solve()
    X[:, model.third] = X[:, model.third] > np.median(X[:, model.third], axis=0)
    return X


def categories(model: Model) -> Samples:
    """Return samples in which a third of the nodes have four categories, coded in a random order."""
    X = model.with_third(lambda f, noise: model.rng.permutation(4)[cut(f + noise, 0.2, 0.5, 0.75).astype(int)])
    return replace(Samples.of(X), kinds=["categorical" if j in model.third else "continuous" for j in range(model.d)])


def hidden_causes(model: Model) -> np.ndarray:
    """Return samples with three hidden causes, each of which acts on three nodes."""
    hidden = model.rng.standard_normal((3, model.n))
    cause = dict(zip(model.rng.permutation(model.d)[:9], np.repeat(hidden, 3, axis=0)))
    return model.solve(lambda j, parents, effect, noise: effect + noise + 0.5 * cause.get(j, 0))


def halved(model: Model) -> np.ndarray:
    """Return a random half of an autocorrelated series, which is what `discover bootstrap=N` fits."""
    X = model.with_noise(lambda noise: autoregressive(noise, 0.9))
    return X[model.rows(model.n // 2)[:, 0]]


def conditions(model: Model, act: Callable[[np.ndarray, np.ndarray], np.ndarray], known: bool) -> Samples:
    """Return six environments, five of which replace one node by `act(effect, noise)`."""
    environment = np.arange(model.n) * 6 // model.n
    acted = {j: environment == k + 1 for k, j in enumerate(model.third[:5].tolist())}
    X = model.solve(lambda j, parents, f, noise: np.where(acted.get(j, False), act(f, noise), f + noise))
    targets: list[list[int] | None] = [[], *([j] for j in acted)] if known else [None] * 6
    return replace(Samples.of(X), environment=environment, targets=targets)


def batches(model: Model) -> Samples:
    """Return four environments with unknown targets, each of which shifts every node by a random amount."""
    environment = np.arange(model.n) * 4 // model.n
    X = model.solve(lambda j, parents, effect, noise: effect + noise + model.rng.normal(0, 0.7, 4)[environment])
    return replace(Samples.of(X), environment=environment, targets=[None] * 4)


CASES: dict[str, Callable[[Model], np.ndarray | Samples]] = {
    "clean": Model.solve,
    "skew: exponentiated": lambda m: np.exp(m.solve()),
    "skew: five distortions": distorted,
    "skew: log-normal noise": lambda m: m.with_noise(lambda noise: np.exp(standardize(noise))),
    "tails: Student-t noise": lambda m: m.with_noise(lambda noise: m.rng.standard_t(3, m.n)),
    "bad rows: five, wide": lambda m: m.with_cells(m.rows(5), lambda X: m.rng.normal(0, 8, X.shape)),
    "bad rows: one, at 6": lambda m: m.with_cells(m.rows(1), lambda X: X * 0 + 6),
    "bad rows: twenty, near": lambda m: m.with_cells(m.rows(20), lambda X: m.rng.normal(0, 3, X.shape)),
    "bad rows: ten, mixed up": lambda m: m.with_cells(m.rows(10), lambda X: m.rng.permuted(X, axis=0)),
    "stray cells: 1%, far": lambda m: m.with_cells(m.cells(0.01), lambda X: X + m.rng.normal(0, 8, X.shape)),
    "stray cells: 2%, tenfold": lambda m: m.with_cells(m.cells(0.02), lambda X: 10 * X),
    "stray cells: 1%, swapped": lambda m: m.with_cells(m.cells(0.01), m.rng.permutation),
    "repeated rows": lambda m: m.solve()[m.rng.integers(m.n, size=m.n)],
    "scale: log-linear": lambda m: m.with_scale(lambda parents, f: np.exp(0.6 * parents[:, 0].clip(-3, 3))),
    "scale: a parent's size": lambda m: m.with_scale(lambda parents, f: 0.3 + np.abs(parents).mean(1)),
    "scale: the mean": lambda m: m.with_scale(lambda parents, f: 0.2 + 1.6 * special.expit(2 * standardize(f))),
    "binary: threshold": lambda m: m.with_third(lambda f, noise: cut(f + noise, 0.5)),
    "binary: logistic": lambda m: m.with_third(
        lambda f, noise: 1.0 * (2 * (f - f.mean()) > 1 + m.rng.logistic(size=m.n))
    ),
    "binary: cut afterwards": cut_afterwards,
    "categories": categories,
    "ratings": lambda m: np.column_stack([cut(x, 0.1, 0.3, 0.6, 0.85) for x in m.solve().T]),
    "counts: in the model": lambda m: m.solve(
        lambda j, parents, f, noise: m.rng.poisson(6 * special.expit(f - f.mean()) ** 2 + 1)
    ),
    "counts: drawn afterwards": lambda m: m.rng.poisson(np.exp(1 + m.solve().clip(max=4))).astype(float),
    "time: noise": lambda m: m.with_noise(lambda noise: autoregressive(noise, 0.9)),
    "time: values": lambda m: m.solve(lambda j, parents, f, noise: autoregressive(f + noise, m.rng.uniform(0.3, 0.9))),
    "time: moving average": lambda m: m.with_noise(lambda noise: np.convolve(noise, np.ones(5), "same")),
    "time: half of the rows": halved,
    "sorted rows": lambda m: (X := m.solve())[np.argsort(X[:, 0])],
    "error: a quarter": lambda m: m.solve() + m.rng.normal(0, 0.5, (m.n, m.d)),
    "error: uneven": lambda m: m.solve() + m.rng.laplace(0, m.rng.uniform(0.1, 0.45, m.d), (m.n, m.d)),
    "hidden causes": hidden_causes,
    "environments: hard": lambda m: conditions(m, lambda f, noise: 1 + noise, True),
    "environments: soft": lambda m: conditions(m, lambda f, noise: f + 1 + 2 * noise, True),
    "environments: constant": lambda m: conditions(m, lambda f, noise: 1 + 0 * f, True),
    "environments: hard, unknown": lambda m: conditions(m, lambda f, noise: 1 + noise, False),
    "environments: batches": batches,
}


def simulated(case: str, model: Model) -> Samples:
    """Return the standardised samples of one of the CASES."""
    made = CASES[case](model)
    return (made if isinstance(made, Samples) else Samples.of(made)).standardized()
