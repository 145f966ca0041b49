"""Plain listings of fits: the summary of a run, the status of a folder, and a row for each fit."""

from collections import Counter
from dataclasses import replace
from itertools import batched
from pathlib import Path
from typing import Any

import pandas as pd

from dagbench.errors import some
from dagbench.files.text import aligned
from dagbench.graphs.metrics import METRICS
from dagbench.records.fits import current_fits
from dagbench.records.record import Record
from dagbench.report.catalogue import shipped
from dagbench.report.frame import (
    ARROWS,
    FIT_FIELDS,
    NOTES,
    RUN_FIELDS,
    column,
    frame_of,
    has_partial_truth,
    metric_named,
)
from dagbench.report.labels import describe_fit, joined, true_keys
from dagbench.report.scores import Scores, label_column, scores_of
from dagbench.report.selection import Folder, Selection
from dagbench.report.statistics import summarise
from dagbench.report.table import Number
from dagbench.report.views import View

HEADLINE = [name for name, metric in METRICS.items() if metric.headline]
CELL_HEADER = ["method", "data", "nodes", "samples"]


def by_method_and_data(fits: pd.DataFrame, metrics: list[str]) -> Scores:
    """Return scores with a cell for each method, data setting and instance. The names spell out every override."""
    config_names = {name: name for name in {*fits.method, *fits.data}}  # so that they are sorted by those
    selection = Selection(fits, View(order=shipped("view/base")["order"], labels=config_names), Folder())
    scores = scores_of(selection, ["data", "samples", "nodes", "instance", "method"], metrics)
    # The data are labelled again as if no other key were shown, so that their names leave out no override.
    data = label_column(selection, "data", [])[scores.frame.fit_row].array
    return replace(scores, frame=scores.frame.assign(data=data)).with_pooled_instances()


def cell_names(cell: Any) -> list[Any]:
    """Return the method, data, nodes and samples of one row of `summarise(by_method_and_data(...))`."""
    data = joined(cell.data.value, cell.instance.value and f"instance={cell.instance.value}")
    return [cell.method.value, data, cell.nodes.value or 0, cell.samples.value or 0]


def mean_text(cell: Any) -> str:
    """Return a cell's mean and standard deviation, or why it has none."""
    if pd.isna(cell.mean):
        return "skipped" if cell.skipped == cell.fits else "n/a"
    return str(Number(cell.mean, metric_named(cell.metric.name).decimals, cell.sd))


def summary(records: list[Record]) -> str:
    """Return the table that `run` prints, followed by a line for each kind of fit that deserves a second look."""
    fits = frame_of(records)
    shown = HEADLINE + (ARROWS if has_partial_truth(fits) else [])
    metrics = [*shown, "seconds"]
    cells = summarise(by_method_and_data(fits, metrics))
    rows = [[*CELL_HEADER, "fits", *(METRICS[name].label for name in shown), "seconds"]]
    for row in batched(cells.itertuples(), len(metrics)):  # noqa: B911  (a row has a cell for each metric)
        time = row[-1]
        rows.append([*cell_names(time), f"{time.scored}/{time.fits}", *map(mean_text, row)])
    zeroed = some(METRICS[name].label for name in shown if METRICS[name].better == "higher")
    flags: Counter[tuple[str, str]] = Counter()
    for record in records:
        conditions = {
            f"failed, and count as 0 in {zeroed}": record.error,
            "returned a cyclic graph, scored as it is": record.notes.get("cyclic"),
            "hit the step cap": record.notes.get("stop") == "step cap",
            f"were skipped: {record.reason}": record.status == "skipped",
            "may give another graph if repeated": "unrepeatable" in record.tags,
            "used the observational rows alone": "observational_rows" in record.notes,
        }
        flags.update((record.method, flag) for flag in true_keys(conditions))
    lines = [f"{method}: {count} of its fits {flag}" for (method, flag), count in flags.items()]
    for machine, methods in fits[fits.timed_elsewhere].groupby("machine").method.unique().items():
        lines.append(f"Timed on another machine, {machine}: fits of {some(methods, 20)}")
    return "\n".join([aligned(rows), *lines])


def status(folder: Folder) -> str:
    """Return how many fits of each cell are done, failed, missing and skipped, and why each failed or was skipped."""
    cells = summarise(by_method_and_data(fits := folder.fits, ["seconds"]))
    rows = [[*CELL_HEADER, "done", "failed", "missing", "skipped"]]
    for cell in cells.itertuples():
        missing = cell.fits - cell.scored - cell.failed - cell.skipped
        rows.append([*cell_names(cell), cell.scored, cell.failed, missing, cell.skipped])
    table = aligned(rows if cells.skipped.any() else [row[:-1] for row in rows])
    return "\n".join([table, *sorted(map(outcome, fits[fits.error.notna()].itertuples()))])


def outcome(fit: Any) -> str:
    """Return a line that says which fit gave no graph, and why."""
    reason = "planned, but not yet run" if fit.status == "missing" else fit.error
    return f"{fit.status}: {describe_fit(fit.record)}: {reason}"


def fit_table(folder: str | Path, all_versions: bool) -> pd.DataFrame:
    """Return the rows and columns that `dagbench results` prints: the public keys of each fit that has run."""
    keys = [*FIT_FIELDS, *HEADLINE, "seconds", *METRICS, *RUN_FIELDS, "method_variant", "data_variant"]
    keys += ["violation", "violation.strength", *NOTES, "error"]
    fits = frame_of([record for record in current_fits(folder, all_versions) if record.status != "missing"])
    table = pd.DataFrame({key: column(fits, key) for key in keys})
    table["violation.strength"] = table["violation.strength"].where(table.violation.notna())
    for size in ("nodes", "samples"):  # a generator's may differ from seed to seed
        table[size] = [getattr(record, size) for record in fits.record]
    order = ["method", "data", "nodes", "samples", "scale", "method_variant", "data_variant", "instance", "seed"]
    return table.infer_objects().sort_values(order, ignore_index=True)
