"""Accuracy beside time."""

import numpy as np

from dagbench.report.cells import intervals, summarise
from dagbench.report.folder import Fits
from dagbench.report.notes import OTHER_MACHINE, notes
from dagbench.report.style import PAGE, Chart, chart, plain_log_ticks, series_looks
from dagbench.report.tidy import on_fullest_setting
from dagbench.report.views import View


def tradeoff(fits: Fits, view: View) -> Chart:
    """A row for each method, with its score beside its time."""
    table = on_fullest_setting(fits, view, [view.metric("f1"), "cpu_seconds"])
    cells = intervals(summarise(table)).set_index("method")
    scores = cells[cells.metric == 0].sort_values("mean")
    times = cells[cells.metric == 1].loc[scores.index]
    looks = series_looks(table, ["method"])
    places, colours = range(len(scores)), [looks[k]["color"] for k in scores.index]
    labels = [table.levels["method"][k].label + OTHER_MACHINE * bool(times.elsewhere[k]) for k in scores.index]
    with chart(PAGE, 0.7 + 0.14 * len(scores)) as figure:
        accuracy, time = figure.subplots(1, 2, sharey=True)
        errors = np.nan_to_num(scores.high - scores["mean"])
        accuracy.barh(
            places, scores["mean"], xerr=errors, color=colours, error_kw={"linewidth": 0.7, "ecolor": "#52606d"}
        )
        accuracy.set_yticks(places, labels)
        accuracy.set(xlabel=table.levels["metric"][0].label, xlim=(0, None), ylim=(-0.7, len(scores) - 0.3))
        time.scatter(np.maximum(times["mean"], 1e-3), places, color=colours, zorder=2)
        time.set(xlabel="Processor seconds for each fit", xscale="log")
        plain_log_ticks(time.xaxis)
        time.grid()
    legend = "Bars are means with 95% intervals, controls are grey, and times below 0.001 s are drawn there."
    figure.caption = " ".join([f"{table.title('Accuracy beside time')}.", legend, *notes(table)])
    return figure
