"""Thin adapters to other libraries. Each imports its library when built, so that no fit is timed with that."""

import logging
import pkgutil
from typing import Any, Literal

import numpy as np
from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveInt

from dagbench.methods.estimate import Estimate, require_more_rows
from dagbench.settings import Settings, check_arguments


class Adapter(Settings):
    """Calls the library's `algorithm`, passing on every setting that the adapter does not name."""

    model_config = ConfigDict(extra="allow")
    algorithm: str

    def model_post_init(self, context: Any) -> None:
        check_arguments(pkgutil.resolve_name(self.algorithm), self.model_extra or {})
        logging.getLogger().setLevel(logging.WARNING)  # importing gCastle lowers it

    def call(self, *args: Any, **kwargs: Any) -> Any:
        return pkgutil.resolve_name(self.algorithm)(*args, **kwargs, **(self.model_extra or {}))


class GCastle(Adapter):
    seed_argument: str | None = None
    nodes_argument: str | None = None

    def __call__(self, X: np.ndarray, seed: int) -> Estimate:
        import torch

        torch.manual_seed(seed)  # NotearsNonlinear takes no seed
        arguments = {self.seed_argument: seed, self.nodes_argument: X.shape[1]}
        model = self.call(**{name: value for name, value in arguments.items() if name})
        model.learn(X)
        weights = getattr(model, "weight_causal_matrix", None)
        graph = np.asarray(model.causal_matrix) != 0
        return Estimate(graph, None if weights is None else np.asarray(weights))


class Lingam(Adapter):
    """The lingam package, and causal-learn's copy of it."""

    def __call__(self, X: np.ndarray, seed: int) -> Estimate:
        require_more_rows(X)
        model = self.call(random_state=seed)
        model.fit(X)
        return Estimate(weights=model.adjacency_matrix_.T)  # its [i, j] is j -> i


class CausalLearn(Adapter):
    def __call__(self, X: np.ndarray, seed: int) -> Estimate:
        require_more_rows(X)
        result = self.call(X)
        graph = result["G"] if isinstance(result, dict) else getattr(result, "G", result)
        marks = graph.graph  # [i, j] is the mark at i's end: -1 a tail, 1 an arrowhead
        return Estimate((marks == -1) | (marks == 1) & (marks.T == 1))


class Dagma(Adapter):
    loss_type: Literal["l2"]
    lambda1: NonNegativeFloat
    stages: PositiveInt = Field(le=5)

    def __call__(self, X: np.ndarray, seed: int) -> Estimate:
        s = [1.0, 0.9, 0.8, 0.7, 0.6]  # its default, which it would alter for later fits
        model = self.call(self.loss_type)
        return Estimate(weights=model.fit(X, lambda1=self.lambda1, w_threshold=0, T=self.stages, s=s))


class Flop(Adapter):
    def __call__(self, X: np.ndarray, seed: int) -> Estimate:
        require_more_rows(X)
        coded = np.asarray(self.call(X))  # 1 is directed, 2 undirected
        return Estimate((coded != 0) | (coded.T == 2))
