"""Adapters to other libraries' methods. Each imports its library when it is built, so that no fit is timed with it."""

import contextlib
import io
import logging
import pkgutil
import warnings
from typing import Any, Literal

import numpy as np
from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from dagbench.data.samples import Samples, is_constant
from dagbench.errors import Declined, UsageError
from dagbench.fitting.method import Estimate, Method, require_more_rows
from dagbench.graphs.graph import Graph
from dagbench.settings import check_arguments


class Adapter(Method):
    """Calls the library's `algorithm`, passing on every setting that the adapter does not name."""

    model_config = ConfigDict(extra="allow")
    algorithm: str

    def model_post_init(self, context: Any) -> None:
        """Import the library's algorithm, and refuse passed-on settings that it does not take."""
        if "background_knowledge" in (self.model_extra or {}):
            raise ValueError("background_knowledge must be a Python object; pc takes `tiers`, `forbid` and `require`")
        check_arguments(pkgutil.resolve_name(self.algorithm), self.model_extra or {})
        logging.getLogger().setLevel(logging.WARNING)  # importing gCastle lowers it

    def call(self, *args: Any, **kwargs: Any) -> Any:
        """Return the result of the library's function or class, given these arguments and the passed-on settings."""
        if supplied := sorted(kwargs.keys() & (self.model_extra or {})):
            raise UsageError(f"dagbench sets the library's {supplied[0]} itself, so leave out method.{supplied[0]}")
        return pkgutil.resolve_name(self.algorithm)(*args, **kwargs, **(self.model_extra or {}))


class GCastle(Adapter):
    seed_argument: str | None = None  # the algorithm's name for the seed, if it takes one
    nodes_argument: str | None = None  # its name for the number of nodes, likewise

    def fit(self, samples: Samples, seed: int) -> Estimate:
        import torch

        torch.set_default_dtype(torch.float64)  # gCastle sets this once, as it is imported, and relies on it
        arguments = {self.seed_argument: seed, self.nodes_argument: len(samples.names)}
        model = self.call(**{name: value for name, value in arguments.items() if name})
        model.learn(samples.X)
        weights = getattr(model, "weight_causal_matrix", None)
        return Estimate(np.asarray(model.causal_matrix) != 0, None if weights is None else np.asarray(weights))


class Lingam(Adapter):
    def fit(self, samples: Samples, seed: int) -> Estimate:
        require_more_rows(samples.X)
        model = self.call(random_state=seed).fit(samples.X)
        return Estimate(weights=model.adjacency_matrix_.T)  # its [i, j] is j -> i


class CausalLearn(Adapter):
    def fit(self, samples: Samples, seed: int) -> Estimate:
        require_more_rows(samples.X)
        with contextlib.redirect_stdout(io.StringIO()):  # FCI prints edges, whatever it is told
            result = self.call(samples.X, **self.arguments())
        result = result[0] if isinstance(result, tuple) else result  # FCI gives a tuple, and GES a dict
        graph = result["G"] if isinstance(result, dict) else getattr(result, "G", result)
        return Estimate(marks=Graph.from_causal_learn(graph.graph).marks)

    def arguments(self) -> dict[str, Any]:
        """Return the keyword arguments that a subclass adds to the call of the library. By default there are none."""
        return {}


class CausalLearnBoss(CausalLearn):
    lambda_value: NonNegativeFloat  # the penalty of the BIC scores, for each parameter and over log n

    def arguments(self) -> dict[str, Any]:
        """Return the penalty as the library's `parameters`, unless the score is not a BIC or the user gave those."""
        settings = self.model_extra or {}
        takes_penalty = "BIC" in settings["score_func"] and "parameters" not in settings
        return {"parameters": {"lambda_value": self.lambda_value}} if takes_penalty else {}


class Dagma(Adapter):
    loss_type: Literal["l2"]
    lambda1: NonNegativeFloat
    stages: PositiveInt = Field(le=5)

    def fit(self, samples: Samples, seed: int) -> Estimate:
        s = [1.0, 0.9, 0.8, 0.7, 0.6]  # each stage's s in log det(sI - W^2): the default, copied as a fit can alter it
        model = self.call(self.loss_type)
        return Estimate(weights=model.fit(samples.X, lambda1=self.lambda1, w_threshold=0, T=self.stages, s=s))


class DagmaMLP(Adapter):
    hidden_units: PositiveInt
    lambda1: NonNegativeFloat
    lambda2: NonNegativeFloat
    stages: PositiveInt
    warm_iter: PositiveInt
    max_iter: PositiveInt
    lr: PositiveFloat

    def fit(self, samples: Samples, seed: int) -> Estimate:
        from dagma.nonlinear import DagmaMLP

        model = self.call(DagmaMLP([len(samples.names), self.hidden_units, 1]))
        settings = self.model_dump(include={"lambda1", "lambda2", "warm_iter", "max_iter", "lr"})
        return Estimate(weights=model.fit(samples.X, w_threshold=0, T=self.stages, **settings))


class Flop(Adapter):
    def fit(self, samples: Samples, seed: int) -> Estimate:
        require_more_rows(samples.X)
        coded = np.asarray(self.call(samples.X))  # [i, j] is 1 for i -> j, and 2 for i - j
        return Estimate((coded != 0) | (coded.T == 2))


class Andrey(Adapter):
    """A method of andrey's. That library refuses constant columns, so they are left out and get no edge."""

    def fit(self, samples: Samples, seed: int) -> Estimate:
        import andrey

        varying, graph = np.flatnonzero(~is_constant(samples.X)), samples.required.copy()
        if len(varying) > 1:
            kept = samples.columns(varying)
            require_more_rows(kept.X)
            required, forbidden = (np.argwhere(edges).tolist() for edges in (kept.required, kept.forbidden))
            knowledge = andrey.Knowledge(required=required, forbidden=forbidden) if required or forbidden else None
            with warnings.catch_warnings(action="ignore", category=andrey.DataTypeWarning):  # the kinds are known
                result = self.call(**self.arguments(kept, seed), knowledge=knowledge)
            graph[np.ix_(varying, varying)] = result.structure.to_pcalg().T != 0
        return Estimate(graph)

    def arguments(self, samples: Samples, seed: int) -> dict[str, Any]:
        """Return the arguments for the library's function, beside the knowledge."""
        return {"data": samples.X}


class AndreyBoss(Andrey):
    """andrey's BOSS. The score is chosen by the columns' kinds, and not by the library's guess from their values."""

    continuous_score: str
    mixed_score: str
    discrete_score: str
    max_levels: int = Field(ge=0)  # a discrete column of up to this many values is taken for categories

    def arguments(self, samples: Samples, seed: int) -> dict[str, Any]:
        """Return the arguments for BOSS: the samples with categories coded from 0, and the score that suits them."""
        X, categorical = samples.X.copy(), []
        for j, kind in enumerate(samples.kinds):
            levels, codes = np.unique(X[:, j], return_inverse=True)
            if kind == "categorical" or (kind == "discrete" and len(levels) <= self.max_levels):
                X[:, j] = codes
                categorical.append(j)
        if 0 < len(categorical) < X.shape[1]:
            return {"data": X, "seed": seed, "score_func": self.mixed_score, "categorical": categorical}
        return {"data": X, "seed": seed, "score_func": self.discrete_score if categorical else self.continuous_score}


class Gies(Adapter):
    def fit(self, samples: Samples, seed: int) -> Estimate:
        require_more_rows(samples.X)
        blocks, targets = by_environment(samples)
        if None in targets:
            raise Declined("GIES needs to know every environment's targets")
        if set.intersection(*(set(acted_on or []) for acted_on in targets)):
            raise Declined("GIES needs, for each column, an environment that does not act on it")
        graph = self.call(blocks, targets)[0]
        return Estimate(graph != 0)


class Gnies(Adapter):
    def fit(self, samples: Samples, seed: int) -> Estimate:
        blocks, _ = by_environment(samples)  # GnIES estimates the targets, so it is not told them
        require_more_rows(min(blocks, key=len))
        if constant := [name for block in blocks for name in np.array(samples.names)[is_constant(block)]]:
            raise Declined(f"GnIES needs a variance in every environment, and one has none for {', '.join(constant)}")
        _, graph, targets = self.call(blocks)
        return Estimate(graph != 0, notes={"targets": sorted(samples.names[j] for j in targets)})


def by_environment(samples: Samples) -> tuple[list[np.ndarray], list[list[int] | None]]:
    """Return the rows and the targets of each environment that has rows."""
    present = np.unique(samples.environment)
    return [samples.X[samples.environment == k] for k in present], [samples.targets[k] for k in present]
