"""The leaderboard: every method's score and rank on each of several groups of data, and its time."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dagbench.errors import UsageError
from dagbench.report.catalogue import shipped
from dagbench.report.frame import TIMES, metric_named
from dagbench.report.labels import listed, true_keys
from dagbench.report.scores import OTHER_MACHINE, label_column, scores_of
from dagbench.report.selection import NothingToShow, Selection, passes, preferring
from dagbench.report.statistics import BOLD, DECIMALS, judged, loss_sign, summarise
from dagbench.report.table import Entry, Number, Table
from dagbench.report.views import kind

QUORUM = 0.8  # a data set counts if it has this share of the methods that the best covered one has
TIME = "cpu_seconds"


def columns_of(selection: Selection) -> dict[str, pd.Index]:
    """Return the index of the fits in each leaderboard column: first the view's groups, then other data by name.

    Other data get a column if they are the user's own, or if nearly all the folder's methods were run on them.
    """
    fits = selection.fits
    method = label_column(selection, "method", []).cat.codes.where(fits.status != "missing")
    method_count = method.groupby(fits.data_set).transform("nunique")  # on each fit's data set
    columns, in_a_group = {}, pd.Series(False, fits.index)
    for name, group in selection.view.groups.items():
        in_a_group |= (member := passes(fits, group.where))
        columns[name] = preferring(selection.only(member), group.prefer).fits.index
    if not in_a_group.all():
        for data, counts in method_count.groupby(label_column(selection.only(~in_a_group), "data", [])):
            if not shipped(f"data/{data.name}") or counts.max() >= QUORUM * method_count.max():
                columns[f"{data.text} (data)" if data.text in columns else data.text] = counts.index
    for name, rows in columns.items():  # only the data sets that nearly all the column's methods ran on count
        columns[name] = rows[method_count[rows] >= max(1, QUORUM * method_count[rows].max())]
    return {name: rows for name, rows in columns.items() if len(rows)}


@kind("tables", "groups")
def leaderboard_view(selection: Selection) -> Iterator[Table]:
    """Yield the leaderboard. A method is ranked in a column only if it has a score on all the data sets that count."""
    view, metric = selection.view, selection.view.metric("f1")
    if not metric_named(metric).better and metric not in TIMES:
        raise UsageError(f"metric={metric} has no better direction, so it cannot rank methods; give metric=f1")
    if not (columns := columns_of(selection)):
        raise NothingToShow("no fit has a score to rank")
    scores = scores_of(selection.with_view(pool=["data", "nodes", "samples"]), ["method"], [metric, TIME])
    methods = scores.labels("method")
    # A row for each fit that counts in a column, whose number is its `group`. Times are taken from the first column.
    ran = scores.frame[scores.has_run]
    rows = pd.concat([ran[ran.fit_row.isin(index)].assign(group=k) for k, index in enumerate(columns.values())])
    is_time = rows.metric.cat.codes == 1  # the second metric
    rows, time_rows = rows[~is_time].reset_index(), rows[is_time & (rows.group == 0)].reset_index()

    # The score and place of each method that has all of a column's data sets
    set_counts = rows.groupby("group").data_set.nunique()
    covered_sets = rows.data_set.where(rows.value.notna() | rows.failed).groupby([rows.method, rows.group])
    is_complete = covered_sets.transform("nunique") == rows.group.map(set_counts)
    if not is_complete.any():
        raise NothingToShow("no method has a score on all the data sets of a column")
    cells = judged(replace(scores, frame=rows[is_complete], keys=["group", "method", "metric"]))
    cells["ranked_mean"] = cells["mean"].mask(cells.unrankable)
    cells["place"] = places(cells.ranked_mean, metric, cells.group)
    entries = {pair: f"{count} of {set_counts[pair[1]]} sets" for pair, count in covered_sets.nunique().items()}
    entries |= {(cell.method, cell.group): score_entry(cell) for cell in cells.itertuples()}

    # The numbers, with a row for each method
    by_method = cells.set_index(["method", "group"])
    means = by_method.ranked_mean.unstack().reindex(methods, columns=set_counts.index)
    ranks = by_method.place.unstack().reindex(methods, columns=set_counts.index)
    overall = means.mean(axis=1, skipna=False)
    counted_times = time_rows[time_rows.fit_row.isin(rows.fit_row[is_complete & (rows.group == 0)])]
    times = summarise(replace(scores, frame=counted_times)).set_index("method").reindex(methods)
    board = pd.concat([places(overall, metric, [0] * len(methods)), means, overall, times["mean"]], axis=1)
    board.columns = ["rank", *columns, "mean", TIME]
    # Methods with no overall rank follow, in the order of the ranks that they do have.
    board = board.iloc[np.lexsort([(ranks / ranks.count()).mean(axis=1), board.iloc[:, 0]])]

    controls, body = set(scores.frame.method[scores.frame.is_control]), []
    for method, rank, *_, mean, seconds in board.itertuples():
        marks = OTHER_MACHINE if times.timed_elsewhere[method] > 0 else ""
        body.append([number(rank, 0), method.text + (" (control)" if method in controls else "")])
        body[-1] += [entries.get((method, group), "not run") for group in set_counts.index]
        body[-1] += [number(mean, metric_named(metric).decimals), number(seconds, metric_named(TIME).decimals, marks)]
    if rows.failed.any():
        board["failed"] = rows.groupby("method").failed.sum()
    board.index = pd.Index([method.value for method in board.index], name="method")

    counted = selection.only(selection.fits.index.isin(np.concatenate(list(columns.values()))), "on other data")
    shown = replace(scores, frame=pd.concat([rows, counted_times]), selection=counted)
    sizes = listed(f"{count} in {name}" for name, count in zip(columns, set_counts))
    empty_groups = [name for name in view.groups if name not in columns]
    has_unranked_failures = metric_named(metric).better != "higher" and rows.failed.any()
    sentences = {
        f"Mean {cells.metric[0].text}, with the rank in its column. A column counts the data sets that nearly all its "
        f"methods were run on: {sizes}. A method is ranked there if it has a score on all of these, and overall, by "
        f"the mean of the columns, if it is ranked in each. {BOLD} Seconds are the processor time for a fit in "
        f"{next(iter(columns))}.": True,
        "Failing could improve this score, so a method is not ranked where it has failures.": has_unranked_failures,
        "Finding few edges could improve this score, so a method is not ranked where its TPR is under half the "
        "highest.": cells.near_empty.any(),
        "An undirected edge is no error in this score, so a method that has any is not "
        "ranked.": cells.lacks_arrows.any(),
        f"There are no fits for {listed(empty_groups, 'or')}.": empty_groups,
    }
    header = ["Rank", "Method", *columns, "Mean", "Seconds"]
    notes = [*true_keys(sentences), *shown.notes()]
    yield Table(view.file, view.title or "Leaderboard", header, body, notes, numbers=board, ranked=True)


def places(means: pd.Series, metric: str, groups: Any) -> pd.Series:
    """Return the rank of each mean within its group. Equal means share the better rank."""
    return (loss_sign(metric) * means).round(DECIMALS).groupby(groups).rank(method="min")


def score_entry(cell: Any) -> Entry:
    """Return a method's mean in one column, followed by its rank and by any reason to doubt it."""
    details = {
        f"{cell.place:.0f}": not cell.unrankable,
        f"{cell.failed} failed": cell.failed,
        "low TPR": cell.near_empty,
        "undirected": cell.lacks_arrows,
    }
    after = f"({'; '.join(true_keys(details))})"
    if np.isnan(cell.mean):
        return f"n/a {after}"
    return Number(cell.mean, metric_named(cell.metric.name).decimals, after=after, bold=cell.best)


def number(value: float, decimals: int, marks: str = "") -> Entry:
    """Return a number for a table, or a blank for NaN."""
    return "" if np.isnan(value) else Number(value, decimals, marks=marks)
