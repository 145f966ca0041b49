"""The data set that a source returns: samples, together with their true graph."""

import hashlib
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dagbench.data.samples import Samples
from dagbench.errors import UsageError
from dagbench.graphs.graph import Graph

Scale = Literal["raw", "standardized", "iscm"]
DATA_STREAM, METHOD_STREAM = 0xDA7A, 0xF17  # they keep one seed's random streams apart
MAX_NODES = 5_000
MAX_SAMPLES = 10_000_000
MAX_VALUES = 200_000_000


@dataclass(frozen=True)
class Dataset:
    samples: Samples
    truth: Graph  # a PartialGraph, if it is known only in part
    drawn_from_seed: bool = False  # whether the source used the seed as it is, as a user's generator does
    is_shuffled: bool = False  # whether the source has already shuffled the columns

    @classmethod
    def of(cls, X: np.ndarray, adjacency: np.ndarray, names: list[str] | None = None) -> Dataset:
        samples = Samples.of(X, names)
        return cls(samples, Graph(samples.names, adjacency))

    def scaled(self, scale: Scale) -> Dataset:
        """Return the data set as it is for the scale `raw`, and with standardised columns for `standardized`."""
        if scale == "iscm":
            raise UsageError("scale=iscm standardises during simulation; for given samples use scale=standardized")
        return self if scale == "raw" else replace(self, samples=self.samples.standardized())

    def rows(self, chosen: np.ndarray) -> Dataset:
        """Return the data set with the rows that a mask or a list of positions chooses."""
        return replace(self, samples=self.samples.rows(chosen))

    def shuffled(self) -> Dataset:
        """Return the data set with its columns sorted by the SHA-256 of their names, a fixed but arbitrary order."""
        order = np.argsort([hashlib.sha256(name.encode()).hexdigest() for name in self.samples.names])
        samples = self.samples.columns(order)
        samples = replace(samples, X=np.ascontiguousarray(samples.X))
        return Dataset(samples, self.truth.over(samples.names), is_shuffled=True)

    def column_order(self, seed: int) -> np.ndarray:
        """Return the order in which a method sees the columns, which is random unless the source has shuffled them."""
        return np.arange(len(self.samples.names)) if self.is_shuffled else self.samples.column_order(seed)

    def method_seed(self, seed: int) -> int:
        """Return a seed for the method, whose random numbers are not those that made these data."""
        if not self.drawn_from_seed:
            return seed
        return int(np.random.default_rng([METHOD_STREAM, seed]).integers(2**31))


def data_rng(seed: int) -> np.random.Generator:
    """Return the generator for a seed's data. Its numbers differ from those of a method with the same seed."""
    return np.random.default_rng([DATA_STREAM, seed])
