"""Published data sets. Their samples are fixed, so a seed varies only the method and any subset of the rows."""

import warnings
from abc import abstractmethod
from dataclasses import replace
from itertools import chain
from pathlib import PurePosixPath
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from dagbench.data.dataset import Dataset, Scale, data_rng
from dagbench.data.origins import Origin
from dagbench.data.samples import Samples
from dagbench.errors import UsageError, unknown
from dagbench.graphs.graph import Graph
from dagbench.settings import Settings

# The addresses here are not in YAML, where they would be part of these sets' identities.
ARCHIVE_URL = "https://raw.githubusercontent.com/kurowasan/GraN-DAG/d86ab59325730d742d67b4a1c964bde5145a9b9c/data/"
SACHS_ORIGIN = Origin(package="cdt==0.6.0", address="cdt/data/resources/", folder="sachs")
SACHS_FILE = {"cyto_full_data.csv": "fc331dcd0bc1d8765986b88cd1d23dd5a3f52e4ffc299fdf96de9d522ddf01aa"}
SACHS_NAMES = ["Raf", "Mek", "Plcg", "PIP2", "PIP3", "Erk", "Akt", "PKA", "PKC", "P38", "Jnk"]
SACHS_BLOCKS = [853, 902, 911, 723, 810, 799, 848, 913, 707]  # the rows of each condition, in the file's order
SACHS_CHILDREN = {
    "Raf": ["Mek"],
    "Mek": ["Erk"],
    "Erk": ["Akt"],
    "Plcg": ["PIP2", "PIP3"],
    "PIP3": ["PIP2"],
    "PKC": ["Raf", "Mek", "PKA", "P38", "Jnk"],
    "PKA": ["Raf", "Mek", "Erk", "Akt", "P38", "Jnk"],
}


class Published(Settings):
    samples: int | None = Field(default=None, ge=3)  # the most rows to take, or None for all
    missing: Literal["keep", "drop"] = "keep"  # the rows that have a missing cell

    @abstractmethod
    def read(self, download: bool) -> Dataset:
        """Return the data set. Files that the cache lacks are downloaded if `download` is true, and else refused."""

    def __call__(self, seed: int, scale: Scale = "raw", download: bool = True) -> Dataset:
        """Return the data set. If it has more than `samples` rows, the seed chooses some, which keep their order."""
        dataset = self.read(download)
        if self.missing == "drop":
            dataset = dataset.rows(~np.isnan(dataset.samples.X).any(1))
        if self.samples:
            dataset = dataset.rows(np.sort(data_rng(seed).permutation(len(dataset.samples.X))[: self.samples]))
        return dataset.scaled(scale)


class Sachs(Published):
    """The 853 observational rows of Sachs et al. (Science, 2005), with the 17-edge consensus graph."""

    def read(self, download: bool, rows: int = 853) -> Dataset:
        X = np.loadtxt(SACHS_ORIGIN.fetch(SACHS_FILE)[0], delimiter=",", skiprows=1, max_rows=rows)
        edges = [(parent, child) for parent, children in SACHS_CHILDREN.items() for child in children]
        return Dataset(Samples.of(X, SACHS_NAMES), graph_from(edges, SACHS_NAMES))


class SachsBlock(Published):
    """The rows of one of the nine conditions of the Sachs data, with the consensus graph. The first is `Sachs`."""

    block: int = Field(ge=1, le=len(SACHS_BLOCKS))

    def read(self, download: bool) -> Dataset:
        ends = np.cumsum([0, *SACHS_BLOCKS]).tolist()
        return Sachs().read(download, ends[self.block]).rows(np.arange(ends[self.block - 1], ends[self.block]))


class Condition(Settings):
    rows: PositiveInt
    targets: list[str]


class SachsConditions(Published):
    """The logarithms of the Sachs data under several conditions, which are the first blocks of rows in the file."""

    conditions: list[Condition] = Field(min_length=1)

    def read(self, download: bool) -> Dataset:
        sizes = [condition.rows for condition in self.conditions]
        dataset = Sachs().read(download, sum(sizes))
        samples = replace(
            dataset.samples,
            X=np.log(dataset.samples.X),
            environment=np.repeat(np.arange(len(sizes)), sizes),
            targets=[sorted(map(SACHS_NAMES.index, condition.targets)) for condition in self.conditions],
        )
        return replace(dataset, samples=samples)


class Archive(Settings):
    """A zip file of the GraN-DAG authors (Lachapelle et al., ICLR 2020), with dataK.npy and DAGK.npy."""

    file: str
    sha256: str
    sets: PositiveInt

    def read(self, instance: int, download: bool = True) -> Dataset:
        """Return the archive's data set with this number, counted from 1."""
        if not 1 <= instance <= self.sets:
            raise UsageError(f"data.instance={instance}: the choices are 1..{self.sets}")
        [path] = Origin(address=ARCHIVE_URL).fetch({self.file: self.sha256}, download)
        with np.load(path) as archive, warnings.catch_warnings(action="ignore"):  # NumPy warns of Python 2's files
            members = {PurePosixPath(name).name: name for name in archive.files}
            return Dataset.of(
                archive[members[f"data{instance}"]].astype(float), archive[members[f"DAG{instance}"]] != 0
            )


class Syntren(Published):
    instance: int
    archive: Archive

    def read(self, download: bool) -> Dataset:
        return self.archive.read(self.instance, download)


class GranDagGP(Published):
    instance: int
    nodes: int
    degree: float
    archives: dict[str, dict]

    def read(self, download: bool) -> Dataset:
        name = f"nodes={self.nodes} degree={self.degree:g}"
        if name not in self.archives:
            raise unknown("archive", name, self.archives)
        return Archive(**self.archives[name]).read(self.instance, download)


def graph_from(edges: list[tuple[str, str]], names: list[str]) -> Graph:
    """Return the graph of these edges over `names`. A directed path through other nodes becomes an edge."""
    place = {name: j for j, name in enumerate(dict.fromkeys(chain(names, *edges)))}
    adjacency = np.zeros((len(place), len(place)), dtype=bool)
    for source, target in edges:
        adjacency[place[source], place[target]] = True
    return Graph(list(place), adjacency).projected(names)
