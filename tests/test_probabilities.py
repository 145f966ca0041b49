"""Edge probabilities, from a method's estimate to the files that hold them."""

import numpy as np
import pytest
from helpers import graph, write_method

from dagbench.data.samples import Samples
from dagbench.errors import UsageError
from dagbench.files.graph_input import read_graph
from dagbench.files.graph_reading import GraphReading
from dagbench.files.writing import FORMATS, write_graph
from dagbench.fitting.finishing import finish
from dagbench.fitting.method import Estimate
from dagbench.graphs.graph import Graph

PROBABILITY = np.array([[0, 0.61234, 0], [0.3, 0, 0.99996], [0, 0.00004, 0]])
WEIGHTS = np.array([[0, 0.2, 0], [0.2, 0, 0.7], [0, 0, 0]])
FOUND = Graph(list("ABC"), graph("AB", "BA", "BC"), WEIGHTS, probability=PROBABILITY)
SAMPLES = Samples.of(np.zeros((5, 3)), list("ABC"))


@pytest.mark.parametrize("output", ["dag", "cpdag"])
def test_the_graph_keeps_the_estimates_probabilities(output):
    estimate = Estimate(graph("AB", "BC"), probability=PROBABILITY, undecided=graph("AB", "BA"))
    found = finish(estimate, SAMPLES, None, output)
    assert found == FOUND
    assert found.over(list("CBA")).probability[1, 0] == found.reversed().probability[2, 1] == 0.99996


@pytest.mark.parametrize(
    ("probability", "fault"),
    [
        (np.zeros((2, 2)), "shape"),
        (PROBABILITY * np.nan, "NaN"),
        (-PROBABILITY, "outside"),
        (FOUND.adjacency * 0.6, "sum"),
    ],
)
def test_faulty_probabilities_fail_the_fit(probability, fault):
    with pytest.raises(ValueError, match=fault):
        finish(Estimate(graph("AB"), probability=probability), SAMPLES, None, "dag")


def test_probabilities_are_rounded_but_never_up_to_one():
    assert FOUND.rows() == [
        ["source", "target", "weight", "probability", "reverse_probability"],
        ["B", "C", 0.7, 0.999, 0],
        ["A", "B", 0.2, 0.612, 0.3],
        ["B", "A", 0.2, 0.3, 0.612],
    ]
    assert FOUND.to_networkx().edges["B", "A"]["reverse_probability"] == 0.612


def test_probabilities_follow_all_other_columns():
    certain = Graph(list("ABC"), graph("AB"), np.zeros((3, 3)), np.zeros((3, 3)), probability=graph("AB") * 1.0)
    header, row = certain.rows()
    assert header[2:] == ["weight", "frequency", "reverse_frequency", "marks", "probability", "reverse_probability"]
    assert row[-2:] == [1, 0]


@pytest.mark.parametrize("weights", [WEIGHTS, None, 0 * WEIGHTS])
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_file_reads_back_with_its_probabilities(tmp_path, capsys, suffix, weights):
    write_graph(Graph(FOUND.names, FOUND.adjacency, weights, probability=PROBABILITY), path := tmp_path / f"g{suffix}")
    back = read_graph(path).over(FOUND.names)
    assert back == FOUND
    if suffix in (".csv", ".graphml", ".gml", ".dot"):
        assert back.probability.tolist() == [[0, 0.612, 0], [0.3, 0, 0.999], [0, 0, 0]]
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("names", [["target", "weight", "probability"], ["1", "2", "3"], ["0.5", "1.5", "-2"]])
@pytest.mark.parametrize("edges", range(1, 7))
def test_a_short_edge_list_is_not_taken_for_a_matrix(tmp_path, names, edges):
    adjacency = graph(*["AB", "BC", "CA", "BA", "CB", "AC"][:edges])
    write_graph(written := Graph(names, adjacency, adjacency / 2, probability=adjacency / 3), tmp_path / "g.csv")
    assert read_graph(tmp_path / "g.csv").over(names) == written


def test_a_frame_reads_back_and_its_probabilities_can_choose_the_edges():
    assert read_graph(FOUND.to_pandas()).rows() == FOUND.rows()
    sure = read_graph(FOUND.to_pandas(), GraphReading(weight="probability", threshold=0.9))
    assert sure == Graph(FOUND.names, graph("BC"))


def test_one_column_of_probabilities_may_rank_candidates():
    with pytest.raises(UsageError, match="probability may say which rows are edges"):
        read_graph(FOUND.to_pandas()[["source", "target", "probability"]])


def test_dot_draws_doubt(tmp_path):
    import pydot

    write_graph(Graph(FOUND.names, FOUND.adjacency, probability=PROBABILITY * [[1], [0.6], [1]]), tmp_path / "g.dot")
    undirected, _, arrow = pydot.graph_from_dot_file(tmp_path / "g.dot")[0].get_edges()
    assert (undirected.get("style"), arrow.get("style")) == ("dashed", None)
    assert float(undirected.get("penwidth")) > float(arrow.get("penwidth"))  # 0.79 and 0.6


@pytest.mark.slow
def test_a_users_method_gives_probabilities(cli, tmp_path):
    source = """import dagbench
def fit(X):
    edge = np.outer(X[0] == X[0].min(), X[0] == X[0].max())
    return dagbench.Graph(["x0", "x1"], edge, probability=0.7 * edge + 0.1 * edge.T)
"""
    write_method(tmp_path / "mine", "mine", source)
    (tmp_path / "t.csv").write_text("a,b\n1.5,9.1\n2.1,3.3\n7.2,4.1\n3.3,1.2\n5.9,6.4\n")
    _, output, errors = cli("discover", "--config-dir", "mine", "t.csv", "method=mine")
    assert output.split() == ["source,target,probability,reverse_probability", "a,b,0.7,0.1"], errors
