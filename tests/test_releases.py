"""The results folders of earlier releases open whole, and a new format or mechanism alone refits nothing."""

import gzip
import io
import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from helpers import CONFIGS

import dagbench
from dagbench.records.store import Store
from dagbench.sweep.checks import unfinished
from dagbench.sweep.planning import plan

FIXTURES = Path(__file__).with_name("fixtures")
COMMITS = {1: "623efca", 2: "d2fe6f0"}  # the release that wrote each format
STUDIES = [(1, "sample"), (2, "sample"), *(pytest.param((n, "whole"), marks=pytest.mark.slow) for n in COMMITS)]


@pytest.fixture(scope="module", params=STUDIES, ids=lambda study: f"format {study[0]}, {study[1]}")
def study(request, tmp_path_factory):
    """A release's own results/paper, or a sample of its records for a clone that lacks the history."""
    number, extent = request.param
    if extent == "sample":
        return FIXTURES / f"format{number}/paper"
    command = ["git", "archive", COMMITS[number], "results/paper"]
    archive = shutil.which("git") and subprocess.run(command, cwd=FIXTURES.parents[1], capture_output=True, check=False)
    if not archive or archive.returncode:
        pytest.skip(f"this checkout lacks commit {COMMITS[number]}")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
    return folder / "results/paper"


def test_every_fit_of_a_released_study_is_read_with_its_scores(study, capsys):
    columns = ["method", "data", "seed", "status", "shd", "f1"]
    stored = [json.loads(line) for line in gzip.decompress((study / "records.jsonl.gz").read_bytes()).splitlines()]
    read = [record.stored() for record in Store(study).records()]
    rows = [sorted(str([each.get(column) for column in columns]) for each in records) for records in (stored, read)]
    assert rows[0] == rows[1]
    results = dagbench.load_results(study)
    assert (len(results), results.shd.sum()) == (len(stored), sum(each.get("shd", 0) for each in stored))
    assert capsys.readouterr().err == ""


def command_of(record):
    """The overrides that ask for a recorded fit."""
    data = record.settings["data"] | ({} if record.instance is None else {"instance": record.instance})
    overrides = [f"method={record.method}", f"data={record.data}", f"scale={record.scale}", f"seed={record.seed}"]
    overrides += [f"data.{key}={data[key]}" for key in ("nodes", "samples", "instance") if key in data]
    for part, changes in record.changes.items():
        for key, value in changes.items():
            group = "tune." if key == "trials" else "" if key.startswith(("tune", "violation")) else f"{part}."
            overrides.append(f"{group}{key}={value if isinstance(value, str) else json.dumps(value)}")
    return overrides


def test_a_released_fit_is_reused_unless_a_revision_was_raised(study):
    store, reused = Store(study), 0
    for record in {record.cell: record for record in store.packed.values() if record.is_settled}.values():
        [cell] = plan(CONFIGS, command_of(record)).cells
        raised = any(spec.config["revision"] > record.settings[part]["revision"] for part, spec in cell.parts.items())
        assert bool(unfinished([cell], store)) == raised, command_of(record)
        reused += not raised
    assert reused


@pytest.mark.slow
def test_users_methods_in_a_folder_of_format_2_are_reused_until_they_are_edited(cli):
    def run(methods, *overrides):
        small = ["data=linear_gauss", "data.nodes=4", "data.samples=100", "seed=0", "out=records2"]
        return cli("run", "-m", "-cd", "mine", f"method={methods}", *small, *overrides)[2]

    def shown(**options):
        results = dagbench.load_results("records2", **options).query("method != 'random'")
        return sorted(zip(results.method, results.nnz))

    shutil.copytree(FIXTURES / "format2", ".", dirs_exist_ok=True)
    methods = ["alone", "classy", "helped", "packaged", "reaching", "reading"]
    every = ",".join([*methods, "random"])
    assert "7 reused, 0 run" in run(every)
    assert "7 reused, 0 run" in run(every, "out=new", "reuse=records2")
    assert "1 reused, 1 run" in run("helped", "seed=0..1")
    shutil.copy("mine/helper.py", "mine/helper_before.py")
    edited = ["mine/helper.py", "mine/pkg/features.py", "mine/lib/reached.py"]
    for path in edited:
        Path(path).write_text("K = 2\n")
    assert "3 reused, 4 run" in run(every)
    assert shown() == list(zip(methods, [3, 2, 2, 2, 2, 3]))
    assert len(shown(all_versions=True)) == 11
    assert "0 reused, 1 run" in run("helped", "out=new")
    for path in edited:
        Path(path).write_text("K = 1\n")
    assert "7 reused, 0 run" in run(every)
    assert {nnz for _, nnz in shown()} == {3}
