"""The contract that every method's config keeps, and each baseline's known answers."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import CONFIGS, choice, dataset, graph, learn

from dagbench.graphs.dag import is_dag
from dagbench.graphs.metrics import score
from dagbench.methods.diffan import is_decided
from dagbench.runs.fitting import Learner
from dagbench.runs.provenance import installed
from dagbench.runs.store import Store

SHORTER = {
    "diffan": ["wide_units=64", "narrow_units=32", "epochs=400", "learning_rate=0.005"],
    "diffusion_paper": ["steps=100", "learning_rate=0.005", "hidden_units=8"],
    "gae": ["learning_rate=0.01", "epochs=300"],
    "gran_dag": ["learning_rate=0.003", "window=20", "tolerance=0.001"],
    "gcastle_dag_gnn": ["epochs=20", "k_max_iter=3"],
    "gcastle_gae": ["update_freq=400", "epochs=2"],
    "gcastle_gran_dag": ["iterations=2000"],
    "gcastle_notears_mlp": ["max_iter=3"],
}
NEED_NOT_FIND_IT = {"empty", "random", "r2_sort"}


def collider(name="", n=500):
    """B -> A <- C, in a form that the named method's assumptions identify."""
    rng = np.random.default_rng(1000)
    if name in ("cam", "gran_dag", "gcastle_gran_dag"):
        a, b, c = rng.standard_normal((3, n))
        return np.column_stack([b**2 + 2 * np.sin(2 * c) + a / 3, b, c])
    a, b, c = rng.uniform(-1.7, 1.7, (3, n))
    if name == "diffan":  # two-humped causes stay far from Gaussian under its noising, which blurs finer signs
        b, c = (np.sign(cause) + cause / 4 for cause in (b, c))
        return np.column_stack([np.sin(b) + np.tanh(c) + rng.standard_normal(n), b, c])
    return np.column_stack([1.2 * b + 0.9 * c + a, b, c])


@pytest.mark.parametrize("name", CONFIGS.names("method"))
def test_every_method_finds_the_true_direction(name, cli, tmp_path):
    config = choice(name).config
    if not installed(config.get("requires", "numpy")):
        pytest.skip(f"needs {config['requires']}")
    np.savetxt("data.csv", collider(name), delimiter=",", header="A,B,C", comments="")
    (tmp_path / "truth.csv").write_text("source,target\nB,A\nC,A\n")
    shorter = [f"method.{setting}" for setting in SHORTER.get(name, [])]
    code, _, errors = cli(
        "run", f"method={name}", *shorter, "data=file", "data.path=data.csv", "data.truth=truth.csv", "seed=0"
    )
    assert code == 0, errors
    [record] = Store("results/runs").records(edges=True)
    found = graph(*("ABC"[i] + "ABC"[j] for i, j in record["edges"]))
    assert config["about"]
    assert is_dag(found)
    assert name in NEED_NOT_FIND_IT or record["tpr"] == 1


@pytest.mark.parametrize("name", ["pc", "notears", "cam", "var_sort", "r2_sort", "spline_order"])
def test_permuting_the_columns_permutes_the_graph(name):
    for seed in range(1000, 1003):
        X, order = dataset("linear_gumbel", seed, "nodes=7").X, np.random.default_rng(seed).permutation(7)
        assert (learn(name, X).graph[order][:, order] == learn(name, X[:, order]).graph).all()


@pytest.mark.parametrize("name", ["pc", "ica_lingam", "cam", "var_sort", "diffan", "spline_order"])
def test_a_method_that_cannot_cope_with_few_rows_says_so(name):
    with pytest.raises(ValueError, match="rows"):
        learn(name, np.random.default_rng(0).standard_normal((4, 6)))


def test_a_method_gets_its_own_copy_of_the_samples():
    learner, X = Learner(choice("empty")), collider()
    learner.methods = [lambda samples, seed, empty=learner.methods[0]: samples.fill(0) or empty(samples, seed)]
    learner([X], [0])
    assert (collider() == X).all()


def test_notears_on_sachs_is_the_published_graph_and_one_edge_just_over_the_threshold(cli):
    """The authors' solver stalls with that edge at 0.298. Its least-squares weight is 0.313."""
    assert cli("run", "-m", "method=notears,gcastle_notears", "data=sachs", "seed=0")[0] == 0
    library, ours = Store("results/runs").records(edges=True)
    assert ours["edges"] == library["edges"]
    sachs = dataset("sachs", 0)
    estimate, found, _ = learn("notears", sachs.X)
    i, j = sachs.names.index("Plcg"), sachs.names.index("PIP3")
    assert estimate.weights[i, j] == pytest.approx(np.polyfit(sachs.X[:, i], sachs.X[:, j], 1)[0], abs=0.002)
    found[i, j] = False
    scores = score(sachs.truth, found)
    assert (round(scores["tpr"], 2), scores["nnz"], scores["shd"]) == (0.35, 14, 12)  # the paper's Table 5


def test_ica_lingam_is_not_transposed():
    sets = [dataset("linear_gumbel", seed) for seed in range(1000, 1030)]
    assert np.mean([score(data.truth, learn("ica_lingam", data.X).graph)["f1"] for data in sets]) > 0.9


def test_the_random_control_does_not_share_the_datas_random_numbers():
    learner = Learner(choice("random"))
    sets = [dataset("linear_gauss", seed, "samples=5") for seed in range(50)]
    outcomes = learner([data.X for data in sets], list(range(50)))
    assert np.mean([score(data.truth, outcome.graph)["skeleton_f1"] for data, outcome in zip(sets, outcomes)]) < 0.3


def test_gran_dag_plus_plus_with_neighbour_selection():
    settings = [
        *SHORTER["gran_dag"],
        "likelihood=plus_plus",
        "neighbours_from=3",
        "trees=10",
        "neighbour_threshold=0.3",
    ]
    assert (learn("gran_dag", collider("gran_dag"), *settings).graph == graph("BA", "CA")).all()


def test_a_vote_is_decided_only_when_no_later_votes_could_change_it():
    assert [is_decided(ballot) for ballot in ([1], [1, 1], [1, 2], [1, 2, 1], [1, 2, 2])] == [0, 1, 0, 1, 0]


def test_our_methods_change_no_global_state():
    program = """
import sys, numpy as np, torch
sys.path.insert(0, sys.argv[1])
from helpers import learn
state = lambda: (torch.get_default_dtype(), torch.get_rng_state().tolist(), np.random.get_state()[1].tolist())
before, X = state(), np.random.default_rng(0).standard_normal((60, 3))
for name in ["diffusion", "notears", "notears_mlp", "dag_gnn", "gae", "gran_dag"]:
    learn(name, X, "max_steps=1") if name in ("notears", "notears_mlp", "gran_dag") else learn(name, X, "rounds=1")
assert state() == before
"""
    subprocess.run([sys.executable, "-c", program, __file__.rpartition("/")[0]], check=True)
