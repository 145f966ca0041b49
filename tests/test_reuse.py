"""`reuse=`: taking fits from the shipped study or from another folder."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import write_method
from pasting import refusal

import dagbench
from dagbench.records.store import Store
from dagbench.sweep.reuse import STUDY

pytestmark = pytest.mark.slow
SMALL = ["data=linear_gauss", "data.nodes=4", "data.samples=100", "cores=1"]
ONE_CELL = ["data=linear_gauss", "data.nodes=10", "seed=0..1", "cores=1"]
BASELINES = "diffusion diffusion_paper pc cam ica_lingam dag_gnn gran_dag notears notears_mlp gae diffan"
CONTROLS = "empty random var_sort r2_sort"
CHAIN = "def fit(X, step=1):\n    return np.eye(X.shape[1], k=step, dtype=bool)"


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def by_identity(folder):
    return {record.id: record for record in Store(folder).records(edges=True)}


@pytest.fixture
def run(cli, tmp_path):
    """The messages of a sweep that went well, with a method `mine`."""
    write_method(tmp_path / "own", "mine", CHAIN, "step: 1")

    def sweep(*overrides):
        code, _, errors = cli("run", "-m", "-cd", "own", *overrides)
        assert code == 0, errors
        return errors

    return sweep


def test_a_new_method_stands_beside_the_baselines_of_the_experiment(run):
    assert "32 fits: 30 reused, 2 run" in run(
        "experiment=paper", "method=mine", "method.step=2", *ONE_CELL, "reuse=study"
    )
    results = dagbench.load_results()
    assert sorted(results.method) == sorted(f"{BASELINES} {CONTROLS} mine".split() * 2)
    study = Store(STUDY).packed
    for identity, record in by_identity("results/runs").items():
        assert record.copied_from == (None if record.method == "mine" else "study")
        if record.method != "mine":
            for field in ("edges", "shd", "seconds", "cpu", "versions", "finished"):
                assert record.stored()[field] == study[identity].stored()[field]


def test_force_refits_what_is_named_and_a_baseline_that_is_not_held_is_neither_fitted_nor_missing(cli, run):
    Path("own/experiment").mkdir()
    Path("own/experiment/few.yaml").write_text("# @package _global_\ngrids: [{method: 'empty,cam,mine'}]")
    command = ["experiment=few", "method=empty", *ONE_CELL, "seed=9..10", "reuse=study"]
    errors = run(*command, "force=true")
    assert "left out 3 fits of the experiment's other methods, which the study lacks (cam, mine)" in errors
    assert "3 fits: 1 reused, 2 run, 0 failed or missing" in errors
    assert {line.split()[-1] for line in cli("status")[1].splitlines()[1:]} == {"0"}
    assert "copied 0 fits" in run(*command)
    assert "2 fits: 2 reused" in run(*command, "reuse=null")


def test_a_plain_grid_takes_the_methods_that_it_names_and_a_launcher_gets_the_rest(run):
    errors = run("method=mine,cam,notears", *ONE_CELL, "reuse=study", "hydra/launcher=joblib")
    assert "6 fits: 4 reused, 2 run" in errors
    assert set(dagbench.load_results().method) == {"mine", "cam", "notears"}


def test_a_folder_is_only_read_and_its_fits_take_the_new_name_with_their_weights(run):
    Path("own/method/renamed.yaml").write_text("defaults: [var_sort]")
    run("method=var_sort", *SMALL, "seed=0", "out=last year (2)")
    before = contents("last year (2)")
    assert "1 reused, 0 run" in run("method=renamed", *SMALL, "seed=0", "reuse=last year (2)")
    assert contents("last year (2)") == before
    assert list(dagbench.load_results().method) == ["renamed"]
    [identity] = by_identity("last year (2)")
    assert Store("results/runs").detail(identity) == Store("last year (2)").detail(identity) != {}


def test_a_failure_is_never_copied_and_gives_way_to_a_result(run):
    run("method=mine", *SMALL, "seed=0", "out=good")
    [record] = by_identity("good").values()
    Store("bad").write(replace(record, status="timeout", error="too slow"))
    assert "0 reused, 1 run" in run("method=mine", *SMALL, "seed=0", "reuse=bad")
    assert "1 reused, 0 run" in run("method=mine", *SMALL, "seed=0", "reuse=good", "out=bad")
    assert [path.name for path in Path("bad/records").iterdir()] == [f"{record.id}.jsonl"]


def test_format_1_lends_what_can_be_trusted(run, tmp_path):
    shutil.copytree(Path(__file__).with_name("fixtures") / "format1", tmp_path, dirs_exist_ok=True)
    before, sweep = contents("records1"), ["-cd", "mine", *SMALL, "reuse=records1"]
    assert "6 reused, 0 run" in run("method=notears,random,alone", "seed=0..1", *sweep)
    then = by_identity("records1")
    assert all(
        record.scores["shd"] == then[identity].scores["shd"] for identity, record in by_identity("results/runs").items()
    )
    assert "0 reused, 1 run" in run("method=marks", "seed=0", *sweep)
    assert contents("records1") == before


@pytest.mark.parametrize(
    ("value", "fault"), [("studdy", "is not a folder"), ("true", "is not a folder"), (".", "no records")]
)
def test_a_source_with_no_records_is_refused(cli, value, fault):
    assert fault in refusal(cli("run", "method=empty", f"reuse={value}"))
    assert not Path("results").exists()
