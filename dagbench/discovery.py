"""Finding the graph of a user's own samples, for `dagbench discover` and the Python API."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field
from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits

from dagbench.data.dataset import standardize
from dagbench.data.samples import Reading
from dagbench.errors import UsageError, unknown, warn
from dagbench.graphs.drawing import check_destination, write_graph
from dagbench.graphs.named import Graph
from dagbench.runs.cell import Choice
from dagbench.runs.devices import gpus_for
from dagbench.runs.fitting import Learner
from dagbench.settings import checked
from dagbench.sweep.checks import check_method
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import only_value, parse, plan

DEFAULT_METHOD = "spline_order"  # the best on standardised data
METHOD_KEYS = ("method", "prune", "tune")
RESAMPLES_AT_ONCE = 10


class Discovery(Reading):
    scale: Literal["standardized", "raw"] = "standardized"
    seed: int = Field(0, ge=0, lt=2**32)
    bootstrap: int = Field(0, ge=0, le=100_000)
    device: Literal["auto", "cpu", "cuda"] = "auto"

    def graph(self, table: pd.DataFrame, method: Choice) -> Graph:
        X, names = self.samples(table)
        # The method sees the columns in an order that depends on neither their places nor their units.
        Z = standardize(X / np.abs(X).max(0))
        order = np.lexsort([names, np.abs((Z**3).mean(0)).round(9)])
        X, back = (Z if self.scale == "standardized" else X)[:, order], np.ix_(*[np.argsort(order)] * 2)
        check_method(method)
        with contextlib.redirect_stdout(sys.stderr):  # libraries print
            learner = Learner(method, "cuda" if method.uses_gpu and gpus_for(self.device) else "cpu")
            with one_thread():
                [(graph, weights)] = fitted(learner, [X], [self.seed])
                frequency = self.frequencies(learner, X)[back] if self.bootstrap else None
        return Graph(names, graph[back], None if weights is None else weights[back], frequency)

    def frequencies(self, learner: Learner, X: np.ndarray) -> np.ndarray:
        rng, counts = np.random.default_rng(self.seed), np.zeros((X.shape[1],) * 2)
        size = RESAMPLES_AT_ONCE if learner.config.get("batched") else 1

        def resample() -> np.ndarray:
            rows = X[rng.integers(len(X), size=len(X))]
            return rows if np.ptp(rows, axis=0).all() else resample()  # a rare value can be missed altogether

        for first in track(range(0, self.bootstrap, size), "bootstrap", console=Console(stderr=True), transient=True):
            seeds = list(range(first, min(first + size, self.bootstrap)))
            counts += sum(graph for graph, _ in fitted(learner, [resample() for _ in seeds], seeds))
        return counts / self.bootstrap


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """The operations are small: more threads gain little, and on a busy machine they cost a hundredfold."""
    with contextlib.ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(threadpool_limits(1))
        yield


def fitted(learner: Learner, samples: list[np.ndarray], seeds: list[int]) -> list[tuple[np.ndarray, Any]]:
    """Each fit's graph and weights. A method that declines the data is the user's to deal with."""
    results = []
    try:
        for estimate, graph, error in learner(samples, seeds):
            if graph is None:
                raise ValueError(error)
            if estimate.notes.get("cyclic"):
                warn("the graph has a cycle")
            results.append((graph, estimate.weights))
    except ValueError as error:
        raise UsageError(f"the method gave no graph: {error}") from error
    return results


def choose_method(overrides: Sequence[str], config_dir: str | Path | None) -> Choice:
    return plan(Configs(config_dir), [f"method={DEFAULT_METHOD}", *overrides]).cells[0].method


def discover_file(path: str, arguments: Sequence[str], config_dir: str | None) -> Graph:
    overrides = parse(arguments)
    for_method = [key for key in overrides if key.partition(".")[0] in METHOD_KEYS]
    settings = {key: only_value(override) for key, override in overrides.items() if key not in for_method}
    out = settings.pop("out", [])
    destinations = [Path(str(name)) for name in (out if isinstance(out, list) else [out])]
    for key in settings.keys() - Discovery.model_fields.keys():
        raise unknown("setting", key, [*Discovery.model_fields, *METHOD_KEYS, "out"])
    for destination in destinations:
        check_destination(destination)
        if destination.exists() and Path(path).exists() and destination.samefile(path):
            raise UsageError(f"out={destination} would overwrite the data")
    discovery = checked(Discovery, settings)
    method = choose_method([str(overrides[key].input_line) for key in for_method], config_dir)
    graph = discovery.graph(discovery.table(path), method)
    for destination in destinations:
        write_graph(graph, destination)
    return graph
