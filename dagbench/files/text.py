"""Rows as text: aligned for a terminal, or as CSV in which users' text stays text for a spreadsheet."""

import csv
import re
from collections.abc import Iterable
from typing import Any, TextIO

FORMULA = re.compile(r"'*[=+\-@\t\r]")  # what a spreadsheet would run, and whatever looks like its escape


def write_csv(file: TextIO, rows: Iterable[Iterable[Any]]) -> None:
    """Write rows as CSV. Text that starts like a formula gets a leading apostrophe, which `unescaped` takes off."""
    escaped = ([f"'{v}" if type(v) is str and FORMULA.match(v) else v for v in row] for row in rows)
    csv.writer(file, lineterminator="\n").writerows(escaped)


def unescaped(text: str) -> str:
    """Return a cell without the apostrophe that `write_csv` may have put before it."""
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def aligned(rows: list[list[Any]]) -> str:
    """Return the rows as lines of text, with each column padded to one width."""
    widths = [max(len(str(value)) for value in column) for column in zip(*rows)]
    return "\n".join("  ".join(str(v).ljust(width) for v, width in zip(row, widths)).rstrip() for row in rows)
