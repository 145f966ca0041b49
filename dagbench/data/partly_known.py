"""Collections of published tables whose graphs are known only in part: some edges, or the tiers of the columns."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pydantic import Field

from dagbench.data.dataset import Dataset
from dagbench.data.measured import PinnedFile
from dagbench.data.origins import Origin
from dagbench.data.published import Published
from dagbench.data.samples import ColumnKind, Samples
from dagbench.errors import UsageError, unknown
from dagbench.graphs.partial_graph import PartialGraph

OTHERS = "*"  # in a tier, every column that no tier names


class Table(PinnedFile):
    """A file of samples, with the kinds of its columns. Those in neither list are continuous."""

    categorical: list[str] = Field(default_factory=list)
    discrete: list[str] = Field(default_factory=list)

    def samples_of(self, frame: pd.DataFrame) -> Samples:
        """Return a DataFrame as samples. Categories are numbered in sorted order, and missing cells stay NaN."""
        codes = {name: frame[name].astype("category").cat.codes.replace(-1, np.nan) for name in self.categorical}
        kinds: list[ColumnKind] = [
            "categorical" if name in self.categorical else "discrete" if name in self.discrete else "continuous"
            for name in frame
        ]
        return replace(Samples.of(frame.assign(**codes).to_numpy(float), list(frame)), kinds=kinds)


class TableWithEdges(Table):
    """A table of numbers without a header, and a matrix in which 1 is a known edge and 0 is unknown."""

    names: list[str]
    truth: PinnedFile

    def read(self, origin: Origin, download: bool) -> Dataset:
        table, matrix = origin.fetch({file.path: file.sha256 for file in (self, self.truth)}, download)
        samples = self.samples_of(pd.DataFrame(np.loadtxt(table), columns=self.names))
        return Dataset(samples, PartialGraph.from_edges(self.names, np.loadtxt(matrix) == 1))


class TableWithTiers(Table):
    """A table in Tetrad's form, with a header, tabs and `*` for a missing cell, and the tiers of its columns."""

    tiers: list[list[str]]  # earliest first
    left_out: list[str] = Field(default_factory=list)

    def read(self, origin: Origin, download: bool) -> Dataset:
        [path] = origin.fetch({self.path: self.sha256}, download)
        frame = pd.read_csv(path, sep="\t", na_values="*", keep_default_na=False).drop(columns=self.left_out)
        names, in_tiers = list(frame), {name for tier in self.tiers for name in tier}
        if strangers := in_tiers - {*names, OTHERS}:
            raise UsageError(f"these names in the tiers are not columns: {', '.join(sorted(strangers))}")
        others = [name for name in names if name not in in_tiers]
        tiers = [tier + others if OTHERS in tier else tier for tier in self.tiers]
        return Dataset(self.samples_of(frame), PartialGraph.from_tiers(names, tiers))


class PartlyKnown(Published):
    """One of several tables from the same origin, chosen by its name."""

    origin: Origin
    table: str
    tables: dict[str, TableWithEdges | TableWithTiers]

    def read(self, download: bool) -> Dataset:
        if self.table not in self.tables:
            raise unknown("table", self.table, self.tables)
        return self.tables[self.table].read(self.origin, download)
