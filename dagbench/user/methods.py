"""Users' methods: a Python function, or a command in any language."""

import copy
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field

from dagbench.data.samples import Samples
from dagbench.errors import UsageError
from dagbench.fitting.method import Estimate, Method
from dagbench.graphs.codings import could_be_causal_learn, could_be_codes
from dagbench.graphs.graph import Graph, numbered
from dagbench.runtime import Runtime
from dagbench.specs.description import Tag
from dagbench.user.code import UserCode

# What a function can use, by the parameter that it names.
TAGS = {"device": Tag.GPU, "allowed": Tag.ALLOWED, "required": Tag.REQUIRED, "kinds": Tag.CATEGORIES}
TAGS |= {"environment": Tag.ENVIRONMENTS}


class Function(UserCode, Method):
    model_config = ConfigDict(extra="allow")

    def tags(self) -> set[Tag]:
        return set() if isinstance(self.loaded, Method) else {TAGS[name] for name in self.wanted & TAGS.keys()}

    def fit_batch(self, batch: list[Samples], seeds: list[int], runtime: Runtime) -> list[Estimate]:
        if isinstance(self.loaded, Method):
            return self.loaded.fit_batch(batch, seeds, runtime)
        return [self.fit_one(samples, seed, runtime.device) for samples, seed in zip(batch, seeds)]

    def fit_one(self, samples: Samples, seed: int, device: str) -> Estimate:
        offered = {name: getattr(samples, name) for name in ("environment", "targets", "allowed", "required", "kinds")}
        result = self.call(samples.X, seed=seed, device=device, **copy.deepcopy(offered))
        if isinstance(result, Estimate):
            return result
        if isinstance(result, Graph):
            return from_graph(result, samples.names if set(result.names) <= set(samples.names) else None)
        matrix = np.asarray(result)
        if matrix.dtype.kind not in "biuf":
            name = self.function or self.own_class
            raise TypeError(f"{name} must return a (d, d) matrix of numbers, not {type(result).__name__}")
        return from_matrix(matrix)


def from_matrix(matrix: np.ndarray) -> Estimate:
    """Zeros and ones are a graph, causal-learn's codes are marks, and anything else is weights."""
    if np.isin(matrix, [0, 1]).all():
        return Estimate(matrix != 0)
    if matrix.shape == matrix.T.shape and matrix.ndim == 2:
        if could_be_causal_learn(matrix) and (matrix == -1).any():
            return Estimate(marks=Graph.from_causal_learn(matrix).marks)
        if could_be_codes(matrix):
            raise ValueError(
                "the matrix seems to hold codes for end marks, not weights. Return 1 at [cause, effect], and both "
                "ways for an undirected edge; or, for causal-learn's codes, dagbench.Graph.from_causal_learn(matrix)"
            )
    return Estimate(weights=matrix.astype(float))


def from_graph(graph: Graph, names: list[str] | None, what: str = "the method's graph") -> Estimate:
    graph = graph.over(names or numbered(len(graph.names)), what)
    return Estimate(weights=graph.weights, marks=graph.marks)


class Command(Method):
    """An argument list in which {data}, {edges}, {seed} and the name of any other setting are filled in."""

    model_config = ConfigDict(extra="allow")
    command: list[str] = Field(min_length=1)

    def model_post_init(self, context: Any) -> None:
        if not shutil.which(self.command[0]):
            raise UsageError(f"the command {self.command[0]} is not found, or not executable")
        for name in ["data", "edges", *(self.model_extra or {})]:
            if not any(f"{{{name}}}" in argument for argument in self.command):
                raise UsageError(f"no argument of the command has {{{name}}} in it")

    def fit(self, samples: Samples, seed: int) -> Estimate:
        from dagbench.files.graphs import read_graph

        names = numbered(len(samples.names))
        with tempfile.TemporaryDirectory() as folder:
            data, edges = Path(folder, "data.csv"), Path(folder, "edges.csv")
            np.savetxt(data, samples.X, fmt="%.17g", delimiter=",", header=",".join(names), comments="")
            arguments = self.command
            for name, value in ({"data": data, "edges": edges, "seed": seed} | (self.model_extra or {})).items():
                arguments = [argument.replace(f"{{{name}}}", str(value)) for argument in arguments]
            done = subprocess.run(arguments, capture_output=True, text=True, errors="replace", check=False)
            if done.returncode or not edges.exists():
                fault = f"exited with status {done.returncode}" if done.returncode else "wrote no edge list"
                raise RuntimeError(f"{self.command[0]} {fault}\n{done.stderr[-2000:]}".strip())
            return from_graph(read_graph(edges, other=names, whole=True), names, "the command's edge list")
