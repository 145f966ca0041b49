"""What several test files share."""

import os
import subprocess
import sys
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from dagbench.data.samples import Samples
from dagbench.fitting.learner import Learner
from dagbench.global_state import left_as_found
from dagbench.graphs import metrics
from dagbench.graphs.graph import Graph, numbered
from dagbench.runtime import Runtime
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan

CONFIGS = Configs()
needs_archives = pytest.mark.skipif(not os.environ.get("DAGBENCH_DATA"), reason="DAGBENCH_DATA is not set")
COMMAND = [sys.executable, "-m", "dagbench"]
# Settings that cut any method down to a few steps
BRIEF = {"rounds": 1, "min_rounds": 0, "epochs": 2, "max_steps": 1, "steps": 4, "wide_units": 8, "stages": 1}
BRIEF |= {"k_max_iter": 1, "update_freq": 2, "iterations": 200, "max_iter": 1, "num_iter": 2, "warm_iter": 1}


@cache
def cell(*overrides):
    [only] = plan(CONFIGS, overrides).cells
    return only


class Plain(NamedTuple):
    X: np.ndarray
    truth: np.ndarray
    names: list[str]


def dataset(name, seed, *settings, scale="raw"):
    planned = cell(f"data={name}", f"scale={scale}", *(f"data.{setting}" for setting in settings))
    made = planned.dataset(planned.replicates[0]._replace(seed=seed))
    return Plain(made.samples.X, made.truth.adjacency, made.samples.names)


def spec(name, *settings):
    return cell(f"method={name}", *(f"method.{setting}" for setting in settings)).method


def method(name, *settings):
    return spec(name, *settings).build("method")


def tagged(*tags):
    return [name for name in CONFIGS.names("method") if all(map(spec(name).has, tags))]


def learn(name, samples, *settings):
    """The outcome, with its graph as a bare matrix."""
    with left_as_found():
        [outcome] = Learner(spec(name, *settings))(
            [samples if isinstance(samples, Samples) else Samples.of(samples)], [0]
        )
    if outcome.error:
        raise outcome.error
    return outcome._replace(graph=outcome.graph.adjacency)


def score(truth, estimate, weights=None):
    """Of bare matrices."""
    names = numbered(len(truth))
    return metrics.score(Graph(names, truth), Graph(names, estimate, weights))


def batch_of(X, seeds=(0,)):
    """(B, n, d) samples as a torch method's `train` gets them."""
    import torch

    from dagbench.training.batch import Batch, Plan

    allowed = np.stack([Samples.of(rows).allowed for rows in X])
    return Batch(
        torch.tensor(X),
        torch.tensor(allowed, dtype=torch.float64),
        list(map(np.random.default_rng, seeds)),
        Plan("", 0, Runtime()),
    )


def graph(*edges, nodes="ABC"):
    """graph("AB", "BC") is A -> B -> C."""
    adjacency = np.zeros((len(nodes), len(nodes)), dtype=bool)
    for source, target in edges:
        adjacency[nodes.index(source), nodes.index(target)] = True
    return adjacency


def random_dag(rng, d, density):
    order = rng.permutation(d)
    return np.triu(rng.random((d, d)) < density, 1)[order][:, order]


def dagbench(*arguments, **options):
    """Run the command line in a process of its own."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def write_method(folder, name, source, settings=""):
    """A user's method, as docs/own-method.md has it. `source` defines `fit`."""
    (folder / "method").mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.py").write_text("import os, signal, sys, time\nimport numpy as np\n" + source)
    (folder / f"method/{name}.yaml").write_text(f"file: {name}.py\nfunction: fit\n{settings}")


def regression_case(seed):
    """A response, then its regressors, with effects weak enough for p-values near any usual cutoff."""
    rng = np.random.default_rng(seed)
    n, p = [(1000, 3), (300, 5), (120, 6), (1000, 1)][seed % 4]
    X = rng.standard_normal((n, p)) @ (np.eye(p) + 0.3 * np.tri(p, k=-1))
    X[:, -1] = np.exp(X[:, -1] / 2)
    effects = np.column_stack([np.sin(2 * X[:, 0]), X[:, -1], X[:, p // 2] ** 2 / 2])
    return np.column_stack([effects @ rng.uniform(1, 6, 3) / np.sqrt(n) + rng.standard_normal(n), X])
