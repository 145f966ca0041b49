"""Formats, identities and the versions that a folder shows."""

import gzip
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import cell, dataset, write_method

import dagbench
from dagbench.graphs import metrics
from dagbench.records.graphs import remade_truth
from dagbench.records.record import FORMAT
from dagbench.records.store import Store
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan

SMALL = ["data=linear_gauss", "data.nodes=4", "data.samples=100"]


@pytest.fixture
def old(cli, tmp_path):
    """A folder that the first release wrote, with its configs, and what `results` printed then."""
    shutil.copytree(Path(__file__).with_name("fixtures") / "format1", tmp_path, dirs_exist_ok=True)
    return lambda *overrides: cli("run", "-m", "-cd", "mine", "out=records1", *overrides)[2]


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.slow
def test_format_1_opens_whole_with_its_scores(cli, old):
    code, output, errors = cli("results", "records1")
    then, now = pd.read_csv("results.csv").drop(columns="id"), pd.read_csv(io.StringIO(output))
    assert (code, errors) == (0, "")
    pd.testing.assert_frame_equal(now[then.columns], then)
    assert cli("status", "records1")[1].splitlines()[-2].split() == ["empty", "sachs", "11", "853", "1", "0", "1"]
    assert cli("tables", "records1")[0] == 0
    [marks] = [record for record in Store("records1").records() if record.method == "marks"]
    assert Store("records1").detail(marks.id)["weights"] == [[0, 1, -1], [1, 0, 1]]


@pytest.mark.slow
def test_format_1_is_reused_where_it_can_be_trusted_and_its_files_stay(cli, old):
    before = contents("records1")
    assert "6 reused, 0 run" in old("method=notears,random,alone", *SMALL, "seed=0..1")
    assert "0 reused, 2 run" in old("method=pc", *SMALL, "seed=0..1")  # it has a new revision
    # The columns of these two were not shuffled then.
    assert "0 reused, 1 run" in old("method=cam", "data=file", "data.path=table.csv", "data.truth=truth.csv", "seed=0")
    assert "0 reused, 2 run" in old("method=empty", "data=sachs", "seed=0..1")
    assert "1 reused, 0 run" in old("method=listed", *SMALL, "seed=0")
    assert "0 reused, 1 run" in old("method=marks", *SMALL, "seed=0")  # its marks were taken for weights
    Path("mine/limits.py").write_text("THRESHOLD = 2")
    assert "0 reused, 1 run" in old("method=unlisted", *SMALL, "seed=0")
    assert contents("records1").items() >= before.items()
    shown = dagbench.load_results("records1").query("method in ('unlisted', 'marks')")
    assert list(zip(shown.method, shown.nnz, shown.method_variant)) == [("marks", 1, ""), ("unlisted", 0, "")]


@pytest.mark.slow
def test_format_1_is_refitted_where_the_same_files_now_give_another_truth(cli, old):
    """It lost the edge rain -> crop, which leaving out soil makes."""
    arguments = ["method=empty", "data=file", "data.path=table.csv", "data.truth=truth.csv", "data.exclude=[soil]"]
    assert list(dagbench.load_results("excluded").shd) == [0]
    assert ["1 reused" in old(*arguments, "seed=0", "out=excluded") for _ in range(2)] == [False, True]
    assert list(dagbench.load_results("excluded").shd) == [1]


@pytest.mark.slow
def test_a_new_metric_needs_no_refit_in_either_format(cli, old, monkeypatch):
    old("method=random", *SMALL, "seed=2")
    measures = {"true_count": lambda graphs: graphs.true_edges, "weighted": lambda g: g.estimate.weights is not None}
    for name, measure in measures.items():
        monkeypatch.setitem(metrics.METRICS, name, metrics.Metric(measure, name, None))
    records = {(record.method, record.seed): record for record in Store("records1").records()}
    for seed in range(3):
        assert records["random", seed].scores["true_count"] == dataset("linear_gauss", seed, "nodes=4").truth.sum()
    assert records["empty", 0].scores["true_count"] == 17
    assert (records["marks", 0].scores["weighted"], records["alone", 0].scores["weighted"]) == (True, False)
    assert "true_count" not in records["cam", 0].scores  # format 1 did not keep the truth of a user's table


@pytest.mark.slow
def test_what_a_later_format_wrote_is_left_alone_and_hides_nothing(cli):
    arguments, store = ["run", "method=random", *SMALL, "seed=0..3"], Store("results/runs")
    cli(*arguments)
    loose, *others = sorted(store.records(edges=True), key=lambda record: record.seed)
    lines = [json.dumps(record.stored() | {"format": FORMAT + (record is others[0])}) for record in others]
    (store.folder / "records.jsonl.gz").write_bytes(gzip.compress("\n".join([lines[0], "torn", *lines[1:]]).encode()))
    for record in others:
        store.path(record.id).unlink()
    for path in (store.path(loose.id), store.path(loose.id, settled=False), *store.folder.glob("plans/*")):
        path.write_text(json.dumps(loose.stored() | {"format": FORMAT + 1}))
    before = contents(store.folder)
    assert "2 reused, 2 run, 0 failed" in cli(*arguments)[2]
    assert "4 reused" in cli(*arguments)[2]
    assert contents(store.folder).items() >= before.items()
    assert cli("results")[1].count(",ok,") == 4
    assert lines[0].encode() in gzip.decompress(store.pack([]).read_bytes())


def test_identities_are_pinned():
    """Users' folders are found by these. Only a raised `revision` may change one."""
    assert cell("method=notears", "data=linear_gauss").key == "c679c78750126829ea31bbe5"


@pytest.mark.slow
def test_an_identity_holds_no_module_path_and_no_neutral_setting(tmp_path):
    def key(text):
        (tmp_path / "method").mkdir(exist_ok=True)
        (tmp_path / "method/mine.yaml").write_text(f"defaults: [random, _self_]\n{text}")
        return plan(Configs(tmp_path), ["method=mine"]).cells[0].key

    plain = cell("method=random").key
    assert key("_target_: dagbench.elsewhere.Random\nlabel: Mine") == plain
    assert key("tags: [environments, categories, allowed, required, slow]") == plain
    assert key("tags: [control, categories, allowed, required]") != plain  # it now gets the observational rows alone
    assert key("shuffle: false\nneutral: {shuffle: false}") == plain
    assert key("shuffle: true\nneutral: {shuffle: false}") != plain


def shown():
    results = dagbench.load_results()
    return sorted(zip(results.method, results.method_variant, results.nnz))


@pytest.mark.slow
def test_after_an_edit_only_the_current_version_is_shown_and_undoing_it_brings_the_old_one_back(cli, tmp_path):
    def run(code, settings, *overrides):
        write_method(tmp_path, "mine", f"def fit(X, k, j):\n    return np.eye(4, k=k + j + {code})", settings)
        return cli("run", "-m", "-cd", ".", "method=mine,empty", *SMALL, "seed=0", *overrides)[2]

    run(0, "k: 1\nj: 0", "method.k=1,2")
    assert shown() == [("empty", "", 0), ("mine", "", 3), ("mine", "k=2", 2)]
    run(1, "k: 1\nj: 0")
    assert shown() == [("empty", "", 0), ("mine", "", 2)]
    _, tables, errors = cli("tables")
    assert "| Empty graph | mine |" in tables
    assert "sha256" not in tables
    assert "left out 2 fits" in errors
    assert cli("results", "--all-versions")[1].count("\nmine,") == 3
    assert "2 reused" in run(0, "k: 1\nj: 0")
    assert shown() == [("empty", "", 0), ("mine", "", 3), ("mine", "k=2", 2)]
    run(0, "k: 1\nj: 2")
    assert shown() == [("empty", "", 0), ("mine", "", 1)]


@pytest.mark.slow
def test_two_names_for_the_same_code_share_their_fits_and_are_both_shown(cli, tmp_path):
    for name in "ab":
        write_method(tmp_path, name, "def fit(X):\n    return np.eye(4, k=1)")
    _, summary, errors = cli("run", "-m", "-cd", ".", "method=a,b", *SMALL, "seed=0")
    assert (summary.count("1/1"), "1 reused, 1 run" in errors) == (2, True)
    assert shown() == [("a", "", 3), ("b", "", 3)]


@pytest.mark.slow
def test_a_label_names_a_method_in_tables_with_no_refit(cli, tmp_path):
    for label in ("First", "My Method"):
        write_method(tmp_path, "mine", "def fit(X):\n    return np.eye(4, k=1)", f"label: {label}")
        (tmp_path / "method/child.yaml").write_text("defaults: [mine, _self_]\nrevision: 2")
        errors = cli("run", "-m", "-cd", ".", "method=mine,child", *SMALL, "seed=0")[2]
    assert "2 reused" in errors
    assert "| My Method | child |" in cli("tables")[1]


@pytest.mark.slow
def test_tables_of_different_files_are_not_versions_of_each_other(cli):
    Path("truth.csv").write_text("source,target\nx0,x1")
    for name, seed in [("a.npy", 0), ("b.npy", 1), ("a.npy", 2)]:
        np.save(name, np.random.default_rng(seed).random((20 + seed, 3)))
        cli("run", "method=empty", "data=file", f"data.path={name}", "data.truth=truth.csv", "seed=0")
    assert sorted(dagbench.load_results().samples) == [21, 22]


def test_reading_a_record_without_its_truth_downloads_nothing(monkeypatch, tmp_path):
    monkeypatch.setenv("DAGBENCH_DATA", str(tmp_path))
    monkeypatch.setattr("pooch.retrieve", lambda *arguments: pytest.fail("it tried to download"))
    assert remade_truth.__wrapped__(json.dumps(cell("data=syntren").data.settings), 0, 1) is None
