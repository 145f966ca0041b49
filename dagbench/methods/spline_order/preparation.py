"""The samples as the search sees them."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from dagbench.data.samples import Samples
from dagbench.methods.spline_order.columns import Column, standardized
from dagbench.methods.spline_order.row_order import autocorrelations, previous_rows

LEAST_ROWS = 10
SAMPLE_ROWS = 2000  # whatever is worked out row by row uses the first so many; the Gram matrix uses all


@dataclass(frozen=True)
class Table:
    """Columns are in an order that their content decides, and rows in a random one, whatever the orders given."""

    columns: list[Column]  # a missing cell holds the value of another row
    observed: np.ndarray  # (n, d) Boolean
    places: np.ndarray  # (d,) of the columns in the samples
    variances: np.ndarray  # (d,) of the columns, in their own units
    allowed: np.ndarray  # (d, d)
    required: np.ndarray  # (d, d)
    environment: np.ndarray  # (n,) codes from 0
    targets: np.ndarray  # (environments, d) Boolean
    group: np.ndarray | None  # (n,) codes from 0
    has_time: bool
    place_in_time: np.ndarray  # (n,) each row's rank by time, or else its place as it was given
    previous: np.ndarray  # (n,) the row before each, in its environment and group
    autocorrelation: np.ndarray  # (d,) or 0 where it is slight

    @classmethod
    def of(cls, samples: Samples, rng: Generator) -> Table:
        """Return the table, with each missing cell filled from a random row that has it."""
        (n, d), observed = samples.X.shape, ~np.isnan(samples.X)
        means = np.nansum(samples.X, 0) / observed.sum(0).clip(1)
        filled = np.where(observed, samples.X, means).T
        variances, Z = filled.var(1) * n / observed.sum(0).clip(1), standardized(filled)
        variances += 1e-100 * variances.max() + 1e-300  # a column may be constant
        summaries = [
            np.log(variances),
            (Z.sum(0) ** 2 @ Z.T) / n,
            np.abs(np.mean(Z * Z * Z, 1)),
        ]  # the last comes first
        places = np.lexsort(np.round(summaries, 8))
        by_content = np.lexsort([samples.environment, (np.sqrt(np.arange(d) + np.pi) @ Z[places]).round(8)])
        shuffle = by_content[rng.permutation(n)]
        samples, observed = samples.columns(places).rows(shuffle), observed[np.ix_(shuffle, places)]

        present, environment = np.unique(samples.environment, return_inverse=True)
        targets = np.array([np.isin(np.arange(d), samples.targets[e] or []) for e in present])
        targets |= held_constant(samples.X, environment)
        columns = []
        for x, is_seen, kind, is_target in zip(samples.X.T, observed.T, samples.kinds, targets.T):
            x = np.where(is_seen, x, rng.choice(x[is_seen], n) if is_seen.any() else 0)
            columns.append(Column.of(x, kind == "categorical", is_seen & (~is_target[environment] | is_target.all())))

        group = None if samples.group is None else np.unique(samples.group, return_inverse=True)[1]
        has_time, series = samples.time is not None, environment if group is None else environment * n + group
        sequence = np.argsort(samples.time if has_time else shuffle, kind="stable")
        correlations = autocorrelations(columns, observed, sequence, series, may_be_sorted=not has_time)
        known = samples.allowed, samples.required, environment, targets, group
        in_time = has_time, np.argsort(sequence), previous_rows(sequence, series), correlations
        return cls(columns, observed, places, variances[places], *known, *in_time)

    def targeted_rows(self, j: int) -> list[np.ndarray]:
        """Return the rows of each environment that acts on j. If too few others are left, not the largest's."""
        acting, sizes = self.targets[:, j].copy(), np.bincount(self.environment)
        if sizes[~acting].sum() < LEAST_ROWS:
            acting[sizes.argmax()] = False
        return [np.flatnonzero(self.environment == e) for e in np.flatnonzero(acting)]

    def natural_rows(self, j: int) -> np.ndarray:
        """Return the rows in which j follows its own mechanism."""
        return np.delete(np.arange(len(self.environment)), np.concatenate([np.empty(0, int), *self.targeted_rows(j)]))


def held_constant(X: np.ndarray, environment: np.ndarray) -> np.ndarray:
    """Return (environments, d) whether a column has one value there, beyond chance, which makes it a target."""
    held = np.zeros((environment.max() + 1, X.shape[1]), dtype=bool)
    for e in np.flatnonzero(np.bincount(environment) >= LEAST_ROWS) if environment.any() else []:
        own = X[environment == e]
        held[e] = (own[0] == own).all(0) & (np.mean(own[0] == X, axis=0) ** len(own) < 1e-6)
    return held
