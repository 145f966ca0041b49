"""Every method's score and rank on each of several groups of data, and its time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dagbench.report.cells import judged, summarise
from dagbench.report.frame import Fits, NothingToShow
from dagbench.report.labels import counted, listed
from dagbench.report.notes import OTHER_MACHINE, notes
from dagbench.report.quantities import loss_sign, quantity
from dagbench.report.table import Entry, Number, Table
from dagbench.report.tidy import tidy
from dagbench.report.views import View

QUORUM = 0.8  # a data set counts if it has this share of the methods that the best covered one has
TIME = "cpu_seconds"


def members(fits: Fits, view: View) -> dict[str, np.ndarray]:
    """For each group that has fits, which they are. Without any such group, all fits are one."""
    groups = {name: fits.where(group.where).preferring(group.prefer) for name, group in view.groups.items()}
    found = {name: np.isin(fits.rows, group.rows) for name, group in groups.items() if len(group)}
    return found or {"All data": np.ones(len(fits), dtype=bool)}


def contested(frame: pd.DataFrame, sign: int) -> pd.DataFrame:
    """The fits on the data sets that count. One that failed or declined gets the worst score on its data set."""
    entrants = frame.groupby("data_set").method.transform("nunique")
    frame = frame[entrants >= QUORUM * entrants.max()]
    worst = sign * (sign * frame.value).groupby(frame.data_set).transform("max")
    return frame.assign(value=frame.value.fillna(worst.where(frame.unscored))).dropna(subset="value")


def leaderboard(fits: Fits, view: View) -> Table:
    metric = view.metric("f1")
    sign, decimals, groups = loss_sign(metric), quantity(metric).decimals, members(fits, view)
    table = tidy(fits, view.but(pool=["data", "nodes", "samples"]), ["method"], [metric, TIME])
    ran = table.frame.assign(unscored=table.of_fits(~fits.has("status", "ok")))
    ran = ran[(ran.metric == 0) & table.of_fits(~fits.has("status", "missing"))]
    parts = {name: part for name, mask in groups.items() if len(part := contested(ran[mask[ran.fit]], sign))}
    if not parts:
        raise NothingToShow("no fit has a score to rank")
    counting = pd.concat(part.assign(group=k) for k, part in enumerate(parts.values()))
    coverage = counting.groupby(["method", "group"]).data_set.nunique().unstack()
    sets = counting.groupby("group").data_set.nunique()
    complete = coverage == sets
    ranked = counting[complete.stack()[pd.MultiIndex.from_frame(counting[["method", "group"]])].to_numpy()]
    if ranked.empty:
        raise NothingToShow("no method was run on all the data sets of a group")
    # Seeds on one given set are averaged first, so that methods with more of them are still compared.
    ranked = ranked.groupby(["group", "method", "metric", "unit", "data_set"], as_index=False).agg(
        {"value": "mean", "fit": "min"}
    )
    cells = judged(replace(table, frame=ranked, keys=["group", "method", "metric"])).set_index(["method", "group"])
    methods = pd.RangeIndex(len(table.levels["method"]))
    scores = cells["mean"].unstack().reindex(index=methods, columns=sets.index)
    places = (sign * scores).round(9).rank(method="min")
    mean = scores.mean(axis=1, skipna=False)
    rank = (sign * mean).round(9).rank(method="min")
    first = ranked[ranked.group == 0]
    timed = table.frame[(table.frame.metric == 1) & table.frame.fit.isin(first.fit)]
    times = summarise(replace(table, frame=timed)).set_index("method").reindex(methods)
    controls = set(table.frame.method[table.of_fits(fits.has("control", True))])

    def score(method: int, group: int) -> Entry:
        if (method, group) in cells.index:
            place = f"({places.at[method, group]:.0f})"
            return Number(scores.at[method, group], decimals, after=place, bold=cells.best[method, group])
        done = coverage[group].get(method, np.nan)
        return f"{done:.0f} of {sets[group]} sets" if done > 0 else "not run"

    def row(method: int) -> list[Entry]:
        name = table.levels["method"][method].label + " (control)" * (method in controls)
        time = number(times["mean"][method], quantity(TIME).decimals, OTHER_MACHINE * (times.elsewhere[method] == 1))
        return [
            number(rank[method], 0),
            name,
            *(score(method, k) for k in sets.index),
            number(mean[method], decimals),
            time,
        ]

    order = (
        pd.DataFrame({"rank": rank, "place": (places / places.count()).mean(axis=1)})
        .sort_values(["rank", "place"])
        .index
    )
    numbers = pd.concat([rank, scores, mean, times["mean"]], axis=1).set_axis(["rank", *parts, "mean", TIME], axis=1)
    numbers.index = pd.Index([level.value for level in table.levels["method"]], name="method")
    sizes = listed(f"{name} {count}" for name, count in zip(parts, sets))
    legend = (
        f"Mean {table.levels['metric'][0].label}, with the rank in its column, on the data sets that nearly all of a column's methods were "
        f"run on ({sizes}). A method is ranked in a column if it was run on all of them, and overall, by the mean of the "
        f"columns, if it is ranked in each. Bold marks the best, controls aside, and those that a paired test cannot tell "
        f"from it. Seconds are processor time for a fit in the first column."
    )
    found = [legend]
    if counting.unscored.any():
        found.append("A fit that failed or was skipped has the worst score of any method on its data set.")
    if empty := [name for name in view.groups if name not in parts]:
        found.append(f"There are no fits for {listed(empty, 'or')}.")
    if others := len(fits) - counting.fit.nunique():
        found.append(f"Not counted: {counted(others, 'fit')} on other data.")
    found += notes(replace(table, frame=counting))
    header = ["Rank", "Method", *parts, "Mean", "Seconds"]
    return Table(view.file, view.title, header, list(map(row, order)), found, numbers=numbers.iloc[order])


def number(value: float, decimals: int, marks: str = "") -> Entry:
    return "" if np.isnan(value) else Number(value, decimals, marks=marks)
