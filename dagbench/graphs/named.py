"""Graphs whose nodes have names, and scoring them by name."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from dagbench.errors import UsageError
from dagbench.graphs.metrics import score

if TYPE_CHECKING:
    import networkx
    import pandas


@dataclass(frozen=True)
class Graph:
    """`adjacency[i, j]` is the edge from `names[i]` to `names[j]`; a pair joined both ways is undirected."""

    names: list[str]
    adjacency: np.ndarray  # (d, d) Boolean
    weights: np.ndarray | None = None  # (d, d) edge strengths, pruned edges' too
    frequency: np.ndarray | None = None  # (d, d) share of bootstrap resamples that have each edge
    lists_all_nodes: bool = True  # an edge list leaves out the nodes that have no edge

    def __post_init__(self) -> None:
        if loops := [name for name, loop in zip(self.names, self.adjacency.diagonal()) if loop]:
            raise UsageError(f"the graph has self-loops, at {', '.join(loops)}")

    def over(self, names: list[str], what: str = "the graph", other: str = "the data") -> "Graph":
        """The same edges between `names`, in that order."""
        index = {name: position for position, name in enumerate(names)}
        if strangers := [name for name in self.names if name not in index]:
            raise UsageError(f"{what} names nodes that {other} lacks: {', '.join(strangers[:10])}")
        place = np.ix_(*[[index[name] for name in self.names]] * 2)

        def placed(matrix: np.ndarray) -> np.ndarray:
            result = np.zeros((len(names), len(names)), matrix.dtype)
            result[place] = matrix
            return result

        return Graph(names, placed(self.adjacency), None if self.weights is None else placed(self.weights))

    def rows(self) -> list[list[Any]]:
        """A header, then each edge, strongest first. An undirected edge is listed both ways."""
        extras = {"weight": self.weights, "frequency": self.frequency}
        columns = {name: matrix for name, matrix in extras.items() if matrix is not None}
        edges = [
            [self.names[i], self.names[j], *(float(f"{matrix[i, j]:.6g}") for matrix in columns.values())]
            for i, j in np.argwhere(self.adjacency)
        ]
        edges.sort(key=lambda edge: ([-abs(value) for value in edge[2:]], edge[:2]))
        return [["source", "target", *columns], *edges]

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        header, *edges = self.rows()
        return pandas.DataFrame(edges, columns=header)

    def to_networkx(self) -> "networkx.DiGraph":
        import networkx

        header, *edges = self.rows()
        graph = networkx.DiGraph()
        graph.add_nodes_from(self.names)
        graph.add_edges_from((source, target, dict(zip(header[2:], rest))) for source, target, *rest in edges)
        return graph


def numbered(d: int) -> list[str]:
    """The names of columns that have none."""
    return [f"x{j}" for j in range(d)]


def score_named(truth: Graph, estimate: Graph) -> dict[str, Any]:
    names = truth.names
    if not truth.lists_all_nodes:
        if names and estimate.names and not set(names) & set(estimate.names):
            raise UsageError(f"the graphs share no node: one has {names[0]}, the other {estimate.names[0]}")
        names = list(dict.fromkeys(names + estimate.names))
        spellings: dict[str, str] = {}
        for name in names:
            if (first := spellings.setdefault(name.casefold(), name)) in truth.names and name not in truth.names:
                raise UsageError(f"the truth has {first} and the estimate {name}; spell them alike")
    names = names or numbered(2)  # two empty edge lists: any nodes will do
    estimate = estimate.over(names, "the estimate", "the truth")
    return score(truth.over(names).adjacency, estimate.adjacency, estimate.weights)
