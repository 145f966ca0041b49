"""Fitting a user's samples, and random halves of them.

A resample with replacement repeats rows, which flexible methods fit as signal. Halves drawn without replacement
vary as much, and repeat nothing. They still share the chance patterns of the whole, so a half's edge counts only if
the other half joins the same pair: a fluke would have to happen twice, in separate rows.
"""

import contextlib
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dagbench.data.samples import Samples
from dagbench.errors import UsageError
from dagbench.fitting.finishing import with_open_directions
from dagbench.fitting.learner import Learner, Outcome
from dagbench.graphs.graph import Graph
from dagbench.runs.devices import gpus_for, may_have_gpus
from dagbench.runs.options import Resources
from dagbench.runs.pool import Pool
from dagbench.runs.worker import Failure
from dagbench.runtime import Runtime
from dagbench.specs.description import Tag
from dagbench.specs.spec import Spec
from dagbench.state import left_as_found

WHOLE = -1  # the replicate that has all the rows


class Finding(NamedTuple):
    """What a user is shown of a fit."""

    graph: Graph
    remarks: list[str]
    set_aside: list[int]  # positions among the rows that the method got


@dataclass
class Resamples:
    """A task for workers. Replicates 2k and 2k + 1 are the two halves of one random split."""

    method: Spec
    samples: Samples
    seed: int
    replicates: list[int]
    shape: tuple[int, int] | None
    key: str = ""

    @property
    def specs(self) -> list[Spec]:
        return [self.method]

    def only(self, replicates: list[int]) -> Resamples:
        return replace(self, replicates=replicates)

    def drawn(self, replicate: int) -> tuple[Samples, int]:
        """Each environment is halved, and rows keep their order. A column that is then constant is left out."""
        if replicate == WHOLE:
            return self.samples, self.seed
        rng = np.random.default_rng([self.seed, replicate // 2, 1])
        rows = np.lexsort([rng.random(len(self.samples.X)), self.samples.environment])[replicate % 2 :: 2]
        half = self.samples.rows(np.sort(rows)).columns(np.flatnonzero(np.ptp(self.samples.X[rows], axis=0)))
        return half, int(rng.integers(2**31, size=2)[replicate % 2])


def fit_resamples(task: Resamples, learner: Learner, started: Callable[[], None]) -> list[Finding | str]:
    batch, seeds = map(list, zip(*map(task.drawn, task.replicates)))
    started()
    with warnings.catch_warnings(action="ignore"):  # a library's are not written for the user
        return list(map(finding_of, learner(batch, seeds), batch))


def finding_of(outcome: Outcome, samples: Samples) -> Finding | str:
    """Or why there is none."""
    estimate, graph, error = outcome
    if graph is None:
        return str(error)
    shown = with_open_directions(graph, estimate.undecided, samples)
    return Finding(shown, estimate.remarks, list(estimate.notes.get("set_aside", [])))


def fit_here(method: Spec, samples: Samples, seed: int, runtime: Runtime | None = None) -> Outcome:
    with left_as_found(), contextlib.redirect_stdout(sys.stderr):  # libraries print
        try:
            return Learner(method, runtime)([samples], [seed])[0]
        except UsageError:
            raise
        except ValueError as error:
            raise UsageError(f"the method gave no graph: {error}") from error


def find(method: Spec, samples: Samples, seed: int, count: int, resources: Resources) -> Finding:
    """The graph of all rows and, if `count`, the share of that many halves that find and confirm each edge."""
    unpaired: dict[int, np.ndarray] = {}
    counts = np.zeros(samples.allowed.shape)
    for replicate, finding in findings(method, samples, seed, count + count % 2, resources):
        if isinstance(finding, str):
            rows = "" if replicate == WHOLE else " for half of the rows"
            raise UsageError(f"the method gave no graph{rows}: {finding}")
        if replicate == WHOLE:
            whole = finding
            continue
        unpaired[replicate] = finding.graph.over(samples.names).adjacency
        if (replicate ^ 1) in unpaired:
            halves = {k: unpaired.pop(k) for k in (replicate, replicate ^ 1)}
            counts += sum(edges & (halves[k ^ 1] | halves[k ^ 1].T) for k, edges in halves.items() if k < count)
    return whole._replace(graph=replace(whole.graph, frequency=counts / count)) if count else whole


def findings(
    method: Spec, samples: Samples, seed: int, count: int, resources: Resources
) -> Iterator[tuple[int, Finding | str]]:
    """One fit of a built-in method runs here, unless it may be shared with a GPU.

    A user's code gets a process that holds no earlier import.
    """
    whole = Resamples(method, samples, seed, [WHOLE], samples.X.shape)
    if not (count or method.own.roots or (method.has(Tag.GPU) and resources.device != "cpu" and may_have_gpus())):
        if resources.device == "cuda" and method.has(Tag.GPU):
            gpus_for("cuda")
        outcome = fit_here(method, samples, seed, Runtime(compile=resources.compile))
        yield WHOLE, finding_of(outcome, samples)
        return
    from rich.console import Console
    from rich.progress import Progress

    pool = Pool(f"{__name__}:fit_resamples", [whole, whole.only(list(range(count)))], resources)
    console = Console(stderr=True)
    progress = Progress(console=console, transient=True, disable=not (count and console.is_terminal))
    with contextlib.closing(pool.run()) as finished, progress:
        bar = progress.add_task("bootstrap", total=count + 1)
        for task, results, _, printed in finished:
            if task.replicates == [WHOLE]:
                print(printed, end="", file=sys.stderr)
            progress.advance(bar, len(task.replicates))
            yield from zip(task.replicates, [results.error] if isinstance(results, Failure) else results)
