"""`dagbench plot`: a metric against a key or against another metric, with a series for each method."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from dagbench.errors import UsageError, counted
from dagbench.graphs.metrics import METRICS
from dagbench.report import style
from dagbench.report.frame import MEASUREMENTS, TIMES, canonical_key
from dagbench.report.labels import listed, true_keys
from dagbench.report.scores import OTHER_MACHINE, Scores, group_numbers, heading, scores_of
from dagbench.report.selection import NothingToShow, Selection
from dagbench.report.statistics import judged, with_intervals
from dagbench.report.views import kind

LIMITS = {"panel": 32, "series": 60}
NARROWEST_PANEL, LINE = 1.6, 0.1  # inches; the second is for a line of text


@kind("plot", "x y by panels width log")
def plot_view(selection: Selection) -> style.Chart:
    """Return a figure with curves over a numeric `x`, and with points over names or over another metric."""
    view, x = selection.view, canonical_key(selection.view.x)
    scores, keys = arranged(selection)
    y = scores.labels("metric")[0]
    points = points_of(scores, x, keys)
    if points["mean"].isna().all():
        raise NothingToShow(f"none of these fits has a value of {y.name}{'' if x in scores.keys else f' and of {x}'}")
    log_axes = logarithmic_axes(points, view.log, x, y.name)
    for mean, low in ({"x": ("x", "x_low"), "y": ("mean", "low")}[axis] for axis in log_axes):
        points[low] = np.maximum(points[low], points[mean] / 10)  # as a logarithmic axis has no 0

    panel_count = points.panel.nunique()
    width = view.width or (style.COLUMN if panel_count < 3 else style.PAGE)
    grid_rows = ceil(panel_count / int(width / NARROWEST_PANEL))
    grid_columns = ceil(panel_count / grid_rows)
    panel_width = (width - 0.6) / grid_columns
    x_names = [label.text for label in scores.labels(x)] if points.x.isna().all() else []
    angle, names_height = slant(x, x_names, panel_width) if x_names else (0, 0.0)
    styles = series_styles(scores, points)
    if x_names:  # the series stand side by side over each name
        points["x"] = points.groupby(x).ngroup() + 0.7 * ((points.series + 0.5) / len(styles) - 0.5)
    if x_names or x not in scores.keys:
        styles = [line | {"linestyle": ""} for line in styles]
    legend = [legend_text(line, keys["series"], width) for _, line in points.groupby("series") if keys["series"]]
    legend_rows = ceil(len(legend) / max(1, int(width / (max(map(style.inches, legend), default=0) + 0.4))))
    legend_height = 0.15 * legend_rows * max((name.count("\n") + 1 for name in legend), default=0)
    panel_height = (1.6 if grid_columns > 1 else 2.1) + names_height

    with style.chart(width, grid_rows * panel_height + legend_height) as figure:
        grid = figure.subplots(grid_rows, grid_columns, squeeze=False, sharey=True).ravel()
        x_title = heading(view, x) if x in scores.keys else scores.labels("metric")[-1].text
        for k, (axes, (_, panel)) in enumerate(zip(grid, points.groupby("panel"))):
            for series, line in panel[panel["mean"].notna()].groupby("series"):
                draw_series(axes, line, styles[series])
            if x_names:
                mark_names(axes, x_names, angle)
            else:
                ticks = np.unique(panel.x.dropna()) if x in scores.keys else None
                mark_numbers(axes, ticks, "x" in log_axes, panel_width)
            axes.set_title(style.wrapped(phrase_of(panel, keys["panel"]), panel_width))
            axes.set(xlabel=style.wrapped(x_title, panel_width), ylabel="" if k % grid_columns else y.text)
            axes.grid(axis="y")
        for axes in grid[panel_count:]:
            axes.remove()
        if "y" in log_axes:
            grid[0].set_yscale("log")
            style.plain_log_ticks(grid[0].yaxis)
        if legend:
            handles = [Line2D([], [], **line) for line in styles]
            figure.legend(handles, legend, loc="outside lower center", ncols=ceil(len(legend) / legend_rows))
    figure.caption = caption(scores, points, f"{y.text} against {x_title}")
    return figure


def caption(scores: Scores, points: pd.DataFrame, subject: str) -> str:
    """Return a plot's caption: its title, what its points and bars mean, and the notes on its fits."""
    set_counts, undrawn = points.sets[points.sets > 1], sum(points["mean"].isna())
    sentences = {
        f"{scores.title(subject)}.": True,
        f"Means and 95% intervals over {listed(sorted(set_counts), 'or')} data sets.": len(set_counts),
        "A point from one data set has no interval.": len(set_counts) < len(points),
        "A hollow point lacks some fits, or is from other seeds or sets than the rest.": points.partial.any(),
        f"Not drawn: {counted(undrawn, 'point')} with no value.": undrawn,
    }
    return " ".join([*true_keys(sentences), *scores.notes()])


def arranged(selection: Selection) -> tuple[Scores, dict[str, list[str]]]:
    """Return a plot's scores, and the keys for its `series` (by default the method) and for each `panel`."""
    view = selection.view
    if not view.x:
        raise UsageError("plot needs x=KEY and y=METRIC, as in x=nodes y=shd")
    x, by, panels = canonical_key(view.x), list(map(canonical_key, view.by)), list(map(canonical_key, view.panels))
    if len({x, *by, *panels} - {"metric"}) < 1 + len(by) + len(panels):
        raise UsageError("x, by and panels each take other keys, and `metric` is none of them")
    x_is_metric = x in METRICS or x in MEASUREMENTS
    asked, metrics = [*panels, *by], [view.metric("shd")]
    (metrics if x_is_metric else asked).append(x)
    scores = scores_of(selection, asked, metrics)
    unasked = [key for key in scores.keys if key not in (*asked, "metric", "method")]
    if unasked and not x_is_metric:
        has_curve = scores.frame.groupby([*unasked, *panels])[x].transform("nunique") > 1
        if has_curve.any() and not has_curve.all():
            return arranged(scores.selection.only(has_curve.to_numpy(), f"on settings with only one value of {x}"))
    methods = ["method"] if "method" in scores.keys and "method" not in asked else []
    return scores, {"series": methods + by, "panel": unasked + panels}


def points_of(scores: Scores, x: str, keys: dict[str, list[str]]) -> pd.DataFrame:
    """Return a row for each point: its cell, `panel`, `series` and intervals, and its `x` if that is a number."""
    cells = with_intervals(scores, judged(scores))
    cells["partial"] = (cells.scored < cells.fits) | cells.other_data
    points = cells[cells.metric.cat.codes == 0].assign(x_low=np.nan, x_high=np.nan)  # the first metric is y
    if x not in scores.keys:  # it is the second metric
        x_cells = cells[cells.metric.cat.codes == 1].set_axis(points.index)
        points = points.assign(x=x_cells["mean"], x_low=x_cells.low, x_high=x_cells.high)
        points = points.assign(mean=points["mean"].where(points.x.notna()), partial=points.partial | x_cells.partial)
    elif all(type(label.value) in (int, float, type(None)) for label in scores.labels(x)):
        points["x"] = np.array([label.value for label in points[x]], dtype=float)
    else:
        points["x"] = np.nan
    for role, limit in LIMITS.items():
        points[role] = group_numbers(points, keys[role])
        if points[role].nunique() > limit:
            raise UsageError(f"the fits differ in {listed(keys[role])} in more than {limit} ways; filter or pool them")
    return points


def logarithmic_axes(points: pd.DataFrame, asked: list[Any] | None, x: str, y: str) -> list[str]:
    """Return the axes `asked` for or, by default, y for a time and x if its values span a factor of 20."""
    is_wide = points.x.nunique() > 2 and points.x.max() >= 20 * points.x.min() > 0
    axes = true_keys({"x": is_wide, "y": y in TIMES}) if asked is None else asked
    if "x" in axes and points.x.min() <= 0:
        raise UsageError(f"log=[x] needs positive values, and {x} has {points.x.min():g}")
    return [axis for axis in axes if axis == "x" or points["mean"].max() > 0]


def phrase_of(points: pd.DataFrame, keys: list[str]) -> str:
    """Return in words the values of these keys, which the points share."""
    return ", ".join(label.phrase for label in points[keys].iloc[0] if label.phrase)


def legend_text(points: pd.DataFrame, keys: list[str], width: float) -> str:
    """Return the name of one series, wrapped to fit a figure's width, and marked if it was timed on another machine."""
    return style.wrapped(phrase_of(points, keys) or "none", width - 0.6) + OTHER_MACHINE * any(points.timed_elsewhere)


def series_styles(scores: Scores, points: pd.DataFrame) -> list[dict[str, Any]]:
    """Return each series' line style. A method's series share its colour, unless it is the only method."""
    by_method = style.method_styles(scores.selection.folder.fits)
    series_methods = scores.frame.fit_row.map(scores.selection.fits.method).groupby(scores.cell.map(points.series))
    names = series_methods.first().tolist()
    if series_methods.nunique().max() > 1 or len(set(names)) == 1:  # the series are told apart by something else
        first = by_method[names[0]]
        spare = [style.line_style(k, k, k // len(style.COLOURS)) for k in range(2 * len(names))]
        return [first, *(line for line in spare if line["color"] != first["color"])][: len(names)]
    styles = [by_method[name] for name in names]
    for k, name in enumerate(names):
        if repeats := names[:k].count(name):  # a method's further series get other markers and dashes
            styles[k] = style.line_style(0, repeats, repeats) | {"color": by_method[name]["color"]}
    return styles


def draw_series(axes: Axes, points: pd.DataFrame, line_style: dict[str, Any]) -> None:
    """Draw one series with its intervals. A point with no x, as its method lacks that setting, is a level line."""
    for mean in points["mean"][points.x.isna()]:
        axes.axhline(mean, **line_style)
    axes.plot(points.x.to_numpy(), points["mean"].to_numpy(), **line_style)
    colour, hollow = line_style["color"], points[points.partial]
    axes.vlines(points.x, points.low, points.high, colour, linewidth=0.7, alpha=0.7)
    if points.x_low.notna().any():
        axes.hlines(points["mean"], points.x_low, points.x_high, colour, linewidth=0.7, alpha=0.7)
    if len(hollow):
        axes.plot(hollow.x, hollow["mean"], line_style["marker"], color=colour, markerfacecolor="white")


def slant(key: str, names: list[str], width: float) -> tuple[int, float]:
    """Return the angle at which names fit side by side in a width, and the height that they then add, in inches."""
    room, longest = width / len(names), max(map(style.inches, names))
    if room < LINE:
        raise UsageError(f"{key} has {len(names)} values, too many to name in this width; filter, or raise width=")
    angle = 0 if longest + 0.05 < room else 45 if room > 2.5 * LINE and longest < 1.2 else 90
    return angle, longest * np.sin(np.radians(angle))


def mark_names(axes: Axes, names: list[str], angle: int) -> None:
    """Put names at 0, 1, 2 and so on along the x axis, slanted by an angle in degrees."""
    slanted: dict[str, Any] = {"rotation": angle, "ha": "right", "va": "center", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(names)), names, **(slanted if angle else {}))
    axes.set_xlim(-0.5, len(names) - 0.5)


def mark_numbers(axes: Axes, values: np.ndarray | None, log: bool, width: float) -> None:
    """Put the x axis' ticks at these values if their labels have room in the width, and otherwise at round ones."""
    if log:
        axes.set_xscale("log")
        style.plain_log_ticks(axes.xaxis, int(width / 0.4))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(int(width / 0.4), integer=values is not None and not any(values % 1)))
    if values is not None:
        labels, places = [f"{value:g}" for value in values], np.log(values) if log else values
        if len(values) < 2 or 0.85 * width * min(np.diff(places)) / np.ptp(places) > max(map(style.inches, labels)):
            axes.minorticks_off()
            axes.set_xticks(values, labels)
