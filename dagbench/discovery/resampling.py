"""Fitting a user's samples, and random halves of them.

A resample with replacement repeats rows, which flexible methods fit as signal. Halves drawn without replacement
vary as much, and repeat nothing. They still share the chance patterns of the whole, so a half's edge counts only if
the other half joins the same pair: a false positive would have to happen twice, in separate rows.
"""

import contextlib
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dagbench.data.samples import Samples, is_constant
from dagbench.errors import UsageError
from dagbench.fitting.learner import Learner, Outcome
from dagbench.global_state import left_as_found
from dagbench.graphs.graph import Graph
from dagbench.runs.devices import may_have_gpus
from dagbench.runs.options import Resources
from dagbench.runtime import Runtime
from dagbench.specs.description import Tag
from dagbench.specs.spec import Spec

ALL_ROWS = -1  # the replicate that is the whole table, and not a half


class FitResult(NamedTuple):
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
        """Return the samples and seed of the half numbered `replicate`; 2k and 2k + 1 are the halves of one split.

        A half has half of each environment's groups, or of its rows if there are none, and no constant column.
        """
        if replicate == ALL_ROWS:
            return self.samples, self.seed
        rng = np.random.default_rng([self.seed, replicate // 2, 1])
        group = np.arange(len(self.samples.X)) if self.samples.group is None else self.samples.group
        _, first_rows = np.unique(group, return_index=True)
        shuffled = np.lexsort([rng.random(len(first_rows)), self.samples.environment[first_rows]])  # by environment
        half = self.samples.rows(np.isin(group, shuffled[replicate % 2 :: 2]))
        present, environment = np.unique(half.environment, return_inverse=True)  # one group may hold all of one
        half = replace(half, environment=environment, targets=[half.targets[k] for k in present])
        return half.columns(np.flatnonzero(~is_constant(half.X))), int(rng.integers(2**31, size=2)[replicate % 2])


def fit_resamples(task: Resamples, learner: Learner, started: Callable[[], None]) -> list[FitResult | str]:
    """Fit each of the task's halves of the rows, or all rows, in a worker. `started` starts the time limit."""
    batch, seeds = map(list, zip(*map(task.drawn, task.replicates)))
    started()
    with warnings.catch_warnings(action="ignore"):  # a library's are not written for the user
        return [result_or_error(outcome) for outcome in learner(batch, seeds)]


def result_or_error(outcome: Outcome) -> FitResult | str:
    """Return what a user is shown of a fit, or the reason why it gave no graph."""
    estimate, graph, error = outcome
    if graph is None:
        return str(error)
    return FitResult(graph, estimate.remarks, list(estimate.notes.get("set_aside", [])))


def fit_here(method: Spec, samples: Samples, seed: int, runtime: Runtime | None = None) -> Outcome:
    """Fit the method in the caller's process, and leave that process's global state as it was."""
    with left_as_found(), contextlib.redirect_stdout(sys.stderr):  # libraries print
        try:
            return Learner(method, runtime)([samples], [seed])[0]
        except UsageError:
            raise
        except ValueError as error:
            raise UsageError(f"the method gave no graph: {error}") from error


def fit_with_resamples(
    method: Spec, samples: Samples, seed: int, count: int, resources: Resources, on_stage: Callable[[str], None]
) -> FitResult:
    """Return the fit of all rows. If `count` is not 0, its graph has each edge's frequency in that many halves.

    An edge of one half counts only if the other half of the same split joins that pair too, in either direction.
    """
    may_use_gpu = method.has(Tag.GPU) and (
        resources.device == "cuda" or (resources.device == "auto" and may_have_gpus())
    )
    if count or may_use_gpu or method.has_users_code:  # a user's code needs a process with no earlier import
        results = fit_in_workers(Resamples(method, samples, seed, [ALL_ROWS], samples.X.shape), count, resources)
    else:
        outcome = fit_here(method, samples, seed, Runtime(compile=resources.compile, on_stage=on_stage))
        results = iter([(ALL_ROWS, result_or_error(outcome))])
    unpaired: dict[int, np.ndarray] = {}
    confirmed = np.zeros(samples.allowed.shape)
    for replicate, result in results:
        if isinstance(result, str):
            rows = "" if replicate == ALL_ROWS else " for half of the rows"
            raise UsageError(f"the method gave no graph{rows}: {result}")
        if replicate == ALL_ROWS:
            full_fit = result
            continue
        edges, partner = result.graph.over(samples.names).adjacency, replicate ^ 1  # the other half of its split
        if (partner_edges := unpaired.pop(partner, None)) is None:
            unpaired[replicate] = edges
            continue
        # With an odd count, the last half only confirms its partner's edges.
        confirmed += edges & (partner_edges | partner_edges.T) if replicate < count else 0
        confirmed += partner_edges & (edges | edges.T) if partner < count else 0
    return full_fit._replace(graph=replace(full_fit.graph, frequency=confirmed / count)) if count else full_fit


def fit_in_workers(full_task: Resamples, count: int, resources: Resources) -> Iterator[tuple[int, FitResult | str]]:
    """Yield the number and result of each fit as it ends: of all rows, and of `count` halves, rounded up to even."""
    from rich.console import Console
    from rich.progress import Progress

    from dagbench.runs.pool import Pool
    from dagbench.runs.worker import Failure

    halves = full_task.only(list(range(count + count % 2)))
    pool, console = Pool(f"{__name__}:fit_resamples", [full_task, halves], resources), Console(stderr=True)
    progress = Progress(console=console, transient=True, disable=not (count and console.is_terminal))
    with contextlib.closing(pool.run()) as finished, progress:
        bar = progress.add_task("bootstrap", total=len(halves.replicates) + 1)
        for task, results, _, printed in finished:
            if task.replicates == [ALL_ROWS]:
                print(printed, end="", file=sys.stderr)
            progress.advance(bar, len(task.replicates))
            yield from zip(task.replicates, [results.error] if isinstance(results, Failure) else results)
