"""Every method's score and rank on each of several groups of data, and its time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dagbench.errors import counted
from dagbench.report.cells import BOLD, judged, summarise
from dagbench.report.folder import Fits, NothingToShow
from dagbench.report.labels import listed
from dagbench.report.notes import OTHER_MACHINE, notes
from dagbench.report.quantities import loss_sign, quantity
from dagbench.report.selection import preferring
from dagbench.report.statistics import DECIMALS
from dagbench.report.table import Entry, Number, Table
from dagbench.report.tidy import Tidy, tidy
from dagbench.report.views import View

QUORUM = 0.8  # a data set counts if it has this share of the methods that the best covered one has
TIME = "cpu_seconds"


def members(fits: Fits, view: View) -> dict[str, np.ndarray]:
    """For each group that has fits, which they are. Without any such group, all fits are one."""
    groups = {name: preferring(fits.where(group.where), group.prefer) for name, group in view.groups.items()}
    found = {name: np.isin(fits.rows, group.rows) for name, group in groups.items() if len(group)}
    return found or {"All data": np.ones(len(fits), dtype=bool)}


def counting(table: Tidy, member: np.ndarray) -> pd.DataFrame:
    """A group's scores on the data sets that count. A fit that failed or declined gets the worst on its data set."""
    frame = table.frame.assign(unscored=table.of_fits(~table.fits.has("status", "ok")))
    frame = frame[(frame.metric == 0) & table.of_fits(member & ~table.fits.has("status", "missing"))]
    entrants = frame.groupby("data_set").method.transform("nunique")
    frame, sign = frame[entrants >= QUORUM * entrants.max()], loss_sign(table.metrics[0])
    worst = sign * (sign * frame.value).groupby(frame.data_set).transform("max")
    return frame.assign(value=frame.value.fillna(worst.where(frame.unscored))).dropna(subset="value")


def leaderboard(fits: Fits, view: View) -> Table:
    metric = view.metric("f1")
    table = tidy(fits, view.but(pool=["data", "nodes", "samples"]), ["method"], [metric, TIME])
    groups = {name: part for name, member in members(fits, view).items() if len(part := counting(table, member))}
    if not groups:
        raise NothingToShow("no fit has a score to rank")
    scores = pd.concat([part.assign(group=k) for k, part in enumerate(groups.values())], ignore_index=True)
    sets = scores.groupby("group").data_set.nunique()
    scores["sets"] = scores.groupby(["method", "group"]).data_set.transform("nunique")
    if (complete := scores[scores.sets == scores.group.map(sets)]).empty:
        raise NothingToShow("no method was run on all the data sets of a group")
    cells = judged(replace(table, frame=complete, keys=["group", "method", "metric"])).set_index(["method", "group"])

    def places(means: pd.DataFrame) -> pd.DataFrame:
        return (loss_sign(metric) * means).round(DECIMALS).rank(method="min")

    means = cells["mean"].unstack().reindex(index=range(len(table.levels["method"])), columns=sets.index)
    ranks, overall = places(means), means.mean(axis=1, skipna=False)
    timed = table.frame[(table.frame.metric == 1) & table.frame.fit.isin(complete.fit[complete.group == 0])]
    times = summarise(replace(table, frame=timed)).set_index("method").reindex(means.index)
    board = pd.concat([places(overall), means, overall, times["mean"]], axis=1, keys=range(4))
    board.columns = ["rank", *groups, "mean", TIME]
    order = np.lexsort([(ranks / ranks.count()).mean(axis=1), places(overall)])
    coverage = scores.groupby(["method", "group"]).sets.first()
    controls = set(table.frame.method[table.of_fits(fits.has("control", True))])

    def score(method: int, group: int) -> Entry:
        if (method, group) in cells.index:
            rank, best = f"({ranks.at[method, group]:.0f})", cells.best[method, group]
            return Number(means.at[method, group], quantity(metric).decimals, after=rank, bold=best)
        return f"{coverage[method, group]} of {sets[group]} sets" if (method, group) in coverage else "not run"

    rows = [
        [
            number(board.iat[k, 0], 0),
            table.levels["method"][k].label + " (control)" * (k in controls),
            *(score(k, group) for group in sets.index),
            number(overall[k], quantity(metric).decimals),
            number(times["mean"][k], quantity(TIME).decimals, OTHER_MACHINE * int(times.elsewhere[k] == 1)),
        ]
        for k in order
    ]
    board.index = pd.Index([level.value for level in table.levels["method"]], name="method")
    remarks = legend(replace(table, frame=scores), dict(zip(groups, sets)))
    header = ["Rank", "Method", *groups, "Mean", "Seconds"]
    return Table(view.file, view.title or "Leaderboard", header, rows, remarks, numbers=board.iloc[order])


def number(value: float, decimals: int, marks: str = "") -> Entry:
    return "" if np.isnan(value) else Number(value, decimals, marks=marks)


def legend(table: Tidy, sets: dict[str, int]) -> list[str]:
    sizes = listed(f"{count} in {name}" for name, count in sets.items())
    found = [
        f"Mean {table.levels['metric'][0].label}, with the rank in its column. A column counts the data sets that "
        f"nearly all its methods were run on: {sizes}. A method is ranked there if it was run on all of these, and "
        f"overall, by the mean of the columns, if it is ranked in each. {BOLD} Seconds are the processor time for a "
        f"fit in {next(iter(sets))}."
    ]
    if table.frame.unscored.any():
        found.append("A fit that failed or was skipped has the worst score of any method on its data set.")
    if empty := [name for name in table.view.groups if name not in sets]:
        found.append(f"There are no fits for {listed(empty, 'or')}.")
    if others := len(table.fits) - table.frame.fit.nunique():
        found.append(f"Not counted: {counted(others, 'fit')} on other data.")
    return [*found, *notes(table)]
