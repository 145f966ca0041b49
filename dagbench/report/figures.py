"""The figures that are no plot of one key against another."""

import numpy as np

from dagbench.files.drawing import draw, layered
from dagbench.fitting.finishing import finish
from dagbench.fitting.method import Estimate
from dagbench.graphs.metrics import score
from dagbench.records.graphs import dataset_of, graph_of
from dagbench.records.store import Record, Store
from dagbench.report.cells import margins, summarise
from dagbench.report.frame import Fits, NothingToShow
from dagbench.report.notes import OTHER_MACHINE, notes
from dagbench.report.ranks import Ranking
from dagbench.report.style import (
    COLOURS,
    COLUMN,
    PAGE,
    Picture,
    inches,
    method_looks,
    picture,
    plain_log_ticks,
    wrapped,
)
from dagbench.report.tidy import Tidy, tidy
from dagbench.report.views import View
from dagbench.specs.identity import contents_in

EXTRA, RIGHT, _, REVERSED = COLOURS[:4]


def on_one_setting(fits: Fits, view: View, metrics: list[str]) -> Tidy:
    """The successful fits on the setting that has the most methods."""
    if not len(fits := fits.only(fits.has("status", "ok"))):
        raise NothingToShow("no fit has succeeded")
    frame = (table := tidy(fits, view, ["method"], metrics[:1])).frame
    setting = frame.groupby(["metric", *table.context]).ngroup()
    chosen = setting == frame.method.groupby(setting).nunique().idxmax()
    return tidy(fits.only(chosen.to_numpy()), view, ["method"], metrics)


def simulated(fits: Fits) -> Fits:
    """The fits whose data can be made again."""
    settings = {cell: head["settings"]["data"] for cell, head in fits.heads.items()}
    codes, values = fits.by_cell(
        {cell: s["_target_"] == "Simulator" and not contents_in(s) for cell, s in settings.items()}
    )
    return fits.only(np.array(values, dtype=bool)[codes])


def graphs(fits: Fits, view: View, store: Store) -> Picture:
    table = on_one_setting(simulated(fits), view, ["shd"])
    records = table.fits.records
    seed = min(record["seed"] for record in records)
    shown = {
        code: store.get(records[fit]["id"]) or {}
        for code, fit in zip(table.frame.method, table.frame.fit)
        if records[fit]["seed"] == seed
    }
    truth = dataset_of(shown[min(shown)]).truth
    panels = {"Truth": truth}
    panels |= {f"{table.levels['method'][k].label}, SHD {shown[k]['shd']}": graph_of(shown[k]) for k in sorted(shown)}
    columns = min(len(panels), 5)
    rows = -(-len(panels) // columns)
    colours = np.where(truth.adjacency, RIGHT, np.where(truth.adjacency.T, REVERSED, EXTRA))
    with picture(3 * columns, 2.6 * rows) as figure:
        for position, (title, graph) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, columns, position)
            undirected = graph.adjacency & graph.adjacency.T & (colours != EXTRA)
            draw(axes, graph, layered(truth.adjacency), np.where(undirected, REVERSED, colours))
            axes.set_title(wrapped(title, 1.9), fontsize=11)
    legend = "Blue edges are right, yellow ones reversed or undirected, and red ones extra."
    figure.caption = f"{table.title('True and estimated graphs')}, seed {seed}. {legend}"
    return figure


def training(fits: Fits, view: View, store: Store) -> Picture:
    """The first fit on the most nodes whose record still has an ELBO's trace."""
    fits = simulated(fits.only(fits.has("status", "ok")))
    loose = {entry.name.partition(".")[0] for entry in store.files()}
    firsts: dict[str, Record] = {}
    for record in sorted(fits.records, key=lambda record: (-record["nodes"], record["seed"])):
        if record["id"] in loose or record["id"] in store.misnamed:
            firsts.setdefault(record["cell"], record)
    traced = ((record, store.detail(record["id"]).get("trace")) for record in firsts.values())
    record, trace = next(((record, trace) for record, trace in traced if trace and "elbo" in trace[0]), ({}, []))
    if not trace:
        raise NothingToShow("no record has the trace of an ELBO")
    dataset = dataset_of(record)
    for entry in trace:
        weights = np.zeros(dataset.truth.adjacency.shape)
        for i, j, weight in entry["edges"]:
            weights[i, j] = weight
        graph = finish(Estimate(weights=weights), dataset.samples, record["settings"]["method"].get("prune"), "dag")
        entry["f1"] = score(dataset.truth, graph)["f1"]
    titles = {
        "loss": "Loss, without the constraint",
        "elbo": "ELBO, up to a constant",
        "h": "h(A)",
        "f1": "F1 after pruning",
    }
    with picture(PAGE, 1.7) as figure:
        for axes, (key, title) in zip(figure.subplots(1, 4), titles.items()):
            axes.plot([entry["step"] for entry in trace], [entry[key] for entry in trace], ".-", color=RIGHT)
            axes.set(title=title, xlabel="step")
            if key == "h" and any(entry["h"] > 0 for entry in trace):
                axes.set_yscale("log")
                plain_log_ticks(axes.yaxis)
    table = tidy(fits.only(fits.has("id", [record["id"]])), view, [], ["f1"])
    figure.caption = f"{table.title('Training, at the end of each subproblem')}, seed {record['seed']}."
    return figure


def tradeoff(fits: Fits, view: View) -> Picture:
    """A row for each method, with its score beside its time."""
    table = on_one_setting(fits, view, [view.metric("f1"), "cpu_seconds"])
    cells = summarise(table).set_index("method")
    scores = cells[cells.metric == 0].sort_values("mean")
    times = cells[cells.metric == 1].loc[scores.index]
    (codes, names), looks = table.fits.column("method"), method_looks(fits.frame)
    name_codes = table.frame.assign(name=table.of_fits(codes)).groupby("method").name.first()
    places, colours = range(len(scores)), [looks[names[name_codes[k]]]["color"] for k in scores.index]
    labels = [table.levels["method"][k].label + OTHER_MACHINE * bool(times.elsewhere[k]) for k in scores.index]
    with picture(PAGE, 0.7 + 0.14 * len(scores)) as figure:
        accuracy, time = figure.subplots(1, 2, sharey=True)
        errors = np.nan_to_num(margins(scores))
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


def rank_diagram(ranking: Ranking, width: float | None) -> Picture:
    """Demšar's: the methods hang from a scale of ranks, and a bar joins those that cannot be told apart."""
    count, cliques = len(ranking.methods), ranking.cliques()
    width = width or (COLUMN if count < 9 else PAGE)
    labels = [
        wrapped(f"{method.label} ({rank:.2f})", 0.3 * width) for method, rank in zip(ranking.methods, ranking.ranks)
    ]
    half, pitch = -(-count // 2), 0.04 + 0.11 * max(label.count("\n") + 1 for label in labels)
    first = 0.14 + 0.06 * len(cliques)  # these are inches below the scale
    top, bottom = 0.5, first + pitch * (half - 0.4)
    with picture(width, top + bottom) as figure:
        figure.set_layout_engine("none")
        left, right = ((max(map(inches, side)) + 0.16) / width for side in (labels[:half], labels[half:]))
        axes = figure.add_axes((left, 0, 1 - left - right, bottom / (top + bottom)), xlim=(1, count), ylim=(bottom, 0))
        axes.set(xticks=range(1, count + 1, 1 + count // 16), yticks=[], facecolor="none")
        axes.xaxis.tick_top()
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
        for k, (label, rank) in enumerate(zip(labels, ranking.ranks)):
            end, row, side = (1, k, -1) if k < half else (count, count - 1 - k, 1)
            depth = first + pitch * row
            axes.plot(
                [rank, rank, end + side * 0.03 * (count - 1)],
                [0, depth, depth],
                color="#52606d",
                linewidth=0.6,
                clip_on=False,
            )
            axes.text(end + side * 0.04 * (count - 1), depth, label, ha="right" if side < 0 else "left", va="center")
        for k, ends in enumerate(cliques):
            axes.plot(ranking.ranks[list(ends)], [0.08 + 0.06 * k] * 2, color="black", linewidth=2.2, clip_on=False)
        axes.plot([1, min(count, 1 + ranking.critical)], [-0.28] * 2, "|-", color="black", linewidth=0.8, clip_on=False)
        axes.text(1, -0.35, f"critical difference {ranking.critical:.2f}")
    figure.caption = " ".join([f"{ranking.title}.", "A bar joins methods that cannot be told apart.", *ranking.notes])
    return figure
