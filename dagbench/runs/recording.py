"""Fitting a sweep's cells on this machine, and recording each fit as it ends."""

from collections.abc import Generator
from contextlib import closing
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
    with closing(Pool(WORK, cells, options).run()) as finished:
        for task, results, gpu, _ in finished:
            parts = [results._asdict()] if isinstance(results, Failure) else results
            yield from record(task, parts, options, planned, gpu)


def record_failure(cells: list[Cell], options: Options, planned: str, error: str) -> None:
    """For fits that could not even begin."""
    for cell in cells:
        record(cell, [Failure("error", error, 0)._asdict()] * len(cell.replicates), options, planned, None)


def record(task: Cell, parts: list[dict[str, Any]], options: Options, planned: str, gpu: str | None) -> list[Record]:
    where: dict[str, Any] = {
        "device": "cpu" if gpu is None else f"cuda:{gpu}",
        "threads": options.threads,
        "cpu": provenance.cpu_name(),
        "versions": provenance.versions(task),
        "planned": planned,
        "finished": provenance.now(),
    }
    records = [Record(**task.describe(replicate) | part | where) for replicate, part in zip(task.replicates, parts)]
    for each in records:
        Store(options.out).write(each)
    return records
