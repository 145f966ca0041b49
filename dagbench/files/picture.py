"""Drawing a graph: into any matplotlib axes, or as a picture for a slide or a page. Lengths are in points."""

import io
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyBboxPatch, Patch, PathPatch, Polygon, Rectangle
from matplotlib.path import Path as Curve

from dagbench.errors import one_font_warning
from dagbench.files.edge_styles import (
    DIRECTED,
    MAX_LABELLED,
    SHADES,
    UNDECIDED,
    drawn_probability,
    edge_labels,
    shade_of,
    stroke_of,
)
from dagbench.files.layout import Layout, assign_layers
from dagbench.graphs.graph import Graph, Mark

INK, FILL, BAND, FAINT = "#1f2933", "#dbe9f6", "#f1f3f5", "#52606d"
NAME_FONT, NOTE_FONT, MARGIN = 13, 10, 16
DPI, MIN_DPI, USUAL_PIXELS, MAX_PIXELS = 200, 60, 3000, 8000  # a PNG exceeds the usual size only to stay legible
TEXT: dict[str, Any] = {"ha": "center", "va": "center", "parse_math": False}


class Positions(NamedTuple):
    """Where the nodes and edges of some graphs go. (0, 0) is the top left corner, and y runs down the page."""

    size: np.ndarray  # the width and height of the whole
    labels: list[str]  # the nodes' names, wrapped
    font: float  # their size
    centres: np.ndarray  # (d, 2), of the nodes' boxes
    boxes: np.ndarray  # (d, 2) widths and heights
    routes: dict[tuple[int, int], np.ndarray]  # see `Layout.routes`
    numbers: dict[frozenset[int], str]  # the text on each edge, if one graph was laid out
    tiers: list[list[int]]
    sideways: bool  # whether causes are to the left of their effects, and not above them


def lay_out(
    graphs: Sequence[Graph], tiers: Sequence[list[str]] = (), aspect: float = 16 / 9, font: float = NAME_FONT
) -> Positions:
    """Return positions that serve all these graphs, which have the same nodes in the same order.

    The first graph's causes stand above their effects, or to their left if that better fills a panel of this `aspect`.
    """
    first, ruler = graphs[0], FigureCanvasAgg(Figure(dpi=72)).figure
    labels = [textwrap.fill(name, line_length(name, font)) for name in first.names]
    boxes = np.array([ruler.text(0, 0, label, size=font, **TEXT).get_window_extent().size for label in labels])
    numbers = edge_labels(first) if len(graphs) == 1 else {}
    number_boxes = [ruler.text(0, 0, text, size=NOTE_FONT).get_window_extent().size for text in numbers.values()]
    tier_nodes = [[first.names.index(name) for name in tier] for tier in tiers]
    layer = assign_layers(first.adjacency, tier_nodes)
    joined = np.any([graph.adjacency | graph.adjacency.T for graph in graphs], axis=0)

    def positions(sideways: bool) -> Positions:
        """Return the layout with its layers as rows, or `sideways` as columns, moved to the top left corner."""
        xy = [1, 0] if sideways else [0, 1]  # swaps the two coordinates, or keeps them
        edge_label = np.add(np.max(number_boxes, axis=0), (7, 5))[xy] if numbers else None
        layout = Layout(layer, joined, np.add(boxes, (16, 12))[:, xy], edge_label)
        centres, sizes = layout.centres[:, xy], layout.sizes[:, xy]
        routes = {pair: route[:, xy] for pair, route in layout.routes().items()}
        points = np.vstack([centres - sizes / 2, centres + sizes / 2, *routes.values()])
        corner = points.min(0) - MARGIN * np.array([2 if tiers else 1, 1])[xy]  # with room for the tiers' captions
        routes = {pair: route - corner for pair, route in routes.items()}
        size, d = points.max(0) + MARGIN - corner, len(labels)
        return Positions(size, labels, font, centres[:d] - corner, sizes[:d], routes, numbers, tier_nodes, sideways)

    return min(positions(False), positions(True), key=lambda choice: max(choice.size / (aspect, 1)))


def line_length(name: str, font: float) -> int:
    """Return the number of characters at which a name is wrapped: fewer in a larger font, unless that splits a word."""
    longest_word = max(map(len, name.split()), default=0)
    return min(18, max(longest_word, round(18 * NAME_FONT / font)))


def draw_graph(axes: Axes, graph: Graph, positions: Positions, colours: np.ndarray | None = None) -> None:
    """Draw one of the graphs that were laid out, shrunk to fit the axes if need be.

    `colours[i, j]` replaces the usual colour and shade of the edge i -> j. The axes must have their final size.
    """
    room = np.array(axes.bbox.size) * 72 / axes.figure.dpi
    scale = min(1.0, *(room / positions.size))
    (left, top), (right, bottom) = positions.size / 2 + np.outer([-0.5, 0.5], room / scale)
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    for j, (label, centre, size) in enumerate(zip(positions.labels, positions.centres, positions.boxes)):
        axes.text(centre[0], centre[1], label, size=positions.font * scale, color=INK, **TEXT)
        fill = FILL if not positions.tiers or any(j in tier for tier in positions.tiers) else "white"
        box = FancyBboxPatch(centre - size / 2, size[0], size[1], "round,pad=0,rounding_size=5")
        axes.add_artist(box).set(facecolor=fill, edgecolor=FAINT, linewidth=scale)
    numbers, probability = positions.numbers, drawn_probability(graph) if colours is None else None
    for (i, j), route in positions.routes.items():
        if not (directions := [pair for pair in ((i, j), (j, i)) if graph.adjacency[pair]]):
            continue  # only another of the graphs has this edge
        (_, colour, dashes), opacity, width = stroke_of(graph, i, j), 1.0, 1.4
        if probability is not None:
            _, _, opacity, width = shade_of(probability[i, j])
        elif graph.frequency is not None:
            width = 0.6 + 1.6 * max(graph.frequency[pair] for pair in directions)
        rgba = to_rgba(colour if colours is None else colours[directions[0]], opacity)
        start = draw_mark(axes, graph.marks[j, i], route[0], route[1], rgba)
        end = draw_mark(axes, graph.marks[i, j], route[-1], route[-2], rgba)
        bend = [Curve.CURVE4, Curve.CURVE4, Curve.CURVE4, Curve.LINETO]
        codes = [Curve.MOVETO, Curve.LINETO, *bend * (len(route) // 4)]
        if numbers:
            x, y = route[4:6].mean(0)  # the label takes the place of the second straight piece
            axes.text(x, y, numbers[frozenset((i, j))], size=NOTE_FONT * scale, color=FAINT, **TEXT)
            codes[5] = Curve.MOVETO
        line = Curve(np.array([start, *route[1:-1], end]), codes)
        axes.add_artist(PathPatch(line, fill=False, edgecolor=rgba, linestyle=dashes, linewidth=width * scale))


def draw_mark(axes: Axes, mark: int, tip: np.ndarray, towards: np.ndarray, colour: tuple[float, ...]) -> np.ndarray:
    """Draw the arrowhead or circle at an edge's end, if it has one, and return the point where its line begins."""
    if mark == Mark.TAIL:
        return tip
    direction = np.sign(towards - tip)  # the end of an edge is horizontal or vertical
    base, side = tip + 8 * direction, 4 * direction[::-1]
    if mark == Mark.CIRCLE:
        axes.add_artist(Circle((tip + base) / 2, 3.5, facecolor="white", edgecolor=colour))
    else:
        axes.add_artist(Polygon([tip, base + side, base - side], color=colour, linewidth=0))
    return base


def graph_figure(graph: Graph, tiers: Sequence[list[str]] = ()) -> Figure:
    """Return a figure of the graph at its natural size, with a band behind each tier and a legend."""
    # Many edges make a large picture, which is shrunk to be seen whole. Its text is enlarged to make up for that.
    edges = np.count_nonzero(graph.marks) / 2
    zoom = float(np.clip(np.sqrt(edges / MAX_LABELLED), 1, 2))
    positions = lay_out([graph], tiers, font=NAME_FONT * zoom)
    figure = FigureCanvasAgg(Figure(tuple(positions.size / 72), DPI)).figure
    draw_graph(axes := figure.add_axes((0, 0, 1, 1)), graph, positions)
    across = int(positions.sideways)  # the axis that a band spans
    for number, tier in enumerate(positions.tiers, 1):
        centres, half_sizes = positions.centres[tier], (positions.boxes[tier] + MARGIN) / 2
        low, high = (centres - half_sizes).min(0), (centres + half_sizes).max(0)
        low[across], high[across] = 0, positions.size[across]
        axes.add_artist(Rectangle(low, *(high - low), color=BAND, zorder=0))
        x, y = np.where(np.arange(2) == across, MARGIN / 1.5, (low + high) / 2)
        axes.text(x, y, f"Tier {number}", size=NOTE_FONT, color=FAINT, rotation=0 if across else 90, **TEXT)

    if entries := legend_entries(graph, tiers):
        columns = min(len(entries), int(np.clip(figure.get_figwidth() // (3.5 * zoom), 1, 3)))
        place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": columns}
        axes.legend(handles=entries, frameon=False, fontsize=NOTE_FONT * zoom, **place)
    return figure


def legend_entries(graph: Graph, tiers: Sequence[list[str]]) -> list[Artist]:
    """Return a labelled sample of each kind of line, shade, number and box that needs explaining."""
    strokes = {stroke_of(graph, i, j) for i, j in np.argwhere(graph.adjacency)} - {DIRECTED}
    entries: list[Artist] = []
    if graph.probability is not None and graph.adjacency.any():
        for _, meaning, opacity, width in SHADES:
            entries.append(Line2D([], [], label=f"probability {meaning}", color=INK, alpha=opacity, linewidth=width))
    entries += [Line2D([], [], label=meaning, color=colour, ls=dashes) for meaning, colour, dashes in sorted(strokes)]
    if 0 < sum(map(len, tiers)) < len(graph.names):
        entries.append(Patch(label="in no tier", facecolor="white", edgecolor=FAINT))
    notes = []
    if graph.probability is not None and UNDECIDED in strokes:
        notes.append("dashed: probability of either direction")
    if graph.frequency is not None and edge_labels(graph):
        notes.append("%: share of resamples with the edge")
    elif graph.frequency is not None and graph.probability is None and graph.adjacency.any():
        notes.append("thicker: in more of the resamples")
    return entries + [Line2D([], [], label=note, linestyle="") for note in notes]


def picture(graph: Graph, path: Path, tiers: Sequence[list[str]]) -> bytes:
    """Return the content of a picture file of the graph, in the format that the path's extension names."""
    content = io.BytesIO()
    with one_font_warning(f"{path}: "):
        figure = graph_figure(graph, tiers)
        inches = figure.get_size_inches().max()
        dpi = min(np.clip(USUAL_PIXELS / inches, MIN_DPI, DPI), MAX_PIXELS / inches)
        figure.savefig(content, format=path.suffix.lower()[1:], dpi=dpi, bbox_inches="tight", pad_inches=0.05)
    return content.getvalue()
