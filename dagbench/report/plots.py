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
from dagbench.report.labels import applying, listed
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
    if not (drawn := points["mean"].notna()).any():
        raise NothingToShow(f"none of these fits has a value of {y.name}{'' if x in scores.keys else f' and of {x}'}")
    log = logarithmic_axes(points, view.log, x, y.name)
    for mean, low in ({"x": ("x", "x_low"), "y": ("mean", "low")}[axis] for axis in log):
        points[low] = np.maximum(points[low], points[mean] / 10)  # as a logarithmic axis has no 0

    count = points.panel.nunique()
    width = view.width or (style.COLUMN if count < 3 else style.PAGE)
    down = ceil(count / int(width / NARROWEST_PANEL))
    across = ceil(count / down)
    panel_width = (width - 0.6) / across
    names = [label.text for label in scores.labels(x)] if points.x.isna().all() else []
    angle, names_height = slant(x, names, panel_width) if names else (0, 0.0)
    styles = series_styles(scores, points)
    if names:  # the series stand side by side over each name
        points["x"] = points.groupby(x).ngroup() + 0.7 * ((points.series + 0.5) / len(styles) - 0.5)
    if names or x not in scores.keys:
        styles = [own | {"linestyle": ""} for own in styles]
    legend = [
        style.wrapped(phrase_of(own, keys["series"]) or "none", width - 0.6) + OTHER_MACHINE * any(own.elsewhere)
        for _, own in (points.groupby("series") if keys["series"] else [])
    ]
    legend_rows = ceil(len(legend) / max(1, int(width / (max(map(style.inches, legend), default=0) + 0.4))))
    legend_height = 0.15 * legend_rows * max((name.count("\n") + 1 for name in legend), default=0)

    with style.chart(width, down * ((1.6 if across > 1 else 2.1) + names_height) + legend_height) as figure:
        grid = figure.subplots(down, across, squeeze=False, sharey=True).ravel()
        x_title = heading(view, x) if x in scores.keys else scores.labels("metric")[-1].text
        for k, (axes, (_, panel)) in enumerate(zip(grid, points.groupby("panel"))):
            for series, line in panel[panel["mean"].notna()].groupby("series"):
                draw_series(axes, line, styles[series])
            if names:
                mark_names(axes, names, angle)
            else:
                mark_numbers(axes, np.unique(panel.x.dropna()) if x in scores.keys else None, "x" in log, panel_width)
            axes.set_title(style.wrapped(phrase_of(panel, keys["panel"]), panel_width))
            axes.set(xlabel=style.wrapped(x_title, panel_width), ylabel="" if k % across else y.text)
            axes.grid(axis="y")
        for axes in grid[count:]:
            axes.remove()
        if "y" in log:
            grid[0].set_yscale("log")
            style.plain_log_ticks(grid[0].yaxis)
        if legend:
            handles = [Line2D([], [], **own) for own in styles]
            figure.legend(handles, legend, loc="outside lower center", ncols=ceil(len(legend) / legend_rows))
    sets = points.sets[points.sets > 1]
    sentences = {
        scores.title(f"{y.text} against {x_title}") + ".": True,
        f"Means and 95% intervals over {listed(sorted(sets), 'or')} data sets.": len(sets),
        "A point from one data set has no interval.": len(sets) < len(points),
        "A hollow point lacks some fits, or is from other seeds or sets than the rest.": points.partial.any(),
        f"Not drawn: {counted(sum(~drawn), 'point')} with no value.": not drawn.all(),
    }
    figure.caption = " ".join([*applying(sentences), *scores.notes()])
    return figure


def arranged(selection: Selection) -> tuple[Scores, dict[str, list[str]]]:
    """Return a plot's scores and its keys for `series` and `panel`. Unasked, methods get series and data panels."""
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
    points = cells[cells.metric.cat.codes == 0].assign(x_low=np.nan, x_high=np.nan)
    if x not in scores.keys:  # it is the second metric
        across = cells[cells.metric.cat.codes == 1].set_axis(points.index)
        points = points.assign(x=across["mean"], x_low=across.low, x_high=across.high)
        points = points.assign(mean=points["mean"].where(points.x.notna()), partial=points.partial | across.partial)
    elif all(type(label.value) in (int, float, type(None)) for label in scores.labels(x)):
        points["x"] = np.array([label.value for label in points[x]], dtype=float)
    else:
        points["x"] = np.nan
    for part, limit in LIMITS.items():
        points[part] = group_numbers(points, keys[part])
        if points[part].nunique() > limit:
            raise UsageError(f"the fits differ in {listed(keys[part])} in more than {limit} ways; filter or pool them")
    return points


def logarithmic_axes(points: pd.DataFrame, asked: list[Any] | None, x: str, y: str) -> list[str]:
    """Return the axes `asked` for or, by default, y for a time and x if its values span a factor of 20."""
    is_wide = points.x.nunique() > 2 and points.x.max() >= 20 * points.x.min() > 0
    axes = applying({"x": is_wide, "y": y in TIMES}) if asked is None else asked
    if "x" in axes and points.x.min() <= 0:
        raise UsageError(f"log=[x] needs positive values, and {x} has {points.x.min():g}")
    return [axis for axis in axes if axis == "x" or points["mean"].max() > 0]


def phrase_of(points: pd.DataFrame, keys: list[str]) -> str:
    """Return in words the values of these keys, which the points share."""
    return ", ".join(label.phrase for label in points[keys].iloc[0] if label.phrase)


def series_styles(scores: Scores, points: pd.DataFrame) -> list[dict[str, Any]]:
    """Return each series' line style. A method's series share its colour, unless it is the only method."""
    usual = style.method_styles(scores.selection.folder.fits)
    methods = scores.frame.fit_row.map(scores.selection.fits.method).groupby(scores.cell.map(points.series))
    names = methods.first().tolist()
    if methods.nunique().max() > 1 or len(set(names)) == 1:  # the series are told apart by something else
        plain = [style.line_style(k, k, k // len(style.COLOURS)) for k in range(2 * len(names))]
        return [usual[names[0]], *(own for own in plain if own["color"] != usual[names[0]]["color"])][: len(names)]
    styles = [usual[name] for name in names]
    for k, name in enumerate(names):
        if earlier := names[:k].count(name):
            styles[k] = style.line_style(0, earlier, earlier) | {"color": usual[name]["color"]}
    return styles


def draw_series(axes: Axes, points: pd.DataFrame, line_style: dict[str, Any]) -> None:
    """Draw one series with its intervals. Where it has no x, as a baseline lacks another's setting, it is level."""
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
