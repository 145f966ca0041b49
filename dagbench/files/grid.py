"""Reading delimited text or a spreadsheet, as people save them, into a grid of text cells."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dagbench.errors import UsageError, some, warn
from dagbench.files.numbers import NUMBER
from dagbench.files.opening import MAX_LINE, Source, normalized
from dagbench.files.text import unescaped

SEPARATORS = ("\t", ";", ",", "|", " ")  # a comma may be a decimal mark, and a space part of a name
EXCEL_ENGINES = {".xlsx": "openpyxl", ".xlsm": "openpyxl", ".xls": "xlrd"}
MAX_COLUMNS = 100_000


def read_cells(source: Source, text: str | None = None) -> pd.DataFrame:
    """Return the stripped cells, indexed by line number, without blank rows, blank columns or a title."""
    is_excel = source.suffix in EXCEL_ENGINES
    cells = spreadsheet_cells(source) if is_excel else delimited_cells(text or source.text(), source)
    cells = np.frompyfunc(str.strip, 1, 1)(cells)
    filled = cells.astype(bool)
    rows = np.flatnonzero(filled.any(1))
    if not len(rows):
        raise UsageError(f"{source} is empty")
    widths = filled.sum(1)
    widest, (usual_width, _) = widths.max(), commonest(widths[rows[:200]])
    titles = list(itertools.takewhile(lambda row: is_title(cells[row, filled[row]], widest, usual_width), rows[:-1]))
    for row in titles:
        warn(f"{source}: line {row + 1} is taken as a title")
    rows = rows[len(titles) :]
    return pd.DataFrame(cells[np.ix_(rows, filled[rows].any(0))], rows + 1, dtype=object, copy=False)


def commonest(widths: Sequence[int]) -> tuple[int, int]:
    """Return the commonest of the rows' widths, and its count. In a tie the later rows win, as titles come first."""
    return Counter(widths[::-1]).most_common(1)[0]


def is_title(cells: np.ndarray, widest: int, usual_width: int) -> bool:
    """Return whether a row's filled cells are a title: far fewer than other rows have, or a comment."""
    if cells[0].startswith("#") and usual_width not in (len(cells), len(cells) - (cells[0] == "#")):
        return True
    return len(cells) <= widest / 2 and len(cells) != usual_width and not NUMBER.fullmatch(cells[0])


def spreadsheet_cells(source: Source) -> np.ndarray:
    """Return the cells of the chosen sheet, or of the only one that is used, as text."""
    engine = EXCEL_ENGINES[source.suffix]
    with source.reading("a spreadsheet", engine), pd.ExcelFile(source.binary(), engine) as book:
        used = [str(name) for name in book.sheet_names]
        if source.sheet is None and len(used) > 1:
            used = [name for name in used if not book.parse(name, header=None, nrows=200).empty]
        name = source.chosen(used, "sheet")
        if engine == "openpyxl":  # one far cell would be padded out to a full rectangle
            sheet = book.book[name]
            source.limit_shape(0, (sheet.max_row or 0) * (sheet.max_column or 0))
        grid = book.parse(name, header=None, dtype=str, na_filter=False)
    return np.frompyfunc(normalized, 1, 1)(grid.fillna("").to_numpy(object))


def delimited_cells(text: str, source: Source) -> np.ndarray:
    """Return the cells of delimited text. The separator is the one that splits most of the first lines alike."""
    text = re.sub(r"\A\"?sep=.\"?$", "", text, count=1, flags=re.MULTILINE)  # Excel may name the separator
    lines = [line[0].strip(" ") for line in itertools.islice(re.finditer(r"\S.*|\t.*", text[:MAX_LINE]), 200)]
    if not lines:
        return np.empty((0, 0), dtype=object)

    def widths(separator: str) -> list[int]:
        """Return the number of cells in each of the first lines."""
        if not any(separator in line for line in lines):
            return [1]
        source.limit(max(line.count(separator) for line in lines) + 1, MAX_COLUMNS, "columns")
        return [len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]

    def agreement(separator: str) -> int:
        """Return how many lines have the commonest number of cells, or 0 if the separator splits too few."""
        width, count = commonest(widths(separator))
        return count if width > 1 else 0

    with source.reading("a table"):
        separator = max(SEPARATORS, key=agreement)
        rows, width = text.count("\n"), max(widths(separator))
        source.limit_text(rows, (rows - 1) * width)
        grid = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if separator == " " else separator,
            names=range(width + 1),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    return grid.to_numpy(object, na_value="")


def with_header(grid: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Return the grid with its first row as the names. The unnamed first column of R and pandas gets the name ''."""
    names = [unescaped(name) for name in grid.iloc[0]]
    body = grid.iloc[1:]
    if names[0] == "#" and (body.iloc[:, -1] == "").all():  # NumPy's savetxt, with spaces
        names, body = names[1:], body.iloc[:, :-1]
    elif len(names) > 2 and not names[-1] and names[0] and (body.iloc[:, -1] != "").all() and is_index(body.iloc[:, 0]):
        names = ["", *names[:-1]]  # R's write.table leaves the row names out of the header
    names[0] = "" if names[0] == "Unnamed: 0" else names[0].removeprefix("# ")
    if "" in names[1:] and len(body):
        position = names.index("", 1)
        line = body.index[(body.iloc[:, position] != "").argmax()]
        raise UsageError(f"{source}: column {position + 1} has a value on line {line}, but no name in the header")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UsageError(f"{source}: more than one column is called {some(repeated)}")
    return body.set_axis(names, axis=1)


def is_index(column: pd.Series) -> bool:
    """Return whether the cells could name the rows: they are distinct, and are labels or whole numbers."""
    return column.is_unique and not any(NUMBER.fullmatch(cell) and not cell.isdigit() for cell in column)


def as_cells(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the frame with every value as text, and with '' for a missing one."""
    cells = np.frompyfunc(lambda value: normalized(str(value)).strip(), 1, 1)(frame.to_numpy(object))
    return pd.DataFrame(np.where(frame.isna(), "", cells), frame.index, frame.columns, dtype=object)
