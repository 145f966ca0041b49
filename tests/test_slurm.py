"""Sweeps on a real Slurm. `make test-slurm` starts one and runs these."""

import os
import subprocess
import time

import pytest
from helpers import COMMAND, dagbench, write_method
from test_sweeps import SMALL, count, wait_for

from dagbench.records.store import Store

pytestmark = pytest.mark.skipif(not os.environ.get("DAGBENCH_TEST_SLURM"), reason="run `make test-slurm`")
CLUSTER = ["cluster=slurm", "cluster.cores=1", "cluster.memory_gb=1"]
GATED = """
def fit(X, seed):
    while seed > 1 and not os.path.exists('open'): time.sleep(0.05)
    return np.zeros((3, 3))
"""


def queue(field, *options):
    return subprocess.check_output(
        ["squeue", "--noheader", "--array", f"--format={field}", *options], text=True
    ).split()


def start(tmp_path, *overrides):
    """A sweep of one cell whose first two fits have finished, and whose other two wait for the file `open`."""
    write_method(tmp_path, "gated", GATED)
    arguments = ["run", "-m", "-cd", ".", "method=gated", *SMALL, "seed=0..3", "out=out", *CLUSTER, *overrides]
    sweep = subprocess.Popen([*COMMAND, *arguments], cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: count(tmp_path / "out") == 2)
    return sweep, arguments, Store(tmp_path / "out").records()


def test_a_sweep_spans_several_arrays_and_is_not_submitted_twice(tmp_path):
    arguments = [
        "run",
        "-m",
        "method=empty,random,notears",
        *SMALL,
        "data.degree=1,2",
        "cluster.array_size=2",
        *CLUSTER,
    ]
    done = dagbench(*arguments, cwd=tmp_path)
    assert "30 run, 0 failed" in done.stderr, done.stderr
    assert len(list(tmp_path.glob("**/*_submission.sh"))) == 3
    assert "30 reused" in dagbench(*arguments, cwd=tmp_path).stderr
    assert len(list(tmp_path.glob("**/*_submission.sh"))) == 3


def test_only_torch_methods_ask_for_a_gpu(tmp_path):
    """The test cluster has none, so it runs the one job and refuses the other."""
    done = dagbench("run", "-m", "method=empty,notears", *SMALL, "seed=0", "cluster.gpus=1", *CLUSTER, cwd=tmp_path)
    assert done.returncode == 1
    assert "gres" in done.stderr
    assert [record.method for record in Store(tmp_path / "results/runs").records()] == ["empty"]


def test_a_job_cancelled_midway_keeps_its_fits(tmp_path):
    sweep, arguments, _ = start(tmp_path)
    subprocess.run(["scancel", *queue("%i")], check=True)
    assert "2 failed or missing" in sweep.communicate(timeout=120)[1]
    assert sweep.returncode == 1
    (tmp_path / "open").touch()
    assert "2 reused, 2 run, 0 failed" in dagbench(*arguments, cwd=tmp_path).stderr


@pytest.mark.parametrize("cause", ["pre-emption", "wall time"])
def test_a_requeued_job_goes_on_where_it_stopped(tmp_path, cause):
    sweep, _, first = start(tmp_path, *["cluster.minutes=1"] * (cause == "wall time"))
    [job] = queue("%i")
    if cause == "pre-emption":
        subprocess.run(["scontrol", "requeue", job], check=True)
    wait_for(lambda: queue("%T") == ["PENDING"])
    (tmp_path / "open").touch()
    time.sleep(2)  # Slurm refuses to start a job in the second in which it stopped it
    subprocess.run(["scontrol", "update", f"JobId={job}", "StartTime=now"], check=True)  # skip Slurm's pause
    assert "4 run, 0 failed" in sweep.communicate(timeout=200)[1]
    records = Store(tmp_path / "out").records()
    assert all(record in records for record in first)


def test_repeating_a_command_waits_for_its_jobs_and_submits_only_the_rest(tmp_path):
    sweep, arguments, _ = start(tmp_path)
    sweep.kill()
    sweep.communicate()
    more = [argument.replace("method=gated", "method=gated,empty") for argument in arguments]
    again = subprocess.Popen([*COMMAND, *more], cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    assert "waiting for 2 fits" in again.stderr.readline()
    wait_for(lambda: count(tmp_path / "out") == 6)
    (tmp_path / "open").touch()
    assert "2 reused, 6 run, 0 failed" in again.communicate(timeout=120)[1]
    assert len(list(tmp_path.glob("**/*_submission.sh"))) == 2


def test_what_the_earlier_jobs_leave_undone_is_then_submitted(tmp_path):
    sweep, arguments, _ = start(tmp_path)
    sweep.kill()
    sweep.communicate()
    again = subprocess.Popen([*COMMAND, *arguments], cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    assert "waiting for 2 fits" in again.stderr.readline()
    subprocess.run(["scancel", *queue("%i")], check=True)
    wait_for(lambda: len(list(tmp_path.glob("**/*_submission.sh"))) == 2)
    (tmp_path / "open").touch()
    assert "2 reused, 2 run, 0 failed" in again.communicate(timeout=120)[1]


def test_jobs_are_seen_whatever_squeue_is_told_to_filter(tmp_path):
    write_method(tmp_path, "slow", "def fit(X):\n    time.sleep(8)\n    return np.zeros((3, 3))")
    arguments = ["run", "-cd", ".", "method=slow", *SMALL, "seed=0", *CLUSTER]
    done = dagbench(*arguments, cwd=tmp_path, env=os.environ | {"SQUEUE_PARTITION": "another"})
    assert "1 run, 0 failed" in done.stderr


def test_a_job_has_no_more_workers_than_cores(tmp_path):
    source = "def fit(X):\n    os.mkdir('busy'); time.sleep(0.5); os.rmdir('busy')\n    return np.zeros((3, 3))"
    write_method(tmp_path, "alone", source)
    assert "0 failed" in dagbench("run", "-cd", ".", "method=alone", *SMALL, *CLUSTER, cwd=tmp_path).stderr


def test_violations_and_interventions_reach_a_users_function_on_a_node(tmp_path):
    source = "def fit(X, environment, targets):\n    assert len(set(environment)) == len(targets) == 3\n"
    write_method(tmp_path, "mine", source + "    return np.zeros((3, 3))")
    grid = ["method=mine,score", *SMALL, "data.interventions=2", "violation=outliers", "violation.strength=0,0.01"]
    arguments = ["run", "-m", "-cd", ".", *grid, "seed=0", "cluster.array_size=2", *CLUSTER]
    assert "4 run, 0 failed" in dagbench(*arguments, cwd=tmp_path).stderr
    assert "4 reused" in dagbench(*arguments, cwd=tmp_path).stderr
