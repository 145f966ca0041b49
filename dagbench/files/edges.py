"""The edges that a file states, and the graph that they make."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dagbench.errors import UsageError, some, warn
from dagbench.graphs.graph import ENDS, Graph, Mark, plain_marks

Row = tuple[str, str, dict[str, str]]  # an edge's source, target and attributes
MAX_NODES = 10_000
PLAIN = ""  # an edge with no marks of its own: it is directed, or undirected if it is also listed the other way
SPELLINGS = {symbol: symbol for symbol in ENDS} | {"->": "-->", "<-": "<--", "--": "---", "<-->": "<->"}
SPELLINGS |= {"\u2192": "-->", "\u2190": "<--", "\u2194": "<->"}
SPELLINGS |= {"@->": "o->", "<-@": "<-o", "@-@": "o-o", "@--": "o--", "--@": "--o"}  # dagitty's circles


@dataclass
class Edges:
    """A file's edges as text, with a row of further `columns` for each. Their index is the line, where there is one."""

    sources: Sequence[str]
    targets: Sequence[str]
    columns: pd.DataFrame
    nodes: list[str] | None = None  # if the file lists them all
    latent: Sequence[str] = ()

    @classmethod
    def from_rows(cls, rows: Iterable[Row], nodes: Iterable[str] | None, latent: Iterable[str] = ()) -> Edges:
        """Return the edges of (source, target, attributes) rows, with a column for each attribute."""
        sources, targets, attributes = list(zip(*rows)) or ((), (), ())
        columns = pd.DataFrame(list(attributes), range(1, len(sources) + 1), dtype=object).fillna("")
        return cls(sources, targets, columns, None if nodes is None else list(nodes), list(latent))


def check_nodes(names: Sequence[str], what: str) -> None:
    """Refuse a graph that has too many nodes, or two with the same name."""
    if len(names) > MAX_NODES:
        raise UsageError(f"{what} has {len(names):,} nodes, above the limit of {MAX_NODES:,}")
    if (repeated := pd.Index(names).duplicated()).any():
        raise UsageError(f"{what}: more than one node is called {some(pd.Index(names)[repeated])}")


def assemble(edges: Edges, is_edge: np.ndarray, symbols: np.ndarray, values: dict[str, np.ndarray], what: str) -> Graph:
    """Return the graph that an edge list's rows make, and refuse rows that contradict each other.

    For each row, `is_edge` says whether it counts, `symbols` has its marks (such as `o->`, or `PLAIN` for none), and
    `values` may hold its `weights`, its `frequency`, and its `probability` both ways as two columns.
    """
    check_nodes(listed := edges.nodes or [], what)
    ends = np.array([edges.sources, edges.targets], dtype=object).T.ravel()
    codes, names = pd.factorize(np.concatenate([np.array(listed, dtype=object), ends]))
    check_nodes(list(names), what)
    spellings = pd.Index([unicodedata.normalize("NFKC", name).casefold().rstrip(".") for name in names])
    if edges.nodes is None and (twins := spellings.duplicated(keep=False)).any():
        warn(f"{what}: {some(names[twins])} are spelt almost alike, and are taken for different nodes")
    i, j = codes[len(listed) :].reshape(-1, 2).T  # each row's source and target
    if (loops := is_edge & (i == j)).any():
        warn(f"{what}: left out the self-loops at {some(pd.unique(names[i[loops]]))}")
    is_edge, unmarked, shape = is_edge & ~loops, symbols == PLAIN, (len(names), len(names))

    adjacency = np.zeros(shape, dtype=bool)
    adjacency[i[is_edge & unmarked], j[is_edge & unmarked]] = True
    marks = plain_marks(adjacency)  # [i, j] is the mark at j's end
    for symbol in set(symbols[is_edge & ~unmarked]):
        rows = is_edge & (symbols == symbol)
        marks[j[rows], i[rows]] |= ENDS[symbol][0]
        marks[i[rows], j[rows]] |= ENDS[symbol][1]
    # Tetrad and dagitty allow a <-> b beside a --> b. The cause is kept, as a pair has one edge here.
    if (also_bidirected := (marks == Mark.BOTH) & (marks.T == Mark.ARROW)).any():
        pairs = (f"{names[a]} and {names[b]}" for a, b in np.argwhere(also_bidirected))
        warn(f"{what}: kept the directed edge, and left out the bidirected one, between {some(pairs)}")
        marks[also_bidirected] = Mark.TAIL
    head, tail = marks[i, j], marks[j, i]
    two_marks_at_an_end = (np.maximum(head, tail) > Mark.CIRCLE) | ((head == Mark.BOTH) != (tail == Mark.BOTH))
    denied_and_listed = unmarked & adjacency[i, j]  # for a row that is no edge
    if (clash := np.where(is_edge, two_marks_at_an_end, denied_and_listed)).any():
        raise UsageError(f"{what} contradicts itself on the edge between {names[i[clash][0]]} and {names[j[clash][0]]}")

    matrices: dict[str, Any] = {name: np.zeros(shape) for name in values}
    backward, forward = np.isin(symbols, ["---", "o-o", "<->", "<--"]), (symbols != "<--") & (i != j)
    for name, column in values.items():
        if name == "probability":
            matrices[name][j, i], matrices[name][i, j] = (column[:, k] * (i != j) for k in (1, 0))
        else:
            matrices[name][j[backward], i[backward]] = column[backward]  # unless that direction has a row of its own
            matrices[name][i[forward], j[forward]] = column[forward]
    return Graph.from_marks(list(names), marks, lists_all_nodes=edges.nodes is not None, **matrices)
