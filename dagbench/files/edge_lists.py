"""Reading a table as an edge list: finding its header, if it has one, and its two columns of nodes."""

import re
from collections.abc import Collection, Iterable

import pandas as pd

from dagbench.errors import UsageError, some, warn
from dagbench.files.edge_columns import FLAGS, IGNORED, is_marks, is_signs, simplified
from dagbench.files.edges import SPELLINGS, Edges
from dagbench.files.graph_reading import GraphReading
from dagbench.files.grid import with_header
from dagbench.files.numbers import NUMBER
from dagbench.files.opening import Source
from dagbench.files.text import unescaped

NOUN = r"(?:node|gene|var|variable|vertex|protein|name|id|index|feature|symbol|item|entity|column|col|interactor|v)"
SOURCE = r"source|src|from|cause|parent|regulator|tf|origin|upstream|predecessor|ancestor|sender|exposure|predictor"
TARGET = r"target|tgt|dst|dest|destination|to|effect|child|regulated|downstream|successor|descendant|receiver"
# Patterns for the names of the source's and the target's column, once `simplified`. The first pair that fits counts.
SURE_HEADERS = [("source", "target"), ("from", "to"), ("cause", "effect"), ("parent", "child"), ("tail", "head")]
ROLES = (rf"{NOUN}?(?:{SOURCE})s?{NOUN}?", rf"{NOUN}?(?:{TARGET}|outcome|response)s?{NOUN}?")
END_NAMES = [*SURE_HEADERS, ROLES, (rf"{NOUN}[1aix]", rf"{NOUN}[2bjy]"), ("rhs|rval", "lhs|lval")]
END_NAMES += [("node", "neighbou?r"), ("start", "end"), ("in(put)?", "out(put)?"), ("left", "right")]
END_NAMES += [("first", "second"), ("u", "v"), ("independent", "dependent")]
EDGE_TYPE = re.compile(r"(edge|link|interaction)?(type|kind|interaction|relation\w*|op|notes?)")
OTHER_NOTATION = re.compile(r"^[\[({]|:$|->|<-|^\W+$")  # part of `y ~ x`, `a: b` or a printed list, and so no node
LAVAAN_EDGES = {"~": "-->", "<~": "-->", "=~": "<--", "~~": "<->"}  # from the right-hand side to the left
LAVAAN_OTHERS = ["~1", "|", "~*~", ":=", "==", "<", ">"]  # intercepts, thresholds, scales, definitions and constraints


def named_ends(header: Iterable[str], patterns: list[tuple[str, str]] = END_NAMES) -> list[int]:
    """Return the positions of the source's and the target's column, or nothing if the header does not name them."""
    words = list(map(simplified, header))
    for pair in patterns:
        positions = [[k for k, word in enumerate(words) if re.fullmatch(pattern, word)] for pattern in pair]
        if all(positions):  # if two columns fit one end, as name_1 and id_1 do, the name is preferred
            return [min(candidates, key=lambda k: bool(IGNORED.fullmatch(words[k]))) for candidates in positions]
    return []


def is_numbers(cells: Iterable[str]) -> bool:
    """Return whether every cell is a number, or a word for yes or no."""
    return all(NUMBER.fullmatch(cell) or cell.lower() in FLAGS for cell in cells)


def has_header(
    grid: pd.DataFrame, what: str, reading: GraphReading, known_nodes: Collection[str], knows_all_nodes: bool
) -> bool:
    """Return whether an edge list's first row is a header, or ask the user if nothing settles it.

    The row looks like an edge if it names a node of the rows below or one of the `known_nodes`, or if its further cells
    have the type of those below them. `knows_all_nodes` says that there is no node beyond the known ones.
    """
    first_row, body = list(grid.iloc[0]), grid.iloc[1:]
    if not first_row[0] or first_row[0].startswith("#") or named_ends(first_row, SURE_HEADERS):
        return True
    node_columns = [k for k in range(len(first_row)) if not is_marks(grid.iloc[:, k])][:2]
    pair, nodes = {first_row[k] for k in node_columns}, set(body.iloc[:, node_columns].to_numpy().ravel())
    numberings = [{re.sub(r"\d+", "0", name) for name in names if re.search(r"\d", name)} for names in (pair, nodes)]
    names_nodes = bool(pair & {*nodes, *known_nodes} or numberings[0] & numberings[1])  # as g1,g2 does over g3,g4
    matches_column = [  # for each further column of one type, whether its first cell is of that type too
        is_of_type(grid.iloc[:1, k])
        for k in range(len(first_row))
        for is_of_type in (is_marks, is_signs, is_numbers)
        if k not in node_columns and any(cells := body.iloc[:2000, k]) and is_of_type(cells)
    ]
    if all(matches_column) and (names_nodes or matches_column):
        return False
    if named_ends(first_row) or (not names_nodes and (matches_column or pair in ({"0", "1"}, {"x", "y"}))):
        return True
    if not nodes:  # the only row is an edge
        return False
    line = f"{what}: line {grid.index[0]} ({some(first_row)})"
    if names_nodes or not knows_all_nodes:
        choices = f"{reading.advice(header=True)} or {reading.advice(header=False)}"
        raise UsageError(f"{line} could be a header or an edge; give {choices}")
    warn(f"{line} names none of the nodes, and is taken as the header")
    return True


def edges_in(
    grid: pd.DataFrame, source: Source, reading: GraphReading, known_nodes: Collection[str], knows_all_nodes: bool
) -> Edges:
    """Read a grid of text as an edge list. The nodes that are already known help to tell whether it has a header."""
    if len(grid) > 1 and not named_ends(grid.iloc[0]) and named_ends(grid.iloc[1], SURE_HEADERS[:2]):
        warn(f"{source}: line {grid.index[0]} is taken as a title above the header")
        grid = grid.iloc[1:]
    check_is_edge_list(grid, source)
    if (is_headed := reading.header) is None:
        is_headed = has_header(grid, str(source), reading, known_nodes, knows_all_nodes)
    if is_headed:
        table = headed_table(grid, source)
    else:
        table = grid.set_axis([f"field{k + 1}" for k in range(grid.shape[1])], axis=1)
    ends = [table.columns[k] for k in named_ends(table.columns)] or unnamed_ends(table)  # the two columns of nodes
    if len(ends) < 2:
        raise UsageError(f"{source} has no two columns of nodes; head them source and target")
    latent: list[str] = []
    if simplified(ends[0]) in ("rhs", "rval") and "op" in table:
        table, latent = lavaan_edges(table, ends, str(source), reading)
    if (blank := (table[ends].to_numpy() == "").any(1)).any():
        raise UsageError(f"{source}: line {table.index[blank][0]} lacks a node")
    further = table.drop(columns=ends)
    if not is_headed:  # beside marks and signs, it may have one column of weights
        unclear = [name for name in further if not is_marks(further[name]) and not is_signs(further[name])]
        if len(unclear) > 1 or (unclear and not is_numbers(further[unclear[0]][:2000])):
            fault = f"is no square matrix, and has no header to say what its {grid.shape[1]} columns are"
            raise UsageError(f"{source} {fault}; add one, with source and target over the nodes")
        further = further.rename(columns=dict.fromkeys(unclear, "weight"))
    return Edges(node_names(table[ends[0]].tolist()), node_names(table[ends[1]].tolist()), further, latent=latent)


def check_is_edge_list(grid: pd.DataFrame, source: Source) -> None:
    """Refuse a grid that looks like a broken matrix or like formulas, or has too few or too many columns."""
    is_headed = named_ends(grid.iloc[0], SURE_HEADERS) == [0, 1]  # then nodes may be called weight or probability
    if not is_headed and len(set(grid.iloc[0, 1:]) & set(grid.iloc[1:2000, 0])) > 2:
        raise UsageError(f"{source} has the same names over its columns and its rows, but is no square matrix")
    odd_cells = [cell for cell in grid.iloc[-1, :2] if cell not in SPELLINGS and OTHER_NOTATION.search(cell)]
    if not 2 <= grid.shape[1] <= 1000 or (odd_cells and not named_ends(grid.iloc[0])):
        raise UsageError(f"{source} is neither a square matrix nor an edge list, such as one headed source,target")


def headed_table(grid: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Return the grid with its first row as the columns' names, and without any later copy of that row."""
    repeats_header = (grid.to_numpy() == grid.to_numpy()[0]).all(1) & (grid.index > grid.index[0])  # in joined files
    table = with_header(grid[~repeats_header], source).drop(columns="", errors="ignore")
    if (twice := table.columns.str.lower().duplicated(keep=False)).any():
        raise UsageError(f"{source}: the columns {some(table.columns[twice])} have the same name")
    return table


def node_names(cells: list[str]) -> list[str]:
    """Return a column's cells as names. If all are whole numbers written as floats, such as 1.0, that node is 1."""
    if all(re.fullmatch(r"\d+(\.0+|(\.\d+)?[eE]\+\d\d)", cell) and float(cell).is_integer() for cell in cells):
        return [f"{float(cell):.0f}" for cell in cells]
    return [unescaped(cell) if cell[0] == "'" else cell for cell in cells]


def unnamed_ends(table: pd.DataFrame) -> list[str]:
    """Return the first two columns that can hold nodes, with labels preferred to whole numbers. The source is first."""

    def can_hold_nodes(name: str) -> bool:
        cells, word = table[name][:2000], simplified(name)
        has_fractions = any(NUMBER.fullmatch(cell) and not cell.isdigit() for cell in cells)
        return not (has_fractions or is_marks(cells) or EDGE_TYPE.fullmatch(word) or IGNORED.fullmatch(word))

    names = list(filter(can_hold_nodes, table))
    labelled = [name for name in names if not is_numbers(table[name][:2000])]
    ends = (labelled if len(labelled) > 1 else names)[:2]
    target_is_first = any(re.fullmatch(role, simplified(name)) for role, name in zip(reversed(ROLES), ends))
    return ends[::-1] if target_is_first else ends


def lavaan_edges(table: pd.DataFrame, ends: list[str], what: str, reading: GraphReading) -> tuple[pd.DataFrame, list]:
    """Return the edges in a parameter table of lavaan's or semopy's, with their marks, and its latent factors."""
    (right, left), operators = ends, table["op"].map(unescaped)
    if len(odd := operators[~operators.isin([*LAVAAN_EDGES, *LAVAAN_OTHERS])]):
        raise UsageError(f"{what}: '{odd.iloc[0]}' on line {odd.index[0]} is none of lavaan's operators")
    is_edge = operators.isin(LAVAAN_EDGES) & (table[left] != table[right])  # x ~~ x is a variance
    is_edge &= ~table.filter(["est", "Estimate"]).isin(["0", "0.0", "0.000"]).any(axis=1)  # a path fixed at zero
    edges = table.filter([*ends, reading.weight]).assign(marks=operators.map(LAVAAN_EDGES))[is_edge]
    return edges, list(table[left][operators == "=~"])
