"""Tables of means: by any rows and columns, one for each data set, and beside published numbers."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dagbench.errors import UsageError
from dagbench.report.catalogue import shipped
from dagbench.report.frame import ARROWS, canonical_key, column, has_partial_truth, is_method_key, metric_named
from dagbench.report.labels import joined, listed, true_keys
from dagbench.report.scores import OTHER_MACHINE, Label, Scores, group_numbers, heading, label_column, scores_of
from dagbench.report.selection import NothingToShow, Selection, has
from dagbench.report.statistics import BOLD, judged, loss_sign, summarise
from dagbench.report.table import Entry, Number, Table
from dagbench.report.views import View, kind

DEFAULT_METRICS = ["tpr", "fdr", "shd", "f1"]
MAX_ENTRIES = 1_000_000
MAX_COLUMNS = 16  # past this, a data set's main table keeps only the plain methods that fill every row
OTHER_DATA = "†"
VERDICTS = ["agrees", "better", "worse"]


@kind("tables", "rows columns published needs")
def table_view(selection: Selection) -> Iterator[Table]:
    """Yield the table of the view's rows, columns and metrics."""
    view = selection.view
    scores, rows, columns = arranged(selection)
    # Methods are compared along the side that they are on, so a method's setting on the other side separates rivals.
    other_side = rows if "method" in columns else columns if "method" in rows else []
    cells = judged(scores, within=list(filter(is_method_key, other_side)))
    cells["entry"] = [entry(cell) for cell in cells.itertuples()]
    notes = [legend(cells), *scores.notes()]
    if view.published:
        here, paper = (Label(k, name, view.labels.get(name, name), name) for k, name in enumerate(["here", "paper"]))
        cells = pd.concat([cells.assign(source=here), published_cells(scores).assign(source=paper)], ignore_index=True)
        rows.append("source")
    title = scores.title(listed(label.text for label in scores.labels("metric")))
    yield replace(pivoted(view, cells, rows, columns, ["mean", "sd", "n"]), title=title, notes=notes)


def arranged(selection: Selection) -> tuple[Scores, list[str], list[str]]:
    """Return a table's scores, and the keys of its rows and columns: those asked for, and all else that varies."""
    view = selection.view
    rows, columns = (list(dict.fromkeys(map(canonical_key, keys))) for keys in (view.rows, view.columns))
    for key in set(rows) & set(columns):
        raise UsageError(f"{key} is in both rows and columns")
    # Unless they are placed, the methods are the columns, and the metrics go on the side opposite them.
    if not any(map(is_method_key, rows + columns)) and "method" not in view.pool:
        (rows if columns else columns).append("method")
    scores = scores_of(selection, rows + columns, view.metrics or DEFAULT_METRICS).with_pooled_instances()
    methods_side = columns if any(map(is_method_key, columns)) else rows
    if "metric" not in rows + columns and (len(view.metrics) != 1 or not rows or not columns):
        metrics_side = rows if methods_side is columns or (columns and not rows) else columns
        metrics_side.append("metric")
    unplaced = [key for key in scores.keys if key not in [*rows, *columns, "metric"]]
    if "method" in unplaced:  # it goes before its settings
        unplaced.remove("method")
        methods_side.insert([*map(is_method_key, methods_side)].index(True), "method")
    blank = [key for key in rows if key in view.optional and scores.labels(key)[-1].value is None]  # no fit has one
    return scores, [key for key in unplaced + rows if key not in blank], columns


def pivoted(view: View, cells: pd.DataFrame, rows: list[str], columns: list[str], numbers: Sequence[str]) -> Table:
    """Return the cells' `entry` laid out by these keys. The table's CSV has a column for each of their `numbers`."""
    cells = cells.assign(row=group_numbers(cells, rows), column=group_numbers(cells, columns))
    row_labels = cells.drop_duplicates("row").sort_values("row")[rows].to_numpy()
    column_labels = cells.drop_duplicates("column").sort_values("column")[columns].to_numpy()
    if (size := len(row_labels) * len(column_labels)) > MAX_ENTRIES:
        raise UsageError(f"the table would have {size:,} cells; add filters, or move a key from columns to rows")
    cells = cells.set_index(["row", "column"])
    entries = cells.entry.unstack(fill_value="not run").to_numpy()
    body = [[*(label.text for label in labels), *row] for labels, row in zip(row_labels, entries)]
    unnamed = ["none" if columns else "mean"]
    column_phrases = [[label.phrase for label in labels if label.phrase] or unnamed for labels in column_labels]
    header = [heading(view, key) for key in rows] + [phrases[-1] for phrases in column_phrases]
    above = [""] * len(rows) + [", ".join(phrases[:-1]) for phrases in column_phrases] if len(columns) > 1 else []

    # The same table for CSV and Python, under the labels' values
    frame = cells[list(numbers)].astype(float).unstack().rename_axis(None)
    column_values = [[label.value for label in labels] or ["mean"] for labels in column_labels]
    names = [values[0] if len(values) == 1 else " ".join(map(str, values)) for values in column_values]
    frame.columns = [*names, *(f"{name} {number}" for number in numbers[1:] for name in names)]
    if rows:
        index = pd.MultiIndex.from_tuples([tuple(label.value for label in row) for row in row_labels], names=rows)
        frame.index = index if len(rows) > 1 else index.get_level_values(0)
    return Table(view.file or "table", view.title, header, body, keys=len(rows), above=above, numbers=frame)


def entry(cell: Any) -> Entry:
    """Return what a table prints for one row of `judged`: its mean ± sd with any marks, or why it has none."""
    if cell.skipped == cell.fits:
        return "skipped"
    share = f"({cell.scored}/{cell.fits})" if cell.scored < cell.fits else ""
    if np.isnan(cell.mean):
        return f"n/a {share}"
    marks = OTHER_DATA * cell.other_data + OTHER_MACHINE * bool(cell.timed_elsewhere)
    return Number(cell.mean, metric_named(cell.metric.name).decimals, cell.sd, share, marks, cell.best)


def legend(cells: pd.DataFrame) -> str:
    """Return the note that explains the numbers and marks of these cells."""
    set_counts, seed_counts = {*cells.sets} - {1}, {*cells.n[cells.sets == 1]} - {0, 1}
    over = true_keys({f"{listed(sorted(set_counts), 'or')} data sets": set_counts})
    over += true_keys({f"{listed(sorted(seed_counts), 'or')} seeds on one data set": seed_counts})
    sentences = {
        f"Mean ± sd over {', or over '.join(over)}.": over,
        "Each number is from one seed.": not over,
        "Over seeds, the spread comes only from a method's randomness and the columns' order.": seed_counts,
        BOLD: cells.best.any(),
        "Where an empty graph scores best, bold also needs half the highest TPR.": cells.near_empty.any(),
        "Where an undirected edge is never an error, bold also needs a fully directed graph.": cells.lacks_arrows.any(),
        "(k/n): only k of n fits gave a value.": ((cells.scored < cells.fits) & (cells.skipped < cells.fits)).any(),
        f"{OTHER_DATA} On other seeds or sets than the rest, so not compared with them.": cells.other_data.any(),
    }
    return " ".join(true_keys(sentences))


@kind("tables", "rows suffix files")
def by_data_view(selection: Selection) -> Iterator[Table]:
    """Yield a table for each data set. Other sample sizes, further instances and partial ablations get their own."""
    view = selection.view
    data_labels = label_column(selection, "data", view.rows)
    for data in data_labels.cat.categories:
        for file_suffix, title_suffix, table_fits in parts_of_data_set(selection.only(data_labels == data)):
            file = joined(data.value, view.suffix, file_suffix)
            title = ", ".join(filter(None, [data.text, view.title, title_suffix]))
            yield from table_view(table_fits.with_view(file=view.files.get(file, file), title=title))


def parts_of_data_set(selection: Selection) -> Iterator[tuple[str, str, Selection]]:
    """Split one data set's fits into tables, and yield for each its file's suffix, its title's suffix and its fits.

    The main table has the usual sample size or the first instance. The methods and variants that would crowd it or
    leave holes in it get a second table, and other sizes or instances get a third.
    """
    fits, view, usual_size = selection.fits, selection.view, shipped("simulator")["samples"]
    seed_drawn = fits.seed_drawn.iloc[0]
    usual_metrics = DEFAULT_METRICS if seed_drawn else ["tpr", "nnz", "fdr", "shd", "f1"]
    metrics = view.metrics or ([*ARROWS, "nnz"] if has_partial_truth(fits) else usual_metrics)
    selection = selection.with_view(metrics=metrics, columns=["method"])
    method = fits.groupby(["method", "method_variant"]).ngroup()
    row = fits.groupby([column(fits, key) for key in view.rows], dropna=False, sort=False).ngroup()
    has_usual_size = has(fits, "data.samples", usual_size) | has(fits, "samples", usual_size)
    is_main = has_usual_size if seed_drawn else has(fits, "instance", [1, None])
    if is_main.any():
        main = selection.only(is_main)
        is_plain = main.fits.method_variant == ""  # run with no override
        is_variant = ~is_plain & is_plain.groupby(main.fits.method).transform("any")
        fills_rows = row[is_main].groupby(method).transform("nunique") == row[is_main].nunique()
        is_crowded = method[is_main].nunique() > MAX_COLUMNS and fills_rows.any()
        stays = fills_rows & ~is_variant if is_crowded else fills_rows | ~is_variant
        if stays.all():
            yield "", "", main
        else:
            notes = [*view.notes, "Other methods and variants are in a table of their own."]
            yield "", "", main.only(stays).with_view(notes=notes)
            # The variants that move are shown beside their plain methods.
            moved = main.only(~stays | (is_plain & main.fits.method.isin(main.fits.method[~stays])))
            yield "more", "other methods and variants", moved.with_view(rows=[*view.rows, "method"], columns=[])
    if not is_main.all():
        with_further_sizes = selection.only((~is_main).groupby([method, row]).transform("any"))
        suffix, keys = ("by sample size", ["samples"]) if seed_drawn else ("by instance", ["samples", "instance"])
        yield suffix, suffix, with_further_sizes.with_view(rows=view.rows + keys)


def read_published(view: View) -> list[dict[str, Any]]:
    """Return the rows of the view's CSV of published numbers: `metric`, `mean`, `sd`, `table`, and `filters`."""
    rows = []
    try:
        with Path(view.published).open(encoding="utf-8-sig") as file:
            for keys in csv.DictReader(file):
                row = {"metric": keys.pop("metric"), "table": keys.pop("table", "")}
                row |= {"mean": float(keys.pop("mean")), "sd": float(keys.pop("sd", "") or "nan")}
                # The row is repeated for each of our methods that `also` sets against this published one.
                stand_ins = [{"method": ours} for ours, theirs in view.also.items() if theirs == keys.get("method")]
                rows += [row | {"filters": keys | stand_in} for stand_in in [{}, *stand_ins]]
    except OSError as error:
        raise UsageError(f"cannot read {view.published}: {error.strerror}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{view.published} needs the columns metric and mean, and numbers in mean and sd") from error
    return rows


def published_cells(scores: Scores) -> pd.DataFrame:
    """Return the published `mean` and `sd` for each of our cells that has them, with the cell's number and keys."""
    fits, frame, cell = scores.selection.fits, scores.frame, scores.cell.to_numpy()
    found: dict[int, dict[str, Any]] = {}
    rows_with = cache(lambda key, value: has(fits, key, value)[frame.fit_row].to_numpy())
    rows_of_metric = {label.name: (frame.metric == label).to_numpy() for label in scores.labels("metric")}
    for row in (row for row in read_published(scores.view) if row["metric"] in rows_of_metric):
        masks = [rows_of_metric[row["metric"]], *(rows_with(*item) for item in row["filters"].items())]
        found |= dict.fromkeys(cell[np.all(masks, axis=0)], row | {"entry": Number(row["mean"], None, row["sd"])})
    if not found:
        raise NothingToShow(f"{scores.view.published} has no numbers for these fits")
    published = pd.DataFrame.from_dict(found, "index")[["mean", "sd", "entry", "table"]]
    return published.join(frame[scores.keys].groupby(cell).first())


def verdict(metric: str, ours: float, our_sd: float, theirs: float, their_sd: float) -> str:
    """Return how our mean stands to another. Equal to two decimals counts as agreeing, as papers print no more."""
    if abs(ours - theirs) <= max(np.nansum([our_sd, their_sd]), 0.005):
        return "agrees"
    if not metric_named(metric).better:
        return "differs"
    return "better" if loss_sign(metric) * (ours - theirs) < 0 else "worse"


@kind("tables", "published also counts")
def verdicts_view(selection: Selection) -> Iterator[Table]:
    """Yield each published number beside ours or, with `counts`, how often each method agrees in that metric."""
    view = selection.view
    metrics = [view.counts] if view.counts else list(dict.fromkeys(row["metric"] for row in read_published(view)))
    scores = scores_of(selection, ["data", "nodes", "method"], metrics)
    published = published_cells(scores)[["mean", "sd", "entry", "table"]].add_prefix("their_")
    cells = published.join(summarise(scores)).query("scored > 0").assign(best=False, other_data=False)
    if cells.empty:
        raise NothingToShow(f"no fit that {view.published} has numbers for has succeeded")
    cells["verdict"] = [verdict(c.metric.name, c.mean, c.sd, c.their_mean, c.their_sd) for c in cells.itertuples()]
    shown = selection.only(selection.fits.index.isin(scores.frame.fit_row[scores.cell.isin(cells.index)]))
    rule = "A cell agrees when the means differ by no more than the sum of the two standard deviations."
    notes = [rule, *replace(scores, selection=shown).notes()]
    if view.counts:
        counts = pd.crosstab(cells.method, cells.verdict).reindex(columns=VERDICTS, fill_value=0)
        rows = [[method.text, *(Number(count, 0) for count in tally)] for method, *tally in counts.itertuples()]
        counts.index = pd.Index([method.value for method in counts.index], name="method")
        yield Table(view.file, view.title, ["method", *VERDICTS], rows, notes, numbers=counts)
        return
    # The first column names the paper's table, if the CSV does.
    paper_table = cells[["their_table"]].set_axis(["table"], axis=1) if any(cells.their_table) else cells[[]]
    labels = cells[scores.keys].astype(object)
    printed = paper_table.join(labels.map(lambda label: label.text))
    printed["ours"] = [entry(cell) for cell in cells.itertuples()]
    printed = printed.assign(published=cells.their_entry, verdict=cells.verdict)
    numbers = paper_table.join(labels.map(lambda label: label.value))
    numbers["metric"] = [label.name for label in cells.metric]
    numbers = numbers.assign(ours=cells["mean"], published=cells.their_mean, verdict=cells.verdict)
    numbers[["ours sd", "published sd"]] = cells[["sd", "their_sd"]]
    header, rows = list(printed), printed.to_numpy().tolist()
    yield Table(view.file, view.title, header, rows, notes, len(header) - 3, numbers=numbers.reset_index(drop=True))
