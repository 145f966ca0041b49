"""Ways to break one assumption of a simulation. The first four follow Montagna et al. (NeurIPS 2023)."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field, NonNegativeFloat, PositiveFloat

from dagbench.data.causal_model import Equation, Model
from dagbench.data.parts import Linear
from dagbench.data.samples import Samples, standardize
from dagbench.settings import Settings

Probability = Annotated[float, Field(ge=0, le=1)]
PROBES = np.linspace(-10, 10, 2001)  # in deviations: where a node's effects are tabulated


class Violation(Settings):
    """A broken assumption. A subclass overrides `rewrite` or `corrupt`, and neither is called at strength 0.

    Those below draw the same numbers at any strength, and row by row, so that comparisons are paired.
    """

    strength: NonNegativeFloat
    revision: int = 1

    def rewrite(self, model: Model, rng: Generator) -> Model:
        """Return the model with changed equations or noise. A node's children see the change."""
        return model

    def corrupt(self, samples: Samples, rng: Generator) -> Samples:
        """Return the samples as they are recorded. A node's children have seen its clean values."""
        return samples


class Confounded(Violation):
    """With probability `strength`, a pair shares one of d hidden N(0, 1) roots, which adds to both noises."""

    strength: Probability
    low: PositiveFloat  # the magnitude of a root's weight, in deviations of its child's noise
    high: PositiveFloat

    def rewrite(self, model: Model, rng: Generator) -> Model:
        """Return the model with hidden common causes added to the noise of randomly chosen pairs of nodes."""
        d = len(model.graph)
        i, j = np.nonzero(np.triu(rng.random((d, d)) < self.strength, 1))
        root = rng.integers(d, size=(d, d))[i, j]  # of each confounded pair i, j
        affects = np.zeros((d, d), dtype=bool)
        affects[root, i] = affects[root, j] = True
        W = affects * Linear(low=self.low, high=self.high).weights(rng, d * d).reshape(d, d)
        hidden = rng.standard_normal(model.noise.shape)
        return replace(model, noise=model.noise + hidden @ W * model.noise[: model.n].std(0))


class MeasurementError(Violation):
    def corrupt(self, samples: Samples, rng: Generator) -> Samples:
        """Return the samples plus Gaussian noise, whose variance is `strength` times each column's."""
        deviation = np.sqrt(self.strength * samples.observational().X.var(0))
        return replace(samples, X=samples.X + deviation * rng.standard_normal(samples.X.shape))


class Unfaithful(Violation):
    """With probability `strength`, the edge i -> k of a triangle i -> j -> k undoes i's other paths to k."""

    strength: Probability

    def rewrite(self, model: Model, rng: Generator) -> Model:
        """Return the model in which randomly chosen edges i -> k of triangles cancel i's other paths to k."""
        intact = model.graph.copy()
        chosen = np.argwhere(intact & (rng.random(intact.shape) < self.strength)).tolist()
        for i, k in sorted(chosen, key=lambda edge: (edge[1], -edge[0])):  # each after the edges that it spans
            if (intact[i] & intact[:, k]).any():  # otherwise there is nothing to undo
                intact[i, k], model = False, self.cancelled(model, i, k)
        return model

    @staticmethod
    def cancelled(model: Model, i: int, k: int) -> Model:
        """Return the model in which k reads each parent m as x_m - h_m(x_i), for i's total effect h_m on m."""
        response, is_parent = model.response(i, PROBES), model.graph[:, k]
        total_effects = (response - response[len(PROBES) // 2])[:, is_parent]
        place_of_i = is_parent[:i].sum()  # among k's parents

        def equation(rng: Generator, parents: np.ndarray, noise: np.ndarray) -> np.ndarray:
            """Return k's values by its old equation, after x_i's total effect is taken from each parent."""
            effects = np.column_stack(
                [np.interp(parents[:, place_of_i], response[:, i], h_m) for h_m in total_effects.T]
            )
            return model.equations[k](rng, parents - effects, noise)

        return model.rewritten(lambda j, old: equation if j == k else old)


class Autoregressive(Violation):
    strength: float = Field(ge=0, lt=1)

    def rewrite(self, model: Model, rng: Generator) -> Model:
        """Return the model in which each node adds `strength` times its value in the previous row."""
        from scipy.signal import lfilter

        def autoregressed(x: np.ndarray) -> np.ndarray:
            mean = x[: model.n].mean()  # it starts from its stationary mean
            return mean / (1 - self.strength) + lfilter([1], [1, -self.strength], x - mean)

        return model.rewritten(lambda j, equation: lambda *given: autoregressed(equation(*given)))


class Heteroscedastic(Violation):
    """A noise's log scale is `strength` times u, a standardised projection of the parents cut off at +-2."""

    strength: float = Field(ge=0, le=10)

    def rewrite(self, model: Model, rng: Generator) -> Model:
        """Return the model in which each node's noise is scaled by a random log-linear function of its parents."""
        n, directions = model.n, rng.standard_normal(model.graph.shape)

        def with_scaled_noise(j: int, equation: Equation) -> Equation:
            def scaled(rng: Generator, parents: np.ndarray, noise: np.ndarray) -> np.ndarray:
                """Return node j's values, with its noise scaled by a function of a projection u of its parents."""
                u = standardize(parents, parents[:n]) @ directions[model.graph[:, j], j]
                scale, mean = np.exp(self.strength * standardize(u, u[:n]).clip(-2, 2)), noise[:n].mean()
                scale /= np.sqrt(np.mean(scale[:n] ** 2))  # which keeps the noise's overall variance
                return equation(rng, parents, mean + scale * (noise - mean))

            return scaled if model.graph[:, j].any() else equation

        return model.rewritten(with_scaled_noise)


class Outliers(Violation):
    """A value strays with probability `strength`, and a whole row with `rows` times that."""

    strength: Probability
    rows: Probability
    distance: PositiveFloat  # a stray value moves by 1 to 2 times this many deviations, up or down

    def corrupt(self, samples: Samples, rng: Generator) -> Samples:
        """Return the samples with random values, and random whole rows, moved by 1 to 2 times `distance` deviations."""
        n, d = samples.X.shape
        value_draw, row_draw, move_draw = np.split(rng.random((n, 2 * d + 1)), [d, d + 1], axis=1)
        is_outlier = (value_draw < self.strength) | (row_draw < self.rows * self.strength)
        move = 2 * move_draw - 1
        shift = (np.sign(move) + move) * self.distance * samples.observational().X.std(0)
        return replace(samples, X=samples.X + is_outlier * shift)


class Skewed(Violation):
    strength: float = Field(ge=0, le=3)

    def corrupt(self, samples: Samples, rng: Generator) -> Samples:
        """Return the samples with each column's standard score z replaced by (exp(strength z) - 1) / strength."""
        observed = samples.observational().X
        z = np.expm1(self.strength * standardize(samples.X, observed)) / self.strength
        return replace(samples, X=observed.mean(0) + observed.std(0, ddof=1) * z)


class Discretized(Violation):
    strength: Probability
    levels: Annotated[int, Field(ge=2, le=1000)] | Literal["counts"]

    def corrupt(self, samples: Samples, rng: Generator) -> Samples:
        """Return the samples with a share `strength` of the columns cut at quantiles, or drawn as Poisson counts."""
        X, observed, kinds = samples.X.copy(), samples.observational().X, list(samples.kinds)
        count = int(np.ceil(round(self.strength * len(kinds), 9)))
        for j, stream in zip(rng.permutation(len(kinds))[:count], rng.spawn(count)):
            kinds[j] = "discrete"
            if self.levels == "counts":
                X[:, j] = stream.poisson(np.exp(1 + standardize(X[:, j], observed[:, j]).clip(max=10)))
            else:
                X[:, j] = np.searchsorted(np.quantile(observed[:, j], np.arange(1, self.levels) / self.levels), X[:, j])
        return replace(samples, X=X, kinds=kinds)


class Missing(Violation):
    strength: float = Field(ge=0, lt=1)

    def corrupt(self, samples: Samples, rng: Generator) -> Samples:
        """Return the samples with each cell made NaN with probability `strength`, whatever the values are."""
        return replace(samples, X=np.where(rng.random(samples.X.shape) < self.strength, np.nan, samples.X))
