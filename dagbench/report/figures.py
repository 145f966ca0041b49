"""The figures that are not plain plots: accuracy beside time, mean ranks, single graphs, and a training run."""

from math import ceil

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from dagbench.files.picture import draw_graph, lay_out
from dagbench.graphs.metrics import score
from dagbench.records.graphs import dataset_of, graph_of, weight_matrix
from dagbench.records.store import Store
from dagbench.report.paired import Ranking, ranking, rival_scores
from dagbench.report.plots import series_styles
from dagbench.report.scores import OTHER_MACHINE, Scores, group_numbers, scores_of
from dagbench.report.selection import NothingToShow, Selection
from dagbench.report.statistics import summarise, with_intervals
from dagbench.report.style import COLOURS, COLUMN, PAGE, Chart, chart, inches, plain_log_ticks, wrapped
from dagbench.report.views import kind
from dagbench.specs.identity import contents_in

RIGHT, REVERSED, EXTRA, INK = COLOURS[1], COLOURS[3], COLOURS[6], "#52606d"
TRACE = {
    "loss": "Loss, without the constraint",
    "elbo": "ELBO, up to a constant",
    "h": "h(A)",
    "f1": "F1 after pruning",
}


def on_fullest_setting(selection: Selection, metrics: list[str]) -> Scores:
    """Return the scores on the one data setting where most methods have succeeded."""
    if not (selection.fits.status == "ok").any():
        raise NothingToShow("no fit has succeeded")
    scores = scores_of(selection, ["method"], metrics[:1])
    setting = group_numbers(scores.frame, scores.data_keys)
    fullest = scores.frame.method[scores.frame.scored].groupby(setting).nunique().idxmax()
    return scores_of(scores.selection.only((setting == fullest).to_numpy(), "on other settings"), ["method"], metrics)


def simulated(selection: Selection) -> Selection:
    """Return the successful fits whose data can be made again, as they come from the built-in simulator."""
    configs = selection.fits.data_config
    known = [c for c in configs.unique() if c.settings["_target_"] == "Simulator" and not contents_in(c.settings)]
    return selection.only(configs.isin(known) & (selection.fits.status == "ok"))


@kind("plot")
def tradeoff_view(selection: Selection) -> Chart:
    """Return a figure with a row for each method, which has its score beside its time."""
    scores = on_fullest_setting(selection, [selection.view.metric("f1"), "cpu_seconds"])
    cells = with_intervals(scores, summarise(scores)).assign(series=lambda cells: cells.groupby("method").ngroup())
    bars = cells[cells.metric.cat.codes == 0].sort_values("mean")
    times = cells.loc[bars.index + 1]  # each method's time is in the row after its score
    styles, rows = series_styles(scores, cells), range(len(bars))
    names = [cell.method.text + OTHER_MACHINE * bool(cell.timed_elsewhere) for cell in times.itertuples()]
    colours = [styles[series]["color"] for series in bars.series]
    with chart(PAGE, 0.7 + 0.14 * len(bars)) as figure:
        accuracy, time = figure.subplots(1, 2, sharey=True)
        accuracy.barh(rows, bars["mean"], color=colours)
        accuracy.hlines(rows, bars.low, bars.high, INK, linewidth=0.7)
        accuracy.set_yticks(rows, names)
        accuracy.set(xlabel=scores.labels("metric")[0].text, xlim=(0, None), ylim=(-0.7, len(bars) - 0.3))
        time.scatter(times["mean"].clip(lower=1e-3), rows, color=colours, zorder=2)
        time.set(xlabel="Processor seconds for each fit", xscale="log")
        plain_log_ticks(time.xaxis)
        time.grid()
    legend = "Bars are means with 95% intervals, controls are grey, and times below 0.001 s are drawn there."
    figure.caption = " ".join([f"{scores.title('Accuracy beside time')}.", legend, *scores.notes()])
    return figure


@kind("plot", "width")
def ranks_view(selection: Selection) -> Chart:
    """Return the critical-difference diagram of all the selected methods."""
    return rank_diagram(ranking(rival_scores(selection)), selection.view.width)


def rank_diagram(ranked: Ranking, width: float | None) -> Chart:
    """Return Demšar's critical-difference diagram, in which a bar joins the methods that cannot be told apart."""
    ranks, count = ranked.ranks.to_numpy(), len(ranked.ranks)
    bars: list[tuple[int, int]] = []  # the first and last method of each longest run in which no two differ
    for first in range(count):
        last = max(k for k in range(first, count) if not ranked.differ[first : k + 1, first : k + 1].any())
        if last > max(first, bars[-1][1] if bars else 0):
            bars.append((first, last))
    width, half = width or (COLUMN if count < 9 else PAGE), ceil(count / 2)
    labels = [wrapped(f"{method.text} ({rank:.2f})", 0.3 * width) for method, rank in ranked.ranks.items()]
    # The y axis is in inches below the scale of ranks.
    first_row, row_height = 0.14 + 0.06 * len(bars), 0.04 + 0.11 * max(label.count("\n") + 1 for label in labels)
    top, bottom = 0.5, first_row + row_height * (half - 0.4)
    with chart(width, top + bottom, layout=None) as figure:
        left, right = ((max(map(inches, side)) + 0.16) / width for side in (labels[:half], labels[half:]))
        axes = figure.add_axes((left, 0, 1 - left - right, bottom / (top + bottom)), xlim=(1, count), ylim=(bottom, 0))
        axes.set(xticks=range(1, count + 1, 1 + count // 16), yticks=[], facecolor="none")
        axes.xaxis.tick_top()
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
        for k, (label, rank) in enumerate(zip(labels, ranks)):
            # The better half of the methods are named on the left, and the others on the right.
            end, row, side = (1, k, -1) if k < half else (count, count - 1 - k, 1)
            depth, outward = first_row + row_height * row, side * (count - 1)
            axes.plot([rank, rank, end + 0.03 * outward], [0, depth, depth], color=INK, linewidth=0.6, clip_on=False)
            axes.text(end + 0.04 * outward, depth, label, ha="right" if side < 0 else "left", va="center")
        for k, ends in enumerate(bars):
            axes.plot(ranks[list(ends)], [0.08 + 0.06 * k] * 2, color="black", linewidth=2.2, clip_on=False)
        axes.plot([1, min(count, 1 + ranked.critical)], [-0.28] * 2, "|-", color="black", linewidth=0.8, clip_on=False)
        axes.text(1, -0.35, f"critical difference {ranked.critical:.2f}")
    figure.caption = " ".join([f"{ranked.title}.", "A bar joins methods that cannot be told apart.", *ranked.notes])
    return figure


@kind("plot")
def graphs_view(selection: Selection) -> Chart:
    """Return a figure of the true graph of one simulated data set, beside each method's estimate."""
    scores = on_fullest_setting(simulated(selection), ["shd"])
    fits, store = scores.selection.fits, Store(selection.folder.path)
    first_seed = fits.assign(label=scores.frame.method.array)[fits.seed == fits.seed.min()].sort_values("label")
    truth = dataset_of(first_seed.record.iloc[0]).truth
    panels = {"Truth": truth}
    for fit in first_seed.itertuples():
        panels[f"{fit.label.text}, SHD {fit.shd:.0f}"] = graph_of(store.get(fit.id) or fit.record)
    columns = min(len(panels), 5)
    rows = ceil(len(panels) / columns)
    positions = lay_out(list(panels.values()), aspect=3 / 2.6)
    with chart(3 * columns, 2.6 * rows, layout=None) as figure:
        figure.subplots_adjust(0, 0, 1, 1 - 0.15 / rows, 0.05, 0.2)
        for k, (title, graph) in enumerate(panels.items(), 1):
            is_right = truth.adjacency & ~graph.adjacency.T
            colours = np.where(is_right, RIGHT, np.where(truth.adjacency | truth.adjacency.T, REVERSED, EXTRA))
            draw_graph(axes := figure.add_subplot(rows, columns, k), graph, positions, colours)
            axes.set_title(wrapped(title, 1.9), fontsize=11)
    legend = "Blue edges are right, orange ones reversed or undirected, and black ones extra."
    figure.caption = f"{scores.title('True and estimated graphs')}, seed {fits.seed.min()}. {legend}"
    return figure


@kind("plot")
def training_view(selection: Selection) -> Chart:
    """Return a figure of the training of one fit: the first, on the most nodes, whose record has an ELBO's trace."""
    from dagbench.fitting.finishing import finish
    from dagbench.fitting.method import Estimate

    fits, store = simulated(selection).fits, Store(selection.folder.path)
    with_detail = {entry.name.partition(".")[0] for entry in store.files()} | store.misnamed.keys()  # packs have none
    candidates = fits[fits.id.isin(with_detail)].sort_values(["nodes", "seed"], ascending=[False, True])
    for record in candidates.drop_duplicates(["method_config", "data_config", "scale"]).record:
        if "elbo" in (trace := pd.DataFrame(store.detail(record.id).get("trace"))):
            break
    else:
        raise NothingToShow("no record has the trace of an ELBO")
    dataset, prune = dataset_of(record), record.settings["method"].get("prune")
    estimates = [Estimate(weights=weight_matrix(edges, len(dataset.truth.names))) for edges in trace.edges]
    with threadpool_limits(1):  # the regressions are small, and threads only slow them
        graphs = (finish(estimate, dataset.samples, prune, "dag") for estimate in estimates)
        trace["f1"] = [score(dataset.truth, graph)["f1"] for graph in graphs]
    with chart(PAGE, 1.7) as figure:
        for axes, (key, title) in zip(figure.subplots(1, 4), TRACE.items()):
            axes.plot(trace.step, trace[key], ".-", color=RIGHT)
            axes.set(title=title, xlabel="step")
            if key == "h" and (trace.h > 0).any():
                axes.set_yscale("log")
                plain_log_ticks(axes.yaxis)
    scores = scores_of(selection.only(selection.fits.id == record.id), [], ["f1"])
    figure.caption = f"{scores.title('Training, at the end of each subproblem')}, seed {record.seed}."
    return figure
