"""Users' own methods, generators and tables, and the Python API."""

import io
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import CONFIGS, write_method

import dagbench
from dagbench.records.store import Store
from dagbench.sweep.planning import plan

DOCS = Path(__file__).parents[1] / "docs"
SMALL = ["data=linear_gauss", "data.nodes=3", "data.samples=50"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


@pytest.mark.slow
def test_the_example_of_the_own_method_page(tmp_path):
    (tmp_path / "mine/method").mkdir(parents=True)
    (tmp_path / "mine/greedy.py").write_text(blocks("own-method.md", "python")[0])
    (tmp_path / "mine/method/greedy.yaml").write_text(blocks("own-method.md", "yaml")[0])
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-ec", blocks("own-method.md", "sh")[0]], cwd=tmp_path, env=environment, check=True)
    table = pd.read_csv(tmp_path / "results/runs/tables/table1_linear_gauss.csv", index_col="metric")
    assert list(table)[:6] == ["nodes", "pc", "notears", "var_sort", "greedy", "pc sd"]
    assert table.greedy["F1"] > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("page", ["reproduction.md", "methods.md", "diffusion.md"])
def test_the_commands_that_repeat_a_check_are_valid(page):
    commands = [shlex.split(line) for block in blocks(page, "sh") for line in block.splitlines()]
    sweeps = [words[2:] for words in commands if words[:2] == ["dagbench", "run"]]
    assert sweeps
    for words in sweeps:
        assert plan(CONFIGS, [word for word in words if word != "-m"], multirun="-m" in words).cells


def test_the_file_on_the_page_about_knowledge(tmp_path):
    (tmp_path / "known.txt").write_text(blocks("knowledge.md", "text")[0])
    names = ["outcome_1", "outcome_2", "dose", "blood pressure", "sex", "age"]
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((50, 6)), columns=names)
    assert dagbench.discover(frame, "cam", knowledge=tmp_path / "known.txt").rows()[1:] == [["dose", "outcome_1"]]


@pytest.mark.slow
def test_the_example_of_the_python_page(cli):
    cli("run", "method=empty", "seed=0")
    names = {}
    for block in blocks("python.md", "python"):
        exec(block, names)
    assert names["scores"]["f1"] > 0.5
    assert names["drawn"].shape == (500, 10)


@pytest.mark.slow
def test_editing_the_file_invalidates_its_records_and_keeps_the_versions_apart(cli, tmp_path):
    arguments = ["run", "-cd", ".", "method=mine", *SMALL, "seed=0"]
    for k in (1, 2):  # within a second, and of the same size
        write_method(tmp_path, "mine", f"def fit(X):\n    return np.eye(3, k={k})")
        assert "0 reused" in cli(*arguments)[2]
    assert "1 reused" in cli(*arguments)[2]
    assert sorted(record.scores["nnz"] for record in Store("results/runs").records()) == [1, 2]
    assert cli("status", "--all-versions")[1].count("mine file=sha256:") == 2


@pytest.mark.slow
def test_a_faulty_result_is_never_given_a_wrong_score(cli, tmp_path):
    results = "[np.zeros((2, 2)), np.full((3, 3), np.nan), np.eye(3), None, np.roll(np.eye(3), 1, 1),"
    results += "np.eye(3, k=1) + 0.1 * np.eye(3, k=-1)]"
    write_method(tmp_path, "mine", f"def fit(X, seed):\n    return {results}[seed]")
    code, table, _ = cli("run", "-cd", ".", "method=mine", *SMALL, "seed=0..5")
    *failed, ring, both_ways = sorted(Store("results/runs").records(), key=lambda record: record.seed)
    for record, message in zip(failed, ["shape (2, 2)", "NaN", "self-loops", "not NoneType"], strict=True):
        assert message in record.error
        assert not record.scores
    assert ring.notes["cyclic"]
    assert both_ways.notes["cyclic"]
    assert (code, ring.scores["sid"]) == (1, None)
    assert "2 of its fits returned a cyclic graph" in table


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "source", "settings", "message"),
    [
        ("pc", "def fit(X): pass", "", "name of a built-in"),
        ("mine", "def fit(X) pass", "", "SyntaxError"),
        ("mine", "def fitt(X): pass", "", "Did you mean fitt?"),
        ("mine", "def fit(X, alpha): pass", "alpah: 1", "Did you mean alpha?"),
        ("mine", "def fit(X): pass", "files: [helper.py]", "no file helper.py"),
        ("mine", "def fit(X): pass", "a: [", "mine.yaml"),
    ],
)
def test_a_faulty_set_up_is_refused(cli, tmp_path, name, source, settings, message):
    write_method(tmp_path, name, source, settings)
    code, _, errors = cli("run", "-cd", ".", f"method={name}")
    assert code == 2
    assert message in errors


@pytest.mark.slow
def test_a_command_gets_its_arguments_as_they_are(cli, tmp_path):
    (tmp_path / "method").mkdir()
    (tmp_path / "fit it.py").write_text(
        "import sys\nassert sys.argv[3] == '$HOME; 7'\na, b, _ = open(sys.argv[1]).readline().split(',')\n"
        "open(sys.argv[2], 'w').write(f'from,to\\n{b},{a}')"
    )
    (tmp_path / "method/other.yaml").write_text(
        f"command: [{sys.executable}, fit it.py, '{{data}}', '{{edges}}', '$HOME; {{k}}']\nk: 7"
    )
    assert cli("run", "-cd", ".", "method=other", *SMALL, "seed=0")[0] == 0
    assert Store("results/runs").records(edges=True)[0].edges == [[1, 0]]
    assert "exited with status 1" in cli("run", "-cd", ".", "method=other", "method.k=8", *SMALL, "seed=0")[2]


@pytest.mark.slow
def test_own_generator(cli, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "chain.py").write_text(blocks("own-method.md", "python")[1])
    (tmp_path / "data/chain.yaml").write_text(blocks("own-method.md", "yaml")[-1])
    assert cli("run", "-cd", ".", "method=var_sort", "prune=0.3", "data=chain", "data.nodes=4", "seed=0")[0] == 0
    [record] = Store("results/runs").records()
    assert (record.nodes, record.scores["shd"]) == (4, 0)


@pytest.fixture(scope="module")
def simulated():
    return dagbench.simulate("gp", seed=1001, nodes=6, samples=400)


@pytest.mark.slow
def test_a_users_truth_is_matched_by_name_and_files_count_by_content(cli, simulated):
    frame, truth = simulated
    frame.to_csv("my data.csv")
    pd.DataFrame(truth.adjacency * 1, truth.names, truth.names).iloc[::-1, ::-1].to_csv("truth.csv")
    arguments = ["run", "method=spline_order", "data=file", "data.truth=truth.csv", "seed=0"]
    assert cli(*arguments, "data.path=my data.csv")[0] == 0
    assert dagbench.load_results().f1[0] > 0.8
    Path("my data.csv").rename("moved.csv")
    assert "1 reused" in cli(*arguments, "data.path=moved.csv")[2]
    frame[1:].to_csv("moved.csv")
    assert "0 reused" in cli(*arguments, "data.path=moved.csv")[2]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["spline_order", "notears", "random"])
def test_discover_ignores_units_and_the_order_of_columns(simulated, method):
    frame, _ = simulated
    changed = frame.assign(x2=frame.x2 * 1000).iloc[:, ::-1]
    first, second = (set(dagbench.discover(table, method).to_networkx().edges) for table in (frame, changed))
    assert first == second != set()


@pytest.mark.slow
def test_discover_prints_the_strongest_edges_first_and_writes_files(cli, simulated):
    frame, truth = simulated
    frame.to_csv("data.csv", index=False)
    code, output, _ = cli("discover", "data.csv", "bootstrap=3", "out=[g.csv,g.dot,g.png]")
    edges = pd.read_csv(io.StringIO(output))
    released = ["source", "target", "weight", "frequency", "reverse_frequency"]
    assert (code, list(edges)) == (0, [*released, "probability", "reverse_probability"])
    assert edges.weight.is_monotonic_decreasing
    assert edges.frequency[0] == 1
    assert dagbench.score(truth, "g.csv")["f1"] > 0.8
    assert Path("g.png").read_bytes().startswith(b"\x89PNG")
    assert Path("g.dot").read_text().count("->") == len(edges)
    for override in ("out=data.csv", "out=g.gif", "colums=[x0]", "columns=[x9]", "data.nodes=3", "bootstrap=-1"):
        assert cli("discover", "data.csv", override)[:2] == (2, "")


def test_the_api_takes_the_usual_types_and_leaves_hydra_alone(simulated):
    from hydra.core.global_hydra import GlobalHydra

    frame, truth = simulated
    found = dagbench.discover(frame.to_numpy(), "pc", alpha=0.001)
    forms = [found, found.adjacency, found.to_networkx(), nx.to_pandas_adjacency(found.to_networkx())[::-1]]
    assert len({dagbench.score(truth, form)["shd"] for form in forms}) == 1
    assert not GlobalHydra.instance().is_initialized()
    with pytest.raises(dagbench.UsageError, match="x0 are missing"):
        dagbench.discover(frame.assign(x0=frame.x0.shift()), "pc")
    with pytest.raises(dagbench.UsageError, match="rows"):
        dagbench.discover(np.random.default_rng(0).random((4, 6)))
