"""Data from gCastle's own simulator, which shares no code with dagbench's."""

import logging
import warnings
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from dagbench.data.dataset import MAX_NODES, MAX_SAMPLES, MAX_VALUES, Dataset, Scale, data_rng
from dagbench.global_state import left_as_found
from dagbench.settings import Settings

NONLINEAR = ("mlp", "mim", "gp", "gp-add", "quadratic")


class GCastleIID(Settings):
    """A random graph from `castle.datasets.DAG`, and samples from `castle.datasets.IIDSimulation`."""

    nodes: int = Field(ge=2, le=MAX_NODES)
    samples: int = Field(ge=3, le=MAX_SAMPLES)
    degree: float = Field(ge=0)
    graph: Literal["erdos_renyi", "scale_free"]
    sem_type: Literal["gauss", "exp", "gumbel", "uniform", "logistic", "mlp", "mim", "gp", "gp-add", "quadratic"]
    noise_scale: PositiveFloat
    low: PositiveFloat  # the magnitude of a linear weight
    high: PositiveFloat

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.degree > self.nodes - 1:
            raise ValueError(f"degree {self.degree:g} is above nodes - 1 = {self.nodes - 1}")
        if self.graph == "scale_free" and self.degree < 2:
            raise ValueError("gCastle's scale-free graphs need a degree of at least 2")
        if self.nodes * self.samples > MAX_VALUES:
            raise ValueError(f"nodes x samples is above the limit of {MAX_VALUES:,}")
        return self

    def __call__(self, seed: int, scale: Scale = "raw") -> Dataset:
        """Simulate a data set. gCastle seeds the global generators and sets up logging, and both are undone."""
        edges, method = round(self.nodes * self.degree / 2), "nonlinear" if self.sem_type in NONLINEAR else "linear"
        with left_as_found():
            from castle.datasets import DAG, IIDSimulation

            logging.getLogger().setLevel(logging.WARNING)  # importing gCastle lowers it
            warnings.simplefilter("ignore", PendingDeprecationWarning)  # of its use of numpy.matrix
            own_seed = int(data_rng(seed).integers(2**31))  # which also decides the samples
            W = np.asarray(getattr(DAG, self.graph)(self.nodes, edges, (self.low, self.high), own_seed))
            X = IIDSimulation(W, self.samples, method, self.sem_type, self.noise_scale).X
        dataset = Dataset.of(X, W != 0)  # read only now, as `quadratic` takes unused parents out of W
        if self.sem_type == "logistic":
            dataset = replace(dataset, samples=replace(dataset.samples, kinds=["discrete"] * self.nodes))
        return dataset.scaled(scale)
