"""Users' data: a table with its true graph, or a generator in their own file."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from dagbench.data.dataset import Dataset, Scale
from dagbench.data.samples import Samples
from dagbench.errors import UsageError, some
from dagbench.files.advice import Style
from dagbench.files.degenerate import check_shape, degenerate
from dagbench.files.frames import as_pandas
from dagbench.files.graph_input import read_graph
from dagbench.files.graph_reading import truth_reading
from dagbench.files.table_reader import TableReader, samples_of_frame
from dagbench.global_state import seeded
from dagbench.graphs.graph import Graph, numbered
from dagbench.graphs.matching import refuse_near_misses
from dagbench.specs.description import TABLE_TAGS, Tag
from dagbench.user.code import UserCode


class File(TableReader):
    """A user's table, with the file of its true graph."""

    style: Style = "data"
    path: str
    truth: str
    # As in `GraphReading`, which checks them
    truth_encoding: Any = None
    truth_sheet: Any = None
    truth_header: Any = None
    truth_decimal: Any = None
    truth_transpose: Any = None
    truth_coding: Any = None
    truth_weight: Any = None
    truth_threshold: Any = None
    truth_below: Any = None
    truth_exclude: Any = None

    def __call__(self, seed: int, scale: Scale = "raw", abilities: Collection[Tag] = TABLE_TAGS) -> Dataset:
        """Return the table's samples and their true graph, which are the same for every seed.

        The table is refused if a method with these `abilities` could not use it.
        """
        table = self.table(self.path)
        samples = self.samples(table, abilities)
        return Dataset(samples, self.true_graph(list(table.columns), samples.names)).scaled(scale)

    def true_graph(self, columns: list[str], chosen: list[str]) -> Graph:
        """Return the truth over the `chosen` columns. A path through others becomes an edge, and a common cause <->."""
        truth = read_graph(self.truth, truth_reading(dict(self), self.style), columns, whole=True)
        if truth.names == numbered(len(truth.names)) and not set(truth.names) <= set(columns):
            # A bare matrix has only positions to go by: those of all columns, or of the chosen ones.
            of_its_size = [names for names in (columns, chosen) if len(names) == len(truth.names)]
            truth = replace(truth, names=of_its_size[0]) if of_its_size else truth
        refuse_near_misses(columns, truth.names, "the table", "the truth")
        if truth.lists_all_nodes and (extra := [name for name in chosen if name not in truth.names]):
            raise UsageError(
                f"the data have columns that the truth lacks: {some(extra)}; give {self.advice(exclude=extra)}"
            )
        return truth.over(columns, "the truth").projected(chosen, confounders=True)


class Generator(UserCode):
    """A user's function from a seed to samples and their graph."""

    def __call__(self, seed: int, scale: Scale = "raw") -> Dataset:
        """Return the data of a seed. The function gets that very seed, so methods are given another."""
        with seeded(seed):
            result = self.call(seed=seed)
        return replace(self.dataset(result).scaled(scale), drawn_from_seed=True)

    def dataset(self, result: Any) -> Dataset:
        """Return what the function returned as a data set, and refuse it if it is not valid samples and a graph."""
        if isinstance(result, Dataset):
            return result
        name = self.function or self.own_class
        try:
            data, truth = result
            frame, truth = as_pandas(data), np.asarray(truth, dtype=float)
            samples = Samples.of(np.asarray(data, dtype=float)) if frame is None else samples_of_frame(frame)
        except UsageError as error:
            raise UsageError(f"in what {name} returned, {error}") from error
        except (TypeError, ValueError) as error:
            raise UsageError(f"{name} must return (n, d) samples and a (d, d) graph") from error
        n, d = samples.X.shape
        if truth.shape != (d, d) or not np.isfinite(truth).all():
            raise UsageError(f"{name} returned {d} columns, so its graph must be {d} x {d} finite numbers")
        check_shape(n, d)
        if not np.isfinite(samples.X).all():
            raise UsageError(f"{name} returned missing or infinite values")
        for fault, columns, _ in degenerate(samples.X):
            raise UsageError(f"in what {name} returned, {fault}: {some(samples.names[j] for j in columns)}")
        return Dataset(samples, Graph(samples.names, truth != 0))
