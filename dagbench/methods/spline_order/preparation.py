"""The samples as the search sees them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from dagbench.data.samples import Samples, is_constant
from dagbench.methods.spline_order.columns import Column
from dagbench.methods.spline_order.features import tamed, unit
from dagbench.methods.spline_order.memory import memory, previous_rows

LEAST_ROWS = 10


@dataclass(frozen=True)
class Table:
    """Columns are in an order that their places do not decide. Rows are shuffled, as some steps take the first."""

    columns: list[Column]
    places: np.ndarray  # (d,) of the columns in the samples
    variances: np.ndarray  # (d,) of the columns, in their own units
    allowed: np.ndarray  # (d, d)
    required: np.ndarray  # (d, d)
    environment: np.ndarray  # (n,) codes from 0
    targets: np.ndarray  # (environments, d) Boolean
    previous: np.ndarray  # (n,) the row before each
    memory: np.ndarray  # (d,) correlations with the previous row, or 0

    @classmethod
    def of(cls, samples: Samples, rng: Generator) -> Table:
        variances, skews = samples.X.var(0), np.abs((unit(samples.X.T) ** 3).mean(1))
        variances += 1e-100 * variances.max() + 1e-300  # a column may be constant
        places = np.lexsort([skews.round(9), np.log(variances).round(9)])
        shuffle, samples = rng.permutation(len(samples.X)), samples.columns(places)
        previous = np.argsort(shuffle)[previous_rows(samples.environment)[shuffle]]
        present, environment = np.unique(samples.environment[shuffle], return_inverse=True)
        X, known = samples.X[shuffle], [np.isin(np.arange(len(places)), samples.targets[e] or []) for e in present]
        targets = np.array(known) | held(X, environment)
        columns = [
            Column.of(x, kind == "categorical", ~acting[environment] | acting.all())
            for x, kind, acting in zip(X.T, samples.kinds, targets.T)
        ]
        knowledge, in_time = (samples.allowed, samples.required), (previous, memory(columns, environment, previous))
        return cls(columns, places, variances[places], *knowledge, environment, targets, *in_time)

    def targeted(self, j: int) -> list[np.ndarray]:
        """The rows of each environment that acts on j. If too few others are left, the largest counts as usual."""
        acting, sizes = self.targets[:, j].copy(), np.bincount(self.environment)
        if sizes[~acting].sum() < LEAST_ROWS:
            acting[sizes.argmax()] = False
        return [np.flatnonzero(self.environment == e) for e in np.flatnonzero(acting)]

    def kept(self, j: int) -> np.ndarray:
        """The other rows."""
        return np.delete(np.arange(len(self.environment)), np.concatenate([np.empty(0, int), *self.targeted(j)]))

    @cached_property
    def smooth(self) -> np.ndarray:
        """(n, d) what splines, waves and the noises' scales are functions of."""
        return np.stack([tamed(column.values) for column in self.columns]).T


def held(X: np.ndarray, environment: np.ndarray) -> np.ndarray:
    """(environments, d) whether a column is held at one value there, which makes it a target, known or not."""
    found = np.zeros((environment.max() + 1, X.shape[1]), dtype=bool)
    for e in np.flatnonzero(np.bincount(environment) >= LEAST_ROWS):
        own = X[environment == e]
        by_chance = np.mean(own[0] == X, axis=0) ** len(own)
        found[e] = is_constant(own) & (by_chance < 1e-6)
    return found
