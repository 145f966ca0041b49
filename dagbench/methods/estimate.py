"""What a method returns, and how it declines."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass
class Estimate:
    """A graph, edge weights or both. The method's `prune` rule turns weights into the graph."""

    graph: np.ndarray | None = None  # (d, d) Boolean
    weights: np.ndarray | None = None  # (d, d), before any pruning
    trace: list[dict[str, Any]] = field(default_factory=list)  # an entry a subproblem
    notes: dict[str, Any] = field(default_factory=dict)  # how the fit went: `stop`, `steps`, ...
    model: Any = None  # a fitted model that can do more than give a graph; never recorded


def require_more_rows(X: np.ndarray) -> None:
    n, d = X.shape
    if n < d + 2:
        raise ValueError(f"this method needs at least {d + 2} rows for {d} columns, and there are {n}")
