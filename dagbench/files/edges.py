"""The edges that a file states, and the graph that they make."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dagbench.errors import UsageError, some, warn
from dagbench.graphs.graph import ENDS, Graph, Mark, plain_marks

MAX_NODES = 10_000
PLAIN = ""  # an edge with no marks of its own: it is directed, or undirected if it is also listed the other way
SPELLINGS = {symbol: symbol for symbol in ENDS} | {"->": "-->", "<-": "<--", "--": "---", "<-->": "<->"}
SPELLINGS |= {"\u2192": "-->", "\u2190": "<--", "\u2194": "<->", "@->": "o->", "<-@": "<-o"}
SPELLINGS |= {"@-@": "o-o", "@--": "o--", "--@": "--o"}
ARROW = "|".join(map(re.escape, sorted(SPELLINGS, key=len, reverse=True)))


@dataclass
class Edges:
    """A row for each edge, with any further columns as text. The index is the line, where there is one."""

    sources: Sequence[str] | np.ndarray
    targets: Sequence[str] | np.ndarray
    columns: pd.DataFrame
    nodes: list[str] | None = None  # if the file lists them all
    latent: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, rows: Iterable[tuple[str, str, dict[str, str]]], nodes: Iterable[str] | None, latent: Iterable[str] = ()
    ) -> Edges:
        sources, targets, attributes = list(zip(*rows)) or ((), (), ())
        columns = pd.DataFrame(list(attributes), range(1, len(sources) + 1), dtype=object).fillna("")
        return cls(sources, targets, columns, None if nodes is None else list(nodes), list(latent))


def check_size(nodes: int, what: object) -> None:
    if nodes > MAX_NODES:
        raise UsageError(f"{what} has {nodes:,} nodes, above the limit of {MAX_NODES:,}")


def warn_of_loops(names: Iterable[str], what: object) -> None:
    if names := list(dict.fromkeys(names)):
        warn(f"{what}: left out the self-loops at {some(names)}")


def assemble(edges: Edges, present: np.ndarray, symbols: np.ndarray, values: dict[str, np.ndarray], what: str) -> Graph:
    """`values` are the `weights` and `frequency` of each row. A row that is not `present` only names its nodes."""
    listed = np.array(edges.nodes or [], dtype=object)
    ends = np.array([edges.sources, edges.targets], dtype=object).T.ravel()
    places, names = pd.factorize(np.concatenate([listed, ends]))
    check_size(d := len(names), what)
    if len(set(listed)) < len(listed):
        raise UsageError(f"{what}: more than one node is called {some(listed[pd.Index(listed).duplicated()])}")
    if edges.nodes is None and (twins := pd.Index([name.casefold() for name in names]).duplicated(keep=False)).any():
        warn(f"{what}: {some(names[twins])} differ only in case, and are taken for different nodes")
    i, j = places[len(listed) :].reshape(-1, 2).T
    warn_of_loops(names[i[present & (i == j)]], what)
    present = present & (i != j)

    def refuse(rows: np.ndarray) -> None:
        if rows.any():
            first = rows.argmax()
            raise UsageError(f"{what} contradicts itself on the edge between {names[i[first]]} and {names[j[first]]}")

    adjacency, plain = np.zeros((d, d), dtype=bool), symbols == PLAIN
    adjacency[i[present & plain], j[present & plain]] = True
    refuse(~present & plain & adjacency[i, j])
    matrices: dict[str, Any] = {name: np.zeros((d, d)) for name in values}
    for name, column in values.items():
        for turn in (np.isin(symbols, ["---", "o-o", "<->"]), symbols == "<--"):  # unless a row of its own follows
            matrices[name][j[turn], i[turn]] = column[turn]
        own = (symbols != "<--") & (i != j)
        matrices[name][i[own], j[own]] = column[own]
    if plain.all():
        graph = Graph(list(names), adjacency, lists_all_nodes=edges.nodes is not None, **matrices)
    else:
        marks = plain_marks(adjacency)
        for symbol in set(symbols[present & ~plain]):
            rows = present & (symbols == symbol)
            marks[j[rows], i[rows]] |= ENDS[symbol][0]
            marks[i[rows], j[rows]] |= ENDS[symbol][1]
        # Tetrad and dagitty allow a <-> b beside a --> b. The cause is kept, as a pair has one edge here.
        beside = (marks == Mark.BOTH) & (marks.T == Mark.ARROW)
        if beside.any():
            pairs = (f"{names[a]} and {names[b]}" for a, b in np.argwhere(beside))
            warn(f"{what}: kept the directed edge, and left out the bidirected one, between {some(pairs)}")
            marks[beside] = Mark.TAIL
        refuse(present & ((marks[i, j] > Mark.CIRCLE) | ((marks[i, j] == Mark.BOTH) != (marks[j, i] == Mark.BOTH))))
        refuse(present & (marks[j, i] > Mark.CIRCLE))
        graph = Graph.from_marks(list(names), marks, lists_all_nodes=edges.nodes is not None, **matrices)
    return graph.projected([name for name in graph.names if name not in edges.latent]) if edges.latent else graph
