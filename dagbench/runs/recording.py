"""Fitting a sweep's cells on this machine, and recording each fit as it ends."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import Any

from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.runs import provenance
from dagbench.runs.options import Options
from dagbench.runs.pool import Pool
from dagbench.runs.worker import Failure
from dagbench.specs.cell import Cell

WORK = "dagbench.runs.tasks:fit"


def fit_cells(cells: list[Cell], options: Options, planned: str) -> Generator[Record]:
    """Fit the cells in worker processes, and yield each record once it is stored. `planned` is when the sweep began."""
    with closing(Pool(WORK, list(map(watched, cells)), options).run()) as finished:
        for task, results, gpu, _ in finished:
            outcomes = [results._asdict()] if isinstance(results, Failure) else results
            yield from record(task, outcomes, options, planned, gpu)


def watched(cell: Cell) -> Cell:
    """Return a copy of a cell whose worker notes the files that the user's code loads."""
    return replace(cell, method=cell.method.with_own(is_watched=True), data=cell.data.with_own(is_watched=True))


def record_failure(cells: list[Cell], options: Options, planned: str, error: str) -> None:
    """Record one error for all fits of these cells, which could not even begin. `planned` is when the sweep began."""
    for cell in cells:
        record(cell, [Failure("error", error, 0)._asdict()] * len(cell.replicates), options, planned, None)


def record(cell: Cell, outcomes: list[dict[str, Any]], options: Options, planned: str, gpu: str | None) -> list[Record]:
    """Store and return a record for each fit of a cell. `outcomes` are the fields that its worker sent for each."""
    shared: dict[str, Any] = {
        "device": "cpu" if gpu is None else f"cuda:{gpu}",
        "threads": options.threads,
        "cpu": provenance.cpu_name(),
        "versions": provenance.versions(cell),
        "planned": planned,
        "finished": provenance.now(),
    }
    records = [Record(**cell.describe(fit) | shared | outcome) for fit, outcome in zip(cell.replicates, outcomes)]
    for each in records:
        Store(options.out).write(each)
    return records
