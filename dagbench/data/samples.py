"""All that a method may know of its data."""

import hashlib
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dagbench.graphs.graph import numbered

ColumnKind = Literal["continuous", "discrete", "categorical"]  # discrete values have an order, and categories none


@dataclass(frozen=True)
class Samples:
    X: np.ndarray  # (n, d) numbers; a category is a code
    names: list[str]
    kinds: list[ColumnKind]
    environment: np.ndarray  # (n,) each row's place in `targets`
    targets: list[list[int] | None]  # the columns that each environment acted on, or None if that is unknown
    allowed: np.ndarray  # (d, d) Boolean: the edges that there may be
    required: np.ndarray  # (d, d) Boolean: the edges that there must be

    @classmethod
    def of(cls, X: np.ndarray, names: list[str] | None = None) -> Samples:
        """Continuous, observational samples, of which nothing more is known."""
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
    def observational_environments(self) -> list[int]:
        """Those that acted on nothing or, if none is known to have, the first that may have."""
        idle = [k for k, own in enumerate(self.targets) if own == []]
        return idle or [self.targets.index(None) if None in self.targets else 0]

    @property
    def is_observational(self) -> np.ndarray:
        return np.isin(self.environment, self.observational_environments)

    def content_hash(self) -> str:
        """Return a short hash of the values and of each row's environment."""
        parts = str(self.X.shape).encode(), self.X.astype(float).tobytes(), self.environment.astype(np.int64).tobytes()
        return hashlib.sha256(b"".join(parts)).hexdigest()[:16]

    def unordered(self) -> list[str]:
        """The columns whose codes cannot stand for numbers: categories of more than two levels."""
        columns = zip(self.names, self.kinds, self.X.T)
        return [name for name, kind, x in columns if kind == "categorical" and len(np.unique(x)) > 2]

    def rows(self, chosen: np.ndarray) -> Samples:
        return replace(self, X=self.X[chosen], environment=self.environment[chosen])

    def columns(self, chosen: np.ndarray) -> Samples:
        """The columns at these positions, in this order."""
        place, pairs = {j: k for k, j in enumerate(chosen.tolist())}, np.ix_(chosen, chosen)
        return Samples(
            self.X[:, chosen],
            [self.names[j] for j in place],
            [self.kinds[j] for j in place],
            self.environment,
            [own and sorted(place[j] for j in own if j in place) for own in self.targets],
            self.allowed[pairs],
            self.required[pairs],
        )

    def observational(self) -> Samples:
        kept = self.rows(self.is_observational)
        return replace(kept, environment=np.zeros_like(kept.environment), targets=[[]])

    def standardized(self) -> Samples:
        """By the observational rows, which are all that many methods get. Categories keep their codes."""
        Z = standardize(self.X, self.observational().X if len(self.targets) > 1 else None)
        return replace(self, X=np.where(np.array(self.kinds) == "categorical", self.X, Z))


def standardize(X: np.ndarray, reference: np.ndarray | None = None) -> np.ndarray:
    """By the mean and deviation of the `reference` rows, or of all. A column that is constant there is only moved."""
    reference = X if reference is None else reference
    return (X - reference.mean(0)) / np.where(is_constant(reference), 1, reference.std(0, ddof=1))


def is_constant(X: np.ndarray) -> np.ndarray:
    return (X[:1] == X).all(0)
