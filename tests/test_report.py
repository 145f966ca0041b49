"""The report in a browser, and the committed study."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from helpers import CONFIGS, write_method
from invented import fits, folder

from dagbench.records.store import Store
from dagbench.sweep.checks import unfinished
from dagbench.sweep.planning import plan

ROOT = Path(__file__).parents[1]
QUIET = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"


@pytest.fixture
def browser(tmp_path):
    webdriver = pytest.importorskip("selenium.webdriver")
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = [*QUIET.split(), "disable-sync", "host-resolver-rules=MAP * ~NOTFOUND", f"user-data-dir={tmp_path}/profile"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):  # it refuses root otherwise
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.mark.slow
def test_the_report_sorts_filters_and_links_in_a_browser(cli, browser, tmp_path):
    hostile = "<img src=x onerror=document.title=1>"
    scores = {"nine": (0.5, 9), "ten": (0.9, 10), "two": (0.1, 2)}
    entrants = (fits(name, [1, 1], f1=f1, cpu_seconds=time) for name, (f1, time) in scores.items())
    folder(*entrants, fits("bad", [None, None], label=hostile))
    assert cli("report")[0] == 0
    browser.get(shutil.copy("results/runs/report.html", tmp_path / "alone.html").as_uri())

    def all_of(selector):
        return browser.find_elements("css selector", selector)

    def methods():
        return [cell.text for cell in all_of("#leaderboard td:nth-child(2)") if cell.is_displayed()]

    assert [heading.text for heading in all_of("h2")[:2]] == ["Leaderboard", "Contents"]
    assert methods() == ["ten", "nine", "two", hostile]
    orders = [["two", "nine", "ten", hostile], ["ten", "nine", "two", hostile], methods()]
    for order in orders:  # by seconds, as numbers
        all_of("#leaderboard th button")[-1].click()
        assert methods() == order
    all_of("#leaderboard input")[0].send_keys("T w")
    assert (methods(), all_of("#leaderboard output")[0].text) == (["two"], "1 of 4 rows")
    targets = [link.get_dom_attribute("href") for link in all_of("nav a")]
    assert all(len(all_of(f"[id='{target[1:]}']")) == 1 for target in targets)
    browser.find_element("link text", "Failures").click()
    assert browser.execute_script("return scrollY") > 0
    assert browser.execute_script("return [...document.images].map(image => image.naturalWidth > 0)") == [True]
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert (browser.title, browser.get_log("browser")) == ("dagbench report", [])


@pytest.mark.slow
def test_tables_and_report_of_a_partial_folder(cli, tmp_path):
    write_method(tmp_path, "mine", "def fit(X, seed):\n    assert seed, '<script>'\n    return np.zeros((10, 10))")
    cli("run", "-m", "-cd", ".", "method=mine,random,diffusion", "method.steps=5", "data.samples=100,1000", "seed=0..1")
    assert (cli("tables")[0], cli("report")[0]) == (0, 0)
    table = pd.read_csv("results/runs/tables/table3_nonlinear_gauss.csv", index_col="metric")
    shd = pd.Series(
        [r.scores["shd"] for r in Store("results/runs").records() if (r.method, r.samples) == ("random", 1000)]
    )
    assert table.loc["SHD", ["random", "random sd"]].tolist() == pytest.approx([shd.mean(), shd.std()])
    assert "| 0.00 (1/2) |" in Path("results/runs/tables/table3_nonlinear_gauss.md").read_text()
    assert set(pd.read_csv("results/runs/tables/nonlinear_gauss_by_sample_size.csv").samples) == {100, 1000}
    figures = {path.stem for path in Path("results/runs/figures").glob("*.png")}
    assert figures == {"graphs", "training", "sample_size", "accuracy_and_time"}
    page = Path("results/runs/report.html").read_text()
    assert page.count("data:image/png") == 4
    assert "&lt;script&gt;" in page
    assert (page.count("<script"), re.search("https?:", page)) == (1, None)


@pytest.mark.slow
def test_the_report_lists_missing_and_skipped_fits_with_the_reason(cli):
    cli("run", "method=empty", "data=linear_gauss", "seed=0..1")
    store = Store("results/runs")
    first, second = sorted(store.records(edges=True), key=lambda record: record.seed)
    store.write(replace(first, status="skipped", reason="too few rows", scores={}))
    store.path(second.id).unlink()
    assert cli("report")[0] == 0
    page = Path("results/runs/report.html").read_text()
    assert re.search("skipped: method=empty .* seed=0: too few rows", page)
    assert re.search("missing: method=empty .* seed=1: planned, but not yet run", page)
    assert "<p>None.</p>" not in page


@pytest.mark.slow
def test_the_committed_study_is_complete_and_current():
    """If this fails, a config or a revision has changed: run `make tables`, and commit results/paper."""
    experiments = re.search(r"STUDY := (.*)", (ROOT / "Makefile").read_text())[1]
    study, store = (plan(CONFIGS, [f"experiment={experiments}"], multirun=True).cells, Store(ROOT / "results/paper"))
    assert not [(cell.method.name, cell.data.name) for cell in unfinished(study, store)]
    assert store.packed.keys() == {cell.identity(replicate) for cell in study for replicate in cell.replicates}


@pytest.mark.slow
def test_a_repeated_study_is_compared_fit_by_fit(cli):
    def compare():
        command = [sys.executable, ROOT / "scripts/compare_studies.py", "old", "new"]
        return subprocess.run(command, capture_output=True, text=True)

    cli("run", "-m", "method=random,empty", "seed=0..2", "out=old")
    cli("run", "method=random", "seed=0..2", "out=new")
    assert (compare().returncode, compare().stdout) == (0, "3 of 3 fits gave the same graph.\n")
    old = Store("old")
    for record in old.records(edges=True):
        old.path(record.id).write_text(json.dumps(record.stored() | {"shd": 99, "edges": []}))
    assert compare().returncode == 1
    assert re.search(r"0/3 +99.0 .* better", compare().stdout)
    cli("run", "method=random", "seed=3", "out=new")
    assert "incomplete" in compare().stdout
