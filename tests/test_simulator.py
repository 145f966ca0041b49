"""Parts by name, interventions and violations. What each does is worked out again from the samples alone."""

import numpy as np
import pandas as pd
import pytest
from helpers import CONFIGS, cell, write_method
from helpers import dagbench as in_a_process
from scipy import stats

import dagbench
from dagbench.errors import UsageError
from dagbench.records.graphs import dataset_of
from dagbench.records.store import Store
from dagbench.specs.cell import Replicate
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan

VIOLATIONS = CONFIGS.names("violation")
LARGE = ("data=linear_gauss", "data.samples=40000")


def made(*overrides, seed=1000):
    return cell(*overrides).dataset(Replicate(seed))


def pair(name, strength, *overrides):
    """The clean samples, the violated ones and their graph."""
    clean = made(*LARGE, *(override for override in overrides if override.startswith("data")))
    violated = made(*LARGE, f"violation={name}", f"violation.strength={strength}", *overrides)
    assert (clean.truth.adjacency == violated.truth.adjacency).all()
    return clean.samples.X, violated.samples.X, clean.truth.adjacency


def regression(X, truth):
    """Each column on its parents: (d, d) weights, and residuals."""
    X, W = X - X.mean(0), np.zeros(truth.shape)
    for j, parents in enumerate(truth.T):
        W[parents, j] = np.linalg.lstsq(X[:, parents], X[:, j], rcond=None)[0]
    return W, X - X @ W


@pytest.mark.parametrize(
    ("named", "preset"),
    [
        ("data=linear_gauss data.noise=laplace", "linear_laplace"),
        ("data=linear_gauss data.noise._target_=dagbench.data.parts.Laplace", "linear_laplace"),
        ("data=linear_unequal data.noise=gaussian data.graph=scale_free", "linear_scale_free"),
        ("data=gp data.mechanism=mlp data.noise=gumbel", "nonlinear_gumbel"),
    ],
)
@pytest.mark.slow
def test_parts_by_name_give_the_sets_that_have_them(named, preset):
    assert cell(*named.split()).key == cell(f"data={preset}").key


@pytest.mark.slow
def test_all_parts_combine():
    for graph in CONFIGS.names("graph"):
        for mechanism in CONFIGS.names("mechanism"):
            for noise in CONFIGS.names("noise"):
                parts = f"data.graph={graph}", f"data.mechanism={mechanism}", f"data.noise={noise}"
                assert np.isfinite(made("data=post_nonlinear", "data.samples=5", *parts).samples.X).all()


@pytest.mark.slow
def test_laplace_noise_on_gaussian_processes():
    data = "data=gp", "data.nodes=2", "data.degree=1", "data.samples=3000", "data.noise.scale=0.2"
    noisy = made(*data, "data.noise=laplace", "data.root_noise=gaussian")
    quiet = made(*data[:-1], "data.noise=laplace", "data.noise.scale=1e-9", "data.root_noise=gaussian")
    child = noisy.truth.adjacency.any(0).argmax()
    assert stats.kstest((noisy.samples.X - quiet.samples.X)[:, child], stats.laplace(0, 0.2).cdf).pvalue > 0.01
    assert stats.kstest(made(*data, "data.noise=laplace").samples.X[:, 1 - child], "laplace", (0, 0.2)).pvalue > 0.01


@pytest.mark.parametrize("name", VIOLATIONS)
@pytest.mark.parametrize("data", ["data=linear_gumbel scale=raw", "data=post_nonlinear scale=iscm"])
@pytest.mark.slow
def test_strength_0_is_the_clean_data_and_a_violation_changes_nothing_else(name, data):
    common = *data.split(), "data.samples=60", "data.nodes=6", "data.degree=4"
    clean, zero = made(*common), made(*common, f"violation={name}", "violation.strength=0")
    assert (zero.samples.X == clean.samples.X).all()
    slight = made(*common, f"violation={name}", "violation.strength=1e-14")
    assert np.isclose(slight.samples.X, clean.samples.X, atol=1e-4).all()
    violated, acted = (made(*common, f"violation={name}", *more) for more in ([], ["data.interventions=2"]))
    is_gap = np.isnan(acted.samples.X) & (name == "missing")
    assert np.isfinite(acted.samples.X[~is_gap]).all()
    assert not np.allclose(violated.samples.X, clean.samples.X)
    assert np.allclose(acted.samples.X[:60], violated.samples.X, equal_nan=True)
    assert (violated.truth.adjacency == clean.truth.adjacency).all()


def test_confounded():
    clean, X, truth = pair("confounded", 0.15)
    W, noise = regression(clean, truth)
    hidden = X - X @ W - noise  # what the same equations leave, beyond the same noise
    shared = np.abs(np.corrcoef((X - X @ W).T)[np.triu_indices(10, 1)]) > 0.05
    assert 3 <= shared.sum() <= 20
    assert np.abs(hidden.T @ noise / len(X)).max() < 0.05


@pytest.mark.slow
def test_the_share_of_confounded_pairs_is_the_strength():
    two = "data=linear_gauss", "data.nodes=2", "data.degree=0", "violation=confounded", "violation.strength=0.3"
    correlations = np.array([np.corrcoef(made(*two, seed=seed).samples.X.T)[0, 1] for seed in range(1000, 1300)])
    assert (np.abs(correlations) > 0.13).mean() == pytest.approx(0.3, abs=0.07)  # the weakest is 0.2, and the sd 0.03


def test_measurement_error():
    clean, X, _ = pair("measurement_error", 0.25)
    errors = (X - clean) / clean.std(0)
    assert np.cov(errors.T) == pytest.approx(0.25 * np.eye(10), abs=0.01)  # so children saw none of it
    assert np.abs(errors.T @ stats.zscore(clean) / len(X)).max() < 0.015


@pytest.mark.parametrize("scale", ["raw", "iscm"])
def test_an_unfaithful_triangle_has_independent_ends(scale):
    triangle = *LARGE, "data.nodes=3", "data.degree=2", f"scale={scale}"
    clean, violated = made(*triangle), made(*triangle, "violation=unfaithful")
    i, j, k = np.argsort(violated.truth.adjacency.sum(0))
    before, after = np.corrcoef(clean.samples.X.T), np.corrcoef(violated.samples.X.T)
    assert abs(after[i, k]) < 0.02 < min(abs(before[i, k]), abs(after[j, k]))
    assert (clean.samples.X[:, [i, j]] == violated.samples.X[:, [i, j]]).all()


@pytest.mark.slow
def test_unfaithful_changes_only_the_edges_that_close_triangles_and_leaves_them_no_total_effect():
    counts = []
    for strength in (0.5, 1):
        clean, X, truth = pair("unfaithful", strength, "data.degree=4")
        before, after = regression(clean, truth)[0], regression(X, truth)[0]
        changed = np.abs(after - before) > 0.1
        assert not (changed & ~(truth @ truth)).any()
        assert np.abs(np.linalg.inv(np.eye(10) - after)[changed]).max() < 0.05
        counts.append(changed.sum())
    assert 0 < counts[0] < counts[1]


@pytest.mark.slow
def test_unfaithful_cancels_nonlinear_paths_too():
    triangle = "data=gp", "data.nodes=3", "data.degree=2", "data.samples=3000"
    shares = []
    for dataset in (made(*triangle), made(*triangle, "violation=unfaithful")):
        first, _, last = dataset.samples.X.T[np.argsort(dataset.truth.adjacency.sum(0))]
        shares.append(last[first.argsort()].reshape(30, -1).mean(1).var() / last.var())
    assert shares[1] < 0.03 < 0.5 < shares[0]


def test_autoregressive():
    clean, X, truth = pair("autoregressive", 0.6)
    W, noise = regression(clean, truth)
    innovations = (X - X @ W)[1:] - 0.6 * X[:-1]
    assert (innovations - noise[1:]).std(0).max() < 0.1
    assert all(abs(np.corrcoef(e[1:], e[:-1])[0, 1]) < 0.02 for e in innovations.T)


def test_heteroscedastic():
    clean, X, truth = pair("heteroscedastic", 0.5)
    (W, noise), children = regression(X, truth), np.flatnonzero(truth.any(0))
    assert np.abs(W - regression(clean, truth)[0]).max() < 0.05
    assert noise.std(0) == pytest.approx(1, abs=0.03)
    assert (clean == X)[:, ~truth.any(0)].all()
    log_scale = np.log(np.abs(noise))
    for j in children:
        parents = X[:, truth[:, j]] - X[:, truth[:, j]].mean(0)
        explained = parents @ np.linalg.lstsq(parents, log_scale[:, j], rcond=None)[0]
        assert explained.std() == pytest.approx(0.48, abs=0.06)  # the cut at 2 takes 5% off a normal's slope


def test_outliers():
    clean, X, _ = pair("outliers", 0.02)
    moves = (X - clean) / clean.std(0)
    stray, bad_rows = moves != 0, (moves != 0).all(1)
    assert (stray[~bad_rows].mean(), bad_rows.mean()) == pytest.approx((0.02, 0.01), abs=0.0015)
    assert stats.kstest(np.abs(moves[stray]), "uniform", (5, 5)).pvalue > 0.01
    assert (moves[stray] > 0).mean() == pytest.approx(0.5, abs=0.02)


def test_skewed():
    clean, X, _ = pair("skewed", 0.5)
    assert (X.argsort(0) == clean.argsort(0)).all()
    assert stats.skew(X) == pytest.approx(np.full(10, stats.lognorm(0.5).stats("s")), rel=0.15)


@pytest.mark.parametrize("levels", [2, 5, "counts"])
def test_discretized(levels):
    clean, X, _ = pair("discretized", 0.3, f"violation.levels={levels}")
    cut = (clean != X).any(0)
    kinds = made(*LARGE, "violation=discretized", "violation.strength=0.3").samples.kinds
    assert (cut.sum(), kinds) == (3, ["discrete" if own else "continuous" for own in cut])
    for before, after in zip(clean.T[cut], X.T[cut]):
        if levels == "counts":
            rate = np.exp(1 + stats.zscore(before))
            assert (after == after.round()).all()
            assert stats.describe((after - rate) / np.sqrt(rate))[2:4] == pytest.approx((0, 1), abs=0.04)
        else:
            assert (after == pd.qcut(before, levels, labels=False)).all()


@pytest.mark.parametrize("kind", ["hard", "soft"])
@pytest.mark.parametrize("scale", ["raw", "standardized", "iscm"])
@pytest.mark.slow
def test_an_intervention_changes_its_target_s_equation_and_no_other(kind, scale):
    common = "data=linear_unequal", "data.samples=20000", "data.nodes=5", f"scale={scale}"
    dataset = made(*common, "data.interventions=5", f"data.intervention_kind={kind}")
    samples, truth, clean = dataset.samples, dataset.truth.adjacency, made(*common).samples.X
    assert np.allclose(samples.observational().X, clean)
    assert sorted(samples.targets) == [[], [0], [1], [2], [3], [4]]
    W, usual = regression(clean, truth)
    for k, [j] in enumerate(samples.targets[1:], 1):
        X = samples.X[samples.environment == k] - clean.mean(0)
        noise, mean, deviation = (X - X @ W) / usual.std(0), np.zeros(5), np.ones(5)
        mean[j], deviation[j] = 1, 1 if kind == "hard" else 2
        if kind == "hard":
            noise[:, j] = X[:, j] / clean[:, j].std()
        assert noise.mean(0) == pytest.approx(mean, abs=0.06)
        assert np.cov(noise.T) / np.outer(deviation, deviation) == pytest.approx(np.eye(5), abs=0.06)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("data.noise=laplase", "Did you mean laplace?"),
        ("data.noise=laplace data.noise.low=1", "unknown setting 'data.noise.low'"),
        ("violation=outlier", "Did you mean outliers?"),
        ("violation=outliers violation.strenght=1", "Did you mean violation.strength?"),
        ("violation=autoregressive violation.strength=1", "violation.strength=1: Input should be less than 1"),
        ("violation.strength=1", "needs a violation"),
        ("violation=outliers data=sachs", "needs a set from dagbench's simulator"),
        ("data.interventions=11", "there are 10 nodes"),
    ],
)
def test_a_bad_choice_is_named(overrides, message):
    with pytest.raises(UsageError, match=message):
        made(*overrides.split())


@pytest.mark.slow
def test_violations_are_swept_resumed_and_never_averaged(cli):
    sweep = "run -m method=empty data=linear_gauss,sachs violation=null,skewed,outliers violation.strength=0,0.5 seed=0"
    _, summary, errors = cli(*sweep.split())
    assert "0 reused, 6 run" in errors
    assert "linear_gauss violation=skewed violation.strength=0.5" in summary
    assert "6 reused, 0 run" in cli(*sweep.split())[2]
    results = dagbench.load_results().dropna(subset="violation")
    expected = [(name, strength) for name in ("outliers", "skewed") for strength in (0, 0.5)]
    assert sorted(zip(results.violation, results["violation.strength"])) == expected
    [record] = [r for r in Store("results/runs").records() if "skewed" in str(r) and "strength': 0.5" in str(r)]
    again = made("data=linear_gauss", "violation=skewed", "violation.strength=0.5", seed=0)
    assert (dataset_of(record).samples.X == again.samples.X).all()


@pytest.mark.slow
def test_a_user_s_violation_and_part_are_one_file_each(tmp_path):
    files = {
        "ceiling.py": "from dataclasses import replace\nfrom dagbench.data.violations import Violation\n"
        "class Ceiling(Violation):\n    def corrupt(self, samples, rng):\n"
        "        return replace(samples, X=samples.X.clip(max=1 / self.strength))",
        "violation/ceiling.yaml": "_target_: ceiling.Ceiling\nstrength: 0.1",
        "noise/wide.yaml": "defaults: [laplace, _self_]\nscale: 9.0",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    [own] = plan(Configs(tmp_path), ["violation=ceiling", "data.noise=wide"]).cells
    assert own.dataset(Replicate(0)).samples.X.max() == 10
    assert "sha256" in own.data.settings["violation"]["_target_"]


@pytest.mark.slow
def test_a_user_s_function_gets_the_environments_and_export_writes_them(cli, tmp_path):
    source = """def fit(X, environment, targets):
    moved = np.zeros((X.shape[1],) * 2)
    for k, [j] in enumerate(targets[1:], 1):
        moved[j] = np.abs(X[environment == k].mean(0) - X[environment == 0].mean(0)) > 0.25
    return moved * (1 - np.eye(len(moved)))"""
    write_method(tmp_path, "mine", source)
    data = "data=linear_gauss", "data.nodes=2", "data.degree=1", "data.interventions=2", "data.intervention_samples=800"
    more = "violation=outliers", "violation.strength=0.001", "hydra/launcher=submitit_local"  # as a cluster's jobs
    assert in_a_process("run", "-m", "-cd", ".", "method=mine,pc", *data, "seed=0..1", *more).returncode == 0
    results = dagbench.load_results().set_index("method")
    assert (results.shd["mine"].tolist(), set(results.samples)) == ([0, 0], {2600})
    assert results.observational_rows["pc"].tolist() == [1000, 1000]
    assert "by sample size" not in cli("tables")[1]
    cli("export", *data, "seed=0", "out=sets")
    samples = made(*data, seed=0).samples
    assert pd.read_csv("sets/0/data.csv").environment.tolist() == samples.environment.tolist()
    targets = pd.read_csv("sets/0/targets.csv", keep_default_na=False)
    assert targets.target.tolist() == ["", *(samples.names[j] for [j] in samples.targets[1:])]
