"""Published tables that a YAML file describes in full: their files, their environments and their true graph."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import networkx
import numpy as np
import pandas as pd
from pydantic import Field

from dagbench.data.dataset import Dataset
from dagbench.data.origins import Checksum, Origin
from dagbench.data.published import Published, graph_from
from dagbench.data.samples import Samples
from dagbench.errors import UsageError, unknown
from dagbench.settings import Settings


class PinnedFile(Settings):
    path: str
    sha256: Checksum


class Environment(PinnedFile):
    targets: list[str] | None = Field(default_factory=list)  # None if they are unknown

    def targets_among(self, names: list[str]) -> list[int] | None:
        """Return the targets' positions in `names`, or None (unknown) if one is left out: it may affect any column."""
        if self.targets is None or not set(self.targets) <= set(names):
            return None
        return [j for j, name in enumerate(names) if name in self.targets]


class Measured(Published):
    origin: Origin
    tables: list[Environment] = Field(min_length=1)  # CSV files of numbers, with a header
    truth: PinnedFile  # a CSV file of source and target, or networkx's adjacency JSON
    columns: list[str] | None = Field(None, min_length=2)  # None for all of them

    def read(self, download: bool) -> Dataset:
        """Return the tables' rows, each table as one environment, with the true graph over the chosen columns."""
        checksums = {file.path: file.sha256 for file in (self.truth, *self.tables)}
        paths = dict(zip(checksums, self.origin.fetch(checksums, download)))
        header = list(read_csv(paths[self.tables[0].path], nrows=0))
        names = self.chosen_columns(header)
        blocks = [read_csv(paths[table.path], usecols=names, dtype=float)[names] for table in self.tables]
        if unknown_targets := {name for table in self.tables for name in table.targets or []} - set(header):
            raise UsageError(f"these targets are not columns: {', '.join(sorted(unknown_targets))}")
        samples = replace(
            Samples.of(np.vstack(blocks), names),
            environment=np.repeat(np.arange(len(blocks)), [len(block) for block in blocks]),
            targets=[table.targets_among(names) for table in self.tables],
        )
        return Dataset(samples, graph_from(read_edges(paths[self.truth.path]), names)).shuffled()

    def chosen_columns(self, header: list[str]) -> list[str]:
        return list(dict.fromkeys(self.columns or header))


class AssemblyLine(Measured):
    station: int | None = Field(ge=1, le=5)  # None for the whole line

    def chosen_columns(self, header: list[str]) -> list[str]:
        prefix = f"Station{self.station}_" if self.station else ""
        return [name for name in super().chosen_columns(header) if name.startswith(prefix)]


class SingleExperiment(Measured):
    """The one table that acted on `actuator`, as observational rows. Shifting a root leaves the graph as it is."""

    actuator: str
    actuators: list[str]

    def read(self, download: bool) -> Dataset:
        if self.actuator not in self.actuators:
            raise unknown("actuator", self.actuator, self.actuators)
        tables = [Environment(path=t.path, sha256=t.sha256) for t in self.tables if t.targets == [self.actuator]]
        return Measured(origin=self.origin, tables=tables, truth=self.truth, columns=self.columns).read(download)


def read_csv(path: Path, **options: Any) -> pd.DataFrame:
    """Return `pandas.read_csv` of a file, with no text taken for a missing value."""
    try:
        return pd.read_csv(path, na_filter=False, **options)
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from error


def read_edges(path: Path) -> list[tuple[str, str]]:
    """Return the (source, target) pairs in a CSV file with those columns, or in networkx's adjacency JSON."""
    try:
        if path.suffix == ".json":
            return list(networkx.adjacency_graph(json.loads(path.read_bytes()), True, False).edges())
        return list(map(tuple, read_csv(path, dtype=str)[["source", "target"]].values))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{path} is neither a CSV file of source,target nor networkx's adjacency JSON") from error
