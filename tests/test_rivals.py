"""The kernel estimates against their plain formulas, and the adapters on what only they can use."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import cell, dataset, graph, learn, needs_archives, score, spec
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import cross_val_predict
from test_contract import available

import dagbench
from dagbench.data.samples import Samples, standardize
from dagbench.errors import Declined, UsageError
from dagbench.global_state import left_as_found
from dagbench.packages import installed
from dagbench.regression import kernels
from dagbench.specs.cell import Replicate


def needs(name):
    return pytest.mark.skipif(not installed(spec(name).description.requires), reason="its library is not installed")


def fit_with(configured):
    with left_as_found():
        return configured.build("method").fit(Samples.of(dataset("linear_gauss", 1000, "nodes=3").X), 0)


def scores(name, *data, seed=1000):
    made = cell(*data).dataset(Replicate(seed))
    return score(made.truth.adjacency, learn(name, made.samples).graph)


@pytest.mark.parametrize("rows", [60, 61])
def test_the_stein_estimates_are_the_published_formulas(rows):
    X = dataset("gp", 1000, "nodes=4", f"samples={rows}").X
    delta = X[:, None] - X
    distances = np.linalg.norm(delta, axis=2)
    s = np.quantile(distances, 0.5, method="lower")
    K = np.exp(-(distances**2) / (2 * s**2)) / s
    Q = np.linalg.inv(K + 0.001 * np.eye(rows))
    G = Q @ np.einsum("ab,abj->aj", K, -delta / s**2)
    H = Q @ np.einsum("ab,abj->aj", K, delta**2 / s**4 - 1 / s**2) - G**2
    assert np.allclose(kernels.stein_estimates(X, 0.001), [G, H])


def test_with_all_rows_as_landmarks_the_regressions_are_scikit_learn_s():
    data = dataset("gp", 1000, "nodes=4", "samples=103").X
    X, y, model = data[:, 1:], data[:, 0], KernelRidge(kernel="rbf", alpha=0.01, gamma=0.1)
    held_out = kernels.held_out_residuals(kernels.landmark_features(X, 0.1, 103), y, 0.01, 5)
    assert held_out == pytest.approx(y - cross_val_predict(model, X, y, cv=5), abs=1e-4)
    assert kernels.fitted_residuals(X, y, 0.1, 0.01, 103) == pytest.approx(y - model.fit(X, y).predict(X), abs=5e-3)


def test_score_matching_finds_a_known_score_and_its_slope():
    z, noise = np.random.default_rng(1000).standard_normal((2, 20_000))
    variance = 1 + 0.6 * np.tanh(z)
    r = noise * np.sqrt(variance)
    estimate, slope = kernels.matched_score(r, z[:, None], 0.125, 1.0, 60)
    assert np.abs(estimate + r / variance).mean() < 0.2 * np.abs(r - r / variance).mean()
    assert np.abs(slope + 1 / variance).mean() < 0.2 * np.abs(1 - 1 / variance).mean()


def test_relevance_is_the_size_of_each_slope():
    X = np.random.default_rng(1000).standard_normal((1000, 3))
    assert kernels.relevance(X, X @ [2, -1, 0], 0.05, 0.01, 100) == pytest.approx([2, 1, 0], abs=0.05)


def test_the_ordering_says_when_it_took_part_of_the_rows():
    assert learn("score", dataset("gp", 1000, "nodes=3").X, "max_rows=300").estimate.notes["ordering_rows"] == 300


@needs_archives
@pytest.mark.slow
def test_ges_on_the_chamber_has_the_published_precision_and_recall():
    found = scores("causallearn_ges", "data=chamber")
    assert 0.55 <= 1 - found["fdr"] <= 0.60
    assert 0.56 <= found["tpr"] <= 0.62


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [
        ("causallearn_pc", "background_knowledge=x", "must be a Python object"),
        ("causallearn_pc", "alfa=0.1", "unknown setting 'alfa'"),
        ("gcastle_gae", "seed=3", "leave out method.seed"),
    ],
)
def test_an_argument_that_cannot_be_passed_on_is_refused(name, setting, message):
    with pytest.raises(UsageError, match=message):
        fit_with(cell(f"method={name}", f"+method.{setting}").method)


@needs("gies")
@pytest.mark.slow
def test_gies_orients_what_ges_cannot():
    data = "data=linear_gauss", "scale=standardized", "data.nodes=6", "data.interventions=6"
    gies, ges = (sum(scores(m, *data, seed=s)["shd"] for s in range(1000, 1005)) for m in ("gies", "causallearn_ges"))
    assert gies < ges / 2
    assert scores("gies", "data=sachs_interventional")["shd"] == 14


@needs("gnies")
@pytest.mark.slow
def test_gnies_finds_a_target_that_gies_must_be_told():
    data = "data=linear_gauss", "data.nodes=2", "data.degree=1", "data.interventions=1", "data.intervention_kind=soft"
    made = cell(*data).dataset(Replicate(1000))
    samples = replace(made.samples, targets=[[], None])
    estimate, found, _ = learn("gnies", samples)
    assert (found == made.truth.adjacency).all()
    assert estimate.notes["targets"] == [samples.names[j] for j in made.samples.targets[1]]
    with pytest.raises(Declined, match="targets"):
        learn("gies", samples)
    samples.X[samples.environment == 1, 0] = 3
    with pytest.raises(Declined, match="none for x0"):
        learn("gnies", samples)


@pytest.mark.slow
def test_fci_marks_a_hidden_cause_and_prints_nothing(capsys):
    a, b, c, d, e, hidden = np.random.default_rng(1000).standard_normal((6, 3000))
    found = dagbench.discover(
        np.column_stack([a, a + hidden + b, d + hidden + c, d, a + hidden + b + e]), "causallearn_fci"
    )
    assert (found.kind, [found.symbol(*edge) for edge in [(0, 1), (1, 2), (3, 2), (1, 4)]]) == (
        "pag",
        ["o->", "<->", "o->", "-->"],
    )
    assert not capsys.readouterr().out


@needs("andrey_boss")
@pytest.mark.parametrize("kind", ["categorical", "continuous"])
@pytest.mark.slow
def test_boss_finds_a_dependence_that_codes_hide_and_leaves_a_constant_column_alone(kind):
    rng = np.random.default_rng(1000)
    cause = rng.integers(3, size=2000)
    effect = (cause == 1) + (rng.standard_normal(2000) if kind == "continuous" else rng.random(2000) < 0.2)
    X = np.column_stack([np.ones(2000), cause, effect])
    samples = replace(Samples.of(X), kinds=["categorical", "categorical", kind])
    assert (learn("andrey_boss", samples).graph == graph("BC", "CB")).all()
    assert not learn("andrey_boss", X).graph.any()
    with pytest.raises(Declined, match="categories of x1"):
        learn("andrey_xges", samples)
    with pytest.raises(Declined, match="vary, unlike x0"):
        learn("pc", X)


@needs("andrey_boss")
@pytest.mark.slow
def test_boss_stops_at_a_local_optimum_in_the_library_itself_whatever_the_penalty():
    """The truth is rain -> soil <- sun, soil -> crop. The search ends at an order that no single move improves."""
    import andrey

    X = np.loadtxt(Path(__file__).with_name("fixtures") / "farm.csv", delimiter=",", skiprows=1)
    by_default = andrey.boss(X)
    assert (learn("andrey_boss", X).graph == (by_default.structure.to_pcalg().T != 0)).all()
    assert all(learn("andrey_boss", X, f"lambda_value={factor}").graph[0, 1] for factor in (1, 2, 4))
    assert (learn("andrey_xges", X).graph == graph("AC", "BC", "CD", nodes="ABCD")).all()
    assert andrey.xges(X).metadata["score"] < by_default.metadata["score"]  # the same BIC, which prefers the truth


@pytest.mark.parametrize("name", available(["causallearn_boss", "causallearn_ges", "andrey_boss", "andrey_xges"]))
def test_the_penalty_is_bic_s_and_is_a_setting(name):
    """An edge is worth BIC's penalty if -n log(1 - r^2) is above log n."""
    x, noise = np.linalg.qr(standardize(np.random.default_rng(1000).standard_normal((1000, 2))))[0].T

    def has_edge(gain_over_log_n, *settings):
        slope = np.sqrt(1000 ** (gain_over_log_n / 1000) - 1)
        return learn(name, 30 * np.column_stack([x, slope * x + noise]), *settings).graph.any()

    assert (has_edge(0.9), has_edge(1.1), has_edge(1.1, "lambda_value=2")) == (False, True, False)


@needs("andrey_boss")
@pytest.mark.skipif(installed("pgmpy") != "1.1.2", reason="needs pgmpy 1.1.2")
@pytest.mark.slow
def test_a_sweep_on_categories_with_constant_columns_skips_those_that_cannot_use_them(cli):
    data = "data=bnlearn", "data.network=insurance", "data.samples=40"
    assert (np.ptp(cell(*data).dataset(Replicate(0)).samples.X, axis=0) == 0).any()
    assert cli("run", "-m", "method=andrey_boss,score,empty", *data, "seed=0", "cores=1")[0] == 0
    assert dagbench.load_results().status.tolist() == ["ok", "ok", "skipped"]
