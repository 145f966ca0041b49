"""A graph as a picture for a slide or a page. All lengths are in points."""

import io
import textwrap
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyBboxPatch, Patch, PathPatch, Polygon, Rectangle
from matplotlib.path import Path as Curve
from matplotlib.text import Text

from dagbench.errors import one_font_warning
from dagbench.files.layers import layer_of_each
from dagbench.files.layout import Layout, Slots
from dagbench.graphs.graph import Graph, Mark

INK, FILL, BAND, FAINT = "#1f2933", "#dbe9f6", "#f1f3f5", "#52606d"
NAME_FONT, NOTE_FONT, LETTERS_A_LINE = 13, 10, 18
NAME_PADDING, NOTE_PADDING, MARGIN = (16, 12), (7, 5), 16
SLIDE = np.array([16, 9])
DPI, MAX_PIXELS = 200, 8000


class Stroke(NamedTuple):
    meaning: str
    colour: str
    dashes: Literal["-", "--", ":"]


DIRECTED, UNDECIDED = Stroke("directed", INK, "-"), Stroke("direction not decided", "#d55e00", "--")
STROKES = {"---": UNDECIDED, "o-o": UNDECIDED, "<->": Stroke("hidden common cause", "#0072b2", ":")}


def picture(graph: Graph, path: Path, tiers: Sequence[list[str]]) -> bytes:
    content = io.BytesIO()
    with one_font_warning(f"{path}: "):
        figure = Picture(graph, tiers).figure
        dpi = min(DPI, MAX_PIXELS / figure.get_size_inches().max())
        figure.savefig(content, format=path.suffix.lower()[1:], dpi=dpi, bbox_inches="tight", pad_inches=0.05)
    return content.getvalue()


class Picture:
    """Causes are above their effects, or to their left if that fills a slide better."""

    def __init__(self, graph: Graph, tiers: Sequence[list[str]] = ()) -> None:
        self.graph, self.tiers = graph, [list(map(graph.names.index, tier)) for tier in tiers]
        self.figure = Figure(dpi=DPI)
        self.renderer = FigureCanvasAgg(self.figure).get_renderer()
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        names = [self.text(textwrap.fill(name, LETTERS_A_LINE), NAME_FONT, INK) for name in graph.names]
        self.arrange(np.array(list(map(self.size_of, names))) + NAME_PADDING)
        self.draw_nodes(names)
        self.draw_edges()
        self.draw_tiers()
        self.draw_legend()

    def text(self, text: str, size: int, colour: str) -> Text:
        return self.axes.text(0, 0, text, ha="center", va="center", size=size, color=colour, parse_math=False)

    def size_of(self, text: Text) -> np.ndarray:
        return np.array(text.get_window_extent(self.renderer).size) * 72 / DPI

    def placed(self, points: np.ndarray) -> Any:
        """(x, y) for (across, along). y runs down the page."""
        return points[..., :: self.turn]

    def arrange(self, sizes: np.ndarray) -> None:
        """With frequencies, every other row is left to them."""
        adjacency, note = self.graph.adjacency, None
        rows = layer_of_each(adjacency, self.tiers, widest=max(6, round(1.6 * len(sizes) ** 0.5)))
        if self.graph.frequency is not None:
            widest = self.text("100%", NOTE_FONT, FAINT)
            rows, note = 2 * rows, self.size_of(widest) + NOTE_PADDING
            widest.remove()
        slots = Slots.of(rows, np.argwhere((adjacency | adjacency.T) & (rows[:, None] < rows)))
        layouts = {
            turn: Layout(slots, sizes[:, ::turn], None if note is None else note[::turn], SLIDE[::turn])
            for turn in (1, -1)
        }
        self.turn = min(layouts, key=lambda turn: layouts[turn].pages)
        self.layout = layouts[self.turn]
        self.bounds = self.layout.bounds + np.array([[-MARGIN], [MARGIN]])
        self.bounds[0, 0] -= MARGIN * bool(self.tiers)
        (left, top), (right, bottom) = self.placed(self.bounds)
        self.figure.set_size_inches((right - left) / 72, (bottom - top) / 72)
        self.axes.set(xlim=(left, right), ylim=(bottom, top))

    def draw_nodes(self, names: list[Text]) -> None:
        centres, sizes = self.placed(self.layout.centres), self.placed(self.layout.sizes)
        for j, (name, centre, size) in enumerate(zip(names, centres, sizes)):
            name.set_position(centre)
            fill = FILL if not self.tiers or any(j in tier for tier in self.tiers) else "white"
            box = FancyBboxPatch(centre - size / 2, size[0], size[1], "round,pad=0,rounding_size=5")
            self.axes.add_artist(box).set(facecolor=fill, edgecolor=FAINT)

    def draw_edges(self) -> None:
        graph, centres = self.graph, self.placed(self.layout.centres)
        for chain, route in zip(self.layout.slots.chains, self.layout.routes()):
            i, j, width = chain[0], chain[-1], 1.4
            if graph.frequency is not None:
                frequency = max(graph.frequency[a, b] for a, b in ((i, j), (j, i)) if graph.adjacency[a, b])
                self.text(f"{frequency:.0%}", NOTE_FONT, FAINT).set_position(centres[chain[1]])
                width = 0.6 + 1.6 * frequency
            _, colour, dashes = STROKES.get(graph.symbol(i, j), DIRECTED)
            route[0, 0] = self.draw_mark(graph.marks[j, i], route[0, 0], np.array([0, 1]), colour)
            route[-1, 1] = self.draw_mark(graph.marks[i, j], route[-1, 1], np.array([0, -1]), colour)
            style = {"edgecolor": colour, "linestyle": dashes, "linewidth": width}
            self.axes.add_artist(PathPatch(self.curve(route), fill=False, **style))

    def draw_mark(self, mark: int, tip: np.ndarray, outward: np.ndarray, colour: str) -> np.ndarray:
        """Returns where the line takes over from the mark."""
        if mark == Mark.TAIL:
            return tip
        base, side = tip + 8 * outward, np.array([4, 0])
        if mark == Mark.CIRCLE:
            self.axes.add_artist(Circle(self.placed((tip + base) / 2), 3.5, facecolor="white", edgecolor=colour))
        else:
            self.axes.add_artist(Polygon(self.placed(np.array([tip, base + side, base - side])), color=colour, lw=0))
        return base

    def curve(self, route: np.ndarray) -> Curve:
        """A bend is a cubic that leaves and arrives along the rows' direction, so it stays between them."""
        points, codes = [*route[0]], [Curve.MOVETO, Curve.LINETO]
        for (_, start), (end, after) in pairwise(route):
            middle = (start[1] + end[1]) / 2
            points += [(start[0], middle), (end[0], middle), end, after]
            codes += [Curve.CURVE4] * 3 + [Curve.LINETO]
        if self.graph.frequency is not None:
            codes[5] = Curve.MOVETO  # the piece at the second slot gives way to the frequency
        return Curve(self.placed(np.array(points)), codes)

    def draw_tiers(self) -> None:
        layout, (low, high) = self.layout, self.bounds[:, 0]
        for number, tier in enumerate(self.tiers, 1):
            rows = layout.slots.row[tier]
            start = (layout.along - layout.depths / 2)[rows].min() - MARGIN / 2
            end = (layout.along + layout.depths / 2)[rows].max() + MARGIN / 2
            corner, size = self.placed(np.array([[low, start], [high - low, end - start]]))
            self.axes.add_artist(Rectangle(corner, *size, color=BAND, zorder=0))
            caption = self.text(f"Tier {number}", NOTE_FONT, FAINT)
            caption.set(
                position=self.placed(np.array([low + MARGIN / 1.5, (start + end) / 2])), rotation=90 * (self.turn > 0)
            )

    def draw_legend(self) -> None:
        strokes = {STROKES.get(self.graph.symbol(i, j)) for i, j in np.argwhere(self.graph.adjacency)}
        keys: list[Artist] = [
            Line2D([], [], label=s.meaning, color=s.colour, linestyle=s.dashes) for s in sorted(filter(None, strokes))
        ]
        if 0 < sum(map(len, self.tiers)) < len(self.graph.names):
            keys.append(Patch(label="in no tier", facecolor="white", edgecolor=FAINT))
        if self.graph.frequency is not None and strokes:
            keys.append(Line2D([], [], label="%: share of resamples with the edge", linestyle=""))
        if keys:
            wide = self.figure.get_figwidth() > 7
            style = {"frameon": False, "fontsize": NOTE_FONT, "ncols": len(keys) if wide else 1}
            self.axes.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), **style)
