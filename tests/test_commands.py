"""A method that is a command: what it is given, what counts as its edit, and what it costs."""

import json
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
CHAIN = "open(sys.argv[2], 'w').write('from,to' + ''.join(f'\\nx{i},x{i + K}' for i in range(5 - K)))"
SHELL_CHAIN = 'echo from,to > $2; for i in $(seq 0 $((4 - K))); do echo "x$i,x$((i + K))" >> $2; done'


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        Path(name).chmod(0o755)


def command(program, *arguments, settings=""):
    return {"mine/method/mine.yaml": f"command: {json.dumps([*program, '{data}', '{edges}', *arguments])}\n{settings}"}


def python(source, *arguments, settings=""):
    script = {"mine/fit.py": f"import os, sys\nK = 1\n{source}\n{CHAIN}"}
    return command([sys.executable, "fit.py"], *arguments, settings=settings) | script


def shell(source, *arguments, settings=""):
    return command(["sh", "fit.sh"], *arguments, settings=settings) | {"mine/fit.sh": f"{source}\n{SHELL_CHAIN}"}


@pytest.fixture
def run(cli, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}:{os.environ['PATH']}")

    def sweep(*overrides):
        code, _, errors = cli("run", "-cd", "mine", "method=mine", *SMALL, *overrides)
        assert code == 0, errors
        return errors

    return sweep


# For each, the file that is edited, its text with {} for K, and the other files. The graph has 5 - K edges.
LAYOUTS = {
    "a program on the PATH": ("bin/tool", f"#!/bin/sh\nK={{}}\n{SHELL_CHAIN}", command(["tool"])),
    "an option's file": ("k.cfg", "K={}", shell('. "./${3#*=}"', "--config=k.cfg")),
    "an option's folder": ("priors/deep/k", "K={}", shell('. "${3#*=}/deep/k"', "--priors=priors")),
    "a setting's folder": ("priors/k", "K={}", shell('. "$3/k"', "{folder}", settings="folder: priors")),
    "sys.path": ("far/helper.py", "K = {}", python("sys.path.append('far')\nfrom helper import K")),
    "python -m": ("tool.py", f"import sys\nK = {{}}\n{CHAIN}", command([sys.executable, "-m", "tool"])),
    "a wrapper's Python": (
        "far/tool.py",
        f"import sys\nK = {{}}\n{CHAIN}",
        command(["tool"]) | {"bin/tool": f'#!/bin/sh\nexec {sys.executable} far/tool.py "$@"'},
    ),
    "R's source": (
        "mine/k.R",
        "K={}",
        command(["sh", "fit.R"]) | {"mine/fit.R": f'# source("k.R")\n. mine/k.R\n{SHELL_CHAIN}'},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_edit_to_what_a_command_reads_refits_it_and_keeps_the_earlier_version(run, layout):
    edited, text, files = LAYOUTS[layout]
    for K, expected in [(1, "0 reused"), (2, "0 reused"), (2, "1 reused")]:
        write(files | {edited: text.replace("{}", str(K))})
        assert expected in (errors := run())
        assert list(dagbench.load_results().nnz) == [5 - K]
    assert "could be checked" in errors
    assert sorted(dagbench.load_results(all_versions=True).nnz) == [3, 4]


def test_a_file_that_a_command_writes_is_no_edit(run):
    write(shell('K=1; echo $$ >> "${3#*=}"; touch "$4/$$"', "--log=run.log", "logs") | {"run.log": "", "logs/old": ""})
    assert ["1 reused" in run() for _ in range(2)] == [False, True]


def test_the_tag_for_environments_is_an_edit(run):
    for tags, rows in [("[]", 50), ("[environments]", 150)]:
        write(python("print(len(open(sys.argv[1]).readlines()) - 1, file=open('rows', 'w'))", settings=f"tags: {tags}"))
        assert "0 reused" in run("data.interventions=2")
        assert (int(Path("rows").read_text()), len(dagbench.load_results())) == (rows, 1)


def test_a_command_gets_labels_targets_kinds_and_knowledge_for_its_shuffled_columns(cli):
    X = np.random.default_rng(0).random((60, 4)) + np.arange(4)  # a column's mean gives it away
    rows = [f"{a},{b},{c},{d},{'uvw'[k % 3]},{['none', 'drug'][k // 30]}" for k, (a, b, c, d) in enumerate(X)]
    write({"table.csv": "\n".join(["a,b,c,d,kind,arm", *rows]), "truth.csv": "source,target\na,b\nc,d\nkind,a"})
    script = 'mkdir seen; for file in "$1" "$3" "$4" "$5" "$6" "$7"; do cp "$file" seen; done; cp "$7" "$2"'
    files = command(["sh", "fit.sh"], "{environment}", "{targets}", "{kinds}", "{allowed}", "{required}")
    write(files | {"mine/fit.sh": script})
    table = ["data=file", "data.path=table.csv", "data.truth=truth.csv", "data.environment=arm"]
    known = ["data.targets={none:[],drug:[c]}", "data.require=[[a,b]]", "data.forbid=[[d,c]]"]
    code, _, errors = cli("run", "-cd", "mine", "method=mine", "seed=0", *table, *known)
    assert code == 0, errors

    def seen(name):
        return [line.split(",") for line in Path(f"seen/{name}.csv").read_text().splitlines()[1:]]

    data = np.array(seen("data"), dtype=float)
    a, b, c, d = (f"x{np.abs(data - X[:, [j]]).sum(0).argmin()}" for j in range(4))
    [kind] = {f"x{j}" for j in range(5)} - {a, b, c, d}
    [untreated], [treated] = seen("environment")[0], seen("environment")[-1]
    assert [a, b, c, d] != ["x0", "x1", "x2", "x3"]
    assert seen("environment") == [[untreated]] * 30 + [[treated]] * 30
    assert dict(seen("targets")) == {untreated: "", treated: c}
    assert dict(seen("kinds")) == dict.fromkeys([a, b, c, d], "continuous") | {kind: "categorical"}
    assert (seen("required"), len(seen("allowed")) <= 19, [d, c] in seen("allowed")) == ([[a, b]], True, False)
    assert Store("results/runs").records(edges=True)[0].edges == [[0, 1]]


BUSY = "import time\nwhile time.process_time() < 1: pass"


def test_a_commands_time_and_memory_count_and_no_version_is_claimed_that_did_not_run(run):
    write(python(f"import yaml\nhoard = b'x' * 400_000_000\n{BUSY}"))
    run()
    [record] = Store("results/runs").records()
    assert record.cpu_seconds >= 1
    assert record.peak_mb > 380
    assert (record.versions.keys() >= {"python", "PyYAML"}, "numpy" in record.versions) == (True, False)
    write(shell("K=1"))
    run("out=shell")
    assert not any("zoneinfo" in name for name in Store("shell").records()[0].loaded["method"])
    assert list(Store("shell").records()[0].versions) == ["dagbench"]


def test_the_children_of_a_function_count_while_they_still_run(run, tmp_path):
    source = f"""import subprocess
def fit(X):
    child = {f"hoard = b'x' * 200_000_000\n{BUSY}\nprint(flush=True); time.sleep(60)"!r}
    for process in [subprocess.Popen([sys.executable, "-c", child], stdout=subprocess.PIPE) for _ in range(2)]:
        process.stdout.readline()
    time.sleep(0.3)
    return np.eye(5, k=1)"""
    write_method(tmp_path / "mine", "mine", source)
    run()
    [record] = Store("results/runs").records()
    assert record.cpu_seconds > 1.9
    assert record.peak_mb > 400


def test_a_library_of_the_commands_own_python_is_recorded_and_compared(run):
    metadata = "env/site-packages/rare-1.0.dist-info/METADATA"
    write(python("sys.path.append('env/site-packages')\nimport rare") | {"env/site-packages/rare.py": ""})
    write({metadata: "Name: rare\nVersion: 1.0"})
    run()
    write({metadata: "Name: rare\nVersion: 2.0"})
    assert "rare 1.0 (now 2.0)" in run()
