"""Sketching small graphs at given places, so that several can be compared side by side."""

from typing import TYPE_CHECKING

import numpy as np

from dagbench.graphs.dag import break_cycles, topological_order
from dagbench.graphs.graph import Graph

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def layered(adjacency: np.ndarray) -> np.ndarray:
    """(d, 2) places: causes above their effects, and each node near its parents."""
    dag = break_cycles(adjacency)
    depth, x = np.zeros(len(dag), dtype=int), np.zeros(len(dag))
    for j in topological_order(dag):
        depth[j] = depth[dag[:, j]].max(initial=-1) + 1
    for level in range(depth.max() + 1):
        row = sorted(np.flatnonzero(depth == level), key=lambda j: x[dag[:, j]].mean() if level else 0)
        x[row] = np.arange(len(row)) - (len(row) - 1) / 2
    return np.column_stack([x, -depth])


def draw(axes: Axes, graph: Graph, places: np.ndarray, colours: np.ndarray | None = None) -> None:
    """`colours` has one for each pair of nodes."""
    box = {"boxstyle": "round", "facecolor": "#eef2f7", "edgecolor": "#52606d"}
    labels = [
        axes.text(x, y, name, ha="center", va="center", bbox=box, fontsize=9, parse_math=False)
        for (x, y), name in zip(places, graph.names)
    ]
    for i, j in np.argwhere(graph.adjacency & ~np.tril(graph.adjacency.T)):
        arrow = {
            "arrowstyle": "<|-|>" if graph.symbol(i, j)[0] == "<" else "-" if graph.adjacency[j, i] else "-|>",
            "color": "#323f4b" if colours is None else colours[i, j],
            "connectionstyle": f"arc3,rad={0.25 * (abs(places[i, 1] - places[j, 1]) != 1)}",  # clear of other nodes
            "patchA": labels[i].get_bbox_patch(),
            "patchB": labels[j].get_bbox_patch(),
        }
        axes.annotate("", places[j], places[i], arrowprops=arrow)
    low, high = places.min(0) - 0.5, places.max(0) + 0.5
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    axes.set_axis_off()
