"""What a user's function is given and may return, however its code is laid out."""

import errno
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import write_method

import dagbench
from dagbench.records.store import Store

pytestmark = pytest.mark.slow
SMALL = ["data=linear_gauss", "data.nodes=5", "data.samples=50", "seed=0"]
FIT = "import numpy as np\n{}\ndef fit(X, **settings):\n    {}\n    return np.eye(5, k=K)\n"


def write(files, folder="mine"):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def function(file, top="", inside="", settings=""):
    return {"method/mine.yaml": f"file: {file}\nfunction: fit\n{settings}", file: FIT.format(top, inside)}


def test_helpers_of_one_name_in_three_folders_stay_apart(cli):
    for name, K in [("a", 1), ("b", 2)]:
        source = FIT.format("import utils", "K = __import__('utils').K; assert utils.K == K")
        write(
            {
                f"method/{name}.yaml": f"file: {name}/fit.py\nfunction: fit",
                f"{name}/fit.py": source,
                f"{name}/utils.py": f"K = {K}",
            }
        )
    source = "import numpy as np\nfrom utils import D\ndef make(seed): return np.random.rand(20, D), np.eye(D, k=1)"
    write({"data/made.yaml": "file: c/gen.py\nfunction: make", "c/gen.py": source, "c/utils.py": "D = 5"})
    code, _, errors = cli("run", "-m", "-cd", "mine", "method=a,b", "data=made", "seed=0..1", "cores=1")
    assert code == 0, errors
    assert dagbench.load_results().groupby("method").nnz.agg(list).to_dict() == {"a": [4, 4], "b": [3, 3]}
    assert "utils" not in sys.modules
    assert "4 reused" in cli("run", "-m", "-cd", "mine", "method=b,a", "data=made", "seed=0..1")[2]
    assert dagbench.load_results().groupby("method").nnz.agg(list).to_dict() == {"a": [4, 4], "b": [3, 3]}


@pytest.mark.parametrize("file", ["par.py", "pkg/par.py", "json.py"])
def test_joblib_works_inside_a_method(cli, file):
    top = "from joblib import Parallel, delayed\nimport helper\ndef one(): return helper.K"
    write(function(file, top, "[K] = set(Parallel(n_jobs=2)(delayed(one)() for _ in 'ab'))") | {"helper.py": "K = 2"})
    code, _, errors = cli("run", "-cd", "mine", "method=mine", *SMALL)
    assert (code, dagbench.load_results().nnz[0]) == (0, 3), errors


def test_causal_learns_marks_get_the_score_of_pc(cli, tmp_path):
    call = "pc(X, 0.01, show_progress=False, uc_rule=1, uc_priority=4).G.graph"
    write_method(tmp_path, "mine", f"from causallearn.search.ConstraintBased.PC import pc\ndef fit(X): return {call}")
    cli("run", "-m", "-cd", ".", "method=mine,pc", "data=linear_gauss", "seed=0..1")
    edges = {(record.method, record.seed): record.edges for record in Store("results/runs").records(edges=True)}
    assert [edges["mine", seed] for seed in (0, 1)] == [edges["pc", seed] for seed in (0, 1)]
    assert any([j, i] not in edges["pc", 0] for i, j in edges["pc", 0])


def test_other_codes_for_marks_are_refused_and_their_conversion_works(cli, tmp_path):
    source = "import dagbench\ndef fit(X, seed):\n    m = 2 * np.eye(5, k=1) + np.eye(5, k=-1)\n"
    write_method(tmp_path, "mine", source + "    return dagbench.Graph.from_causal_learn(m) if seed else m")
    assert "dagbench.Graph.from_causal_learn(matrix)" in cli("run", "-cd", ".", "method=mine", *SMALL, "seed=0..1")[2]
    [record] = [record for record in Store("results/runs").records(edges=True) if record.status == "ok"]
    assert (record.kind, record.edges[0], record.marks[0]) == ("pag", [0, 1], [0, 1, "o->"])


@pytest.mark.parametrize("rule", [0.3, "half_mean", "significance"])
def test_weights_that_are_all_zero_are_an_empty_graph(cli, tmp_path, rule):
    write_method(tmp_path, "mine", "def fit(X): return np.zeros((5, 5))", f"prune: {rule}")
    assert cli("run", "-cd", ".", "method=mine", *SMALL)[0] == 0
    assert dagbench.load_results().nnz[0] == 0


def test_a_function_gets_what_it_names_and_may_decline(cli, tmp_path):
    source = """import dagbench
def fit(X, seed, device, environment, targets, allowed, required):
    if seed: raise dagbench.Declined("odd seeds are not for me")
    assert (device, environment.tolist(), targets, required.any()) == ("cpu", [0] * 50, [[]], False)
    return np.triu(allowed)"""
    write_method(tmp_path, "mine", source)
    assert cli("run", "-cd", ".", "method=mine", *SMALL, "seed=0..1")[0] == 0
    results = dagbench.load_results()
    assert (list(results.status), results.nnz[0], results.error[1]) == (
        ["ok", "skipped"],
        10,
        "odd seeds are not for me",
    )


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("import random", "[[random.random() for _ in range(9)] for _ in range(9)]"),
        ("SHIFT = np.random.rand(9, 9)", "np.random.rand(9, 9) + SHIFT"),
        ("", "__import__('torch').rand(9, 9)"),
    ],
)
def test_the_global_generators_are_seeded_in_run_and_in_discover(cli, tmp_path, top, draw):
    write_method(tmp_path, "mine", f"{top}\ndef fit(X): return np.triu({draw}, 1)")
    found = []
    for out, seeds in [("first", "0..1"), ("second", "1")]:
        cli("run", "-cd", ".", "method=mine", "data.nodes=9", f"seed={seeds}", f"out={out}", "cores=1")
        found += [Store(out).detail(identity)["weights"] for identity in dagbench.load_results(out).id]
    assert found[0] != found[1] == found[2]
    if top:
        X = np.random.default_rng(0).random((30, 9))
        assert dagbench.discover(X, "mine", ".").rows() == dagbench.discover(X, "mine", ".").rows()


def test_a_generator_that_draws_globally_gives_every_method_the_same_data(cli):
    source = """import random, numpy as np
def make(seed):
    X = np.array([[random.gauss(0, 1) for _ in range(4)] for _ in range(200)]) + np.random.rand(200, 4)
    return X, np.triu([[random.random() < 0.7 for _ in range(4)] for _ in range(4)], 1)"""
    write({"data/made.yaml": "file: gen.py\nfunction: make", "gen.py": source})
    cli("run", "-m", "-cd", "mine", "method=empty,random", "data=made", "seed=0..3")
    records = Store("results/runs").records(edges=True)
    assert len({(r.seed, str(r.true_edges), r.r2_sortability) for r in records}) == 4


def test_a_methods_random_numbers_are_not_those_of_a_users_generator(cli, tmp_path):
    draw = "rank = np.argsort(rng.permutation(10)); G = (rank[:, None] < rank) & (rng.random((10, 10)) < 2 / 9)"
    source = f"import numpy as np\ndef make(seed):\n    rng = np.random.default_rng(seed); {draw}\n"
    write(
        {"data/made.yaml": "file: gen.py\nfunction: make", "gen.py": source + "    return rng.random((20, 10)), G"}, "."
    )
    write_method(tmp_path, "mine", f"def fit(X, seed):\n    rng = np.random.default_rng(seed); {draw}\n    return G")
    cli("run", "-m", "-cd", ".", "method=random,mine", "data=made", "seed=0..19")
    assert (dagbench.load_results().groupby("method").f1.mean() < 0.2).tolist() == [True, True]  # chance is 0.11


def test_a_method_that_cannot_repeat_is_marked(cli):
    pytest.importorskip("flopsearch")
    assert "flop: 1 of its fits may give another graph" in cli("run", "method=flop", *SMALL)[1]
    assert "another graph with FLOP" in cli("tables")[1]


@pytest.mark.parametrize("name", ["old.csv", "old.dot", "old.png"])
def test_a_full_disk_leaves_the_old_graph_whole(cli, monkeypatch, name):
    def fsync(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    np.save("data.npy", np.random.default_rng(0).random((30, 3)))
    Path(name).write_text("earlier")
    monkeypatch.setattr(os, "fsync", fsync)
    code, _, errors = cli("discover", "data.npy", "method=random", f"out={name}")
    assert (code, "No space left" in errors, Path(name).read_text()) == (2, True, "earlier")
    assert sorted(path.name for path in Path().iterdir()) == ["data.npy", name]
