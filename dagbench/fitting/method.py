"""What a method is given, what it returns, and how it declines."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dagbench.data.samples import Samples
from dagbench.errors import Declined
from dagbench.runtime import Runtime
from dagbench.settings import Settings
from dagbench.specs.description import Tag


@dataclass
class Estimate:
    """A graph, edge weights or both. The method's `prune` rule turns weights into the graph."""

    graph: np.ndarray | None = None  # (d, d) Boolean
    weights: np.ndarray | None = None  # (d, d), before any pruning
    probability: np.ndarray | None = None  # (d, d) of each edge i -> j; [i, j] + [j, i] is at most 1
    marks: np.ndarray | None = None  # (d, d) as `Graph.marks`, in place of `graph`
    undecided: np.ndarray | None = None  # (d, d) Boolean, both ways: edges that are to be left undirected
    remarks: list[str] = field(default_factory=list)  # sentences for a user of `discover`, on what was done
    trace: list[dict[str, Any]] = field(default_factory=list)  # an entry a subproblem
    notes: dict[str, Any] = field(default_factory=dict)  # how the fit went: `stop`, `steps`, ...
    model: Any = None  # a fitted model that can do more than give a graph; never recorded


class Method(Settings):
    """A method defines `fit`. One that is tagged `batched` defines `fit_batch` instead."""

    def fit(self, samples: Samples, seed: int) -> Estimate:
        """Return the estimate for one set of samples."""
        raise NotImplementedError

    def fit_batch(self, batch: list[Samples], seeds: list[int], runtime: Runtime) -> list[Estimate]:
        """Return an estimate for each set of samples, all of which have one shape."""
        return [self.fit(samples, seed) for samples, seed in zip(batch, seeds)]

    def tags(self) -> set[Tag]:
        """Return the tags that its code shows it to have, beside those in its YAML."""
        return set()


def require_more_rows(X: Any) -> None:
    """Decline (n, d) samples that have too few rows for a regression on all the columns."""
    n, d = X.shape
    if n < d + 2:
        raise Declined(f"this method needs at least {d + 2} rows for {d} columns, and there are {n}")
