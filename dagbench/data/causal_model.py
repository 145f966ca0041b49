"""A structural causal model whose noise has been drawn, so that solving its equations gives samples."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from dagbench.data.samples import standardize

# An equation returns a node's (N,) values, given the mechanisms' generator, its (N, p) parents and its (N,) noise.
Equation = Callable[[Generator, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Model:
    """x_j = distortion(equation_j(parents of j, noise_j)), for N rows of which the first n are observational.

    All environments are solved at once, so they share their mechanisms. Any mean or deviation that the model
    needs is that of the observational rows, so these are the same whatever environments follow them.
    """

    graph: np.ndarray  # (d, d) upper triangular
    equations: list[Equation]
    noise: np.ndarray  # (N, d)
    n: int
    rng: Generator  # from which each solution draws the same mechanisms
    distortion: Callable[[Generator, np.ndarray], np.ndarray] | None = None
    iscm: bool = False  # whether a node is standardised before its children use it
    forced: dict[int, tuple[slice, np.ndarray]] = field(default_factory=dict)  # the hard interventions; see `do`

    def solve(self) -> np.ndarray:
        """Return the (N, d) values of the nodes, each worked out from its parents and its noise."""
        rng, X = deepcopy(self.rng), np.empty(self.noise.shape, order="F")
        for j, (equation, parents) in enumerate(zip(self.equations, self.graph.T)):
            x = equation(rng, X[:, parents], self.noise[:, j])
            if self.distortion:
                x = self.distortion(rng, x)
            X[:, j] = standardize(x, x[: self.n]) if self.iscm else x
            if j in self.forced:  # a hard intervention sets these rows z deviations from the observational mean
                rows, z = self.forced[j]
                X[rows, j] = X[: self.n, j].mean() + X[: self.n, j].std() * z
        return X

    def do(self, j: int, rows: slice, z: np.ndarray) -> Model:
        """Return the model in which, in these rows, node j is set z deviations from its observational mean."""
        return replace(self, forced=self.forced | {j: (rows, z)})

    def rewritten(self, wrap: Callable[[int, Equation], Equation]) -> Model:
        """Return the model with each node j's equation replaced by `wrap(j, equation)`."""
        return replace(self, equations=[wrap(j, equation) for j, equation in enumerate(self.equations)])

    def response(self, i: int, z: np.ndarray) -> np.ndarray:
        """Return the (len(z), d) values when node i is set z deviations from its mean, and all noise at its mean."""
        observed_noise, new_rows = self.noise[: self.n], slice(self.n, None)
        noise = np.vstack([observed_noise, np.tile(observed_noise.mean(0), (len(z), 1))])
        return replace(self, noise=noise, forced={}).do(i, new_rows, z).solve()[new_rows]
