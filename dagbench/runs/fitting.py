"""One task, start to end: make the data, run the method, finish its graphs and score them."""

import random
import resource
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from dagbench.data.dataset import Dataset
from dagbench.graphs.metrics import score
from dagbench.graphs.sortability import r_squared, sortability
from dagbench.methods.estimate import Estimate
from dagbench.methods.finishing import finish
from dagbench.methods.selection import bic
from dagbench.runs.cell import Cell, Choice


class Outcome(NamedTuple):
    estimate: Estimate
    graph: np.ndarray | None  # None if the fit failed
    error: Exception | None = None


class Learner:
    """A configured method with its pruning and its search over settings. It is given samples, never a truth."""

    def __init__(self, choice: Choice, device: str = "cpu") -> None:
        self.config, self.trials, self.device = choice.config, choice.trials, device
        self.methods = [choice.build("method", **trial) for trial in self.trials]

    def __call__(self, samples: list[np.ndarray], seeds: list[int]) -> list[Outcome]:
        attempts = [self.attempt(*pair, samples, seeds) for pair in zip(self.methods, self.trials)]
        return [self.best(X, outcomes) for X, *outcomes in zip(samples, *attempts)]

    def attempt(self, method: Any, trial: dict[str, Any], samples: list[np.ndarray], seeds: list[int]) -> list[Outcome]:
        if self.config.get("batched"):
            estimates = method(np.stack(samples), seeds, self.device)
        else:
            estimates = [method(X.copy(), seed) for X, seed in zip(samples, seeds)]
        rule, outcomes = (self.config | trial).get("prune"), []
        for estimate, X in zip(estimates, samples):
            try:
                outcomes.append(Outcome(estimate, finish(estimate, X, rule, self.config.get("output") == "dag")))
            except (ValueError, FloatingPointError) as error:  # this fit's alone
                outcomes.append(Outcome(estimate, None, error))
        return outcomes

    def best(self, X: np.ndarray, outcomes: list[Outcome]) -> Outcome:
        if "tune" not in self.config:
            return outcomes[0]
        scores = [None if outcome.graph is None else bic(X, outcome.graph) for outcome in outcomes]
        chosen = int(np.argmin([np.inf if value is None else value for value in scores]))
        outcomes[chosen].estimate.notes["chosen_trial"] = chosen
        outcomes[chosen].estimate.notes["trials"] = [
            {"settings": trial, "bic": value, "edges": None if graph is None else np.argwhere(graph).tolist()}
            for trial, value, (_, graph, _) in zip(self.trials, scores, outcomes)
        ]
        return outcomes[chosen]


def fit(task: Cell, learner: Learner, started: Callable[[], None]) -> list[dict[str, Any]]:
    """The part of each replicate's record that only running it can give."""
    datasets = [task.source(instance)(seed, task.scale) for seed, instance in task.replicates]
    seeds = [seed for seed, _ in task.replicates]
    random.seed(seeds[0])  # for libraries that draw from the global generators
    np.random.seed(seeds[0])
    started()
    start, cpu_start = time.perf_counter(), time.process_time()
    outcomes = learner([dataset.X for dataset in datasets], seeds)
    cost = {
        "seconds": (time.perf_counter() - start) / len(seeds),
        "cpu_seconds": (time.process_time() - cpu_start) / len(seeds),
        "batch": len(seeds),
        "peak_mb": peak_megabytes(),
    }
    return [assess(dataset, outcome) | cost for dataset, outcome in zip(datasets, outcomes)]


def assess(dataset: Dataset, outcome: Outcome) -> dict[str, Any]:
    estimate, X, truth = outcome.estimate, dataset.X, dataset.truth
    fields = {"samples": len(X), "nodes": X.shape[1], "notes": estimate.notes, "detail": {"trace": estimate.trace}}
    if outcome.graph is None:
        return fields | {"status": "error", "error": "".join(traceback.format_exception(outcome.error))}
    if (W := estimate.weights) is not None:
        fields["detail"] = {
            "trace": estimate.trace,
            "weights": [[i, j, float(W[i, j])] for i, j in np.argwhere(W).tolist()],
        }
    return fields | {
        "status": "ok",
        **score(truth, outcome.graph, W),
        "var_sortability": sortability(truth, X.var(0)),
        "r2_sortability": sortability(truth, r_squared(X)),
        "edges": np.argwhere(outcome.graph).tolist(),
    }


def peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
