"""Scores against truths that are known only in part, and scores of probabilities, beside answers worked out by hand."""

import json
from dataclasses import replace

import invented
import numpy as np
import pytest
from helpers import graph, random_dag, write_method
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score, brier_score_loss

import dagbench
from dagbench.graphs.graph import Graph, numbered
from dagbench.graphs.graph_pair import GraphPair
from dagbench.graphs.metrics import score
from dagbench.graphs.partial_graph import PartialGraph
from dagbench.records.graphs import graph_fields, graph_of
from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.report.selection import NothingToShow

NAMES = list("ABCDE")
TIERS = PartialGraph.from_tiers(NAMES, [["A", "B"], ["C"], ["D"]])  # nothing is known of E
KNOWN_EDGES = PartialGraph.from_edges(NAMES, graph("AB", "AC", "AD", nodes=NAMES))


def of(*edges, **probabilities):
    """of("AB", AB=0.9) is A -> B, with that probability."""
    P = sum(p * graph(edge, nodes=NAMES) for edge, p in probabilities.items()) if probabilities else None
    return Graph(NAMES, graph(*edges, nodes=NAMES), probability=P)


def filled(scores):
    return {name: value for name, value in scores.items() if value is not None and name != "blank_reason"}


def stored(truth, estimate, method="any", seed=0):
    fields = json.loads(json.dumps(graph_fields(truth, estimate) | score(truth, estimate)))
    return invented.fits(method, [0], [seed], nodes=len(truth.names))[0] | fields


def test_tiers_score_only_the_edges_between_them():
    scores = score(TIERS, of("AC", "AD", "DB", "CD", "DC", "BA", "EA", "DE"))
    assert filled(scores) == {"nnz": 7, "right_arrows": 2, "wrong_arrows": 1, "open_edges": 1}
    assert "only in part" in scores["blank_reason"]


def test_an_edge_of_which_the_truth_says_nothing_is_no_error():
    edges = "AB", "CA", "AD", "DA"
    expected = {"tpr": 0.5, "right_arrows": 1, "wrong_arrows": 1, "open_edges": 1}
    assert filled(score(KNOWN_EDGES, of(*edges))) == expected | {"nnz": 3}
    assert filled(score(KNOWN_EDGES, of(*edges, "BC", "DE"))) == expected | {"nnz": 5}


def test_a_full_truth_orders_only_the_pairs_that_it_joins_by_an_arrow():
    scores = score(of("AB", "BC", "CD", "DE", "ED"), of("AB", "CB", "CD", "DC", "DE", "AC"))
    assert [scores[name] for name in ("right_arrows", "wrong_arrows", "open_edges")] == [1, 1, 1]
    assert (scores["brier"], scores["calibration_error"]) == (None, None)


def test_a_partial_truth_keeps_what_it_says_in_another_order():
    estimate, names = of("AC", "DB", "DA"), list("DAECB")
    assert score(TIERS.over(names), estimate.over(names)) == score(TIERS, estimate)


def test_the_listed_edges_are_the_rows_of_the_edge_list_that_are_more_likely_there_than_not():
    estimate = of("AB", "BC", "CB", "CD", "DE", AB=1.0, BC=0.45, CB=0.35, CD=0.3, DC=0.1, DE=0.9, AE=0.2)
    probability, is_true = GraphPair(truth := of("AB", "BC", "CD"), estimate).listed_edges()
    assert dict(zip(probability, is_true)) == {1.0: True, 0.45: True, 0.35: False, 0.9: False}
    assert score(truth, estimate)["calibration_error"] == pytest.approx((0.35 + 0.55 + 2 * (0.95 - 0.5)) / 4)


def test_probabilities_are_scored_only_where_the_truth_speaks():
    estimate = of("AB", "CA", "BC", AB=0.9, CA=0.7, BC=0.8)
    scores = score(KNOWN_EDGES, estimate)
    assert scores["brier"] == pytest.approx((0.1**2 + 0.7**2 + 1 + 1) / 6)
    assert scores["calibration_error"] == pytest.approx((0.1 + 0.7) / 2)
    scores = score(TIERS, estimate)
    assert (scores["brier"], scores["calibration_error"]) == (pytest.approx(0.7**2 / 5), None)


def test_the_scores_of_probabilities_agree_with_scikit_learn():
    rng, names, pairs = np.random.default_rng(0), numbered(30), ~np.eye(30, dtype=bool)
    truth, joined, forward = random_dag(rng, 30, 0.4), *np.triu(rng.random((2, 30, 30)), 1)
    P = joined * forward + (joined * (1 - forward)).T
    listed = P + P.T > 0.5
    scores = score(Graph(names, truth), Graph(names, listed, weights=rng.random((30, 30)), probability=P))
    assert scores["brier"] == pytest.approx(brier_score_loss(truth[pairs], P[pairs]))
    assert scores["auprc"] == pytest.approx(average_precision_score(truth[pairs], P[pairs]))
    observed, predicted = calibration_curve(truth[listed], P[listed], n_bins=5, strategy="uniform")
    counts, _ = np.histogram(P[listed], 5, (0, 1))
    assert scores["calibration_error"] == pytest.approx(np.average(abs(observed - predicted), weights=counts))


@pytest.mark.parametrize("truth", [TIERS, KNOWN_EDGES, PartialGraph.from_tiers(NAMES, []), of("AB")])
def test_a_record_gives_back_its_truth_and_its_probabilities(truth):
    estimate = of("AB", "CA", AB=0.912345, CA=0.7, DE=0.0009)
    record = Record.from_stored(stored(truth, estimate))
    assert record.probabilities == [[0, 1, 0.9123], [2, 0, 0.7]]
    assert score(graph_of(record, truth=True), graph_of(record)) == pytest.approx(score(truth, estimate), abs=1e-4)
    assert graph_of(replace(record, probabilities=None)).probability is None


def test_the_reliability_plot_pools_the_edges_of_a_method_s_fits(tmp_path):
    truth = of("AB", "BC")
    first, second = of("AB", "CD", AB=0.9, CD=0.7), of("AB", "BC", "DE", AB=1.0, BC=0.7, DE=0.8)
    fits = [stored(truth, first, "sure"), stored(truth, second, "sure", 1), stored(truth, of("AB"), "plain")]
    figure = dagbench.plot(invented.folder(fits, path=tmp_path), view="reliability")
    [_, curve], [counts] = (axes.lines for axes in figure.axes)
    assert np.allclose(curve.get_xydata(), [[0.7, 1 / 2], [0.9, 2 / 3]])
    assert counts.get_ydata().tolist() == [2, 3]
    assert curve.get_label() == "sure: error 0.220, 5 edges"
    assert "Left out: 1 fit with no probabilities" in figure.caption
    with pytest.raises(NothingToShow, match="probabilities"):
        dagbench.plot(tmp_path, view="reliability", method="plain")


def test_a_method_with_few_arrows_is_not_best_in_wrong_arrows(table):
    estimates = {"timid": of(), "good": of("AC", "AD", "DB"), "bad": of("AC", "AD", "DB", "DC")}
    invented.folder([stored(TIERS, estimate, name) for name, estimate in estimates.items()])
    (heading, row), _ = table("metric=wrong_arrows")
    assert [name for name, cell in zip(heading, row) if "**" in cell] == ["good"]


@pytest.mark.slow
def test_run_stores_probabilities_in_the_order_of_the_source(cli, tmp_path):
    source = """from dagbench.fitting.method import Estimate
def fit(X):
    P = np.zeros((2, 2))
    P[X.var(0).argmax(), X.var(0).argmin()] = 0.75
    return Estimate(P > 0.5, probability=P)
"""
    write_method(tmp_path, "sure", source)
    code, _, errors = cli("run", "-cd", ".", "method=sure", "data=tuebingen", "seed=0..3", "cores=1")
    assert code == 0, errors
    for record in Store("results/runs").records(edges=True):  # in pair 1, altitude is the cause and varies more
        assert record.probabilities == [[*record.true_edges[0], 0.75]]
        assert (record.scores["brier"], record.scores["calibration_error"]) == (0.25**2 / 2, 0.25)
