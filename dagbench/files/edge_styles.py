"""How an edge looks when drawn. Colour and dashes give its kind, and opacity and width its probability."""

from typing import NamedTuple

import numpy as np

from dagbench.graphs.graph import Graph, rounded

MAX_LABELLED = 30  # with more edges than this, numbers on them would crowd out the names


class Stroke(NamedTuple):
    """The line of one kind of edge."""

    meaning: str
    colour: str
    dashes: str  # as matplotlib and Graphviz both name them


class Shade(NamedTuple):
    """The look of the edges whose probability is at least `lowest`."""

    lowest: float
    meaning: str
    opacity: float
    width: float  # in points


DIRECTED = Stroke("from cause to effect", "#1f2933", "solid")
UNDECIDED = Stroke("direction not decided", "#d55e00", "dashed")
STROKES = {"---": UNDECIDED, "o-o": UNDECIDED, "<->": Stroke("hidden common cause", "#0072b2", "dotted")}
SHADES = [Shade(0.9, "0.9 or more", 1, 2), Shade(0.7, "0.7 to 0.9", 0.62, 1.45), Shade(0, "under 0.7", 0.4, 1)]


def stroke_of(graph: Graph, i: int, j: int) -> Stroke:
    """Return the line of the edge between i and j."""
    return STROKES.get(graph.symbol(i, j), DIRECTED)


def drawn_probability(graph: Graph) -> np.ndarray | None:
    """Return the symmetric matrix of each edge's probability as drawn: of an arrow's direction, or else of either."""
    if graph.probability is None:
        return None
    listed = graph.probability * graph.adjacency
    return listed + listed.T


def shade_of(probability: float) -> Shade:
    """Return the look of an edge that has this probability."""
    return next(shade for shade in SHADES if probability >= shade.lowest)


def edge_labels(graph: Graph) -> dict[frozenset[int], str]:
    """Return the text on each pair's edge: its frequency, or else its probability. A large graph has none."""
    pairs = np.argwhere(graph.directed | np.triu(graph.adjacency)).tolist()
    if len(pairs) > MAX_LABELLED:
        return {}
    if graph.frequency is not None:
        frequency = rounded(graph.frequency, 2)
        return {
            frozenset((i, j)): percentages(frequency[i, j], frequency[j, i], graph.adjacency[j, i]) for i, j in pairs
        }
    if (probability := drawn_probability(graph)) is None:
        return {}
    hundredths = np.floor(100 * rounded(probability, 6) + 1e-9)  # rounded down, to agree with the line's shade
    return {frozenset((i, j)): f"{hundredths[i, j] / 100:.2f}" for i, j in pairs}


def percentages(frequency: float, reverse: float, runs_both_ways: bool) -> str:
    """Return an edge's frequency as text. An arrow also shows its reverse's, if that is at least half as large."""
    if runs_both_ways:
        return f"{max(frequency, reverse):.0%}"
    return f"{frequency:.0%}" + (f"\nreverse {reverse:.0%}" if reverse and reverse >= frequency / 2 else "")
