"""How figures look: their size, their fonts, and each method's colour."""

import io
import textwrap
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import matplotlib
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from dagbench.errors import one_font_warning
from dagbench.report.catalogue import shipped

COLUMN, PAGE = 3.3, 6.9  # widths, in inches
FONT = 7
# Okabe and Ito's colours without their yellow, and three of Paul Tol's muted ones.
COLOURS = ["#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000", "#882255", "#332288", "#999933"]
GREY = "#8c8c8c"
DASHES = ["-", "--", "-.", ":"]
MARKERS = "osD^vP<X>*"
STYLE = matplotlib.rc_params_from_file(Path(__file__).with_suffix(".mplstyle"), use_default_template=False)
UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


class Chart(Figure):
    """A figure with its caption, which a notebook shows without pyplot."""

    caption = ""

    def content(self, form: str, dpi: int = 300) -> bytes:
        """Return the figure as a file in a form such as `png`."""
        with one_font_warning(), matplotlib.rc_context(STYLE):
            self.savefig(content := io.BytesIO(), format=form, dpi=dpi, metadata=UNDATED.get(form))
        return content.getvalue()

    def _repr_png_(self) -> bytes:
        return self.content("png", 150)


@contextmanager
def chart(width: float, height: float, layout: Literal["constrained"] | None = "constrained") -> Iterator[Chart]:
    """Yield an empty figure of this size in inches. The style holds only while it is drawn."""
    with matplotlib.rc_context(STYLE):
        yield Chart(figsize=(width, height), layout=layout)


def inches(text: str) -> float:
    """Return about how many inches wide a text's longest line is."""
    return max(map(len, text.split("\n"))) * 0.6 * FONT / 72


def wrapped(text: str, width: float) -> str:
    """Return a text broken into lines of about this width in inches."""
    return textwrap.fill(text, max(8, int(width / inches("x"))))


def plain_log_ticks(axis: Axis, most: int = 8) -> None:
    """Label a logarithmic axis with plain numbers, at 1, 2 and 5 in each decade if there is room."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < low * 10 ** (most / 3) else (1,), numticks=most))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def line_style(colour: int, marker: int, dashes: int) -> dict[str, Any]:
    """Return matplotlib's arguments for the colour, marker and dashes at these positions, which wrap around."""
    choices = {"color": (COLOURS, colour), "marker": (MARKERS, marker), "linestyle": (DASHES, dashes)}
    return {name: options[position % len(options)] for name, (options, position) in choices.items()}


def method_styles(fits: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Return the line style of each method in a folder. Controls are grey.

    A method's name picks its colour. If a method that came to the folder earlier has that, it takes the next free one.
    So it keeps its style in every figure of a folder, whatever is filtered or added.
    """
    order, styles, colour_count = shipped("view/base")["order"], {}, len(COLOURS)
    requests = {(record.planned, record.method, "control" in record.tags) for record in fits.record}
    arrivals = sorted((time, [*order, name].index(name), name, control) for time, name, control in requests)
    is_control = {name: control for *_, name, control in arrivals}
    for for_controls in (False, True):  # controls use up none of the other methods' colours
        free: list[int] = []
        for k, name in enumerate(name for name in is_control if is_control[name] == for_controls):
            wanted = order.index(name) if name in order else zlib.crc32(name.encode())
            free = free or list(range(colour_count))
            free.remove(colour := min(free, key=lambda colour: (colour - wanted) % colour_count))
            lap = k // colour_count  # once the colours are used up, markers and dashes tell methods apart
            styles[name] = line_style(colour, colour + 3 * lap, lap) | ({"color": GREY} if for_controls else {})
    return styles
