"""A table as LaTeX that needs only booktabs and graphicx, and compiles whatever its text."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby

from dagbench.report.labels import joined
from dagbench.report.table import Entry, Number, Table

PAGE_ROWS = 40
BLANK = r"\enspace{}"  # as wide as a digit
SYMBOLS = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
SYMBOLS |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", '"': "''"}
SYMBOLS |= {"±": r"$\pm$", "†": r"$^\dagger$", "‡": r"$^\ddagger$", "²": "$^2$", "≤": r"$\le$", "≥": r"$\ge$"}
SYMBOLS |= {character: "\\" + character for character in "&%$#_{}"}
SYMBOLS |= {"\N{EN DASH}": "--", "\N{EM DASH}": "---", "ß": r"\ss{}", "ø": r"\o{}", "ł": r"\l{}", "æ": r"\ae{}"}
ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030b\u030c\u0327", "`'^~\"rHvc"))
GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


def character(letter: str) -> str:
    """Return LaTeX that prints one character as it is."""
    if letter in SYMBOLS or letter.isascii():
        return SYMBOLS.get(letter, letter if letter.isprintable() else " ")
    if letter in GREEK:
        name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
        return f"$\\{name.title() if letter.isupper() else name}$"
    parts = unicodedata.normalize("NFD", letter)
    if parts[0].isascii() and parts[1:] in ACCENTS:
        return f"\\{ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return rf"\ifdefined\Umathcode {letter}\else U+{ord(letter):04X}\fi{{}}"  # pdfLaTeX has no font for it


@cache
def escaped(text: str) -> str:
    return "".join(map(character, text))


def aligned(column: tuple[Entry, ...]) -> list[str]:
    """Return a column's entries in LaTeX, padded so that their decimal points and signs ± stand under one another."""
    numbers = [entry.figures for entry in column if isinstance(entry, Number)]  # each is a mean and any spread
    means = [figures[0] for figures in numbers if figures]
    spreads = [figures[1] for figures in numbers if len(figures) > 1]
    mean_decimals = max((len(mean.partition(".")[2]) for mean in means), default=0)
    spread_decimals = max((len(spread.partition(".")[2]) for spread in spreads), default=0)
    spread_digits = max((len(spread.partition(".")[0]) for spread in spreads), default=0)

    def padded(figure: str, digits: int, decimals: int) -> str:
        """Return a number with blanks that bring it to so many digits before its point, and decimals after it."""
        whole, point, fraction = figure.partition(".")
        after = (r"\hphantom{.}" if decimals and not point else "") + BLANK * (decimals - len(fraction))
        return BLANK * (digits - len(whole)) + figure.replace("-", "$-$") + after

    def cell(entry: Entry) -> str:
        """Return one entry in LaTeX, with true minus signs, and with marks that take no width."""
        if not isinstance(entry, Number):
            return re.sub(r"(?<!\S)-(?=\d)", "$-$", escaped(entry))
        mean, *spread = entry.figures
        parts = [padded(mean, 0, mean_decimals), *(padded(figure, spread_digits, spread_decimals) for figure in spread)]
        text = joined(r" $\pm$ ".join(parts), entry.after and cell(entry.after))
        text = rf"\textbf{{{text}}}" if entry.bold else text
        return text + (rf"\rlap{{{escaped(entry.marks)}}}" if entry.marks else "")

    return list(map(cell, column))


def heading(table: Table) -> list[str]:
    """Return the lines of a table's heading, in which equal upper headings span their columns."""
    cells, rules, start = [], [], 1
    for text, run in groupby(table.above):
        width = len(list(run))
        cells.append(rf"\multicolumn{{{width}}}{{c}}{{{escaped(text)}}}")
        rules += [rf"\cmidrule(lr){{{start}-{start + width - 1}}}"] if text else []
        start += width
    return [*([table_row(cells), "".join(rules)] if cells else []), table_row(list(map(escaped, table.header)))]


def body(table: Table, rows: list[list[Entry]]) -> Iterator[str]:
    """Yield the lines of these rows, with a rule above each run of rows that share their first key."""
    rows = table.without_repeats(rows)
    has_runs = table.keys > 1 and any(row[0] == "" for row in rows)
    for k, cells in enumerate(zip(*map(aligned, zip(*rows)))):
        if k == 0 or (has_runs and cells[0]):
            yield r"\midrule"
        yield table_row(list(cells))


def table_row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def latex(table: Table) -> str:
    """Return a table as a LaTeX float. One that is too long for a page goes on in further floats."""
    lines, label = [r"% Needs \usepackage{booktabs,graphicx}"], re.sub(r"[^A-Za-z0-9]+", "-", table.name)
    numeric = (any(isinstance(entry, Number) for entry in column) for column in zip(*table.rows))
    columns = "".join("r" if is_numeric else "l" for is_numeric in numeric)
    for start in range(0, len(table.rows), PAGE_ROWS):
        rows = table.rows[start : start + PAGE_ROWS]
        title = escaped(table.title.rstrip(".")) + (" (continued)" if start else "")
        notes = "" if start else escaped(" ".join(table.notes))
        lines += [r"\begin{table}[tbp]", r"\centering", rf"\caption{{{title}.}}"]
        lines += [] if start else [rf"\label{{tab:{label}}}"]
        lines += [r"\smallskip\small\setlength{\tabcolsep}{4pt}\renewcommand{\bfdefault}{b}"]  # bold of the same width
        lines += [r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"]
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", *heading(table), *body(table, rows), r"\bottomrule"]
        lines += [r"\end{tabular}}"]
        lines += [rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {notes}}}"] if notes else []
        lines += [r"\end{table}"]
    return "\n".join([*lines, ""])
