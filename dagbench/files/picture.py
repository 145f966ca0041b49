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
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyBboxPatch, Patch, PathPatch, Polygon, Rectangle
from matplotlib.path import Path as Curve

from dagbench.errors import one_font_warning
from dagbench.files.layout import Layout, assign_layers
from dagbench.graphs.graph import Graph, Mark

INK, FILL, BAND, FAINT = "#1f2933", "#dbe9f6", "#f1f3f5", "#52606d"
NAME_FONT, NOTE_FONT, MARGIN, DPI, MAX_PIXELS = 13, 10, 16, 200, 8000
TEXT: dict[str, Any] = {"ha": "center", "va": "center", "parse_math": False}
UNDECIDED = ("direction not decided", "#d55e00", "--")  # its meaning, colour and line style
EDGE_STYLES = {"---": UNDECIDED, "o-o": UNDECIDED, "<->": ("hidden common cause", "#0072b2", ":")}


class Positions(NamedTuple):
    """Where the nodes and edges of some graphs go. (0, 0) is the top left corner, and y runs down the page."""

    size: np.ndarray  # the width and height of the whole
    labels: list[str]  # the nodes' names, wrapped
    centres: np.ndarray  # (d, 2), of the nodes' boxes
    boxes: np.ndarray  # (d, 2) widths and heights
    routes: dict[tuple[int, int], np.ndarray]  # see `Layout.routes`
    tiers: list[list[int]]
    sideways: bool  # whether causes are to the left of their effects, and not above them


def lay_out(graphs: Sequence[Graph], tiers: Sequence[list[str]] = (), aspect: float = 16 / 9) -> Positions:
    """Return positions that serve all these graphs, which have the same nodes in the same order.

    The first graph's causes stand above their effects, or to their left if that better fills a panel of this `aspect`.
    """
    first, ruler = graphs[0], FigureCanvasAgg(Figure(dpi=72)).figure
    labels = [textwrap.fill(name, 18) for name in first.names]
    boxes = np.array([ruler.text(0, 0, label, size=NAME_FONT, **TEXT).get_window_extent().size for label in labels])
    percent_box = np.add(ruler.text(0, 0, "100%", size=NOTE_FONT).get_window_extent().size, (7, 5))
    tier_nodes = [[first.names.index(name) for name in tier] for tier in tiers]
    layer = assign_layers(first.adjacency, tier_nodes)
    joined = np.any([graph.adjacency | graph.adjacency.T for graph in graphs], axis=0)

    def positions(sideways: bool) -> Positions:
        """Return the layout with its layers as rows, or `sideways` as columns, moved to the top left corner."""
        xy = [1, 0] if sideways else [0, 1]  # swaps the two coordinates, or keeps them
        edge_label = None if first.frequency is None else percent_box[xy]
        layout = Layout(layer, joined, np.add(boxes, (16, 12))[:, xy], edge_label)
        centres, sizes = layout.centres[:, xy], layout.sizes[:, xy]
        routes = {pair: route[:, xy] for pair, route in layout.routes().items()}
        points = np.vstack([centres - sizes / 2, centres + sizes / 2, *routes.values()])
        corner = points.min(0) - MARGIN * np.array([2 if tiers else 1, 1])[xy]  # with room for the tiers' captions
        routes = {pair: route - corner for pair, route in routes.items()}
        size, d = points.max(0) + MARGIN - corner, len(labels)
        return Positions(size, labels, centres[:d] - corner, sizes[:d], routes, tier_nodes, sideways)

    return min(positions(False), positions(True), key=lambda choice: max(choice.size / (aspect, 1)))


def draw_graph(axes: Axes, graph: Graph, positions: Positions, colours: np.ndarray | None = None) -> None:
    """Draw one of the graphs that were laid out, shrunk to fit the axes if need be.

    `colours[i, j]` replaces the usual colour of the edge i -> j. The axes must already have their final size.
    """
    room = np.array(axes.bbox.size) * 72 / axes.figure.dpi
    scale = min(1.0, *(room / positions.size))
    (left, top), (right, bottom) = positions.size / 2 + np.outer([-0.5, 0.5], room / scale)
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    for j, (label, centre, size) in enumerate(zip(positions.labels, positions.centres, positions.boxes)):
        axes.text(centre[0], centre[1], label, size=NAME_FONT * scale, color=INK, **TEXT)
        fill = FILL if not positions.tiers or any(j in tier for tier in positions.tiers) else "white"
        box = FancyBboxPatch(centre - size / 2, size[0], size[1], "round,pad=0,rounding_size=5")
        axes.add_artist(box).set(facecolor=fill, edgecolor=FAINT, linewidth=scale)
    for (i, j), route in positions.routes.items():
        if not (directions := [pair for pair in ((i, j), (j, i)) if graph.adjacency[pair]]):
            continue  # only another of the graphs has this edge
        _, colour, dashes = EDGE_STYLES.get(graph.symbol(i, j), ("directed", INK, "-"))
        colour = colour if colours is None else colours[directions[0]]
        start = draw_mark(axes, graph.marks[j, i], route[0], route[1], colour)
        end = draw_mark(axes, graph.marks[i, j], route[-1], route[-2], colour)
        bend = [Curve.CURVE4, Curve.CURVE4, Curve.CURVE4, Curve.LINETO]
        codes, width = [Curve.MOVETO, Curve.LINETO, *bend * (len(route) // 4)], 1.4
        if graph.frequency is not None:
            frequency = max(graph.frequency[pair] for pair in directions)
            x, y = route[4:6].mean(0)  # the label takes the place of the second straight piece
            axes.text(x, y, f"{frequency:.0%}", size=NOTE_FONT * scale, color=FAINT, **TEXT)
            codes[5], width = Curve.MOVETO, 0.6 + 1.6 * frequency
        line = Curve(np.array([start, *route[1:-1], end]), codes)
        axes.add_artist(PathPatch(line, fill=False, edgecolor=colour, linestyle=dashes, linewidth=width * scale))


def draw_mark(axes: Axes, mark: int, tip: np.ndarray, towards: np.ndarray, colour: str) -> np.ndarray:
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
    positions = lay_out([graph], tiers)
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

    symbols = {graph.symbol(i, j) for i, j in np.argwhere(graph.adjacency)}
    styles = sorted({EDGE_STYLES[symbol] for symbol in symbols & EDGE_STYLES.keys()})
    legend: list[Artist] = [Line2D([], [], label=label, color=colour, ls=dashes) for label, colour, dashes in styles]
    if 0 < sum(map(len, tiers)) < len(graph.names):
        legend.append(Patch(label="in no tier", facecolor="white", edgecolor=FAINT))
    if graph.frequency is not None and symbols:
        legend.append(Line2D([], [], label="%: share of resamples with the edge", linestyle=""))
    if legend:
        columns = len(legend) if figure.get_figwidth() > 7 else 1
        axes.legend(handles=legend, loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False, ncols=columns)
    return figure


def picture(graph: Graph, path: Path, tiers: Sequence[list[str]]) -> bytes:
    """Return the content of a picture file of the graph, in the format that the path's extension names."""
    content = io.BytesIO()
    with one_font_warning(f"{path}: "):
        figure = graph_figure(graph, tiers)
        dpi = min(DPI, MAX_PIXELS / figure.get_size_inches().max())
        figure.savefig(content, format=path.suffix.lower()[1:], dpi=dpi, bbox_inches="tight", pad_inches=0.05)
    return content.getvalue()
