import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from dagbench.report.columns import cells
from dagbench.report.overviews import equal_pruning, paired_difference
from helpers import CONFIGS, write_method
from scipy import stats

from dagbench.records.store import Store
from dagbench.report.groups import grouped
from dagbench.report.published import verdict
from dagbench.report.table import Best, Table
from dagbench.sweep.checks import unfinished
from dagbench.sweep.planning import plan

ROOT = Path(__file__).parents[1]
HOSTILE = Table("t", "<b> & 5%", ["=1+1", "a_b%", "x|y"], [["[0]", Best("1 ± 2"), "\\input{a} $#~^"]], ["*note*"])


def records(method, values, instance=None, **settings):
    return [
        {
            "cell": f"{method}{settings}",
            "method": method,
            "data": "d",
            "instance": instance,
            "nodes": 3,
            "samples": 9,
            "scale": "raw",
        }
        | {"seed": seed, "status": "error" if value is None else "ok", "shd": value}
        | {"changes": {"method": {}, "data": {}}, "settings": {"method": settings, "data": {}}}
        for seed, value in enumerate(values)
    ]


def test_a_cell_with_failures_says_so_and_cannot_be_best():
    control = [record | {"tags": ["control"]} for record in records("empty", [1, 1])]
    row = cells(grouped(records("a", [2, 4]) + records("b", [5, 5]) + records("c", [0, None]) + control), "shd")
    assert row == ["1.0 ± 0.0", "3.0 ± 1.4", "5.0 ± 0.0", "0.0 (1/2)"]
    assert [isinstance(cell, Best) for cell in row] == [False, True, False, False]


def test_fits_that_differ_in_any_setting_get_their_own_label():
    groups = grouped(records("a", [1], revision=1, k=3) + records("a", [9], revision=2, k=3))
    assert [(group.label, group.mean("shd")) for group in groups] == [("a revision=1", 1), ("a revision=2", 9)]


def test_instances_stand_apart_and_weigh_the_same_when_pooled():
    groups = grouped(records("a", [2, 2, 2], instance=1) + records("a", [8], instance=2))
    assert [(group.setting.instance, group.mean("shd")) for group in groups] == [("1", 2), ("2", 8), ("all of 1..2", 5)]


def test_the_paired_interval_matches_scipys():
    base, gap = np.random.default_rng(0).normal([[100], [3]], [[50], [4]], (2, 30))
    first, second = grouped(records("a", base) + records("b", base + gap))
    text = paired_difference(second, first, "shd")
    expected = stats.bootstrap([gap], np.mean, method="percentile", random_state=0).confidence_interval
    assert [float(number) for number in re.findall(r"[\d.]+", text)] == pytest.approx([gap.mean(), *expected], abs=0.2)
    assert isinstance(text, Best)


def test_equal_pruning_lines_up_given_rules_with_methods_own():
    def pruned(method, shd, rule, given):
        changes = {"method": {"prune": rule} if given else {}, "data": {}}
        return [record | {"changes": changes} for record in records(method, [shd], prune=rule)]

    own = pruned("a", 1, 0.3, False) + pruned("b", 2, "significance", False)
    assert not list(equal_pruning(grouped(own)))
    [table] = equal_pruning(grouped(own + pruned("a", 3, "significance", True) + pruned("b", 4, 0.3, True)))
    assert table.header[-2:] == ["a", "b"]
    assert [row[3:] for row in table.rows[::2]] == [["0.3", "SHD", "1.0", "4.0"], ["significance", "SHD", "3.0", "2.0"]]


def test_a_batchs_shared_time_shows_no_spread():
    for batch, expected in [(1, "0.50 ± 0.00"), (2, "0.50")]:
        [group] = grouped([record | {"seconds": 0.5, "batch": batch} for record in records("a", [1, 2])])
        assert group.text("seconds") == expected


def test_verdicts():
    cases = [("shd", 5, 1, 7, 1), ("shd", 4, 1, 7, 1), ("f1", 0.4, 0.1, 0.7, 0.1), ("tpr", 0.353, 0, 0.35, 0)]
    assert [verdict(*case) for case in cases] == ["agrees", "better", "worse", "agrees"]


def test_text_stays_text():
    assert "<b> " not in HOSTILE.html()
    assert HOSTILE.csv().startswith("'=1+1,")
    assert r"x\|y" in HOSTILE.markdown()
    assert r"a\_b\%" in HOSTILE.latex()
    assert r"\input" not in HOSTILE.latex()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(tmp_path):
    tables = [HOSTILE.latex(), *(path.read_text() for path in ROOT.glob("results/paper/tables/table*.tex"))]
    body = "\\clearpage\n".join(tables)
    (tmp_path / "t.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{body}\end{{document}}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, check=True, capture_output=True, input=b"")


def test_tables_and_report_of_a_partial_folder(cli, tmp_path):
    write_method(tmp_path, "mine", "def fit(X, seed):\n    assert seed, '<script>'\n    return np.zeros((10, 10))")
    cli("run", "-m", "-cd", ".", "method=mine,random,diffusion", "method.steps=5", "data.samples=100,1000", "seed=0..1")
    assert (cli("tables")[0], cli("report")[0]) == (0, 0)
    table = pd.read_csv("results/runs/tables/table3_nonlinear_gauss.csv", index_col="metric")
    shd = pd.Series(
        [r["shd"] for r in Store("results/runs").records() if (r["method"], r["samples"]) == ("random", 1000)]
    )
    assert table.random["SHD"] == f"{shd.mean():.1f} ± {shd.std():.1f}"
    assert table.mine["F1"] == "0.00 (1/2)"
    assert set(pd.read_csv("results/runs/tables/nonlinear_gauss_by_sample_size.csv").samples) == {100, 1000}
    page = Path("results/runs/report.html").read_text()
    assert page.count("data:image/png") == 4
    assert "&lt;script&gt;" in page
    assert not re.search("<script|https?:", page)


def test_the_committed_study_is_complete_and_current():
    """If this fails, a config or a revision has changed: run `make tables`, and commit results/paper."""
    experiments = re.search(r"STUDY := (.*)", (ROOT / "Makefile").read_text())[1]
    study, store = (plan(CONFIGS, [f"experiment={experiments}"], multirun=True).cells, Store(ROOT / "results/paper"))
    assert not [(cell.method.name, cell.data.name) for cell in unfinished(study, store)]
    assert store.packed.keys() == {cell.identity(replicate) for cell in study for replicate in cell.replicates}


def test_a_repeated_study_is_compared_fit_by_fit(cli):
    def compare():
        command = [sys.executable, ROOT / "scripts/compare_studies.py", "old", "new"]
        return subprocess.run(command, capture_output=True, text=True)

    cli("run", "-m", "method=random,empty", "seed=0..2", "out=old")
    cli("run", "method=random", "seed=0..2", "out=new")
    assert (compare().returncode, compare().stdout) == (0, "3 of 3 fits gave the same graph.\n")
    old = Store("old")
    for record in old.records(edges=True):
        old.path(record["id"]).write_text(json.dumps(record | {"shd": 99, "edges": []}))
    assert compare().returncode == 1
    assert re.search(r"0/3 +99.0 .* better", compare().stdout)
    cli("run", "method=random", "seed=3", "out=new")
    assert "incomplete" in compare().stdout
