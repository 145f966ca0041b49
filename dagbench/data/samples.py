"""The samples and the background knowledge, which are all that a method may know of its data."""

import hashlib
import warnings
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dagbench.graphs.graph import numbered

ColumnKind = Literal["continuous", "discrete", "categorical"]  # discrete values have an order, and categories none
COLUMN_STREAM = 0xC01  # keeps the order of the columns apart from a seed's other random numbers


@dataclass(frozen=True)
class Samples:
    """A table of numbers, with each row's environment and what is known of the edges."""

    X: np.ndarray  # (n, d) numbers; a category is a code, and a missing cell is NaN
    names: list[str]
    kinds: list[ColumnKind]
    environment: np.ndarray  # (n,) each row's place in `targets`
    targets: list[list[int] | None]  # the columns that each environment acted on, or None if that is unknown
    allowed: np.ndarray  # (d, d) Boolean: the edges that there may be
    required: np.ndarray  # (d, d) Boolean: the edges that there must be
    keep_repeats: bool = False  # the user vouches for repeated rows, so a method must not set them aside
    keep_extremes: bool = False  # and likewise for outlying values
    group: np.ndarray | None = None  # (n,) codes from 0: rows with the same one come from one unit, such as a patient
    time: np.ndarray | None = None  # (n,) numbers that give the rows' order in time
    collinear: bool = False  # the input checks found a column that is a weighted sum of others

    @classmethod
    def of(cls, X: np.ndarray, names: list[str] | None = None) -> Samples:
        """Return continuous, observational samples, of which nothing more is known."""
        n, d = X.shape
        allowed, required = ~np.eye(d, dtype=bool), np.zeros((d, d), dtype=bool)
        return cls(X, names or numbered(d), ["continuous"] * d, np.zeros(n, dtype=int), [[]], allowed, required)

    @property
    def forbidden(self) -> np.ndarray:
        return ~self.allowed & ~np.eye(len(self.names), dtype=bool)

    @property
    def has_knowledge(self) -> bool:
        return bool(self.forbidden.any() or self.required.any())

    @property
    def has_gaps(self) -> bool:
        """Whether any cell is missing."""
        return bool(np.isnan(self.X).any())

    @property
    def observational_environments(self) -> list[int]:
        """The environments that acted on nothing or, if none is known to, the first whose targets are unknown."""
        untouched = [k for k, acted_on in enumerate(self.targets) if acted_on == []]
        return untouched or [self.targets.index(None) if None in self.targets else 0]

    @property
    def is_observational(self) -> np.ndarray:
        """Whether each row's environment acted on nothing or, if none is known to have, is the first that may have."""
        return np.isin(self.environment, self.observational_environments)

    def content_hash(self) -> str:
        """Return a short hash of the values and of each row's environment, group and time."""
        values = self.X.astype(float)
        values[np.isnan(values)] = np.nan  # NaN has many bit patterns
        parts = [str(self.X.shape).encode(), values.tobytes(), self.environment.astype(np.int64).tobytes()]
        for name, labels in ((b"group", self.group), (b"time", self.time)):
            if labels is not None:
                parts += [name, labels.astype(float).tobytes()]
        return hashlib.sha256(b"".join(parts)).hexdigest()[:16]

    def unordered(self) -> list[str]:
        """Return the names of the columns whose codes cannot stand for numbers: categories of more than two levels."""
        columns = zip(self.names, self.kinds, self.X.T)
        return [name for name, kind, x in columns if kind == "categorical" and len(np.unique(x[~np.isnan(x)])) > 2]

    def column_order(self, seed: int) -> np.ndarray:
        """Return the random order in which a method is shown the columns, as people tend to list causes first."""
        return np.random.default_rng([COLUMN_STREAM, seed]).permutation(len(self.names))

    def rows(self, chosen: np.ndarray) -> Samples:
        """Return the rows that a mask or a list of positions chooses, with their groups numbered from 0 again."""
        group = None if self.group is None else np.unique(self.group[chosen], return_inverse=True)[1]
        time = None if self.time is None else self.time[chosen]
        return replace(self, X=self.X[chosen], environment=self.environment[chosen], group=group, time=time)

    def columns(self, chosen: np.ndarray) -> Samples:
        """Return the columns at these positions, in this order. Targets become unknown if one of them is left out."""
        new_index, pairs = {j: k for k, j in enumerate(chosen.tolist())}, np.ix_(chosen, chosen)
        targets = [
            None if acted_on is None or set(acted_on) - new_index.keys() else sorted(new_index[j] for j in acted_on)
            for acted_on in self.targets
        ]
        return Samples(
            self.X[:, chosen],
            [self.names[j] for j in new_index],
            [self.kinds[j] for j in new_index],
            self.environment,
            targets,
            self.allowed[pairs],
            self.required[pairs],
            self.keep_repeats,
            self.keep_extremes,
            self.group,
            self.time,
            self.collinear,
        )

    def observational(self) -> Samples:
        """Return the observational rows, as one environment."""
        kept = self.rows(self.is_observational)
        return replace(kept, environment=np.zeros_like(kept.environment), targets=[[]])

    def standardized(self) -> Samples:
        """Return the samples standardised by the observational rows' mean and deviation. Categories are kept."""
        Z = standardize(self.X, self.observational().X if len(self.targets) > 1 else None)
        return replace(self, X=np.where(np.array(self.kinds) == "categorical", self.X, Z))


def standardize(X: np.ndarray, reference: np.ndarray | None = None) -> np.ndarray:
    """Return X less the mean of the `reference` rows, or of all, and over their standard deviation if it is not 0.

    Missing cells are ignored, and stay missing. A column with no value in the `reference` rows is left as it is.
    """
    reference = X if reference is None else reference
    mean = reference.mean(0)
    if not np.isnan(mean).any():
        return (X - mean) / np.where((reference[:1] == reference).all(0), 1, reference.std(0, ddof=1))
    with warnings.catch_warnings(action="ignore"):  # of columns that have one value or none
        mean, deviation = np.nanmean(reference, 0), np.nanstd(reference, 0, ddof=1)
    return (X - np.nan_to_num(mean)) / np.where(is_constant(reference), 1, deviation)


def is_constant(X: np.ndarray) -> np.ndarray:
    """Return whether each column has a single value, or none. Missing cells are ignored."""
    if not np.isnan(X).any():
        return (X[:1] == X).all(0)
    return ~(np.fmax.reduce(X) > X).any(0)  # no value is below the largest
