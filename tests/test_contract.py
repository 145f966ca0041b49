"""The contract that every method keeps. Its tags select its tests, so a new method needs no line here."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import CONFIGS, dataset, graph, learn, spec, tagged

from dagbench.data.samples import Samples
from dagbench.errors import Declined
from dagbench.fitting.learner import Learner
from dagbench.graphs.dag import cpdag
from dagbench.packages import installed
from dagbench.state import left_as_found

# Settings that only shorten a test.
SHORTER = {
    "dagma_mlp": ["warm_iter=1000", "max_iter=300", "lr=0.002", "stages=2"],
    "diffan": ["wide_units=64", "narrow_units=32", "epochs=400", "learning_rate=0.005"],
    "diffusion_paper": ["steps=100", "learning_rate=0.005", "hidden_units=8"],
    "gran_dag": ["learning_rate=0.003", "window=20", "tolerance=0.001"],
    "gcastle_dag_gnn": ["epochs=20", "k_max_iter=3"],
    "gcastle_gae": ["update_freq=400", "epochs=2"],
    "gcastle_golem": ["num_iter=1500", "learning_rate=0.01"],
    "gcastle_gran_dag": ["iterations=2000"],
    "gcastle_notears_mlp": ["max_iter=3"],
}
# The bar is the exact graph. These are the exceptions: the most missing, reversed and extra edges, and why.
BARS = {
    # On the short schedule its one edge points the same way in both orders of the columns, as its random start does.
    ("dagma_mlp", "pair"): (0, 1, 0),
    # The score's wide kernel misses that C varies fast with B, so these two look equally like a leaf.
    ("nogam", "triangle"): (0, 1, 0),
    # The Hessian of a noised density blurs the sign of a leaf, and one wrong place in the order costs an edge.
    ("diffan", "collider"): (1, 0, 0),
    ("diffan", "triangle"): (0, 1, 0),
    # GAE's threshold is a share of its largest weight, so the weakest edge can fall under it.
    **{(name, "triangle"): (1, 0, 0) for name in ("gae", "gae_authors", "gcastle_gae")},
    # gCastle's GraN-DAG does not prune.
    ("gcastle_gran_dag", "collider"): (0, 0, 3),
}
TRUTHS = {
    "collider": graph("BA", "CA", nodes="ABCD"),  # and a column that has nothing to do with the others
    "pair": graph("AB", nodes="AB"),
    "triangle": graph("AB", "AC", "BC"),
}


def available(names):
    missing = pytest.mark.skip(reason="its library is not installed")
    return [
        pytest.param(name, marks=[] if installed(spec(name).description.requires or "numpy") else [missing])
        for name in names
    ]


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


def worst_mistakes(name, shape):
    """Over both orders of the columns. A method that returns a CPDAG is set against the true one."""
    X, truth = simulated("linear" if spec(name).has("linear") else "nonlinear", shape)
    with left_as_found():
        first, second = Learner(spec(name, *SHORTER.get(name, [])))([Samples.of(X), Samples.of(X[:, ::-1])], [0, 0])
    expected = truth if spec(name).description.output == "dag" else cpdag(truth)
    return np.maximum(mistakes(expected, first.graph.adjacency), mistakes(expected, second.graph.adjacency[::-1, ::-1]))


def mistakes(truth, found):
    joined, truly_joined = np.triu(found | found.T), np.triu(truth | truth.T)
    differs = np.triu((found != truth) | (found != truth).T)
    return tuple(
        int(pairs.sum()) for pairs in (truly_joined & ~joined, truly_joined & joined & differs, joined & ~truly_joined)
    )


@pytest.mark.parametrize("shape", TRUTHS)
@pytest.mark.parametrize("name", available(sorted({*tagged("linear"), *tagged("nonlinear")})))
def test_the_true_graph_is_found_in_both_orders_of_the_columns(name, shape):
    assert (worst_mistakes(name, shape) <= BARS.get((name, shape), 0)).all()


def test_the_bar_fails_a_complete_dag_and_a_transposed_one():
    truth = TRUTHS["collider"]
    assert mistakes(truth, np.tri(4, k=-1, dtype=bool)) == (0, 0, 4)
    assert mistakes(truth, truth.T) == (0, 2, 0)


@pytest.mark.parametrize("name", CONFIGS.names("method"))
def test_every_method_describes_itself_and_makes_a_claim_that_is_tested(name):
    description = spec(name).description
    assert description.about
    assert description.output
    assert {"linear", "nonlinear", "control"} & set(description.tags)


@pytest.mark.parametrize("name", available(tagged("order_free")))
def test_permuting_the_columns_permutes_the_graph(name):
    for seed in range(1000, 1003):
        X, order = dataset("linear_gumbel", seed, "nodes=7").X, np.random.default_rng(seed).permutation(7)
        assert (learn(name, X).graph[order][:, order] == learn(name, X[:, order]).graph).all()


@pytest.mark.parametrize("name", available(tagged("unit_free")))
def test_a_common_unit_changes_nothing(name):
    X = dataset("linear_gumbel", 1000, "nodes=6").X
    found = learn(name, X).graph
    assert found.any()
    for unit in (1e-12, 1e-5, 1e8):
        assert (learn(name, X * unit).graph == found).all()


@pytest.mark.parametrize("name", available(tagged("allowed")))
def test_a_forbidden_edge_is_never_returned(name):
    X, _ = simulated("linear" if spec(name).has("linear") else "nonlinear", "collider")
    samples = Samples.of(X)
    samples.allowed[0, 1] = samples.allowed[1, 0] = False
    found = learn(name, samples, *SHORTER.get(name, [])).graph
    assert not (found & ~samples.allowed).any()
    assert spec(name).has("control") or (found | found.T)[2, 0]


@pytest.mark.parametrize("name", available(tagged("required")))
def test_a_required_edge_is_kept_though_the_data_lack_it_or_reverse_it(name):
    X, _ = simulated("linear" if spec(name).has("linear") else "nonlinear", "collider")
    required = graph("AB", "DC", nodes="ABCD")
    found = learn(name, replace(Samples.of(X), required=required), *SHORTER.get(name, [])).graph
    assert (found & ~found.T)[required].all()
    assert spec(name).has("control") or (found | found.T)[2, 0]


@pytest.mark.parametrize("name", available(sorted({*tagged("allowed", "required")} - {*tagged("control")})))
def test_tiers_direct_an_edge_even_against_the_data(name):
    X, _ = simulated("linear" if spec(name).has("linear") else "nonlinear", "pair")
    X = np.column_stack([X, X[:, 0] + np.random.default_rng(1000).uniform(-1, 1, len(X))])
    found = learn(name, replace(Samples.of(X), allowed=graph("CA", "CB", "AB"))).graph
    assert found[2, 0]
    assert not found[:, 2].any()


def test_knowledge_and_categories_are_never_silently_ignored():
    samples = Samples.of(simulated("linear", "triangle")[0], list("ABC"))
    for changed, reason in [
        (replace(samples, allowed=graph("AB")), "forbidden"),
        (replace(samples, required=graph("AB")), "required"),
        (replace(samples, X=samples.X.round(), kinds=["categorical", "discrete", "continuous"]), "categories of A"),
    ]:
        with pytest.raises(Declined, match=reason):
            learn("gcastle_pc", changed)


def test_a_method_that_cannot_use_environments_gets_the_observational_rows():
    X = simulated("linear", "triangle")[0]
    pooled = replace(Samples.of(np.vstack([X + 9, X])), environment=np.repeat([0, 1], 500), targets=[[0], []])
    estimate, _, _ = learn("notears", pooled)
    assert estimate.notes["observational_rows"] == 500
    assert (estimate.weights == learn("notears", X).estimate.weights).all()


@pytest.mark.parametrize("name", ["pc", "ica_lingam", "cam", "var_sort", "diffan", "spline_order"])
def test_a_method_that_cannot_cope_with_few_rows_declines(name):
    with pytest.raises(Declined, match="rows"):
        learn(name, np.random.default_rng(0).standard_normal((4, 6)))


def test_a_method_gets_its_own_copy_of_the_samples(monkeypatch):
    learner, samples = Learner(spec("empty")), Samples.of(np.ones((5, 2)))
    empty = type(learner.methods[0]).fit
    monkeypatch.setattr(type(learner.methods[0]), "fit", lambda *given: given[1].X.fill(0) or empty(*given))
    assert learner([samples], [0])[0].graph
    assert samples.X.all()


def test_no_method_changes_global_state_and_each_repeats_unless_it_says_otherwise():
    subprocess.run([sys.executable, str(Path(__file__).with_name("global_state.py"))], check=True)
