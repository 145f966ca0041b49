import itertools
from dataclasses import replace

import numpy as np
import pytest
from helpers import dataset, graph, learn, method, score

from dagbench.data.samples import Samples, standardize
from dagbench.methods.spline_order.orders import Ordering, local_search
from dagbench.methods.spline_order.preparation import Table


def started(samples):
    table = Table.of(samples, np.random.default_rng(0))
    return method("spline_order").start(table, list(range(len(samples.names))), flexible=False).ordering


@pytest.mark.parametrize("seed", range(1000, 1004))
def test_the_search_finds_the_best_of_all_orders_and_keeps_its_books(seed):
    start = started(Samples.of(dataset("linear_gumbel", seed, "nodes=6", "degree=3", scale="iscm").X))

    def ordering(order):
        return Ordering(start.nodes, order, start.cost)

    def total(ordering):
        return sum(map(start.cost, ordering.fits))

    found = local_search(ordering(range(6)), 5, np.random.default_rng(0))
    assert total(found) == pytest.approx(total(ordering(found.order)))
    assert total(found) == pytest.approx(min(total(ordering(order)) for order in itertools.permutations(range(6))))


def test_a_fits_variance_is_that_of_least_squares():
    for node in started(Samples.of(dataset("gp", 1000, "nodes=5").X)).nodes:
        fit = node.choose(-1).fit
        *regressors, y = node.features.rows[node.rows[fit.positions]]
        residual = y - np.linalg.lstsq(np.transpose(regressors), y, rcond=None)[0] @ regressors if regressors else y
        assert fit.variance == pytest.approx(np.mean(residual**2), rel=1e-6)


@pytest.mark.parametrize("targeted_rows", [20, 600])  # fewer than the features, and more
def test_a_target_is_regressed_on_the_other_rows_alone(targeted_rows):
    samples = Samples.of(dataset("gp", 1000, "nodes=5", "degree=4").X)
    samples = replace(samples, environment=1 * (np.arange(1000) < targeted_rows), targets=[[], [0, 1, 2, 3, 4]])
    for node in started(samples).nodes:
        fit = node.choose(-1).fit
        *regressors, y = node.features.rows[node.rows[fit.positions]][:, node.kept]
        [squares] = np.linalg.lstsq(np.column_stack([np.ones_like(y), *regressors]), y, rcond=None)[1]
        assert (len(y), fit.variance) == (1000 - targeted_rows, pytest.approx(squares / len(y), rel=1e-5))


@pytest.mark.parametrize("effect", [np.multiply, lambda a, b: np.sign(a * b), lambda a, b: np.abs(a - b)])
def test_interactions_that_no_generator_of_ours_makes(effect):
    a, b, noise, other = np.random.default_rng(1000).standard_normal((4, 1000))
    X = np.column_stack([effect(a, b) + noise / 2, a, b, other])
    assert (learn("spline_order", X).graph == graph("BA", "CA", nodes="ABCD")).all()


def test_the_data_decide_whether_variances_are_shared():
    data = dataset("linear_gauss", 1001)
    estimate, found, _ = learn("spline_order", data.X)
    assert (estimate.notes["variances"], score(data.truth, found)["shd"]) == ("shared", 0)
    assert learn("spline_order", standardize(data.X)).estimate.notes["variances"] == "free"


def test_non_gaussian_noise_orients_a_lone_linear_edge():
    cause, noise = np.random.default_rng(1000).exponential(size=(2, 1000))
    assert (
        learn("spline_order", standardize(np.column_stack([cause + noise, cause]))).graph == graph("BA", nodes="AB")
    ).all()


@pytest.mark.parametrize("draw", ["standard_normal", "standard_cauchy", "lognormal"])
@pytest.mark.slow
def test_independent_columns_give_next_to_no_edges(draw):
    found = [
        learn("spline_order", getattr(np.random.default_rng(seed), draw)(size=(500, 10))).graph for seed in range(10)
    ]
    assert np.sum(found) <= 5


def test_columns_with_few_distinct_values():
    rng = np.random.default_rng(1000)
    switch, level, rare = rng.integers(2, size=1000), rng.integers(4, size=1000), np.arange(1000) == 7
    X = np.column_stack([switch + (level == 2) + rng.standard_normal(1000) / 2, switch, level, rare])
    found = learn("spline_order", X).graph
    assert ((found | found.T) == graph("AB", "BA", "AC", "CA", nodes="ABCD")).all()
