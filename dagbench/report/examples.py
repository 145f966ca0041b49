"""Figures of single fits: their graphs, and the course of their training."""

from math import ceil

import numpy as np
from threadpoolctl import threadpool_limits

from dagbench.fitting.finishing import finish
from dagbench.fitting.method import Estimate
from dagbench.graphs.metrics import score
from dagbench.records.fits import Row
from dagbench.records.graphs import dataset_of, graph_of
from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.report.drawing import draw, layered
from dagbench.report.folder import Fits, NothingToShow
from dagbench.report.style import COLOURS, PAGE, Chart, chart, plain_log_ticks, wrapped
from dagbench.report.tidy import on_fullest_setting, tidy
from dagbench.report.views import View
from dagbench.specs.identity import contents_in

RIGHT, REVERSED, EXTRA = COLOURS[1], COLOURS[3], COLOURS[6]


def simulated(fits: Fits) -> Fits:
    """The fits whose data can be made again."""
    settings = {cell: head["settings"]["data"] for cell, head in fits.heads.items()}
    codes, values = fits.by_cell(
        {cell: s["_target_"] == "Simulator" and not contents_in(s) for cell, s in settings.items()}
    )
    return fits.only(np.array(values, dtype=bool)[codes])


def graphs(fits: Fits, view: View) -> Chart:
    table = on_fullest_setting(simulated(fits), view, ["shd"])
    records, store = table.fits.records, Store(fits.folder.path)
    seed = min(record["seed"] for record in records)
    shown = {
        code: record
        for code, fit in zip(table.frame.method, table.frame.fit)
        if records[fit]["seed"] == seed and (record := store.get(records[fit]["id"]))
    }
    truth = dataset_of(shown[min(shown)]).truth
    panels = {"Truth": truth}
    panels |= {
        f"{table.levels['method'][k].label}, SHD {shown[k].scores['shd']}": graph_of(shown[k]) for k in sorted(shown)
    }
    columns = min(len(panels), 5)
    rows = ceil(len(panels) / columns)
    colours = np.where(truth.adjacency, RIGHT, np.where(truth.adjacency.T, REVERSED, EXTRA))
    with chart(3 * columns, 2.6 * rows, layout=None) as figure:  # a layout would draw each arrow twice more
        figure.subplots_adjust(0, 0, 1, 1 - 0.2 / rows, 0.05, 0.25)
        for position, (title, graph) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, columns, position)
            undirected = graph.adjacency & graph.adjacency.T & (colours != EXTRA)
            draw(axes, graph, layered(truth.adjacency), np.where(undirected, REVERSED, colours))
            axes.set_title(wrapped(title, 1.9), fontsize=11)
    legend = "Blue edges are right, orange ones reversed or undirected, and black ones extra."
    figure.caption = f"{table.title('True and estimated graphs')}, seed {seed}. {legend}"
    return figure


def training(fits: Fits, view: View) -> Chart:
    """The first fit on the most nodes whose record still has an ELBO's trace."""
    fits, store = simulated(fits.only(fits.has("status", "ok"))), Store(fits.folder.path)
    loose = {entry.name.partition(".")[0] for entry in store.files()}
    firsts: dict[str, Row] = {}
    for record in sorted(fits.records, key=lambda record: (-record["nodes"], record["seed"])):
        if record["id"] in loose or record["id"] in store.misnamed:
            firsts.setdefault(record["cell"], record)
    traced = ((record, store.detail(record["id"]).get("trace")) for record in firsts.values())
    record, trace = next(((record, trace) for record, trace in traced if trace and "elbo" in trace[0]), ({}, []))
    if not trace:
        raise NothingToShow("no record has the trace of an ELBO")
    dataset, rule = dataset_of(Record.from_stored(record)), record["settings"]["method"].get("prune")
    for entry in trace:
        weights = np.zeros(dataset.truth.adjacency.shape)
        for i, j, weight in entry["edges"]:
            weights[i, j] = weight
        with threadpool_limits(1):  # the regressions are small, and threads only slow them
            entry["f1"] = score(dataset.truth, finish(Estimate(weights=weights), dataset.samples, rule, "dag"))["f1"]
    titles = {
        "loss": "Loss, without the constraint",
        "elbo": "ELBO, up to a constant",
        "h": "h(A)",
        "f1": "F1 after pruning",
    }
    with chart(PAGE, 1.7) as figure:
        for axes, (key, title) in zip(figure.subplots(1, 4), titles.items()):
            axes.plot([entry["step"] for entry in trace], [entry[key] for entry in trace], ".-", color=RIGHT)
            axes.set(title=title, xlabel="step")
            if key == "h" and any(entry["h"] > 0 for entry in trace):
                axes.set_yscale("log")
                plain_log_ticks(axes.yaxis)
    table = tidy(fits.only(fits.has("id", [record["id"]])), view, [], ["f1"])
    figure.caption = f"{table.title('Training, at the end of each subproblem')}, seed {record['seed']}."
    return figure
