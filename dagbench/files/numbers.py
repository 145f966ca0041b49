"""From cells of text to numbers, with either decimal mark."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from dagbench.errors import UsageError

NUMBER = re.compile(r"[-+\u2212]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?")
YES_OR_NO = {"true": 1.0, "t": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "f": 0.0, "no": 0.0, "n": 0.0}
SAMPLED_CELLS = 20_000


def decimal_mark(cells: np.ndarray, advice: Callable[..., str], given: str | None) -> str | None:
    """Return the decimal mark, `comma` or `point`, or None if no number has a comma. Ask if it could be either."""
    if given:
        return given
    step = max(1, min(cells.size // SAMPLED_CELLS, len(cells) // 200))
    sampled = [cell for cell in cells[::step].ravel() if isinstance(cell, str)]
    with_comma = [cell for cell in sampled if "," in cell and NUMBER.fullmatch(cell)]
    if not with_comma:
        return None
    if with_both_marks := next((cell for cell in with_comma if "." in cell), None):  # the last mark is the decimal one
        return "comma" if with_both_marks.rfind(",") > with_both_marks.rfind(".") else "point"
    may_be_thousands = all(re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+", cell) for cell in with_comma)
    if may_be_thousands or any("." in cell and NUMBER.fullmatch(cell) for cell in sampled):
        choices = f"{advice(decimal='comma')} or {advice(decimal='point')}"
        raise UsageError(f"the comma in {with_comma[0]} could mark decimals or thousands; give {choices}")
    return "comma"


def numbers(cells: np.ndarray, decimal: str | None) -> np.ndarray:
    """Return a column of text as floats, with NaN for each cell that is no number."""
    thousands, decimal_sign = ".," if decimal == "comma" else ",."
    joined = "\0".join(cells)
    if thousands not in joined and "_" not in joined:  # Python would read 1_2 as 12
        try:  # all at once, which is much faster
            return np.array(joined.replace(",", ".").split("\0") if "," in joined else cells, dtype=float)
        except ValueError:
            pass
    with_thousands = re.compile(rf"[-+]?[1-9]\d{{0,2}}([{thousands}]\d{{3}})+([{decimal_sign}]\d*)?")

    def number(cell: str) -> float:
        """Return one cell's number, or NaN. Thousands may be marked only if the decimal mark is known."""
        cell = cell.replace("\u2212", "-")
        if "_" in cell or (thousands in cell and not (decimal and with_thousands.fullmatch(cell))):
            return np.nan
        try:
            return float(cell.replace(thousands, "").replace(",", "."))
        except ValueError:
            return np.nan

    codes, distinct = pd.factorize(cells)
    return np.array([number(cell) for cell in distinct], dtype=float)[codes]


def is_whole(x: np.ndarray) -> bool:
    """Return whether every value is a whole number."""
    return all((part == np.round(part)).all() for part in (x[:16], x))  # most columns fail at once
