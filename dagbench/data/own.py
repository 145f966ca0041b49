"""Users' data: a table with its true graph, or a generator in their own file."""

import numpy as np

from dagbench.data.dataset import Dataset, Scale, check_samples
from dagbench.data.samples import Reading
from dagbench.errors import UsageError
from dagbench.graphs.files import read_graph
from dagbench.graphs.named import Graph, numbered
from dagbench.user_code import UserFunction


class File(Reading):
    path: str
    truth: str

    def __call__(self, seed: int, scale: Scale = "raw") -> Dataset:
        table = self.table(self.path)
        X, names = self.samples(table)
        everything, truth = list(table.columns), read_graph(self.truth, self.encoding)
        if truth.names == numbered(len(everything)) and set(truth.names) != set(everything):
            truth = Graph(everything, truth.adjacency)  # a bare matrix has only positions to go by
        if truth.lists_all_nodes and (extra := [name for name in names if name not in truth.names]):
            raise UsageError(f"the data have columns that the truth lacks: {', '.join(extra[:10])}; see data.exclude")
        kept = [everything.index(name) for name in names]
        return Dataset(X, truth.over(everything, "the truth").adjacency[np.ix_(kept, kept)], names).scaled(scale)


class Generator(UserFunction):
    def __call__(self, seed: int, scale: Scale = "raw") -> Dataset:
        np.random.seed(seed)  # in case it draws from the global generator
        result = self.call(seed=seed)
        try:
            X, truth = (np.asarray(part, dtype=float) for part in result)
            _, d = X.shape
        except (TypeError, ValueError) as error:
            raise UsageError(f"{self.function} must return (n, d) samples and a (d, d) graph") from error
        if truth.shape != (d, d) or not np.isfinite(truth).all():
            raise UsageError(f"{self.function} returned {d} columns, so its graph must be {d} x {d} finite numbers")
        graph = Graph(numbered(d), truth != 0)
        check_samples(X, graph.names)
        return Dataset(X, graph.adjacency, graph.names).scaled(scale)
