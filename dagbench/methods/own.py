"""Users' methods: a Python function, or a command in any language."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field

from dagbench.errors import UsageError
from dagbench.graphs.named import numbered
from dagbench.methods.estimate import Estimate
from dagbench.settings import Settings
from dagbench.user_code import UserFunction


class Function(UserFunction):
    def __call__(self, X: np.ndarray, seed: int) -> Estimate:
        result = self.call(X, seed=seed)
        matrix = np.asarray(result)
        if matrix.dtype.kind not in "biuf":
            raise TypeError(f"{self.function} must return a (d, d) matrix of numbers, not {type(result).__name__}")
        return Estimate(matrix != 0) if np.isin(matrix, [0, 1]).all() else Estimate(weights=matrix.astype(float))


class Command(Settings):
    """An argument list in which {data}, {edges}, {seed} and the name of any other setting are filled in."""

    model_config = ConfigDict(extra="allow")
    command: list[str] = Field(min_length=1)

    def model_post_init(self, context: Any) -> None:
        if not shutil.which(self.command[0]):
            raise UsageError(f"the command {self.command[0]} is not found, or not executable")
        for name in ["data", "edges", *(self.model_extra or {})]:
            if not any(f"{{{name}}}" in argument for argument in self.command):
                raise UsageError(f"no argument of the command has {{{name}}} in it")

    def __call__(self, X: np.ndarray, seed: int) -> Estimate:
        from dagbench.graphs.files import read_graph

        names = numbered(X.shape[1])
        with tempfile.TemporaryDirectory() as folder:
            data, edges = Path(folder, "data.csv"), Path(folder, "edges.csv")
            np.savetxt(data, X, fmt="%.17g", delimiter=",", header=",".join(names), comments="")
            arguments = self.command
            for name, value in ({"data": data, "edges": edges, "seed": seed} | (self.model_extra or {})).items():
                arguments = [argument.replace(f"{{{name}}}", str(value)) for argument in arguments]
            done = subprocess.run(arguments, capture_output=True, text=True, errors="replace", check=False)
            if done.returncode or not edges.exists():
                fault = f"exited with status {done.returncode}" if done.returncode else "wrote no edge list"
                raise RuntimeError(f"{self.command[0]} {fault}\n{done.stderr[-2000:]}".strip())
            graph = read_graph(edges).over(names, "the command's edge list")
        return Estimate(graph.adjacency, graph.weights)
