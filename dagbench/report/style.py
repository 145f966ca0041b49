"""How figures look: their size, their fonts, and each method's colour."""

import io
import textwrap
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice
from typing import Any, Literal

import matplotlib
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from dagbench.errors import one_font_warning
from dagbench.report.catalogue import method_place, shipped
from dagbench.report.folder import Folder
from dagbench.report.tidy import Tidy

COLUMN, PAGE = 3.3, 6.9  # inches
FONT = 7
# Okabe and Ito's colours without their yellow, and three of Paul Tol's muted ones.
COLOURS = ["#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000", "#882255", "#332288", "#999933"]
GREY = "#8c8c8c"
DASHES = ["-", "--", "-.", ":"]
MARKERS = "osD^vP<X>*"
PRINT: dict[Any, Any] = {
    "font.size": FONT,
    "axes.titlesize": FONT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "legend.columnspacing": 1,
    "legend.handletextpad": 0.5,
    "text.parse_math": False,  # a name stays text
    "text.usetex": False,
    "pdf.fonttype": 42,  # publishers refuse type 3
    "svg.hashsalt": "dagbench",
}
UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


class Chart(Figure):
    """A figure with its caption, which a notebook shows without pyplot."""

    caption = ""

    def content(self, form: str, dpi: int = 300) -> bytes:
        with one_font_warning(), matplotlib.rc_context(PRINT):
            self.savefig(content := io.BytesIO(), format=form, dpi=dpi, metadata=UNDATED.get(form))
        return content.getvalue()

    def _repr_png_(self) -> bytes:
        return self.content("png", 150)


@contextmanager
def chart(width: float, height: float, layout: Literal["constrained"] | None = "constrained") -> Iterator[Chart]:
    """The style holds while the figure is drawn, and is then taken off again."""
    with matplotlib.rc_context(PRINT):
        yield Chart(figsize=(width, height), layout=layout)


def inches(text: str) -> float:
    """About how wide the text is."""
    return max(map(len, text.split("\n"))) * 0.6 * FONT / 72


def wrapped(text: str, width: float) -> str:
    return textwrap.fill(text, max(8, int(width / inches("x"))))


def plain_log_ticks(axis: Axis, most: int = 8) -> None:
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < low * 10 ** (most / 3) else (1,), numticks=most))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def look(colour: int, marker: int, dashes: int) -> dict[str, Any]:
    choices = {"color": COLOURS, "marker": MARKERS, "linestyle": DASHES}
    return {name: own[k % len(own)] for (name, own), k in zip(choices.items(), (colour, marker, dashes))}


def method_looks(folder: Folder) -> dict[str, dict[str, Any]]:
    """A method has its name's own colour, or the next free one if a method that came to the folder earlier has that.

    So it keeps its look in every figure of a folder, whatever is filtered or added, and mostly between folders.
    """
    heads = sorted(
        folder.heads, key=lambda head: (head.get("planned", ""), method_place(head["method"]), head["method"])
    )
    is_control = {head["method"]: "control" in head.get("tags", []) for head in heads}
    looks, size = {}, len(COLOURS)
    for controls in (False, True):
        free: list[int] = []
        for k, name in enumerate(name for name in is_control if is_control[name] == controls):
            wish = method_place(name) if name in shipped("view/base")["order"] else zlib.crc32(name.encode())
            free = free or list(range(size))
            free.remove(slot := min(free, key=lambda slot: (slot - wish) % size))
            lap = k // size  # once the colours are used up, markers and dashes tell methods apart
            looks[name] = look(slot, slot + 3 * lap, lap) | ({"color": GREY} if controls else {})
    return looks


def series_looks(table: Tidy, keys: list[str]) -> list[dict[str, Any]]:
    """A method's series share its colour, and differ in their dashes. Those of a single method differ in colour."""
    codes, names = table.fits.column("method")
    methods = table.frame.assign(name=table.of_fits(codes), metric=0).groupby([*keys, "metric"]).name
    firsts, looks = methods.first(), method_looks(table.fits.folder)
    if methods.nunique().max() > 1 or firsts.nunique() == 1 < len(firsts):
        own = looks[names[firsts.iloc[0]]]
        others = (look(k, k, k // len(COLOURS)) for k in count())
        return [own, *islice((other for other in others if other["color"] != own["color"]), len(firsts) - 1)]
    return [
        look(0, turn, turn) | {"color": looks[names[code]]["color"]} if turn else looks[names[code]]
        for code, turn in zip(firsts, firsts.groupby(firsts).cumcount())
    ]
