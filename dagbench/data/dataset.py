"""What a data source gives."""

import hashlib
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dagbench.data.samples import Samples
from dagbench.errors import UsageError
from dagbench.graphs.graph import Graph

Scale = Literal["raw", "standardized", "iscm"]
DATA_STREAM, METHOD_STREAM, COLUMN_STREAM = 0xDA7A, 0xF17, 0xC01
MAX_NODES = 5_000
MAX_SAMPLES = 10_000_000
MAX_VALUES = 200_000_000


@dataclass(frozen=True)
class Dataset:
    samples: Samples
    truth: Graph
    drawn_from_seed: bool = False  # from the seed itself, as a user's generator draws, and not from a stream of it
    is_shuffled: bool = False  # the source has itself put the columns in an order that gives nothing away

    @classmethod
    def of(cls, X: np.ndarray, adjacency: np.ndarray, names: list[str] | None = None) -> Dataset:
        samples = Samples.of(X, names)
        return cls(samples, Graph(samples.names, adjacency))

    def scaled(self, scale: Scale) -> Dataset:
        if scale == "iscm":
            raise UsageError("scale=iscm standardises during simulation; for given samples use scale=standardized")
        return self if scale == "raw" else replace(self, samples=self.samples.standardized())

    def shuffled(self) -> Dataset:
        """The columns in the order of their names' SHA-256, which gives nothing away and never changes."""
        order = np.argsort([hashlib.sha256(name.encode()).hexdigest() for name in self.samples.names])
        samples = self.samples.columns(order)
        samples = replace(samples, X=np.ascontiguousarray(samples.X))
        return Dataset(samples, self.truth.over(samples.names), is_shuffled=True)

    def column_order(self, seed: int) -> np.ndarray:
        """The order in which a method is shown the columns. People tend to list causes first, so it is random."""
        d = len(self.samples.names)
        return np.arange(d) if self.is_shuffled else np.random.default_rng([COLUMN_STREAM, seed]).permutation(d)

    def method_seed(self, seed: int) -> int:
        """A seed whose random numbers are not those that made these data."""
        if not self.drawn_from_seed:
            return seed
        return int(np.random.default_rng([METHOD_STREAM, seed]).integers(2**31))


def data_rng(seed: int) -> np.random.Generator:
    """Its numbers are not those of a method with the same seed."""
    return np.random.default_rng([DATA_STREAM, seed])
