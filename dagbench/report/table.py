"""A table, and its Markdown and CSV forms. Any text in it stays text in each."""

import io
import re
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, Any

from dagbench.files.text import write_csv

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Number:
    value: float
    decimals: int | None  # None for as many as it has
    spread: float | None = None
    after: str = ""
    marks: str = ""
    bold: bool = False

    @property
    def figures(self) -> list[str]:
        form = "g" if self.decimals is None else f"z.{self.decimals}f"
        return [format(x, form) for x in (self.value, self.spread) if x is not None]

    def __str__(self) -> str:
        return f"{' ± '.join(self.figures)} {self.after}".strip() + self.marks


Entry = Number | str


def is_bold(entry: Entry) -> bool:
    return isinstance(entry, Number) and bool(entry.bold)


@dataclass
class Table:
    name: str  # of its files
    title: str
    header: list[str]
    rows: list[list[Any]]  # of entries
    notes: list[str] = field(default_factory=list)
    keys: int = 1  # how many of the first columns say what a row is
    above: list[str] = field(default_factory=list)  # an upper heading for each column, if there are two levels
    numbers: pd.DataFrame | None = None  # the same for programs, by the rows' keys

    @property
    def headings(self) -> list[str]:
        return [", ".join(filter(None, pair)) for pair in zip(self.above or [""] * len(self.header), self.header)]

    def without_repeats(self, rows: list[list[Entry]]) -> list[list[Entry]]:
        """The leading keys are blank where they are those of the row above."""
        result = rows[:1]
        for above, row in pairwise(rows):
            same = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(above, row[: self.keys - 1]))))
            result.append([*[""] * same, *row[same:]])
        return result

    def markdown_rows(self) -> str:
        rows = [self.headings, ["---"] * len(self.header), *self.rows]
        return "\n".join(f"| {' | '.join(map(in_markdown, row))} |" for row in rows)

    def markdown(self) -> str:
        return (
            "\n\n".join([f"## {in_markdown(self.title)}", self.markdown_rows(), *map(in_markdown, self.notes)]) + "\n"
        )

    def frame(self) -> pd.DataFrame:
        """The numbers, with the title and the notes in `attrs`."""
        assert self.numbers is not None
        self.numbers.attrs |= {"title": self.title, "notes": self.notes}
        return self.numbers

    def csv(self) -> str:
        frame = self.frame()
        keys = [name for name in frame.index.names if name]
        values = zip(*(frame.index.get_level_values(key).tolist() for key in keys), *frame.to_numpy(object).T)
        rows = ([None if value != value else value for value in row] for row in values)  # NaN is blank
        write_csv(file := io.StringIO(), [[*keys, *frame.columns], *rows])
        return file.getvalue()


def in_markdown(entry: Entry) -> str:
    escaped = re.sub(r"[\\`*|<>&\[\]$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", re.sub(r"[\r\n]", " ", str(entry)))
    return f"**{escaped}**" if is_bold(entry) else escaped
