"""A graph: named nodes, the marks at each edge's two ends, and the kind of object that they describe."""

from dataclasses import dataclass, field, replace
from enum import IntFlag
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from dagbench.errors import UsageError
from dagbench.graphs.dag import is_dag, paths_through

if TYPE_CHECKING:
    import networkx
    import pandas

Kind = Literal["dag", "cpdag", "pag", "cyclic"]


class Mark(IntFlag):
    TAIL = 1
    ARROW = 2
    BOTH = TAIL | ARROW  # the ends of i -> j and of j -> i, in a graph with feedback
    CIRCLE = 4


# An edge is spelt as in Tetrad: i's mark, a line, and j's mark. Two opposite edges are <=>.
LEFT = {Mark.TAIL: "-", Mark.ARROW: "<", Mark.CIRCLE: "o"}
RIGHT = {Mark.TAIL: "-", Mark.ARROW: ">", Mark.CIRCLE: "o"}
SYMBOLS = {(i, j): f"{LEFT[i]}-{RIGHT[j]}" for i in LEFT for j in RIGHT} | {(Mark.BOTH, Mark.BOTH): "<=>"}
ENDS = {symbol: ends for ends, symbol in SYMBOLS.items()}
MATRICES = ("adjacency", "weights", "frequency", "given_marks")


@dataclass(frozen=True)
class Graph:
    """`adjacency[i, j]` is the edge from `names[i]` to `names[j]`.

    A pair joined both ways is undirected, unless `marks` says more. `from_marks` makes such a graph.
    """

    names: list[str]
    adjacency: np.ndarray  # (d, d) Boolean
    weights: np.ndarray | None = None  # (d, d) edge strengths, pruned edges' too
    frequency: np.ndarray | None = None  # (d, d) share of resamples that have each edge
    lists_all_nodes: bool = True  # an edge list leaves out the nodes that have no edge
    given_marks: np.ndarray | None = field(default=None, repr=False)
    promised: Kind | None = field(default=None, repr=False)  # a CPDAG or a PAG can look like a DAG

    def __post_init__(self) -> None:
        object.__setattr__(self, "adjacency", np.asarray(self.adjacency, dtype=bool))
        if loops := [name for name, loop in zip(self.names, self.adjacency.diagonal()) if loop]:
            raise UsageError(f"the graph has self-loops, at {', '.join(loops)}")

    @classmethod
    def from_marks(cls, names: list[str], marks: np.ndarray, **fields: Any) -> Graph:
        """An edge with one arrowhead is directed, and any other joins its pair both ways."""
        arrow = marks == Mark.ARROW
        return cls(names, (marks != 0) & (arrow | ~arrow.T), given_marks=marks.astype(np.int8), **fields)

    @classmethod
    def from_causal_learn(cls, matrix: np.ndarray, names: list[str] | None = None) -> Graph:
        """Its [i, j] is the mark at i's end: -1 a tail, 1 an arrowhead and 2 a circle."""
        marks = np.select([np.transpose(matrix) == code for code in (-1, 1, 2)], [Mark.TAIL, Mark.ARROW, Mark.CIRCLE])
        return cls.from_marks(names or numbered(len(marks)), marks)

    @cached_property
    def marks(self) -> np.ndarray:
        """(d, d): [i, j] is the `Mark` at j's end of the edge between i and j, or 0 if there is none."""
        return plain_marks(self.adjacency) if self.given_marks is None else self.given_marks

    @cached_property
    def bidirected(self) -> np.ndarray:
        return (self.marks == Mark.ARROW) & (self.marks.T == Mark.ARROW)

    @cached_property
    def kind(self) -> Kind:
        if (self.marks == Mark.BOTH).any() or not is_dag(self.adjacency & ~self.adjacency.T):
            return "cyclic"
        if self.promised == "pag" or (self.marks == Mark.CIRCLE).any() or self.bidirected.any():
            return "pag"
        return "cpdag" if self.promised == "cpdag" or (self.adjacency & self.adjacency.T).any() else "dag"

    def symbol(self, i: int, j: int) -> str:
        return SYMBOLS[self.marks[j, i], self.marks[i, j]]

    def marked_edges(self) -> list[list[Any]]:
        """[i, j, symbol] for each pair whose marks `adjacency` does not tell."""
        differs = self.marks != plain_marks(self.adjacency)
        return [[i, j, self.symbol(i, j)] for i, j in np.argwhere(np.triu(differs | differs.T)).tolist()]

    def over(self, names: list[str], what: str = "the graph", other: str = "the data") -> Graph:
        """The same edges between `names`, in that order."""
        index = {name: position for position, name in enumerate(names)}
        if strangers := [name for name in self.names if name not in index]:
            raise UsageError(f"{what} names nodes that {other} lacks: {', '.join(strangers[:10])}")
        place = np.ix_(*[[index[name] for name in self.names]] * 2)

        def placed(matrix: np.ndarray | None) -> Any:
            if matrix is None:
                return None
            result = np.zeros((len(names), len(names)), matrix.dtype)
            result[place] = matrix
            return result

        matrices = {key: placed(getattr(self, key)) for key in MATRICES}
        return Graph(names, **matrices, promised=self.promised)

    def reversed(self) -> Graph:
        matrices = {key: getattr(self, key) for key in MATRICES}
        return replace(self, **{key: matrix.T for key, matrix in matrices.items() if matrix is not None})

    def projected(self, names: list[str]) -> Graph:
        """On these nodes alone, in this order. A directed path through the others becomes an edge."""
        index = {name: position for position, name in enumerate(self.names)}
        kept = [index[name] for name in names]
        pairs = np.ix_(kept, kept)
        causes = ((self.marks == Mark.ARROW) & (self.marks.T == Mark.TAIL)) | (self.marks == Mark.BOTH)
        paths = paths_through(causes, sorted(set(index.values()) - set(kept)))[pairs]
        np.fill_diagonal(paths, False)
        marks = np.select([paths & paths.T, paths, paths.T], [Mark.BOTH, Mark.ARROW, Mark.TAIL], self.marks[pairs])
        return Graph.from_marks(names, marks)

    def rows(self) -> list[list[Any]]:
        """A header, then each edge, strongest first. A pair joined both ways is listed both ways."""
        reverse = None if self.frequency is None else self.frequency.T
        extras = {"weight": self.weights, "frequency": self.frequency, "reverse_frequency": reverse}
        columns = {name: matrix for name, matrix in extras.items() if matrix is not None}
        # Without marks, a weight of zero would read as no edge.
        marked = bool(self.marked_edges()) or (self.weights is not None and not self.weights[self.adjacency].all())

        def row(i: int, j: int) -> list[Any]:
            numbers = [float(f"{matrix[i, j]:.6g}") for matrix in columns.values()]
            return [self.names[i], self.names[j], *numbers, *([self.symbol(i, j)] if marked else [])]

        edges = [row(i, j) for i, j in np.argwhere(self.adjacency)]
        edges.sort(key=lambda edge: ([-abs(value) for value in edge[2 : 2 + len(columns)]], edge[:2]))
        return [["source", "target", *columns, *(["marks"] if marked else [])], *edges]

    def to_pandas(self) -> pandas.DataFrame:
        import pandas

        header, *edges = self.rows()
        return pandas.DataFrame(edges, columns=header)

    def to_networkx(self) -> networkx.DiGraph:
        import networkx

        header, *edges = self.rows()
        graph = networkx.DiGraph()
        graph.add_nodes_from(self.names)
        graph.add_edges_from((source, target, dict(zip(header[2:], rest))) for source, target, *rest in edges)
        return graph


def plain_marks(adjacency: np.ndarray) -> np.ndarray:
    """The marks of a graph whose edges are all directed or undirected."""
    joined, directed = adjacency | adjacency.T, adjacency & ~adjacency.T
    return np.where(directed, np.int8(Mark.ARROW), joined * np.int8(Mark.TAIL))


def numbered(d: int) -> list[str]:
    """The names of columns that have none."""
    return [f"x{j}" for j in range(d)]
