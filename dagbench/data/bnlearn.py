"""Samples from published Bayesian networks: linear Gaussian ones in JSON, and discrete ones in gzipped BIF."""

import gzip
import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import Field

from dagbench.data.dataset import MAX_SAMPLES, MAX_VALUES, Dataset, Scale, data_rng
from dagbench.data.origins import Checksum, Origin
from dagbench.data.published import graph_from
from dagbench.data.samples import Samples
from dagbench.errors import UsageError, unknown
from dagbench.graphs.dag import topological_order
from dagbench.settings import Settings


class GaussianNode(NamedTuple):
    parents: list[str]
    weights: np.ndarray  # (p,)
    intercept: float
    variance: float

    def sample(self, rng: Generator, parents: np.ndarray) -> np.ndarray:
        """Return the node's (n,) values, given its (n, p) parents."""
        return rng.normal(self.intercept + parents @ self.weights, np.sqrt(self.variance))


class DiscreteNode(NamedTuple):
    parents: list[str]
    table: np.ndarray  # probabilities, by each parent's state and then its own

    def sample(self, rng: Generator, parents: np.ndarray) -> np.ndarray:
        """Return the node's (n,) states, given those of its (n, p) parents."""
        cumulative = self.table.cumsum(-1)[tuple(parents.T.astype(int))]
        return (rng.random((len(parents), 1)) * cumulative[..., -1:] >= cumulative).sum(1)  # tables are rounded


class Network(Settings):
    network: str
    samples: int = Field(ge=3, le=MAX_SAMPLES)
    origin: Origin
    gaussian: dict[str, Checksum]
    discrete: dict[str, Checksum]

    def read(self) -> dict[str, GaussianNode] | dict[str, DiscreteNode]:
        """Return each node of the network, with its parents and its conditional distribution."""
        if self.network in self.gaussian:
            return read_gaussian(*self.origin.fetch({f"{self.network}.json": self.gaussian[self.network]}))
        if self.network in self.discrete:
            return read_bif(*self.origin.fetch({f"{self.network}.bif.gz": self.discrete[self.network]}))
        raise unknown("network", self.network, self.gaussian | self.discrete)

    def __call__(self, seed: int, scale: Scale = "raw") -> Dataset:
        """Draw the samples. Each node has its own random stream, so a smaller sample is the start of a larger one."""
        nodes = self.read()
        if len(nodes) * self.samples > MAX_VALUES:
            raise UsageError(f"{len(nodes)} nodes x {self.samples:,} samples is above the limit of {MAX_VALUES:,}")
        names = list(nodes)
        truth = graph_from([(parent, name) for name, node in nodes.items() for parent in node.parents], names)
        X, streams = np.empty((self.samples, len(names)), order="F"), data_rng(seed).spawn(len(names))
        for j in topological_order(truth.adjacency):
            node = nodes[names[j]]
            X[:, j] = node.sample(streams[j], X[:, [names.index(parent) for parent in node.parents]])
        samples = Samples.of(X, names)
        if self.network in self.discrete:
            samples = replace(samples, kinds=["categorical"] * len(names))
        return Dataset(samples, truth).shuffled().scaled(scale)


def read_gaussian(path: Path) -> dict[str, GaussianNode]:
    """Return the nodes of a linear Gaussian network in pgmpy's JSON format."""

    def node(parents: list[str], coefficients: dict[str, list[float]], variance: list[float]) -> GaussianNode:
        weights = np.array([coefficients[parent][0] for parent in parents])
        return GaussianNode(parents, weights, coefficients["(Intercept)"][0], variance[0])

    return {name: node(**fields) for name, fields in json.loads(path.read_bytes())["cpds"].items()}


@cache
def read_bif(path: Path) -> dict[str, DiscreteNode]:
    """Return the nodes of a gzipped BIF file. A root has a `table`, and others a line for each state of the parents."""

    def items(listing: str) -> list[str]:
        return listing.replace(",", " ").split()

    text, nodes = gzip.decompress(path.read_bytes()).decode(), {}
    states = {name: items(listing) for name, listing in re.findall(r"variable (\S+) \{[^{]*\{([^}]*)\}", text)}
    for name, given, body in re.findall(r"probability \( (\S+) \|?([^)]*)\) \{([^}]*)\}", text):
        parents = items(given)
        table = np.full([len(states[node]) for node in (*parents, name)], np.nan)
        for condition, row in re.findall(r"(?:table|\((.*)\))([^;]*);", body):
            parent_states = tuple(states[parent].index(state) for parent, state in zip(parents, items(condition)))
            table[parent_states] = items(row)
        nodes[name] = DiscreteNode(parents, table)
    return nodes
