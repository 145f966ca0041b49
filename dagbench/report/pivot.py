"""The table of any rows, columns and metrics."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dagbench.errors import UsageError
from dagbench.report.cells import entry, judged, legend
from dagbench.report.folder import Fits
from dagbench.report.keys import canonical_key, is_of_method
from dagbench.report.labels import listed
from dagbench.report.levels import Level
from dagbench.report.notes import notes
from dagbench.report.published import published_cells
from dagbench.report.table import Table
from dagbench.report.tidy import Tidy, tidy
from dagbench.report.views import View

DEFAULT_METRICS = ["tpr", "fdr", "shd", "f1"]
MAX_ENTRIES = 1_000_000


def pivot_table(fits: Fits, view: View) -> Table:
    table, rows, columns = arranged(fits, view)
    crosswise = rows if "method" in columns else columns if "method" in rows else []
    cells = judged(table, within=list(filter(is_of_method, crosswise)))
    cells["entry"] = [entry(cell, table.metrics[cell.metric]) for cell in cells.itertuples()]
    remarks = [*legend(cells), *notes(table)]
    if view.published:
        cells = pd.concat([cells.assign(source=0), published_cells(table).assign(source=1)])
        sources = [Level(name, view.labels.get(name, name)) for name in ("here", "paper")]
        table, rows = replace(table, levels=table.levels | {"source": sources}), [*rows, "source"]
    subject = listed(level.label for level in table.levels["metric"])
    return replace(spread(table, cells, rows, columns), title=table.title(subject), notes=remarks)


def arranged(fits: Fits, view: View) -> tuple[Tidy, list[str], list[str]]:
    """The rows and columns as asked, with a place for the method, the metric, and all else in which fits differ."""
    rows, columns = (list(dict.fromkeys(map(canonical_key, keys))) for keys in (view.rows, view.columns))
    for key in set(rows) & set(columns):
        raise UsageError(f"{key} is in both rows and columns")
    if not any(map(is_of_method, rows + columns)) and "method" not in view.pool:
        (rows if columns else columns).append("method")
    table = tidy(fits, view, rows + columns, view.metrics or DEFAULT_METRICS).with_pooled_instances()
    methods_side = columns if any(map(is_of_method, columns)) else rows
    if "metric" not in rows + columns and (len(table.metrics) > 1 or not rows or not columns):
        (rows if methods_side is columns or (columns and not rows) else columns).append("metric")
    added = [key for key in table.keys if key not in [*rows, *columns, "metric"]]
    if "method" in added:  # before its settings
        methods_side.insert(list(map(is_of_method, methods_side)).index(True), "method")
    unused = [key for key in view.optional if [level.value for level in table.levels.get(key, [])] == [None]]
    return table, [key for key in [*(key for key in added if key != "method"), *rows] if key not in unused], columns


def distinct_rows(cells: pd.DataFrame, keys: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The combinations of these keys in order, and each cell's position among them."""
    combinations, positions = np.unique(cells[keys].to_numpy(int), axis=0, return_inverse=True)
    return combinations, positions.ravel()


def spread(
    table: Tidy,
    cells: pd.DataFrame,
    rows: list[str],
    columns: list[str],
    numbers: tuple[str, ...] = ("mean", "sd", "n"),
) -> Table:
    """Lay out the cells' `entry`. The first of `numbers` goes by its column's plain name in the table for programs."""
    (left, down), (top, across) = (distinct_rows(cells, keys) for keys in (rows, columns))
    if (size := len(left) * len(top)) > MAX_ENTRIES:
        raise UsageError(f"the table would have {size:,} cells; add filters, or move a key from columns to rows")
    grid = cells[["entry", *numbers]].set_axis(pd.MultiIndex.from_arrays([down, across]))
    entries, frame = grid.entry.unstack(fill_value="not run").to_numpy(), grid[list(numbers)].astype(float).unstack()
    headings = [list(filter(None, table.phrases(columns, codes))) or ["none" if columns else "mean"] for codes in top]
    values = (table.values(columns, codes) or [numbers[0]] for codes in top)
    names = [own[0] if len(own) == 1 else " ".join(map(str, own)) for own in values]
    frame.columns = [*names, *(f"{name} {number}" for number in numbers[1:] for name in names)]
    if rows:
        index = pd.MultiIndex.from_tuples([tuple(table.values(rows, codes)) for codes in left], names=rows)
        frame.index = index if len(rows) > 1 else index.get_level_values(0)
    return Table(
        table.view.file or "table",
        table.view.title,
        [*map(table.heading, rows), *(phrases[-1] for phrases in headings)],
        [[*table.labels(rows, codes), *row] for codes, row in zip(left, entries)],
        keys=len(rows),
        above=[""] * len(rows) + [", ".join(phrases[:-1]) for phrases in headings] if len(columns) > 1 else [],
        numbers=frame.rename_axis(rows or None),
    )
