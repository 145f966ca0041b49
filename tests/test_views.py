"""Tables of any rows and columns, their forms, and their folder."""

import io
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from invented import fits, folder
from pasting import refusal

import dagbench
from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.report.listings import summary
from dagbench.report.pivots import verdict

pytestmark = pytest.mark.usefixtures("cli")
STUDY = Path(__file__).parents[1] / "results/paper"
HOSTILE = r"=<b>a_b%&|$\input{x}#~^ é β 字 [0]*"
NOISE = np.random.default_rng(0).normal(size=(6, 10))


def summarised(records, *columns):
    """Some columns of the summary that `run` would print."""
    lines = summary([Record.from_stored(record) for record in records]).splitlines()
    header, *rows = (re.split("  +", line) for line in lines)
    return [tuple(row[header.index(name)] for name in columns) for row in rows if len(row) == len(header)]


@pytest.mark.slow
def test_a_table_has_the_numbers_that_pandas_gives(tmp_path):
    rows = dagbench.load_results(STUDY).query("data == 'linear_gauss' and method_variant == data_variant == ''")
    expected = rows.groupby(["scale", "nodes", "samples", "method"]).shd
    plain = {"data": "linear_gauss", "method_variant": None, "data_variant": None, "out": tmp_path / "t.csv"}
    found = dagbench.tables(STUDY, rows=["scale", "nodes", "samples"], metrics=["shd"], **plain)
    written = pd.read_csv(tmp_path / "t.csv", index_col=[0, 1, 2])
    for suffix, numbers in [("", expected.mean()), (" sd", expected.std()), (" n", expected.count())]:
        numbers = numbers.unstack().add_suffix(suffix)
        for frame in (found, written):
            np.testing.assert_allclose(frame.loc[numbers.index, numbers.columns], numbers)


def test_fits_that_differ_are_averaged_only_when_asked(table):
    folder(fits("a", [1, 3]), fits("a", [5, 7], nodes=20), fits("a", [9, 9], settings={"k": 2}))
    rows, _ = table("rows=[method]", "metrics=[shd]")
    assert rows[1:] == [["10", "a", "**2.0 ± 1.4**"], ["10", "a k=2", "**9.0 ± 0.0**"], ["20", "a", "6.0 ± 1.4"]]
    assert dagbench.tables(metrics="shd", pool="nodes", method_variant=None).a.tolist() == [4]
    assert dagbench.tables(rows="method.k", metrics="shd", nodes=10).SHD.to_dict() == {1: 2, 2: 9}


def test_a_difference_that_no_override_shows_still_parts_fits():
    old, new = fits("a", [1]), fits("a", [9], settings={"k": 2}, changes={"method": {}, "data": {}})
    assert summarised(old + new, "method", "SHD") == [("a k=1", "1.0"), ("a k=2", "9.0")]


@pytest.mark.slow
def test_any_setting_is_a_key_by_the_name_that_run_takes(cli, table):
    sweep = "method=random,empty", "method.degree=1,2", "data.graph=erdos_renyi,scale_free", "violation=null,outliers"
    summary = cli("run", "-m", "data=linear_gauss", *sweep, "seed=0", "cores=1")[1]
    assert "random degree=1" in summary
    assert "graph" not in summary.replace("graph=", "") + cli("status")[1].replace("graph=", "")
    rows, _ = table("rows=[data.graph,violation]", "metrics=[nnz]", "method.degree=1")
    assert rows[0] == ["graph", "violation", "Empty graph", "Random graph degree=1"]
    assert [row[:2] for row in rows[1:]] == [
        [g, v] for g in ("Erdős-Rényi", "Scale-free") for v in ("none", "Outliers")
    ]
    rows, _ = table("method=random,empty", "method_variant=null", "labels={empty:None}", "data.interventions=0")
    assert rows[0][-2:] == ["Random graph", "None"]
    assert list(dagbench.tables(metric="shd", where={"method!": "random"}).columns) == ["empty", "empty sd", "empty n"]


def test_bold_is_for_the_best_and_those_that_cannot_be_told_from_it(table):
    base = 50 + 10 * NOISE[0]
    folder(
        fits("best", base),
        fits("close", base + 0.1 + NOISE[1] - NOISE[1].mean()),
        fits("behind", base + 2 + 0.1 * NOISE[2]),  # far inside the spread, but behind on every data set
        fits("control", base - 9, tags=["control"]),
        fits("failing", [*base[:9] - 9, None]),
        fits("lucky", base - 9, seeds=range(10, 20)),
    )
    rows, notes = table("rows=[method]", "metrics=[shd]")
    cells = dict(rows[1:])
    assert {name for name, cell in cells.items() if "**" in cell} == {"best", "close"}
    assert (cells["failing"][-6:], cells["lucky"][-1]) == ("(9/10)", "†")
    assert "failing: 1 fit failed" in notes


def test_a_near_empty_graphs_fdr_is_not_rewarded(table):
    scores = {"sparse": (0.05, 0), "good": (0.8, 0.1), "poor": (0.7, 0.5)}
    folder(*(fits(name, [1] * 10, tpr=tpr, fdr=fdr) for name, (tpr, fdr) in scores.items()))
    assert [name for name, cell in table("rows=[method]", "metrics=[fdr]")[0] if "**" in cell] == ["good"]


def test_the_sets_of_a_collection_weigh_the_same_however_often_they_were_fitted(cli):
    records = fits("a", [1, 2, 3], instance=1) + fits("a", [8], instance=2)
    folder(records)
    assert dagbench.tables(rows="instance", metric="shd").a.to_dict() == {1: 2, 2: 8, "all of 1..2": 5}
    assert summarised(records, "data", "SHD")[1:] == [
        ("sim instance=2", "8.0"),
        ("sim instance=all of 1..2", "5.0 ± 4.2"),
    ]


def test_times_from_another_machine_are_marked_and_a_batch_shows_no_spread(table):
    folder(fits("new", [1, 2], finished="2001"), fits("old", [1, 2], cpu="There", batch=2))
    rows, notes = table("metrics=[seconds,shd]")
    assert (rows[1], "‡" in "".join(rows[2])) == (["Seconds", "1.00 ± 0.00", "1.00‡"], False)
    assert "another machine: There" in notes
    folder(fits("mine", [1]), fits("reused", [1], finished="2001", copied_from="study"))
    assert table("metrics=[seconds]")[0][1] == ["Seconds", "1.00", "1.00‡"]
    assert summary(Store("results/runs").records()).endswith("another machine, the study's Here: fits of reused")


@pytest.mark.slow
def test_a_partial_ablation_leaves_no_holes_in_the_folders_own_table(cli):
    plain = [fits(name, [1, 2], nodes=nodes) for name in "ab" for nodes in (10, 50)]
    folder(*plain, *(fits("a", [3, 4], settings={"k": k}) for k in (10, 2)))
    cli("tables")
    main, more = (Path(f"results/runs/tables/{name}.md").read_text() for name in ("sim", "sim_more"))
    assert "not run" not in main + more
    assert "table of their own" in main
    assert re.findall(r"\| 10 \| (a.*?) \|", more) == ["a", "a k=2", "a k=10"]


def test_equal_pruning_lines_up_given_rules_with_methods_own(cli, table):
    def pruned(method, shd, rule, given):
        own = {} if given else {"changes": {"method": {}, "data": {}}}
        return fits(method, [shd], settings={"prune": rule}, **own)

    own = pruned("a", 1, 0.3, False), pruned("b", 2, "significance", False)
    folder(*own)
    assert "prune" in refusal(cli("tables", "view=equal_pruning"))
    folder(*own, pruned("a", 3, "significance", True), pruned("b", 4, 0.3, True))
    rows = [row[3:] for row in table("view=equal_pruning")[0][1::2]]
    assert rows == [["0.3", "SHD", "**1.0**", "4.0"], ["significance", "SHD", "3.0", "**2.0**"]]


@pytest.mark.slow
def test_the_papers_tables_fit_a_terminal_with_its_numbers_beside_ours(cli):
    output = cli("tables", STUDY, "view=paper", "format=text")[1]
    assert max(map(len, output.splitlines())) <= 120
    assert re.findall(r"the paper's Table (\d)", output) == list("123456")
    assert len(re.findall(r"^\S* *TPR ", output, re.MULTILINE)) == 10  # no table is broken into blocks
    sachs = dagbench.tables(STUDY, view="table5")
    assert sachs.loc["SHD", "paper"].iloc[:8].tolist() == [12, 22, 12, 15, 14, 27, 12, 36]
    fitted = dagbench.load_results(STUDY).query("data == 'sachs' and scale == 'raw' and method == 'cam'")
    assert sachs.cam["SHD", "here"] == fitted.shd.mean()


def test_verdicts():
    cases = [("shd", 5, 1, 7, 1), ("shd", 4, 1, 7, 1), ("f1", 0.4, 0.1, 0.7, 0.1), ("tpr", 0.353, 0, 0.35, 0)]
    assert [verdict(*case) for case in cases] == ["agrees", "better", "worse", "agrees"]


def test_a_users_view_is_found_by_name_or_file_and_can_be_extended_and_changed(cli, table):
    folder(fits("a", [1, 3]), fits("a", [5, 7], nodes=20))
    Path("mine/view").mkdir(parents=True)
    Path("mine/view/theirs.csv").write_text("method,nodes,metric,mean,sd\na,20,shd,4,0.25")
    Path("mine/view/sizes.yaml").write_text("about: By size\nrows: [nodes]\nmetrics: [shd]\nnotes: As usual.")
    Path("mine/view/large.yaml").write_text("extends: sizes\nnodes: 20\npublished: theirs.csv")
    assert table("view=mine/view/sizes.yaml", "nodes=10") == (
        [["nodes", "a"], ["10", "2.0 ± 1.4"]],
        "Mean ± sd over 2 data sets. As usual.\n",
    )
    assert table("-cd", "mine", "view=large")[0][1:] == [["20", "here", "6.0 ± 1.4"], ["20", "paper", "4 ± 0.25"]]
    assert re.search("view=sizes +By size", cli("list", "-cd", "mine")[1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tables rows=[node]", "Did you mean nodes? Choices: "),
        ("tables row=[nodes]", "Did you mean rows?"),
        ("tables method.q=1", "Choices: method.k"),
        ("tables metrics=[sdh]", "unknown metric 'sdh'"),
        ("tables nodes=30", "no fit has nodes=30. Choices: 10, 20"),
        ("tables method=a,c", "no fit has method=c. Choices: a, b"),
        ("tables method=b nodes=20", "other filters has nodes=20. Choices: 10"),
        ("tables rows=[nodes] columns=[nodes]", "both"),
        ("tables nodes=10 nodes=20", "twice"),
        ("tables rows=[method, nodes]", "KEY=VALUE"),
        ("tables out=t.pdf", ".md, .tex or .csv"),
        ("tables out=/dev/null/t.md", "cannot write"),
        ("tables format=html", "Choices: csv, md, tex, text"),
        ("tables labels=a", "{a:b,c:d}"),
        ("tables view=leaderbord", "Did you mean leaderboard?"),
        ("tables view=none.yaml", "cannot read none.yaml"),
        ("tables view=torn.yaml", "not valid YAML"),
        ("tables view=circle.yaml", "extends itself"),
        ("tables view=sample_size", "dagbench plot"),
        ("tables view=table1", "no fit has method=diffusion"),
        ("tables published=torn.yaml", "needs the columns"),
        ("tables nowhere", "not a folder"),
        ("plot x=nodes y=shd", "out=FILE"),
        ("plot y=shd out=f.pdf", "x=KEY"),
        ("plot x=nodes y=shd,f1 out=f.pdf", "one metric"),
        ("plot x=nodes by=nodes out=f.pdf", "other keys"),
        ("plot x=nodes y=steps out=f.pdf", "has a value of steps"),
        ("plot x=nodes width=wide out=f.pdf", "width=wide"),
        ("plot x=nodes out=f.jpg", ".pdf, .svg or .png"),
        ("compare", "method=NAME"),
        ("compare method=c", "unknown method 'c'. Choices: a, b"),
        ("compare method=a nodes=20", "no rival"),
        ("compare method=a out=[c.md,r.pdf]", "several settings"),
    ],
)
def test_a_bad_request_gets_one_line_and_writes_nothing(cli, tmp_path, arguments, message):
    folder(fits("a", [1, 3]), fits("b", [1, 3]), fits("a", [5, 7], nodes=20))
    Path("torn.yaml").write_text("rows: [a\nb: c")
    Path("circle.yaml").write_text("extends: circle.yaml")
    before = set(tmp_path.rglob("*"))
    assert message in refusal(cli(*arguments.split()))
    assert set(tmp_path.rglob("*")) == before


def test_text_stays_text(cli):
    folder(fits("=a", [1, 2], label=HOSTILE))
    markdown, tex, csv = (cli("tables", "rows=[method]", f"format={form}")[1] for form in ("md", "tex", "csv"))
    assert r"=\<b\>a_b%\&\|\$\\input" in markdown
    assert r"a\_b\%\&" in tex
    assert r"\input" not in tex
    assert pd.read_csv(io.StringIO(csv)).method.tolist() == ["'=a"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.slow
def test_the_latex_compiles_and_fits_its_page(cli):
    folder(*(fits(name, [k, 2 * k, None], label=HOSTILE + name, nodes=k) for name in "ab" for k in range(2, 60)))
    cli("tables", "rows=[nodes]", "columns=[method]", f"title={HOSTILE}", "out=long.tex")
    cli("tables", "rows=[method]", "columns=[nodes,metric]", "nodes=2..9", "out=wide.tex")
    cli("tables", STUDY, "view=paper", "out=paper.tex")
    inputs = r"\ref{tab:long} \input{long} \input{wide} \input{paper}"
    Path("t.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{inputs}\end{{document}}"
    )
    log = subprocess.check_output(["pdflatex", "-halt-on-error", "t.tex"], input=b"").decode(errors="replace")
    assert not re.search("too large|multiply", log)
    assert re.findall(r"newlabel{tab:(.*?)}", Path("t.aux").read_text())[:3] == ["long", "wide", "paper-table1"]


@pytest.mark.slow
def test_outdated_tables_go_and_the_users_files_stay(cli):
    tables = Path("results/runs/tables")
    folder(fits("a", [1], name="old"), fits("a", [1], name="changed"), fits("a", [1]))
    cli("tables")
    cli("tables", "metrics=[shd]", f"out={tables}/mine.tex")
    for name in ("changed.tex", "sim.tex"):
        (tables / name).write_text("my edit")
    folder(fits("a", [2]))
    assert "sim.tex had changes of yours" in cli("tables")[2]
    assert not [*tables.glob("old.*"), *tables.glob("changed.md")]
    assert [path.read_text() for path in (tables / "changed.tex", *tables.glob("sim.edited*"))] == ["my edit"] * 2
    assert (tables / "mine.tex").exists()
    assert "2.0" in (tables / "sim.tex").read_text()


@pytest.mark.slow
def test_the_summary_of_a_run_and_a_table_give_one_mean():
    records = Store(STUDY).records()
    own = [r.stored() for r in records if (r.data, r.method, r.changes["method"]) == ("syntren", "spline_order", {})]
    expected = pd.DataFrame(own).groupby("instance").shd.mean().mean()
    found = dagbench.tables(STUDY, data="syntren", method="spline_order", method_variant=None, metric="shd")
    assert found.spline_order.item() == pytest.approx(expected)
    assert summarised(own, "SHD")[-1][0].startswith(f"{expected:.1f} ± ")


def test_the_fits_shown_and_those_left_out_add_up():
    swept = [fits("a", [1, 1], nodes=nodes, settings=k) for nodes in (10, 20) for k in ({}, {"k": 2})]
    folder(*swept, fits("b", [1] * 6))
    found = dagbench.tables(rows="nodes", metric="shd", varied="nodes", prefer={"method_variant": None})
    assert found["a n"].sum() == 4
    assert found.attrs["notes"][-1] == (
        "Left out: 10 fits in all: 4 fits with another method_variant; 6 fits run with only one value of nodes."
    )


def test_a_wide_spread_does_not_make_a_worse_mean_bold(table):
    def bold():
        return [name for name, cell in table("rows=[method]", "metrics=[shd]")[0] if "**" in cell]

    scores = {"best": [11] * 5, "steady": [12, 12, 12, 12, 13], "erratic": [11, 12, 40, 11, 30]}
    folder(*(fits(name, shd) for name, shd in scores.items()))
    assert bold() == ["best"]
    folder(*(fits(name, scores[name], fixed=True) for name in ("best", "erratic")))
    assert bold() == ["best"]
    folder(*(fits(name, scores[name]) for name in ("best", "erratic")))
    assert bold() == ["best", "erratic"]  # five data sets cannot tell these two apart


def test_settings_that_are_equal_only_as_numbers_are_not_averaged():
    folder(fits("a", [1], settings={"share": 1}), fits("a", [9], settings={"share": 1.0}))
    assert sorted(dagbench.tables(rows="method.share", metric="shd").SHD) == [1, 9]
