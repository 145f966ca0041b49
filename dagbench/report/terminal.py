"""A table as plain text."""

import re
import textwrap

from dagbench.report.table import Entry, Number, Table, is_bold

WIDTH = 120


def plain(entry: Entry) -> str:
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(entry))
    return (text.replace(" ± ", "±") if isinstance(entry, Number) else text) + "*" * is_bold(entry)


def padded_columns(table: Table, tight: bool) -> list[list[str]]:
    """A star takes one of the two spaces after its number. If `tight`, headings are broken over lines."""
    bodies = [list(map(plain, column)) for column in zip(*table.without_repeats(table.rows))]
    heads = [[plain(text) for text in texts if text] for texts in zip(table.above or [""] * len(bodies), table.header)]
    if tight:
        widths = (max(9, *map(len, body)) for body in bodies)
        heads = [
            [line for text in head for line in textwrap.wrap(text, width, break_long_words=False)]
            for head, width in zip(heads, widths)
        ]
    height, columns = max(map(len, heads)), []
    for k, (head, body) in enumerate(zip(heads, bodies)):
        column = [*[""] * (height - len(head)), *head, *body]
        width = max(len(text.removesuffix("*")) for text in column) + (1 if tight and k < table.keys else 2)
        columns.append([text.ljust(width) for text in column])
    return columns


def text(table: Table) -> str:
    """Columns that do not fit follow in further blocks, each with the rows' keys."""

    def fits(columns: list[list[str]]) -> bool:
        return sum(len(column[0]) for column in columns) <= WIDTH + 1

    if not fits(columns := padded_columns(table, tight=False)):
        columns = padded_columns(table, tight=True)
    blocks = [columns[: table.keys + 1]]
    for column in columns[table.keys + 1 :]:
        if not fits([*blocks[-1], column]):
            blocks.append(columns[: table.keys])
        blocks[-1].append(column)
    bodies = ("\n".join("".join(row).rstrip() for row in zip(*block)) for block in blocks)
    notes = plain(" ".join(table.notes)).replace("Bold marks", "A star marks")
    return "\n\n".join([textwrap.fill(plain(table.title), WIDTH), *bodies, textwrap.fill(notes, WIDTH)]) + "\n"
