"""A metric against any key: curves over numbers, and points over names."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from dagbench.errors import UsageError, counted
from dagbench.report import style
from dagbench.report.cells import intervals, judged
from dagbench.report.folder import Fits, NothingToShow
from dagbench.report.keys import canonical_key
from dagbench.report.labels import listed
from dagbench.report.notes import OTHER_MACHINE, applying, notes
from dagbench.report.quantities import TIMES
from dagbench.report.scales import Names, Numbers, scale_of
from dagbench.report.tidy import Tidy, tidy
from dagbench.report.views import View

LIMITS = {"panel": 32, "series": 60}
NARROWEST_PANEL = 1.6  # inches


def plot(fits: Fits, view: View) -> style.Chart:
    table, x, keys = arranged(fits, view)
    cells = intervals(judged(table))
    if not cells.scored.any():
        raise NothingToShow(f"none of these fits has a value of {table.metrics[0]}")
    cells = cells.assign(partial=(cells.scored < cells.fits) | cells.other_data)
    log = (table.metrics[0] in TIMES if view.log is None else "y" in view.log) and cells["mean"].max() > 0
    cells["low"] = np.maximum(cells.low, cells["mean"] / 10 if log else 0)  # no metric is negative
    for part, limit in LIMITS.items():
        cells[part] = cells.groupby([*keys[part], "metric"]).ngroup()
        if cells[part].nunique() > limit:
            raise UsageError(f"the fits differ in {listed(keys[part])} in more than {limit} ways; filter or pool them")
    count = cells.panel.nunique()
    width = view.width or (style.COLUMN if count < 3 else style.PAGE)
    down = ceil(count / int(width / NARROWEST_PANEL))
    across = ceil(count / down)
    scale = scale_of(table, x, cells, panel_width := (width - 0.6) / across)
    looks = [look | scale.look for look in style.series_looks(table, keys["series"])]
    legend = Legend(table, keys["series"], cells, width)
    with style.chart(width, down * ((1.6 if across > 1 else 2.1) + scale.height) + legend.height) as figure:
        grid = figure.subplots(down, across, squeeze=False, sharey=True).ravel()
        for axes, (_, panel) in zip(grid, cells.groupby("panel")):
            for k, line in panel[panel.scored > 0].groupby("series"):
                draw(axes, line, scale, looks[k], (k + 0.5) / len(looks) - 0.5)
            scale.mark(axes, panel)
            axes.set_title(style.wrapped(name_of(table, keys["panel"], panel), panel_width))
            axes.set_xlabel(style.wrapped(table.heading(x), panel_width))
            axes.grid(axis="y")
        for axes in grid[count:]:
            axes.remove()
        for axes in grid[:count:across]:
            axes.set_ylabel(table.levels["metric"][0].label)
        if log:
            grid[0].set_yscale("log")
            style.plain_log_ticks(grid[0].yaxis)
        legend.draw(figure, looks)
    figure.caption = caption(table, x, cells)
    return figure


def arranged(fits: Fits, view: View) -> tuple[Tidy, str, dict[str, list[str]]]:
    """The keys of the series and of the panels. Methods that differ unasked get series, and data get panels."""
    if not view.x:
        raise UsageError("plot needs x=KEY and y=METRIC, as in x=nodes y=shd")
    x, by, panels = canonical_key(view.x), list(map(canonical_key, view.by)), list(map(canonical_key, view.panels))
    if len({x, *by, *panels} - {"metric"}) < 1 + len(by) + len(panels):
        raise UsageError("x, by and panels each take other keys, and `metric` is none of them")
    table = tidy(fits, view, [*panels, *by, x], [view.metric("shd")])
    added = [key for key in table.keys if key not in (x, *by, *panels, "metric")]
    if unasked := [key for key in added if key != "method"]:
        curves = table.frame.groupby([*unasked, *panels])[x].transform("nunique") > 1
        if curves.any() and not curves.all():
            note = f"Left out: {counted(sum(~curves), 'fit')} on settings with only one value of {x}."
            return arranged(table.fits.only(curves.to_numpy()).noting(note), view)
    return table, x, {"series": [key for key in added if key == "method"] + by, "panel": unasked + panels}


def name_of(table: Tidy, keys: list[str], cells: pd.DataFrame) -> str:
    return ", ".join(filter(None, table.phrases(keys, cells[keys].to_numpy()[0])))


def draw(axes: Axes, line: pd.DataFrame, scale: Names | Numbers, look: dict[str, Any], offset: float) -> None:
    """A series that lacks a numeric key, as a baseline lacks a method's setting, is a level line."""
    places, means = scale.places(line, offset), line["mean"].to_numpy()
    for mean in means[np.isnan(places)]:
        axes.axhline(mean, **look)
    axes.plot(places, means, **look)
    axes.vlines(places, line.low, line.high, look["color"], linewidth=0.7, alpha=0.7)
    if (partial := line.partial.to_numpy()).any():
        axes.plot(places[partial], means[partial], look["marker"], color=look["color"], markerfacecolor="white")


class Legend:
    """Below the panels, in as many columns as fit."""

    def __init__(self, table: Tidy, keys: list[str], cells: pd.DataFrame, width: float) -> None:
        self.names = [
            style.wrapped(name_of(table, keys, own) or "none", width - 0.6) + OTHER_MACHINE * any(own.elsewhere)
            for _, own in (cells.groupby("series") if keys else [])
        ]
        rows = ceil(len(self.names) / max(1, int(width / (max(map(style.inches, self.names), default=0) + 0.4))))
        self.columns = ceil(len(self.names) / max(1, rows))
        self.height = 0.15 * rows * max((name.count("\n") + 1 for name in self.names), default=0)

    def draw(self, figure: style.Chart, looks: list[dict[str, Any]]) -> None:
        if self.names:
            handles = [Line2D([], [], **look) for look in looks]
            figure.legend(handles, self.names, loc="outside lower center", ncols=self.columns)


def caption(table: Tidy, x: str, cells: pd.DataFrame) -> str:
    sets, blank = cells.sets[cells.sets > 1], sum(cells.scored == 0)
    sentences = {
        table.title(f"{table.levels['metric'][0].label} against {table.heading(x)}") + ".": True,
        f"Means and 95% intervals over {listed(sorted(sets), 'or')} data sets.": len(sets),
        "A point from one data set has no interval.": len(sets) < len(cells),
        "A hollow point lacks some fits, or is from other seeds or sets than the rest.": cells.partial.any(),
        f"Not drawn: {counted(blank, 'point')} with no value.": blank,
    }
    return " ".join([*applying(sentences), *notes(table)])
