"""The picture of a graph, measured on what is drawn."""

import io
import pathlib
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import pytest
from helpers import graph, random_dag
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.patches import Circle, FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.transforms import Bbox

from dagbench.files.picture import draw_graph, graph_figure, lay_out, picture
from dagbench.graphs.dag import cpdag
from dagbench.graphs.graph import Graph

AWKWARD = ["x", "Systolic blood pressure at the first visit (mmHg) ", "$x^$", "größe\n", "W" * 40, "a_b%"]


class Drawn(NamedTuple):
    axes: Axes
    labels: list[Bbox]  # the names in their order, then all other text
    lines: list[PathPatch]
    heads: list[Polygon]


def measured(axes):
    lines, heads = ([patch for patch in axes.patches if type(patch) is kind] for kind in (PathPatch, Polygon))
    return Drawn(axes, [text.get_window_extent() for text in axes.texts], lines, heads)


def drawn(shown, tiers=()):
    return measured(graph_figure(shown, tiers).axes[0])


def pieces(patch):
    """Its outline in pixels, as unbroken paths of short straight steps."""
    return list(map(Path, patch.get_path().to_polygons(patch.get_transform(), closed_only=False)))


def nearest(labels, point):
    return int(np.argmin([np.hypot(*(point - np.clip(point, box.min, box.max))) for box in labels]))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_nothing_touches_a_label_and_every_edge_joins_its_own_nodes(seed):
    rng, d = np.random.default_rng(seed), [5, 20, 8, 20, 60, 12][seed % 6]
    names = [f"{rng.choice(AWKWARD) if seed % 3 else ''}{j}" for j in range(d)]
    adjacency = cpdag(random_dag(rng, d, 3 / d)) if seed % 4 else (rng.random((d, d)) < 2 / d) & ~np.eye(d, dtype=bool)
    tiers = [list(tier) for tier in np.array_split(names[1:], 3)] if seed > 5 else []  # edges may run against them
    shown = Graph(names, adjacency, frequency=rng.random((d, d)) if seed % 2 else None)
    assert_is_legible(drawn(shown, tiers), adjacency)


@pytest.mark.parametrize("seed", range(4))
def test_panels_share_their_positions_and_each_shows_its_own_edges(seed):
    rng, names = np.random.default_rng(seed), [f"x{j}" for j in range(10)]
    graphs = [Graph(names, random_dag(rng, 10, density)) for density in (0.2 * seed, 0.3, 0.6)]
    positions, places = lay_out(graphs, aspect=1), []
    for shown in graphs:
        axes = FigureCanvasAgg(Figure((3, 3), 400)).figure.add_axes((0, 0, 1, 1))
        draw_graph(axes, shown, positions, np.where(graphs[0].adjacency, "blue", "red"))
        assert_is_legible(panel := measured(axes), shown.adjacency)
        assert all(axes.bbox.contains(*corner) for label in panel.labels for corner in label.corners())
        blue = sum(line.get_edgecolor() == to_rgba("blue") for line in panel.lines)
        assert blue == (shown.adjacency & graphs[0].adjacency).sum()
        places.append([label.bounds for label in panel.labels])
    assert places[0] == places[1] == places[2]


def assert_is_legible(shown, adjacency):
    (axes, labels, lines, heads), d = shown, len(adjacency)
    boxes = [patch.get_window_extent() for patch in axes.patches if type(patch) is FancyBboxPatch]
    assert not any(a.overlaps(b) for a, b in combinations(labels, 2))
    for piece in (piece for patch in lines + heads for piece in pieces(patch)):
        assert not any(piece.intersects_bbox(label, filled=False) for label in labels)
    ends = [{nearest(boxes, pieces(line)[end].vertices[end]) for end in (0, -1)} for line in lines]
    assert sorted(map(sorted, ends)) == np.argwhere(np.triu(adjacency | adjacency.T)).tolist()
    pointed_at = [nearest(boxes, pieces(head)[0].vertices[0]) for head in heads]
    assert np.bincount(pointed_at, minlength=d).tolist() == (adjacency & ~adjacency.T).sum(0).tolist()


@pytest.mark.parametrize("name", ["n", "a name that is long enough to turn the picture on its side"])
def test_tiers_are_in_order_whatever_the_edges(name):
    names = [f"{name}{j}" for j in range(15)]
    tiers = [[14, 3], [0, 1, 2, 4, 5, 6, 7, 8], [9]]
    adjacency = np.zeros((15, 15), dtype=bool)
    adjacency[[9, 10, 0], [10, 14, 1]] = True  # a path from the last tier to the first
    labels = drawn(Graph(names, adjacency), [[names[j] for j in tier] for tier in tiers]).labels
    steps = [(labels[a], labels[b]) for earlier, later in pairwise(tiers) for a in earlier for b in later]
    assert all(a.y0 > b.y1 for a, b in steps) or all(a.x1 < b.x0 for a, b in steps)


def test_an_undirected_edge_looks_different_and_each_edge_has_its_frequency():
    frequency = np.array([[0, 0.35, 0], [0.6, 0, 0.97], [0, 0.99, 0]])
    axes, labels, (undirected, directed), heads = drawn(Graph(list("ABC"), graph("AB", "BA", "BC"), None, frequency))
    assert undirected.get_edgecolor() != directed.get_edgecolor()
    assert undirected.get_linestyle() != directed.get_linestyle()
    assert len(heads) == 1
    gaps = [nearest(labels, pieces(line)[0].vertices[-1]) for line in (undirected, directed)]
    assert [axes.texts[k].get_text() for k in gaps] == ["60%", "97%\nreverse 99%"]
    assert "direction not decided" in [text.get_text() for text in axes.get_legend().texts]


def test_an_arrow_that_is_seldom_reversed_has_one_frequency():
    axes = drawn(Graph(list("AB"), graph("AB", nodes="AB"), frequency=np.array([[0, 0.998], [0.2, 0]]))).axes
    assert axes.texts[-1].get_text() == "99%"


def test_each_edge_shows_the_probability_of_what_is_drawn():
    probability = np.zeros((4, 4))
    probability[[0, 1, 1, 2, 2], [1, 0, 2, 1, 3]] = 0.5, 0.4999, 0.6, 0.39, 0.899
    adjacency = graph("AB", "BA", "BC", "CD", nodes="ABCD")
    axes, labels, lines, _ = shown = drawn(Graph(list("ABCD"), adjacency, probability=probability))
    assert_is_legible(shown, adjacency)
    texts = [axes.texts[nearest(labels, pieces(line)[0].vertices[-1])].get_text() for line in lines]
    assert texts == ["0.99", "0.60", "0.89"]
    for look in (lambda line: line.get_edgecolor()[3], PathPatch.get_linewidth):
        assert look(lines[0]) > look(lines[2]) > look(lines[1])
    assert {"probability under 0.7", "direction not decided"} < {text.get_text() for text in axes.get_legend().texts}


@pytest.mark.slow
def test_a_dense_graph_can_be_read_on_a_screen():
    rng = np.random.default_rng(0)
    adjacency = random_dag(rng, 31, 0.3)
    dense = Graph([f"mean radius {j}" for j in range(31)], adjacency, probability=adjacency * rng.random((31, 31)))
    assert_is_legible(shown := drawn(dense), adjacency)
    font_pixels = 1920 * shown.axes.texts[0].get_fontsize() / (72 * shown.axes.figure.get_figwidth())
    assert font_pixels > 12
    assert max(imread(io.BytesIO(picture(dense, pathlib.Path("g.png"), []))).shape) < 3300


def test_the_marks_of_a_pag_are_drawn():
    pag = Graph.from_causal_learn(np.array([[0, 2, 0], [1, 0, 1], [0, 1, 0]]))  # x0 o-> x1 <-> x2
    axes, labels, _, heads = drawn(pag)
    assert sorted(nearest(labels, pieces(head)[0].vertices[0]) for head in heads) == [1, 1, 2]
    [circle] = [patch for patch in axes.patches if isinstance(patch, Circle)]
    assert nearest(labels, axes.transData.transform(circle.center)) == 0


def test_nodes_with_no_edges_are_not_strung_out_in_one_row():
    width, height = graph_figure(Graph([f"x{j}" for j in range(60)], np.zeros((60, 60)))).get_size_inches()
    assert 1 < width / height < 3
