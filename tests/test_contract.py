"""The contract that every method keeps. No method is named here: a method's tags select its tests.

Under `contract_tests`, a method's YAML may give settings that shorten its fits, and the mistakes that it may make.
"""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import BRIEF, CONFIGS, dataset, graph, learn, spec, tagged

from dagbench.data.samples import Samples
from dagbench.errors import Declined
from dagbench.fitting.learner import Learner
from dagbench.global_state import left_as_found
from dagbench.graphs.dag import cpdag, is_dag
from dagbench.packages import installed

METHODS = CONFIGS.names("method")
MISTAKES = ("missing", "reversed", "extra")
TRUTHS = {
    "collider": graph("BA", "CA", nodes="ABCD"),  # and a column that has nothing to do with the others
    "pair": graph("AB", nodes="AB"),
    "triangle": graph("AB", "AC", "BC"),
}


def is_adapter(name):
    return ".libraries." in spec(name).config["_target_"]


def available(names, slow=False):
    """The methods as parameters. Those that import torch or another method's library are in the slow tier."""

    def marks(name):
        if not installed(spec(name).description.requires or "numpy"):
            return pytest.mark.skip(reason="its library is not installed")
        return pytest.mark.slow if slow or spec(name).has("batched") or is_adapter(name) else ()

    return [pytest.param(name, marks=marks(name)) for name in names]


def lacking(tag):
    return [name for name in METHODS if not spec(name).has(tag)]


def shorter(name):
    """The overrides that the method's YAML gives to shorten these tests."""
    return [f"{key}={value}" for key, value in spec(name).description.contract_tests.settings.items()]


def simulated(mechanism, shape):
    """One recipe for each kind of mechanism, whatever the method: (500, d) samples, and their graph.

    No paths cancel in the triangle, and no parent's effect can stand in for another's.
    """
    rng, truth = np.random.default_rng(1000), TRUTHS[shape]
    if mechanism == "linear":
        X, effects = rng.uniform(-1.7, 1.7, (500, len(truth))), [np.positive, np.positive, lambda x: 2 * x]
    else:
        X = rng.standard_normal((500, len(truth))) / np.where(truth.any(0), 2, 1)
        effects = [lambda x: 2 * np.sin(2 * x), np.square, lambda x: 2 * np.sin(2 * x)]
    for (i, j), effect in zip(np.argwhere(truth), effects):
        X[:, j] += effect(X[:, i])
    return X, truth


def simulated_for(name, shape):
    return simulated("linear" if spec(name).has("linear") else "nonlinear", shape)


def worst_mistakes(name, shape):
    """Over both orders of the columns. A method that returns a CPDAG is set against the true one."""
    X, truth = simulated_for(name, shape)
    with left_as_found():
        first, second = Learner(spec(name, *shorter(name)))([Samples.of(X), Samples.of(X[:, ::-1])], [0, 0])
    expected = truth if spec(name).description.output == "dag" else cpdag(truth)
    return np.maximum(mistakes(expected, first.graph.adjacency), mistakes(expected, second.graph.adjacency[::-1, ::-1]))


def mistakes(truth, found):
    """The numbers of missing, reversed and extra edges."""
    joined, truly_joined = np.triu(found | found.T), np.triu(truth | truth.T)
    differs = np.triu((found != truth) | (found != truth).T)
    return tuple(
        int(pairs.sum()) for pairs in (truly_joined & ~joined, truly_joined & joined & differs, joined & ~truly_joined)
    )


@pytest.mark.parametrize("shape", TRUTHS)
@pytest.mark.parametrize("name", available(sorted({*tagged("linear"), *tagged("nonlinear")})))
def test_the_true_graph_is_found_in_both_orders_of_the_columns(name, shape):
    tolerated = spec(name).description.contract_tests.tolerated.get(shape, {})
    assert (worst_mistakes(name, shape) <= [tolerated.get(kind, 0) for kind in MISTAKES]).all()


def test_the_bar_fails_a_complete_dag_and_a_transposed_one():
    truth = TRUTHS["collider"]
    assert mistakes(truth, np.tri(4, k=-1, dtype=bool)) == (0, 0, 4)
    assert mistakes(truth, truth.T) == (0, 2, 0)


@pytest.mark.parametrize("name", METHODS)
def test_every_method_describes_itself_and_makes_a_claim_that_is_tested(name):
    description = spec(name).description
    assert description.about
    assert description.output
    assert {"linear", "nonlinear", "control"} & set(description.tags)
    for shape, counts in description.contract_tests.tolerated.items():
        assert shape in TRUTHS
        assert counts.keys() <= set(MISTAKES)


@pytest.mark.parametrize("name", available(tagged("order_free"), slow=True))
def test_permuting_the_columns_permutes_the_graph(name):
    for seed in range(1000, 1003):
        X, order = dataset("linear_gumbel", seed, "nodes=7").X, np.random.default_rng(seed).permutation(7)
        assert (learn(name, X).graph[order][:, order] == learn(name, X[:, order]).graph).all()


@pytest.mark.parametrize("name", available(tagged("unit_free"), slow=True))
def test_a_common_unit_changes_nothing(name):
    X = dataset("linear_gumbel", 1000, "nodes=6").X
    found = learn(name, X).graph
    assert found.any()
    for unit in (1e-12, 1e-5, 1e8):
        assert (learn(name, X * unit).graph == found).all()


@pytest.mark.parametrize("name", available(tagged("allowed")))
def test_a_forbidden_edge_is_never_returned(name):
    samples = Samples.of(simulated_for(name, "collider")[0])
    samples.allowed[0, 1] = samples.allowed[1, 0] = False
    found = learn(name, samples, *shorter(name)).graph
    assert not (found & ~samples.allowed).any()
    assert spec(name).has("control") or (found | found.T)[2, 0]


@pytest.mark.parametrize("name", available(tagged("required")))
def test_a_required_edge_is_kept_though_the_data_lack_it_or_reverse_it(name):
    X, _ = simulated_for(name, "collider")
    required = graph("AB", "DC", nodes="ABCD")
    found = learn(name, replace(Samples.of(X), required=required), *shorter(name)).graph
    assert (found & ~found.T)[required].all()
    assert spec(name).has("control") or (found | found.T)[2, 0]


@pytest.mark.parametrize("name", available(sorted({*tagged("required")} - {*tagged("control")})))
def test_independent_columns_get_the_required_edge_and_no_other(name):
    samples = replace(Samples.of(np.random.default_rng(1000).standard_normal((500, 3))), required=graph("CA"))
    assert (learn(name, samples, *shorter(name)).graph == graph("CA")).all()


@pytest.mark.parametrize("name", available(tagged("allowed", "required"), slow=True))
def test_true_knowledge_leaves_no_cycle(name):
    for seed in range(1000, 1020):
        X, truth, _ = dataset("linear_gauss", seed, "nodes=6", "degree=4", "samples=100")
        known = np.random.default_rng(seed).random(truth.shape) < 0.3
        samples = replace(Samples.of(X), required=truth & known, allowed=truth | ~(known | np.eye(6, dtype=bool)))
        found = learn(name, samples, *shorter(name)).graph
        assert is_dag(found & ~found.T)


@pytest.mark.parametrize("name", available(sorted({*tagged("allowed", "required")} - {*tagged("control")})))
def test_tiers_direct_an_edge_even_against_the_data(name):
    X, _ = simulated_for(name, "pair")
    X = np.column_stack([X, X[:, 0] + np.random.default_rng(1000).uniform(-1, 1, len(X))])
    found = learn(name, replace(Samples.of(X), allowed=graph("CA", "CB", "AB"))).graph
    assert found[2, 0]
    assert not found[:, 2].any()


@pytest.mark.parametrize("name", available(sorted({*METHODS} - {*tagged("allowed", "required", "categories")})))
def test_knowledge_and_categories_are_never_silently_ignored(name):
    samples = Samples.of(simulated("linear", "triangle")[0], list("ABC"))
    categorical = replace(samples, X=samples.X.round(), kinds=["categorical", "discrete", "continuous"])
    for tag, changed, reason in [
        ("allowed", replace(samples, allowed=graph("AB")), "forbidden"),
        ("required", replace(samples, required=graph("AB")), "required"),
        ("categories", categorical, "categories of A"),
    ]:
        if not spec(name).has(tag):
            with pytest.raises(Declined, match=reason):
                learn(name, changed)


@pytest.mark.parametrize("name", available(lacking("environments")))
def test_a_method_that_cannot_use_environments_gets_the_observational_rows(name):
    X = simulated("linear", "triangle")[0]
    pooled = replace(Samples.of(np.vstack([X + 9, X])), environment=np.repeat([0, 1], 500), targets=[[0], []])
    settings = [f"{key}={value}" for key, value in BRIEF.items() if key in spec(name).config]
    on_pooled, on_observed = (learn(name, samples, *settings) for samples in (pooled, X))
    assert on_pooled.estimate.notes["observational_rows"] == 500
    if not spec(name).has("unrepeatable"):
        assert (on_pooled.graph == on_observed.graph).all()
        assert np.array_equal(on_pooled.estimate.weights, on_observed.estimate.weights)


@pytest.mark.parametrize("name", available(tagged("needs_rows")))
def test_a_method_that_cannot_cope_with_few_rows_declines(name):
    with pytest.raises(Declined, match="rows"):
        learn(name, np.random.default_rng(0).standard_normal((4, 6)))


@pytest.mark.parametrize("name", available(tagged("control")))
def test_a_method_gets_its_own_copy_of_the_samples(name, monkeypatch):
    learner, samples = Learner(spec(name)), Samples.of(simulated("linear", "pair")[0])
    fit = type(learner.methods[0]).fit

    def fit_and_spoil(method, given, seed):
        estimate = fit(method, given, seed)
        given.X.fill(0)
        return estimate

    monkeypatch.setattr(type(learner.methods[0]), "fit", fit_and_spoil)
    assert learner([samples], [0])[0].graph
    assert samples.X.all()


@pytest.mark.slow
def test_no_method_changes_global_state_and_each_repeats_unless_it_says_otherwise():
    subprocess.run([sys.executable, str(Path(__file__).with_name("global_state.py"))], check=True)
