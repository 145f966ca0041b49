"""No source tells a method its graph through the order of its columns."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from helpers import cell, needs_archives, write_method

import dagbench
from dagbench.records.store import Store
from dagbench.specs.cell import Replicate

pytestmark = pytest.mark.slow
CHAIN = "def simulate(seed):\n    return np.random.default_rng(seed).random((50, 6)).cumsum(1), np.eye(6, k=1)"
SOURCES = {"generator": ["data=chain"], "file": ["data=file", "data.path=table.csv", "data.truth=truth.csv"]}


@pytest.fixture
def run(cli, tmp_path):
    """Runs a function on the chain x0 -> x1 -> ... -> x5, whose columns are listed in that order."""
    Path("data").mkdir()
    Path("chain.py").write_text(f"import numpy as np\n{CHAIN}")
    Path("data/chain.yaml").write_text("file: chain.py\nfunction: simulate")
    X = np.random.default_rng(0).random((50, 6)).cumsum(1)
    np.savetxt("table.csv", X, delimiter=",", header="x0,x1,x2,x3,x4,x5", comments="")
    Path("truth.csv").write_text("source,target\n" + "".join(f"x{j},x{j + 1}\n" for j in range(5)))

    def records(source, *overrides):
        write_method(tmp_path, "mine", source)
        code, _, errors = cli("run", "-cd", ".", "method=mine", *overrides)
        assert code == 0, errors
        return Store("results/runs").records(edges=True)

    return records


@pytest.mark.parametrize("source", SOURCES)
def test_following_the_order_of_the_columns_scores_as_chance_does(run, source):
    run("def fit(X):\n    return np.eye(6, k=1)", *SOURCES[source], "seed=0..59")
    assert dagbench.load_results().f1.mean() == pytest.approx(1 / 6, abs=0.06)  # 5 of 30 ordered pairs are edges


@pytest.mark.parametrize("source", SOURCES)
def test_a_record_has_its_graph_and_weights_in_the_order_of_the_source(run, source):
    by_mean = "def fit(X):\n    k = X.mean(0).argsort().argsort()\n    return (k - k[:, None] == 1) * (k + 1.5)"
    records = run(by_mean, *SOURCES[source], "seed=0..2")
    assert len({tuple(record.column_order) for record in records}) == 3
    for record in records:
        assert record.edges == record.true_edges == [[j, j + 1] for j in range(5)]
        assert Store("results/runs").detail(record.id)["weights"] == [[j, j + 1, j + 2.5] for j in range(5)]


@pytest.mark.parametrize("source", SOURCES)
def test_the_nodes_of_a_returned_graph_are_places_among_the_shuffled_columns(run, source):
    by_mean = """import dagbench
def fit(X):
    k = X.mean(0).argsort().argsort()
    return dagbench.Graph([f"x{j}" for j in range(6)], k - k[:, None] == 1)"""
    assert [record.scores["shd"] for record in run(by_mean, *SOURCES[source], "seed=0..2")] == [0, 0, 0]


@pytest.mark.parametrize("source", SOURCES)
def test_a_command_that_follows_the_order_of_the_columns_scores_as_chance_does(run, cli, source):
    Path("method").mkdir()
    Path("method/copy.yaml").write_text("command: [sh, -c, 'cp truth.csv $1', '{data}', '{edges}']")
    assert cli("run", "-cd", ".", "method=copy", *SOURCES[source], "seed=0..59")[0] == 0
    assert dagbench.load_results().f1.mean() == pytest.approx(1 / 6, abs=0.06)


def test_the_hash_of_the_samples_follows_the_data_and_neither_the_method_nor_the_columns_order(run, cli):
    Path("fixed.py").write_text(f"import numpy as np\n{CHAIN}\ndef load(): return simulate(7)")
    Path("data/fixed.yaml").write_text("file: fixed.py\nfunction: load")
    sources = ["data=chain,fixed,file,sachs,linear_gauss", *SOURCES["file"][1:]]
    assert cli("run", "-m", "-cd", ".", "method=empty,random", *sources, "seed=0..2")[0] == 0
    hashes = defaultdict(set)
    for record in Store("results/runs").records():
        hashes[record.data].add(record.samples_hash)
    counts = {data: len(each - {None}) for data, each in hashes.items()}
    assert counts == {"chain": 3, "fixed": 1, "file": 1, "sachs": 1, "linear_gauss": 3}


def test_knowledge_moves_with_its_columns(run):
    source = "def fit(X, required):\n    return required"
    records = run(source, *SOURCES["file"], "data.require=[[x4,x1]]", "seed=0..2")
    assert [record.edges for record in records] == [[[4, 1]]] * 3


@pytest.mark.parametrize(
    "name",
    ["sachs", "sachs_interventional", *(pytest.param(n, marks=needs_archives) for n in ("syntren", "grandag_gp"))],
)
def test_published_sets_are_shown_in_another_order_for_each_seed(name):
    planned = cell(f"data={name}")
    dataset = planned.dataset(Replicate(0, planned.replicates[0].instance))
    orders = {tuple(dataset.column_order(seed)) for seed in range(5)}
    assert len(orders - {tuple(range(len(dataset.samples.names)))}) == 5
