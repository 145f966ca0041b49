"""The graph class: named nodes, and the marks at the two ends of each edge."""

from dataclasses import dataclass, field, replace
from enum import IntFlag
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from dagbench.errors import UsageError, some
from dagbench.graphs.dag import is_dag, paths_through

if TYPE_CHECKING:
    import networkx
    import pandas

Kind = Literal["dag", "cpdag", "pag", "cyclic"]


class Mark(IntFlag):
    """What an edge has at one of its ends."""

    TAIL = 1
    ARROW = 2
    BOTH = TAIL | ARROW  # the ends of i -> j and of j -> i, in a graph with feedback
    CIRCLE = 4


# An edge is spelt as in Tetrad: i's mark, a line, and j's mark. Two opposite edges are <=>.
LEFT = {Mark.TAIL: "-", Mark.ARROW: "<", Mark.CIRCLE: "o"}
RIGHT = {Mark.TAIL: "-", Mark.ARROW: ">", Mark.CIRCLE: "o"}
SYMBOLS = {(i, j): f"{LEFT[i]}-{RIGHT[j]}" for i in LEFT for j in RIGHT} | {(Mark.BOTH, Mark.BOTH): "<=>"}
ENDS = {symbol: ends for ends, symbol in SYMBOLS.items()}


@dataclass(frozen=True, eq=False)
class Graph:
    """A graph in which `adjacency[i, j]` is the edge from `names[i]` to `names[j]`.

    A pair that is joined both ways is undirected, unless the graph was made by `from_marks`. Two graphs are equal if
    they have the same nodes, in any order, and the same edges with the same marks. Numbers are not compared.
    """

    names: list[str]
    adjacency: np.ndarray  # (d, d) Boolean
    weights: np.ndarray | None = None  # (d, d) edge strengths, pruned edges' too
    frequency: np.ndarray | None = None  # (d, d) share of resamples that have each edge
    lists_all_nodes: bool = True  # an edge list leaves out the nodes that have no edge
    given_marks: np.ndarray | None = field(default=None, repr=False)
    promised: Kind | None = field(default=None, repr=False)  # a CPDAG or a PAG can look like a DAG
    probability: np.ndarray | None = None  # (d, d) of each edge i -> j, listed or not; [i, j] + [j, i] is at most 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "adjacency", np.asarray(self.adjacency, dtype=bool))
        if loops := [name for name, loop in zip(self.names, self.adjacency.diagonal()) if loop]:
            raise UsageError(f"the graph has self-loops, at {', '.join(loops)}")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Graph) or set(self.names) != set(other.names):
            return False
        return np.array_equal(self.marks, other.over(self.names).marks)

    def __hash__(self) -> int:
        return hash((frozenset(self.names), np.count_nonzero(self.marks)))

    @classmethod
    def from_marks(cls, names: list[str], marks: np.ndarray, **fields: Any) -> Graph:
        """Return the graph with these `marks`. An edge with one arrowhead is directed; any other runs both ways."""
        arrow = marks == Mark.ARROW
        return cls(names, (marks != 0) & (arrow | ~arrow.T), given_marks=marks.astype(np.int8), **fields)

    @classmethod
    def from_causal_learn(cls, matrix: np.ndarray, names: list[str] | None = None) -> Graph:
        """Return the graph of a matrix whose [i, j] is the mark at i's end: -1 a tail, 1 an arrowhead, 2 a circle."""
        marks = np.select([np.transpose(matrix) == code for code in (-1, 1, 2)], [Mark.TAIL, Mark.ARROW, Mark.CIRCLE])
        return cls.from_marks(names or numbered(len(marks)), marks)

    @cached_property
    def marks(self) -> np.ndarray:
        """The matrix whose [i, j] is the `Mark` at j's end of the edge between i and j, or 0 if there is no edge."""
        return plain_marks(self.adjacency) if self.given_marks is None else self.given_marks

    @cached_property
    def directed(self) -> np.ndarray:
        """The adjacency matrix of the edges that have a direction, with both of two opposite ones."""
        return (self.adjacency & ~self.adjacency.T) | (self.marks == Mark.BOTH)

    @cached_property
    def bidirected(self) -> np.ndarray:
        """The symmetric adjacency matrix of the edges with two arrowheads."""
        return (self.marks == Mark.ARROW) & (self.marks.T == Mark.ARROW)

    @cached_property
    def kind(self) -> Kind:
        """The simplest kind of graph that has these edges, or the kind that its method promised."""
        if not is_dag(self.directed):
            return "cyclic"
        if self.promised == "pag" or (self.marks == Mark.CIRCLE).any() or self.bidirected.any():
            return "pag"
        return "cpdag" if self.promised == "cpdag" or (self.adjacency & self.adjacency.T).any() else "dag"

    def symbol(self, i: int, j: int) -> str:
        """Return the edge between i and j as Tetrad spells it, such as `-->` or `o->`."""
        return SYMBOLS[self.marks[j, i], self.marks[i, j]]

    def marked_edges(self) -> list[list[Any]]:
        """Return [i, j, symbol] for each edge that is neither `-->` nor `---`, and so is not told by `adjacency`."""
        differs = self.marks != plain_marks(self.adjacency)
        return [[i, j, self.symbol(i, j)] for i, j in np.argwhere(np.triu(differs | differs.T)).tolist()]

    def matrices(self) -> dict[str, Any]:
        """Return the fields that hold a (d, d) matrix, by name."""
        keys = ("adjacency", "weights", "frequency", "probability", "given_marks")
        return {key: getattr(self, key) for key in keys if getattr(self, key) is not None}

    def over(self, names: list[str], what: str = "the graph", names_from: str = "the data") -> Graph:
        """Return the same graph with its nodes in the order of `names`, where any new name is a node with no edge.

        A node that is not in `names` is an error, whose message calls the two sides `what` and `names_from`.
        """
        index = {name: position for position, name in enumerate(names)}
        if missing := [name for name in self.names if name not in index]:
            raise UsageError(f"{what} names nodes that {names_from} lacks: {some(missing)}")
        positions, matrices = [index[name] for name in self.names], self.matrices()
        for key, matrix in matrices.items():
            matrices[key] = np.zeros((len(names), len(names)), matrix.dtype)
            matrices[key][np.ix_(positions, positions)] = matrix
        return Graph(names, **matrices, promised=self.promised)

    def reversed(self) -> Graph:
        """Return the graph with every edge turned round."""
        return replace(self, **{key: matrix.T for key, matrix in self.matrices().items()})

    def projected(self, names: list[str], confounders: bool = False) -> Graph:
        """Return the graph on these nodes alone. A directed path through the others becomes an edge.

        With `confounders`, two unjoined nodes that have a common cause among the others get a bidirected edge.
        """
        index = {name: position for position, name in enumerate(self.names)}
        kept, hidden = [index[name] for name in names], ~np.isin(self.names, names)
        causes = ((self.marks == Mark.ARROW) & (self.marks.T == Mark.TAIL)) | (self.marks == Mark.BOTH)
        paths, marks = paths_through(causes, np.flatnonzero(hidden).tolist()), self.marks
        if confounders:
            # Column j has j and its hidden causes. Two nodes are confounded if those share one, or are joined by <->.
            origins = (np.diag(~hidden) | (paths & hidden[:, None])).astype(np.float32)
            confounded = origins.T @ (self.bidirected | np.diag(hidden)) @ origins > 0
            marks = np.where(confounded & (marks == 0), Mark.ARROW, marks)
        marks = np.select([paths & paths.T, paths, paths.T], [Mark.BOTH, Mark.ARROW, Mark.TAIL], marks)
        np.fill_diagonal(marks, 0)
        return Graph.from_marks(names, marks[np.ix_(kept, kept)])

    def rows(self) -> list[list[Any]]:
        """Return a header, then a row for each edge, strongest first. A pair joined both ways is listed both ways."""
        i, j = np.nonzero(self.adjacency)
        columns: dict[str, list[Any]] = {"source": [self.names[k] for k in i], "target": [self.names[k] for k in j]}
        reverse = None if self.frequency is None else self.frequency.T
        for name, matrix in {"weight": self.weights, "frequency": self.frequency, "reverse_frequency": reverse}.items():
            if matrix is not None:
                columns[name] = [float(f"{value:.6g}") for value in matrix[i, j]]
        # Without marks, a weight of zero would read as no edge.
        if self.marked_edges() or (self.weights is not None and not self.weights[i, j].all()):
            columns["marks"] = list(map(self.symbol, i, j))
        if self.probability is not None:
            columns["probability"] = rounded(self.probability[i, j]).tolist()
            columns["reverse_probability"] = rounded(self.probability[j, i]).tolist()
        edges = list(map(list, zip(*columns.values())))
        edges.sort(key=lambda edge: ([-abs(value) for value in edge if isinstance(value, float)], edge[:2]))
        return [list(columns), *edges]

    def to_pandas(self) -> pandas.DataFrame:
        """Return the edge list of `rows` as a DataFrame."""
        import pandas

        header, *edges = self.rows()
        return pandas.DataFrame(edges, columns=header)

    def to_networkx(self) -> networkx.DiGraph:
        """Return a networkx graph whose edges have the columns of `rows` as attributes."""
        import networkx

        header, *edges = self.rows()
        graph = networkx.DiGraph()
        graph.add_nodes_from(self.names)
        graph.add_edges_from((source, target, dict(zip(header[2:], rest))) for source, target, *rest in edges)
        return graph


def plain_marks(adjacency: np.ndarray) -> np.ndarray:
    """Return the marks of a graph whose edges are all directed or undirected."""
    joined, directed = adjacency | adjacency.T, adjacency & ~adjacency.T
    return np.where(directed, np.int8(Mark.ARROW), joined * np.int8(Mark.TAIL))


def rounded(probability: np.ndarray, decimals: int = 3) -> np.ndarray:
    """Return probabilities rounded for printing. One that is below 1 stays below 1."""
    ceiling = np.where(probability < 1, 1 - 10.0**-decimals, 1)
    return np.minimum(probability, ceiling).round(decimals)


def numbered(d: int) -> list[str]:
    """Return x0, x1 and so on, the names of d columns that have none."""
    return [f"x{j}" for j in range(d)]
