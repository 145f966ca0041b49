"""A table, and its forms as Markdown, CSV and plain text. Any text in it stays text in each."""

import io
import re
import textwrap
from dataclasses import dataclass, field
from itertools import pairwise
from math import isnan, nan
from typing import TYPE_CHECKING, Any

from dagbench.files.text import write_csv

if TYPE_CHECKING:
    import pandas as pd

TERMINAL_WIDTH = 120


@dataclass(frozen=True)
class Number:
    """A number in a table, printed as "value ± spread after" and then its marks."""

    value: float
    decimals: int | None  # None for as many as it has
    spread: float = nan
    after: str = ""
    marks: str = ""
    bold: bool = False

    @property
    def figures(self) -> list[str]:
        """The value and any spread, as they are printed."""
        form = "g" if self.decimals is None else f"z.{self.decimals}f"
        return [format(number, form) for number in (self.value, self.spread) if not isnan(number)]

    def __str__(self) -> str:
        return f"{' ± '.join(self.figures)} {self.after}".strip() + self.marks


Entry = Number | str


@dataclass
class Table:
    """A table with its title and notes, ready to be printed in any form."""

    name: str  # of its files
    title: str
    header: list[str]
    rows: list[list[Any]]  # of entries
    notes: list[str] = field(default_factory=list)
    keys: int = 1  # how many of the first columns say what a row is
    above: list[str] = field(default_factory=list)  # an upper heading for each column, if there are two levels
    numbers: pd.DataFrame | None = None  # the same table for programs
    ranked: bool = False  # whether its key is a rank, so that a row's name is in the next column

    @property
    def headings(self) -> list[str]:
        """Each column's heading, with its upper one in front."""
        return [", ".join(filter(None, pair)) for pair in zip(self.above or [""] * len(self.header), self.header)]

    def without_repeats(self, rows: list[list[Entry]]) -> list[list[Entry]]:
        """Return rows with their leading keys blank where they are those of the row above. The last key stays."""
        result = rows[:1]
        for above, row in pairwise(rows):
            repeated = sum(row[:count] == above[:count] for count in range(1, self.keys))
            result.append([*[""] * repeated, *row[repeated:]])
        return result

    def markdown_rows(self) -> str:
        """Return the table in Markdown, without its title and notes."""
        rows = [self.headings, ["---"] * len(self.header), *self.rows]
        return "\n".join(f"| {' | '.join(map(in_markdown, row))} |" for row in rows)

    def markdown(self) -> str:
        paragraphs = [f"## {in_markdown(self.title)}", self.markdown_rows(), *map(in_markdown, self.notes)]
        return "\n\n".join(paragraphs) + "\n"

    def frame(self) -> pd.DataFrame:
        """Return the numbers, with the title and the notes in `attrs`."""
        assert self.numbers is not None
        self.numbers.attrs |= {"title": self.title, "notes": self.notes}
        return self.numbers

    def csv(self) -> str:
        """Return the numbers as CSV. A named index, which holds the rows' keys, gives the first columns."""
        frame = self.frame()
        return csv_of(frame.reset_index(allow_duplicates=True) if frame.index.names[0] else frame)

    def text(self) -> str:
        """Return the table for a terminal. Columns that do not fit follow in further blocks, with the keys again."""

        def fit_in_line(columns: list[list[str]]) -> bool:
            return sum(len(column[0]) for column in columns) <= TERMINAL_WIDTH + 1

        if not fit_in_line(columns := self.padded_columns(narrow=False)):
            columns = self.padded_columns(narrow=True)
        repeated = self.keys + self.ranked
        blocks = [columns[: repeated + 1]]
        for column in columns[repeated + 1 :]:
            if not fit_in_line([*blocks[-1], column]):
                blocks.append(columns[:repeated])
            blocks[-1].append(column)
        bodies = ["\n".join("".join(row).rstrip() for row in zip(*block)) for block in blocks]
        notes = " ".join(self.notes).replace("Bold marks", "A star marks").replace(", bold also", ", a star also")
        title, notes = (textwrap.fill(in_terminal(text), TERMINAL_WIDTH) for text in (self.title, notes))
        return "\n\n".join([title, *bodies, notes]) + "\n"

    def padded_columns(self, narrow: bool) -> list[list[str]]:
        """Return each column's lines at one width. In `narrow` columns, the headings are broken over several lines."""
        bodies = [list(map(in_terminal, column)) for column in zip(*self.without_repeats(self.rows))]
        headings = []
        for body, *heading_levels in zip(bodies, self.above or [""] * len(bodies), self.header):
            width = max(9, *map(len, body)) if narrow else TERMINAL_WIDTH
            wrapper = textwrap.TextWrapper(width, break_long_words=False)
            headings.append([line for text in heading_levels for line in wrapper.wrap(in_terminal(text))])
        height, columns = max(map(len, headings)), []
        for k, (heading, body) in enumerate(zip(headings, bodies)):
            lines = [*[""] * (height - len(heading)), *heading, *body]
            gap = 1 if narrow and k < self.keys else 2  # a star takes one of the two spaces after its number
            width = max(len(line.removesuffix("*")) for line in lines) + gap
            columns.append([line.ljust(width) for line in lines])
        return columns


def csv_of(frame: pd.DataFrame) -> str:
    """Return a frame's columns as CSV, in which a missing value is blank."""
    write_csv(file := io.StringIO(), [frame.columns, *frame.to_numpy(object, na_value=None)])
    return file.getvalue()


def in_markdown(entry: Entry) -> str:
    """Return an entry on one line, with a backslash before each character that Markdown would act on."""
    escaped = re.sub(r"[\\`*|<>&\[\]$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", re.sub(r"[\r\n]", " ", str(entry)))
    return f"**{escaped}**" if isinstance(entry, Number) and entry.bold else escaped


def in_terminal(entry: Entry) -> str:
    """Return an entry without control characters, and with a star in place of bold."""
    if isinstance(entry, Number):
        return str(entry).replace(" ± ", "±") + ("*" if entry.bold else "")
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", entry)
