"""The reliability plot, which sets the probabilities that methods give their edges against how often those are true."""

import numpy as np

from dagbench.errors import counted
from dagbench.graphs.graph_pair import GraphPair
from dagbench.graphs.metrics import BINS, expected_calibration_error, reliability
from dagbench.records.graphs import graph_of
from dagbench.records.store import Store
from dagbench.report.scores import label_column
from dagbench.report.selection import NothingToShow, Selection
from dagbench.report.style import COLUMN, GREY, Chart, chart, line_style, method_styles, plain_log_ticks, wrapped
from dagbench.report.views import kind


def listed_edges_by_fit(selection: Selection) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Return by a fit's identity the probability of each listed edge and whether it is true, if it has such edges."""
    store, fits = Store(selection.folder.path), selection.fits
    records = map(store.get, fits.id[fits.calibration_error.notna()])  # the frame's own records have no graphs
    return {
        record.id: GraphPair(graph_of(record, truth=True), graph_of(record)).listed_edges()
        for record in records
        if record and record.probabilities
    }


@kind("plot", "width")
def reliability_view(selection: Selection) -> Chart:
    """Return a figure with each method's reliability curve over all its fits, above the number of edges in each bin."""
    if not (edges := listed_edges_by_fit(selection)):
        raise NothingToShow("none of these fits has edge probabilities that can be scored")
    selection = selection.only(selection.fits.id.isin(edges), "with no probabilities to score")
    methods = selection.fits.groupby(label_column(selection, "method", []), observed=True)
    styles, width = method_styles(selection.folder.fits), selection.view.width or COLUMN
    drawn: list[str] = []
    with chart(width, width + 0.15 * len(methods)) as figure:
        curves, counts = figure.subplots(2, 1, sharex=True, height_ratios=[3, 1])
        curves.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
        for label, fits in methods:
            probability, is_true = map(np.concatenate, zip(*(edges[identity] for identity in fits.id)))
            count, predicted, observed = reliability(probability, is_true)
            style = styles[name := fits.method.iloc[0]]
            if repeats := drawn.count(name):  # a method's further variants get other markers and dashes
                style = line_style(0, repeats, repeats) | {"color": style["color"]}
            drawn.append(name)
            error = expected_calibration_error(probability, is_true)
            text = f"{label.text}: error {error:.3f}, {counted(len(probability), 'edge')}"
            curves.plot(predicted, observed, label=wrapped(text, width - 0.6), clip_on=False, **style)
            counts.plot(predicted, count, **style)
        curves.set(xlim=(0, 1), ylim=(0, 1), ylabel="Share that are true")
        counts.set(xticks=np.linspace(0, 1, BINS + 1), xlabel="Probability of source → target", ylabel="Edges")
        counts.set_yscale("log")
        plain_log_ticks(counts.yaxis, 4)
        figure.legend(loc="outside lower center")
    title = selection.view.title or f"Reliability of the listed edges, pooled over {counted(len(edges), 'fit')}"
    legend = f"A point is one of {BINS} bins of equal width. A curve below the diagonal is overconfident."
    figure.caption = " ".join([f"{title}.", legend, *selection.view.notes, *selection.left_out_note()])
    return figure
