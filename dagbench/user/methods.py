"""Users' methods: a Python function, or a command in any language."""

import copy
import importlib
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field

from dagbench.data.samples import Samples
from dagbench.errors import UsageError
from dagbench.files.text import write_csv
from dagbench.fitting.method import Estimate, Method
from dagbench.graphs.codings import could_be_causal_learn, could_be_codes
from dagbench.graphs.graph import Graph, numbered
from dagbench.runtime import Runtime
from dagbench.specs.description import Tag
from dagbench.user.code import UserCode

# The fields of `Samples` that a function can name as parameters, and a command as files
INPUTS = ("environment", "targets", "kinds", "allowed", "required")
# What a method shows that it can use, by naming it
TAGS = {"environment": Tag.ENVIRONMENTS, "kinds": Tag.CATEGORIES, "allowed": Tag.ALLOWED, "required": Tag.REQUIRED}
TAGS |= {"device": Tag.GPU}


class Function(UserCode, Method):
    """A user's function from samples to a matrix, or an instance of a class that is called like one."""

    model_config = ConfigDict(extra="allow")

    def tags(self) -> set[Tag]:
        """Return the tags that the function's parameters imply. One that takes `allowed`, say, can use knowledge."""
        return set() if isinstance(self.loaded, Method) else {TAGS[name] for name in self.wanted & TAGS.keys()}

    def fit_batch(self, batch: list[Samples], seeds: list[int], runtime: Runtime) -> list[Estimate]:
        """Return an estimate for each set of samples. A subclass of `Method` is given the whole batch."""
        if isinstance(self.loaded, Method):
            return self.loaded.fit_batch(batch, seeds, runtime)
        return [self.fit_one(samples, seed, runtime.device) for samples, seed in zip(batch, seeds)]

    def fit_one(self, samples: Samples, seed: int, device: str) -> Estimate:
        """Call the function, and return its matrix or graph as an estimate."""
        inputs = copy.deepcopy({name: getattr(samples, name) for name in INPUTS})
        result = self.call(samples.X, seed=seed, device=device, **inputs)
        if isinstance(result, Estimate):
            return result
        if isinstance(result, Graph):
            # The function is not told the columns' names, so x0, x1, ... are places in X, whatever the source calls so.
            positions = numbered(len(samples.names))
            by_position = set(result.names) <= set(positions)
            return from_graph(result, positions if by_position else samples.names, "the method's graph")
        matrix = np.asarray(result)
        if matrix.dtype.kind not in "biuf":
            name = self.function or self.own_class
            raise TypeError(f"{name} must return a (d, d) matrix of numbers, not {type(result).__name__}")
        return from_matrix(matrix)


def from_matrix(matrix: np.ndarray) -> Estimate:
    """Return the estimate in a matrix: a graph if it is 0s and 1s, marks if causal-learn's codes, and else weights."""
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


def from_graph(graph: Graph, names: list[str], description: str) -> Estimate:
    """Return a graph as an estimate over these columns. `description` is its name in a message about unknown nodes."""
    graph = graph.over(names, description)
    return Estimate(weights=graph.weights, probability=graph.probability, marks=graph.marks)


class Command(Method):
    """An argument list in which {data}, {edges}, {seed}, each of `INPUTS` and each other setting are filled in."""

    model_config = ConfigDict(extra="allow")
    command: list[str] = Field(min_length=1)

    def model_post_init(self, context: Any) -> None:
        """Refuse a program that is not there, and a setting that no argument passes on."""
        importlib.import_module("dagbench.files.graph_input")  # now, or the first fit's time would include it
        if not shutil.which(self.command[0]):
            raise UsageError(f"the command {self.command[0]} is not found, or not executable")
        for name in ["data", "edges", *(self.model_extra or {})]:
            if not self.mentions(name):
                raise UsageError(f"no argument of the command has {{{name}}} in it")

    def mentions(self, name: str) -> bool:
        """Return whether an argument has {name} in it."""
        return any(f"{{{name}}}" in argument for argument in self.command)

    @property
    def wanted(self) -> list[str]:
        """The optional input files, such as {targets}, that the command names. A setting of that name goes first."""
        return [name for name in INPUTS if self.mentions(name) and name not in (self.model_extra or {})]

    def tags(self) -> set[Tag]:
        """Return the tags that the command's input files imply. One that names {allowed}, say, can use knowledge."""
        return {TAGS[name] for name in self.wanted if name in TAGS}

    def fit(self, samples: Samples, seed: int) -> Estimate:
        """Write the command's input files, run it, and return the edge list that it wrote."""
        from dagbench.files.graph_input import read_graph

        names = numbered(len(samples.names))
        with tempfile.TemporaryDirectory() as folder:
            files = {name: Path(folder, f"{name}.csv") for name in ("data", "edges", *self.wanted)}
            np.savetxt(files["data"], samples.X, fmt="%.17g", delimiter=",", header=",".join(names), comments="")
            for name in self.wanted:
                with files[name].open("w") as file:
                    write_csv(file, input_table(replace(samples, names=names), name))
            arguments = self.command
            for name, value in (files | {"seed": seed} | (self.model_extra or {})).items():
                arguments = [argument.replace(f"{{{name}}}", str(value)) for argument in arguments]
            done = subprocess.run(arguments, capture_output=True, text=True, errors="replace", check=False)
            if done.returncode or not files["edges"].exists():
                fault = f"exited with status {done.returncode}" if done.returncode else "wrote no edge list"
                raise RuntimeError(f"{self.command[0]} {fault}\n{done.stderr[-2000:]}".strip())
            return from_graph(read_graph(files["edges"], other=names, whole=True), names, "the command's edge list")


def input_table(samples: Samples, name: str) -> list[list[Any]]:
    """Return one field of the samples as the rows of a CSV file with a header. `name` is one of `INPUTS`."""
    names = samples.names
    if name == "environment":
        return [["environment"], *([label] for label in samples.environment.tolist())]
    if name == "kinds":
        return [["column", "kind"], *map(list, zip(names, samples.kinds))]
    if name == "targets":
        rows: list[list[Any]] = [["environment", "target"]]
        for label, columns in enumerate(samples.targets):
            if columns is not None:  # an unknown target has no row, and an observational environment an empty cell
                rows += [[label, names[j]] for j in columns] or [[label, ""]]
        return rows
    # What is left is `allowed` or `required`, a Boolean matrix of edges.
    return [["source", "target"], *([names[i], names[j]] for i, j in np.argwhere(getattr(samples, name)))]
