"""The settings for reading one graph."""

from pathlib import Path
from typing import Any, Literal

from pydantic import NonNegativeFloat, PositiveFloat

from dagbench.errors import UsageError, unknown
from dagbench.files.advice import Style, advice
from dagbench.files.edges import MAX_NODES
from dagbench.files.opening import Source
from dagbench.settings import Settings, checked

TRUTH = "truth_"  # what the truth's settings start with


class GraphReading(Settings):
    """How to read one graph. docs/graph-files.md describes each setting."""

    prefix: str = ""  # what the user types before the settings below
    style: Style = "command"  # where the user types them
    encoding: str = "utf-8"
    sheet: str | int | None = None
    header: bool | None = None  # whether an edge list's first row is one
    decimal: Literal["point", "comma"] | None = None
    transpose: bool | None = None  # whether every edge is written from its effect to its cause
    coding: Literal["weights", "causal-learn", "pcalg"] | None = None  # what a matrix's numbers mean
    weight: str | None = None  # the edge list's column that has the weights
    threshold: NonNegativeFloat | None = None  # an edge needs a weight larger than this in size
    below: PositiveFloat | None = None  # or else a weight smaller than this, as with p-values
    exclude: list[str | int] | str | None = None  # further columns that say nothing of the graph

    @property
    def excluded(self) -> list[str]:
        """The names in `exclude`, as a list."""
        return [self.exclude] if isinstance(self.exclude, str) else [str(name) for name in self.exclude or []]

    def source(self, path: str | Path) -> Source:
        """Return the file at `path`, to be opened with these settings."""
        max_cells = (MAX_NODES + 1) ** 2  # of the largest matrix, with its names
        return Source(Path(path), self.encoding, self.sheet, self.prefix, most_cells=max_cells, style=self.style)

    def advice(self, **settings: Any) -> str:
        """Return these settings as the user would type them for this graph."""
        return advice(self.style, **{self.prefix + key: value for key, value in settings.items()})


KEYS = [key for key in GraphReading.model_fields if key not in ("prefix", "style")]


def truth_reading(settings: dict[str, Any], style: Style) -> GraphReading:
    """Return how to read the truth, from the settings that start with `truth_`. `encoding` applies to it too."""
    given = {key: value for key in KEYS if (value := settings.get(TRUTH + key)) is not None}
    defaults = {"prefix": TRUTH, "style": style, "encoding": settings.get("encoding", "utf-8")}
    try:
        return checked(GraphReading, defaults | given)
    except UsageError as error:  # it starts with the setting's name
        raise UsageError(f"{TRUTH}{error}") from None


def readings(settings: dict[str, Any], style: Style) -> tuple[GraphReading, GraphReading]:
    """Return how to read the truth and how to read the estimate, from the settings of `score`."""
    choices = [prefix + key for prefix in ("", TRUTH) for key in KEYS]
    for key in settings.keys() - choices:
        raise unknown("setting", key, choices)
    estimate = checked(GraphReading, {key: value for key, value in settings.items() if key in KEYS} | {"style": style})
    return truth_reading(settings, style), estimate
