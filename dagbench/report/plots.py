"""A metric against any key: curves over numbers, and points over names."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from dagbench.errors import UsageError
from dagbench.report.cells import judged
from dagbench.report.frame import Fits, NothingToShow
from dagbench.report.keys import canonical_key
from dagbench.report.labels import counted, listed
from dagbench.report.notes import OTHER_MACHINE, notes
from dagbench.report.quantities import TIMES
from dagbench.report.statistics import margin
from dagbench.report.style import (
    COLOURS,
    COLUMN,
    MARKERS,
    PAGE,
    Picture,
    inches,
    method_styles,
    picture,
    plain_log_ticks,
    wrapped,
)
from dagbench.report.tidy import Tidy, tidy
from dagbench.report.views import View

MAX_PANELS, MAX_SERIES = 32, 60
DASHES = ["-", "--", "-.", ":"]


def plot(fits: Fits, view: View) -> Picture:
    table, x, series, panels = arranged(fits, view)
    cells = judged(table)
    with np.errstate(invalid="ignore"):
        cells["margin"] = np.where(cells.batched, np.nan, margin(cells.sd, cells.n.where(cells.sets > 1)))
    cells["series"], cells["panel"] = (cells.groupby([*keys, "metric"]).ngroup() for keys in (series, panels))
    for keys, count, limit in (
        (panels, cells.panel.max() + 1, MAX_PANELS),
        (series, cells.series.max() + 1, MAX_SERIES),
    ):
        if count > limit:
            raise UsageError(
                f"the fits differ in {listed(keys)} in {count} ways, and a figure takes {limit}; filter them, or pool"
            )
    if not cells.scored.any():
        raise NothingToShow(f"none of these fits has a value of {table.metrics[0]}")
    count = cells.panel.max() + 1
    width = view.width or (COLUMN if count < 3 else PAGE)
    across = -(-count // (down := -(-count // max(1, int(width / 1.6)))))
    styles = series_styles(table, series)
    names = {k: name_of(table, series, own) + OTHER_MACHINE * own.elsewhere.any() for k, own in cells.groupby("series")}
    names = {k: wrapped(name, width - 0.6) for k, name in names.items()} if series else {}
    legend_columns = max(1, min(len(names), int(width / (max(map(inches, names.values()), default=0) + 0.45))))
    legend_height = 0.15 * sum(name.count("\n") + 1 for name in names.values()) / legend_columns
    scale = Scale(table, x, cells, (width - 0.5) / across)
    with picture(width, down * (1.75 if across > 1 else 2.1) + legend_height + down * scale.height) as figure:
        grid = figure.subplots(down, across, squeeze=False, sharey=True).ravel()
        if log := (table.metrics[0] in TIMES if view.log is None else "y" in view.log) and cells["mean"].max() > 0:
            grid[0].set_yscale("log")
        for axes, (_, panel) in zip(grid, cells.groupby("panel")):
            for k, line in panel.groupby("series"):
                scale.draw(axes, line, styles[k], k / max(1, len(styles) - 1) - 0.5 if len(styles) > 1 else 0)
            scale.mark(axes, panel)
            axes.set_title(wrapped(name_of(table, panels, panel), (width - 0.6) / across))
            axes.grid(axis="y")
        for axes in grid[count:]:
            axes.remove()
        for axes in grid[:count:across]:
            axes.set_ylabel(table.levels["metric"][0].label)
        if log:
            plain_log_ticks(grid[0].yaxis)
        if names:
            handles = [Line2D([], [], **styles[k] | ({} if scale.numeric else {"linestyle": ""})) for k in names]
            figure.legend(
                handles,
                list(names.values()),
                loc="outside lower center",
                ncols=legend_columns,
                columnspacing=1,
                handletextpad=0.5,
            )
    figure.caption = caption(table, x, cells)
    return figure


def arranged(fits: Fits, view: View) -> tuple[Tidy, str, list[str], list[str]]:
    """Whatever else the fits differ in goes to the series if it is the method's, and otherwise to the panels."""
    if not view.x:
        raise UsageError("plot needs x=KEY and y=METRIC, as in x=nodes y=shd")
    x, by, panels = canonical_key(view.x), list(map(canonical_key, view.by)), list(map(canonical_key, view.panels))
    if len({x, *by, *panels} - {"metric"}) < 1 + len(by) + len(panels):
        raise UsageError("x, by and panels each take other keys, and `metric` is none of them")
    table = tidy(fits, view, [*panels, *by, x], [view.metric("shd")])
    added = [key for key in table.keys if key not in (x, *by, *panels, "metric")]
    series = [*(key for key in added if key == "method"), *by]
    unasked = [key for key in added if key != "method"]
    if unasked and (curves := table.frame.groupby([*unasked, *panels])[x].transform("nunique") > 1).any():
        fits = table.fits.only(np.ones(len(table.fits), dtype=bool))
        if count := int((~curves).sum()):
            fits.left_out = [
                *fits.left_out,
                f"Left out: {counted(count, 'fit')} on settings with only one value of {x}.",
            ]
        table = replace(table, frame=table.frame[curves], fits=fits)
    return table, x, series, [*unasked, *panels]


def name_of(table: Tidy, keys: list[str], cells: pd.DataFrame) -> str:
    return ", ".join(filter(None, table.phrases(keys, cells[keys].to_numpy()[0])))


def series_styles(table: Tidy, series: list[str]) -> dict[int, dict[str, Any]]:
    """A method's series share its colour, and differ in their dashes. Those of a single method differ in colour."""
    by_method, frame = method_styles(table.fits), table.frame
    codes, values = table.fits.column("method")
    methods = frame.assign(name=table.of_fits(codes)).groupby([*series, "metric"]).name.agg(["first", "nunique"])
    if methods["nunique"].max() > 1 or (len(methods) > 1 and methods["first"].nunique() == 1):
        return {
            k: {"color": COLOURS[k % len(COLOURS)], "marker": MARKERS[k % len(MARKERS)]} for k in range(len(methods))
        }
    turns = methods.groupby("first").cumcount()
    return {
        k: by_method[values[code]]
        | {"linestyle": DASHES[turn % len(DASHES)]}
        | ({"marker": MARKERS[turn % len(MARKERS)]} if turn else {})
        for k, (code, turn) in enumerate(zip(methods["first"], turns))
    }


class Scale:
    """The x axis. A series that lacks a numeric key, as a baseline lacks a method's setting, is a level line."""

    def __init__(self, table: Tidy, x: str, cells: pd.DataFrame, width: float) -> None:
        self.x, self.heading, self.levels, self.width = x, table.heading(x), table.levels[x], width
        shown = [self.levels[code] for code in np.unique(cells[x])]
        numbers = [level.value for level in shown if level.value is not None]
        self.numeric = bool(numbers) and all(type(value) in (int, float) for value in numbers)
        wide = self.numeric and len(numbers) > 2 and max(numbers) >= 20 * min(numbers) > 0
        self.log = self.numeric and (wide if table.view.log is None else "x" in table.view.log)
        self.codes = list(np.unique(cells[x]))
        longest = max(inches(wrapped(level.label, 1.6)) for level in shown)
        self.slanted = not self.numeric and (longest + 0.05) * len(shown) > width
        self.angle = 0 if not self.slanted else 45 if width / len(shown) > 0.25 else 90
        self.height = longest * np.sin(np.radians(self.angle))
        if self.slanted and width / len(shown) < 0.1:
            raise UsageError(
                f"{x} has {len(shown)} values, too many to name in this width; filter them, or raise width="
            )

    def draw(self, axes: Axes, line: pd.DataFrame, style: dict[str, Any], offset: float) -> None:
        line = line[line.scored > 0]
        if self.numeric:
            places = np.array([self.levels[code].value for code in line[self.x]], dtype=float)
            for mean in line["mean"][np.isnan(places)]:
                axes.axhline(mean, color=style["color"], linestyle="--", marker=style["marker"])
        else:
            places, style = np.searchsorted(self.codes, line[self.x]) + 0.6 * offset, style | {"linestyle": ""}
        means, margins = line["mean"].to_numpy(), line.margin.to_numpy()
        axes.plot(places, means, **style)
        # No metric is negative, and a logarithmic axis has no place for zero.
        low = np.maximum(means - margins, means / 10 if axes.get_yscale() == "log" else 0)
        axes.vlines(places, low, means + margins, style["color"], linewidth=0.7, alpha=0.7)
        if (partial := ((line.scored < line.fits) | line.other_data).to_numpy()).any():
            axes.plot(places[partial], means[partial], **style | {"linestyle": "", "markerfacecolor": "white"})

    def mark(self, axes: Axes, cells: pd.DataFrame) -> None:
        axes.set_xlabel(self.heading)
        if not self.numeric:
            labels = [self.levels[code].label for code in self.codes]
            labels = labels if self.angle == 90 else [wrapped(label, 1.6) for label in labels]
            turned: dict[str, Any] = {
                "rotation": self.angle,
                "ha": "right",
                "va": "center_baseline",
                "rotation_mode": "anchor",
            }
            axes.set_xticks(range(len(labels)), labels, **(turned if self.slanted else {}))
            axes.set_xlim(-0.5, len(labels) - 0.5)
            return
        values = [value for code in np.unique(cells[self.x]) if (value := self.levels[code].value) is not None]
        if self.log:
            axes.set_xscale("log")
            plain_log_ticks(axes.xaxis)
        labels, places = (
            [f"{value:g}" for value in values],
            np.log(values) if self.log and min(values, default=0) > 0 else np.array(values),
        )
        room = np.diff(places).min() / np.ptp(places) * self.width * 0.85 if len(values) > 1 else self.width
        if room > max(map(inches, labels), default=0):
            axes.set_xticks(values, labels)
        elif not self.log:
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=all(type(value) is int for value in values)))


def caption(table: Tidy, x: str, cells: pd.DataFrame) -> str:
    sets = cells.sets[cells.sets > 1]
    sentences = {
        table.title(f"{table.levels['metric'][0].label} against {table.heading(x)}") + ".": True,
        f"Means and 95% intervals over {listed(sorted(sets) or [0], 'or')} data sets.": len(sets) > 0,
        "A point from one data set has no interval.": len(sets) < len(cells),
        "A hollow point lacks some fits, or is from other seeds or sets than the rest.": (
            (cells.scored < cells.fits) | cells.other_data
        ).any(),
        f"Not drawn: {counted((cells.scored == 0).sum(), 'point')} with no value.": (cells.scored == 0).any(),
    }
    return " ".join([*(sentence for sentence, applies in sentences.items() if applies), *notes(table)])
