"""The docs, run as they are written."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COMMAND
from invented import fits, folder

from dagbench import UsageError
from dagbench.report.catalogue import Catalogue
from dagbench.report.commands import Results

ROOT = Path(__file__).parents[1]


def commands_of(page):
    blocks = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    return [shlex.split(line)[1:] for block in blocks for line in block.replace("\\\n", "").splitlines()]


@pytest.mark.slow
def test_a_function_becomes_a_results_section(cli):
    page = (ROOT / "docs/results-section.md").read_text()
    for name, content in re.findall(r"`(\w+/[\w/]+\.\w+)`[^`]*```(?:python|yaml|latex)\n(.*?)```", page, re.DOTALL):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)
    for full, small in [("seed=0..9", "seed=0..1 cores=1"), ("nodes=5,10,20", "nodes=4,5"), ("nodes=20", "nodes=5")]:
        page = page.replace(full, small)
    commands = commands_of(page)
    assert len(commands) <= 10
    for command in commands:
        code, _, errors = cli(*command)
        assert code == 0, errors
    main, ablation = (Path(f"paper/{name}.tex").read_text() for name in ("main", "ablation"))
    assert all(name in main for name in ("Sorter (ours)", "ICA-LiNGAM", "Scale-free", r"\label{tab:main}"))
    assert (main.count(r"$\pm$ "), ablation.count(r"$\pm$ ")) == (6 * 4 + 1, 4 * 4 + 1)  # and once in the legend
    assert sorted(path.name for path in Path("paper").glob("*.pdf")) == ["confounding.pdf", "ranks.pdf", "time.pdf"]
    if shutil.which("pdflatex"):
        subprocess.run(
            ["pdflatex", "-halt-on-error", "results"], cwd="paper", check=True, capture_output=True, input=b""
        )


@pytest.mark.slow
def test_the_references_examples_run(cli):
    page = (ROOT / "docs/views.md").read_text()
    Path("view.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    for command, _, *settings in [*commands_of(page), ["tables", "DIR", "view=view.yaml"]]:
        assert cli(command, ROOT / "results/paper", *settings)[::2] == (0, "")


def test_marked_figures_are_rewritten_from_the_records(cli):
    updated = runpy.run_path(ROOT / "scripts/update_docs.py")["updated"]
    results = Results(folder(fits("a", [1, 2]), fits("a", [5, 5], nodes=20), fits("b", [7, 7])), Catalogue())
    page = "It is {}<!--shd method=a--> or {}<!--shd nodes=20-->.\n<!-- tables method=b metric=shd -->\n{}<!-- end -->"
    table = "| metric | b |\n| --- | --- |\n| SHD | 7.0 ± 0.0 |\n"
    assert updated(page.format("9.99", "0", "old\n"), results) == page.format("1.50", "5", table)
    with pytest.raises(UsageError, match="several cells"):
        updated("1<!--shd nodes=10-->", results)


@pytest.mark.slow
def test_the_docs_figures_are_those_of_the_committed_study():
    done = subprocess.run([sys.executable, ROOT / "scripts/update_docs.py", "--check"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.slow
def test_the_tours_four_additions_work(tmp_path):
    for part in ("dagbench", "conf"):
        shutil.copytree(ROOT / part, tmp_path / part)
    page = (ROOT / "docs/tour.md").read_text()
    additions = re.findall(r"`([\w/]+\.\w+)`:\n\n```(?:python|yaml)\n(.*?)```", page, re.DOTALL)
    assert [(tmp_path / name).exists() for name, _ in additions] == [False, False, False, True, False]
    for name, content in additions:
        with (tmp_path / name).open("a") as file:
            file.write(content)

    def dagbench(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.check_output([*COMMAND, *arguments], cwd=tmp_path, env=environment, text=True)

    dagbench("run", "-m", "method=correlation,empty", "data=mlp_laplace", "seed=0", "cores=1")
    assert "| Empty graph | 0.0 |" in dagbench("tables", "view=edges")
    assert "| Extra edges | " in dagbench("tables", "metric=extra_edges")
