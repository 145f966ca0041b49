"""The one progress display of a sweep, on standard error."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from dagbench.records.record import Record
from dagbench.report.labels import describe_fit
from dagbench.specs.cell import Cell


def follow(records: Iterable[Record], cells: list[Cell]) -> None:
    """Show the fits of `cells` as they are recorded, and each failure at once."""
    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    left = Counter(cell.key for cell in cells for _ in cell.replicates)
    total, start = left.total(), time.monotonic()
    seconds: dict[str, list[float]] = defaultdict(list)
    columns = BarColumn(), MofNCompleteColumn(), "fits", TimeElapsedColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=console, redirect_stdout=False) as progress:
        bar, last_estimate = progress.add_task("", total=total), start
        for record in records:
            if record.error is not None:
                console.print(f"{record.status}: {describe_fit(record)}\n{record.error.rstrip()}")
            left[record.cell] -= 1
            seconds[record.cell].append((record.seconds or 0) + 1e-3)  # so that the work done is never 0
            progress.advance(bar)
            if (now := time.monotonic()) > last_estimate + 1:
                last_estimate = now
                remaining = timedelta(seconds=round((now - start) * work_ratio(left, seconds)))
                progress.update(bar, description=f"about {remaining} left")
        progress.update(bar, description="")


def work_ratio(fits_left: Counter[str], seconds: dict[str, list[float]]) -> float:
    """Return the seconds of fitting left, divided by those done. Both arguments are by cell (method and data pair).

    A cell that has not started counts as an average one.
    """
    means = {cell: sum(times) / len(times) for cell, times in seconds.items()}
    overall_mean = sum(means.values()) / len(means)
    work_left = sum(count * means.get(cell, overall_mean) for cell, count in fits_left.items())
    return work_left / sum(map(sum, seconds.values()))
