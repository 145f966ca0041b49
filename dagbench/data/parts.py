"""The graphs, mechanisms and noises that a simulator's YAML combines."""

import numpy as np
from numpy.random import Generator
from pydantic import Field, PositiveFloat, PositiveInt

from dagbench.settings import Settings

ROWS_AT_ONCE = 4096  # bounds the memory of wide mechanisms


class ErdosRenyi(Settings):
    def __call__(self, rng: Generator, d: int, degree: float) -> np.ndarray:
        """Return an upper-triangular DAG whose nodes have `degree` edges, in plus out, on average."""
        return np.triu(rng.random((d, d)) < degree / (d - 1), 1)


class ScaleFree(Settings):
    def __call__(self, rng: Generator, d: int, degree: float) -> np.ndarray:
        """Return a DAG by preferential attachment: each node takes degree / 2 parents, favouring the well connected."""
        graph, popularity = np.zeros((d, d), dtype=bool), np.ones(d)
        for j in range(1, d):
            count = min(j, int(degree / 2 + rng.random()))
            parents = rng.choice(j, count, replace=False, p=popularity[:j] / popularity[:j].sum())
            graph[parents, j] = True
            popularity[parents] += 1
        return graph


class Linear(Settings):
    """A weighted sum of the parents, with magnitudes uniform on [low, high] and random signs."""

    low: PositiveFloat
    high: PositiveFloat

    def weights(self, rng: Generator, count: int) -> np.ndarray:
        return rng.uniform(self.low, self.high, count) * rng.choice([-1, 1], count)

    def __call__(self, rng: Generator, parents: np.ndarray, d: int) -> np.ndarray:
        """Draw a mechanism, and return the (n,) effect of a node's (n, p) parents, in a graph of d nodes."""
        return parents @ self.weights(rng, parents.shape[1])


class MLP(Linear):
    """The DAG-Diffusion paper's equation 23: tanh(net(u) + u) of u = (x + 0.5) . w, with a fresh N(0, 1) network."""

    width: PositiveInt
    shallow_from: PositiveInt  # graphs of this many nodes get two layers, smaller ones three

    def __call__(self, rng: Generator, parents: np.ndarray, d: int) -> np.ndarray:
        """Draw a random network, and return the (n,) effect of a node's (n, p) parents, in a graph of d nodes."""
        w = self.weights(rng, parents.shape[1])
        w1, b1, b2, w3 = rng.standard_normal((4, self.width))
        w2 = rng.standard_normal((self.width, self.width)) if d < self.shallow_from else None

        def effect(u: np.ndarray) -> np.ndarray:
            """Return tanh(net(u) + u), for the (n,) weighted sum u of the parents."""
            h = np.sin(u[:, None] * w1 + b1)
            if w2 is not None:
                h = h @ w2 + b2
            return np.tanh(np.maximum(h, 0.3 * h) @ w3 + u)  # the maximum is a leaky ReLU

        return np.concatenate([effect((rows + 0.5) @ w) for rows in in_blocks(parents)])


class GaussianProcess(Settings):
    """A draw from a unit-variance RBF process, by random Fourier features (Rahimi and Recht, 2007)."""

    bandwidth: PositiveFloat
    features: PositiveInt

    def __call__(self, rng: Generator, parents: np.ndarray, d: int) -> np.ndarray:
        """Draw a function by random Fourier features, and return its (n,) values at a node's (n, p) parents."""
        frequency = rng.standard_normal((parents.shape[1], self.features)) / self.bandwidth
        phase = rng.uniform(0, 2 * np.pi, self.features)
        amplitude = rng.standard_normal(self.features) * np.sqrt(2 / self.features)
        return np.concatenate([np.cos(rows @ frequency + phase) @ amplitude for rows in in_blocks(parents)])


def in_blocks(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(ROWS_AT_ONCE, len(rows), ROWS_AT_ONCE))


class Noise(Settings):
    """A noise distribution with one scale for all nodes. Calling it draws n values."""

    scale: PositiveFloat


class Gaussian(Noise):
    def __call__(self, rng: Generator, n: int) -> np.ndarray:
        return rng.normal(0, self.scale, n)


class Gumbel(Noise):
    def __call__(self, rng: Generator, n: int) -> np.ndarray:
        return rng.gumbel(0, self.scale, n)


class Uniform(Noise):
    def __call__(self, rng: Generator, n: int) -> np.ndarray:
        return rng.uniform(-self.scale, self.scale, n)


class Exponential(Noise):
    def __call__(self, rng: Generator, n: int) -> np.ndarray:
        return rng.exponential(self.scale, n)


class Laplace(Noise):
    def __call__(self, rng: Generator, n: int) -> np.ndarray:
        return rng.laplace(0, self.scale, n)


class UnequalGaussian(Settings):
    """Gaussian noise whose variance each node draws uniformly from [low, high]."""

    low: PositiveFloat
    high: PositiveFloat

    def __call__(self, rng: Generator, n: int) -> np.ndarray:
        """Draw a variance, and then n Gaussian values with it."""
        return self.for_node(rng)(rng, n)

    def for_node(self, rng: Generator) -> Gaussian:
        """Return one node's noise distribution."""
        return Gaussian(scale=float(np.sqrt(rng.uniform(self.low, self.high))))


class SinhArcsinh(Settings):
    """An invertible distortion sinh(tail asinh(x) + skew), whose shape each node draws (Jones and Pewsey, 2009)."""

    max_tail: float = Field(ge=1)
    max_skew: float = Field(ge=0)

    def __call__(self, rng: Generator, x: np.ndarray) -> np.ndarray:
        """Return a node's values x under a sinh-arcsinh distortion with a newly drawn tail weight and skew."""
        tail, skew = self.max_tail ** rng.uniform(-1, 1), self.max_skew * rng.uniform(-1, 1)
        return np.sinh(tail * np.arcsinh(x) + skew)
