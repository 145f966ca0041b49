"""spline_order's prior, network and training, and its decisions on given probabilities."""

import numpy as np
import pytest
from helpers import dataset, graph, learn, random_dag, spec

from dagbench.graphs.dag import is_dag
from dagbench.graphs.metrics import expected_calibration_error
from dagbench.methods.spline_order import network
from dagbench.methods.spline_order.decisions import directed
from dagbench.methods.spline_order.prior import Simulation
from dagbench.methods.spline_order.search import Search

UNSEEN = 1_000_000  # training takes seeds from 0


@pytest.mark.parametrize("family", ["mixed", "one flaw", "sparse"])
def test_the_prior_repeats_itself_and_its_knowledge_is_true(family):
    for seed in range(25):
        (samples, truth), (again, _) = (Simulation(np.random.default_rng(seed), family).table() for _ in "ab")
        assert np.array_equal(samples.X, again.X, equal_nan=True) and not np.isinf(samples.X).any()
        assert is_dag(truth) and (samples.required <= truth).all() and (truth <= samples.allowed).all()


def test_the_weights_are_small_and_hold_no_pickle():
    assert network.WEIGHTS_FILE.stat().st_size < 2_000_000
    with np.load(network.WEIGHTS_FILE, allow_pickle=False) as stored:
        assert {values.dtype for values in stored.values()} == {np.dtype("float16")}


@pytest.fixture(scope="module")
def examples():
    from dagbench.methods.spline_order.training import example

    return [each for seed in range(UNSEEN, UNSEEN + 70) if len((each := example(seed, "mixed")).state)]


@pytest.mark.slow
def test_a_table_gets_the_same_loss_alone_in_numpy_as_in_a_batch_in_torch(examples, monkeypatch):
    import torch

    from dagbench.methods.spline_order import training

    monkeypatch.setattr(network, "EDGE_SHIFT", 0)
    monkeypatch.setattr(network, "DIRECTION_FACTOR", 1)
    monkeypatch.setattr(training, "MEASURED_WEIGHT", 0)
    weights, losses = network.shipped_networks()[0], []
    for batch, state, _ in examples:
        P = network.edge_probabilities(batch, [weights])[batch.source, batch.target].reshape(-1, 2)
        chances = np.column_stack([1 - P.sum(1), P])[np.arange(len(P)), state]
        losses.append(-np.log(chances).sum() / np.sqrt(2 * len(P)))
    tensors = {name: torch.tensor(values) for name, values in weights.items()}
    assert training.loss(tensors, examples).item() == pytest.approx(np.mean(losses), rel=1e-3)


@pytest.mark.slow
def test_training_repeats_itself_and_the_shipped_weights_beat_a_short_one(examples):
    import torch

    from dagbench.methods.spline_order.training import loss, train

    first, second = (train(examples * 2, epochs=3, seed=0) for _ in "ab")
    assert all(np.allclose(first[name], second[name], atol=1e-3) for name in first)
    short, shipped = (
        loss({name: torch.tensor(values, dtype=torch.float32) for name, values in weights.items()}, examples)
        for weights in (first, network.shipped_networks()[0])
    )
    assert shipped < 0.8 * short


@pytest.mark.slow
def test_the_probabilities_of_listed_edges_are_calibrated():
    probabilities, outcomes = [], []
    for name in ("linear_gauss", "linear_gumbel", "nonlinear_gauss"):
        for seed in range(1020, 1028):
            data = dataset(name, seed, scale="standardized")
            estimate, listed, _ = learn("spline_order", data.X, "full_dag=false")
            probabilities += list(estimate.probability[listed])
            outcomes += list(data.truth[listed])
    probability, is_true = np.array(probabilities), np.array(outcomes)
    assert expected_calibration_error(probability, is_true) <= 0.05
    assert is_true[probability >= 0.9].mean() >= 0.9


@pytest.mark.slow
def test_missing_cells_cost_little():
    for seed in range(1000, 1003):
        data = dataset("gp", seed, scale="standardized")
        gaps = np.random.default_rng(seed).random(data.X.shape) < 0.1
        complete, incomplete = (learn("spline_order", X).graph for X in (data.X, np.where(gaps, np.nan, data.X)))
        assert (incomplete != data.truth).sum() <= (complete != data.truth).sum() + 3


@pytest.mark.slow
def test_more_rows_show_a_weaker_edge():
    def is_found(n, seed):
        x, noise = np.random.default_rng(seed).standard_normal((2, n))
        return learn("spline_order", np.column_stack([x, 0.09 * x + noise]), "full_dag=false").graph.any()

    few, many = (sum(is_found(n, seed) for seed in range(1000, 1010)) for n in (500, 20_000))
    assert few <= 3 and many >= 9


@pytest.mark.parametrize("seed", range(20))
def test_every_joined_pair_is_given_once_and_the_arrows_are_sure_and_acyclic(seed):
    rng = np.random.default_rng(seed)
    shares = rng.dirichlet([0.2, 0.2, 0.2], (8, 8)) + 1e-9
    P = np.triu(shares[..., 0], 1) + np.triu(shares[..., 1], 1).T
    dag, undecided = directed(P, P + P.T > 0.5, random_dag(rng, 8, 0.3), 0.8)
    assert is_dag(dag) and np.array_equal(dag | dag.T, P + P.T > 0.5)
    assert (P >= 0.8 * (P + P.T))[dag & ~undecided].all()


def test_the_least_sure_arrow_of_a_cycle_is_left_open():
    P = np.array([[0, 0.99, 0.05], [0.01, 0, 0.98], [0.95, 0.02, 0]])
    dag, undecided = directed(P, P + P.T > 0.5, graph(), 0.9)
    assert (dag & ~undecided == graph("AB", "BC")).all() and (undecided == graph("AC", "CA")).all()


def test_the_network_is_trained_with_the_methods_default_search():
    trained_with = Search().model_dump()
    assert trained_with == {key: spec("spline_order").config[key] for key in trained_with}
