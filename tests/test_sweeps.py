"""Nothing is lost: resuming, isolation, interruption and the store."""

import errno
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import COMMAND, dagbench, write_method

from dagbench.records.store import Store
from dagbench.runs import devices

pytestmark = pytest.mark.slow
SMALL = ["data=linear_gauss", "data.nodes=3", "data.samples=20"]
TIMINGS = {"seconds", "setup_seconds", "cpu_seconds", "peak_mb", "planned", "finished"}
BATCHED = """
import os, time, numpy as np
from dagbench.errors import CaptureError
from dagbench.fitting.method import Estimate, Method

class Batched(Method):
    def fit_batch(self, batch, seeds, runtime):
        device = runtime.device
        if 2 in seeds and os.environ.get("CRASH"):
            os.abort()
        card, _, fault = os.getenv("BROKEN_CARDS", "none").partition(":")
        if card == os.getenv("CUDA_VISIBLE_DEVICES"):
            if fault == "abort":
                os.abort()
            if fault == "raise" or os.getenv("SPOILT"):
                raise RuntimeError("CUDA out of memory")
            if not runtime.capture_fault:
                os.environ["SPOILT"] = "for this process"
                raise CaptureError("capturing failed: no")
        while os.path.exists(f"hold-{device}"):
            time.sleep(0.01)
        time.sleep(0.05)
        notes = {"visible": os.getenv("CUDA_VISIBLE_DEVICES"), "asked": device, "threads": os.getenv("OMP_NUM_THREADS")}
        notes["fallback"] = runtime.capture_fault
        return [Estimate(np.zeros((3, 3), bool), notes=dict(notes)) for _ in seeds]
"""
STAND_IN_TORCH = """
import sys, unittest.mock
sys.modules["torch"] = unittest.mock.Mock(**{"get_default_dtype.return_value": "torch.float32"})
"""


def by_seed(folder="results/runs"):
    return {record.seed: record for record in Store(folder).records()}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def count(folder):
    return len(list(Path(folder).glob("records/[!.]*")))


def stand_in_for_torch(tmp_path, monkeypatch):
    """A stand-in for a torch method, `method=batched`, whose workers have a stand-in for torch too."""
    (tmp_path / "method").mkdir(exist_ok=True)
    (tmp_path / "method/batched.yaml").write_text("_target_: batched.Batched\ntags: [batched]")
    (tmp_path / "batched.py").write_text(BATCHED)
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(STAND_IN_TORCH)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.setattr(devices, "gpu_faults", list)


batched = pytest.fixture(stand_in_for_torch, name="batched")


def test_only_what_is_missing_or_changed_is_fitted(cli):
    def run(*overrides):
        return cli("run", "method=random", *SMALL, *overrides)[2]

    assert "0 reused, 2 run" in run("seed=0..1")
    first = by_seed()
    assert "2 reused, 2 run" in run("seed=0..3")
    assert by_seed()[0] == first[0]
    assert "4 reused, 0 run" in run("seed=0..3", "timeout=9")
    assert "0 reused, 1 run" in run("seed=0", "force=true")
    assert by_seed()[0].finished > first[0].finished
    assert "0 reused, 4 run" in run("seed=0..3", "method.degree=1")
    assert "| Random graph | Random graph degree=1 |" in cli("tables")[1]


def test_each_way_of_failing_costs_one_fit(cli, tmp_path):
    source = """
def fit(X, seed):
    if seed == 1: raise KeyError("my own fault")
    if seed == 2: time.sleep(600)
    if seed == 3: os.kill(os.getpid(), signal.SIGSEGV)
    if seed == 4: os.kill(os.getpid(), signal.SIGKILL)
    if seed == 5: sys.exit(0)
    if seed == 6: os._exit(0)
    if seed == 7: hoard = b"x" * 600_000_000; time.sleep(600)
    print("noise on standard output")
    return np.zeros((3, 3))
"""
    write_method(tmp_path, "faulty", source)
    code, table, errors = cli("run", "-cd", ".", "method=faulty", *SMALL, "seed=0..8", "timeout=5", "memory_gb=0.5")
    records = by_seed()
    statuses = ["ok", "error", "timeout", "killed", "killed", "error", "killed", "killed", "ok"]
    assert (code, [records[seed].status for seed in range(9)]) == (1, statuses)
    assert all("faulty.py" in records[seed].error for seed in (1, 2, 3, 5))  # a traceback each
    assert "memory_gb" in records[7].error
    assert "2/9" in table
    assert "noise" not in table
    assert "my own fault" in errors
    assert "seed=1: KeyError: 'my own fault'" in cli("status")[1]
    assert "(2/9)" in cli("tables")[1]


def test_a_failure_is_shown_while_the_sweep_runs_and_retried_by_the_next(tmp_path):
    write_method(
        tmp_path,
        "gated",
        """
def fit(X, seed):
    assert seed or os.path.exists('open')
    while not os.path.exists('open'): time.sleep(0.01)
    return np.zeros((3, 3))
""",
    )
    arguments = ["run", "-cd", ".", "method=gated", *SMALL, "seed=0..1"]
    with subprocess.Popen([*COMMAND, *arguments], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as sweep:
        assert sweep.stderr.readline().startswith("error: method=gated")
        assert dagbench("status", cwd=tmp_path).stdout.splitlines()[1].split()[-3:] == ["0", "1", "1"]
        (tmp_path / "open").touch()
        sweep.communicate()
    assert sweep.returncode == 1
    assert "1 reused, 1 run, 0 failed" in dagbench(*arguments, cwd=tmp_path).stderr
    assert count(tmp_path / "results/runs") == 2


def test_a_failed_refit_does_not_cost_the_earlier_result(cli, tmp_path):
    write_method(tmp_path, "moody", "def fit(X):\n    assert not os.path.exists('broken')\n    return np.zeros((3, 3))")
    arguments = ["run", "-cd", ".", "method=moody", *SMALL, "seed=0"]
    cli(*arguments)
    (tmp_path / "broken").touch()
    assert cli(*arguments, "force=true")[0] == 1
    assert by_seed()[0].status == "ok"


def test_the_next_fit_does_not_see_a_changed_default_dtype(cli, tmp_path):
    source = """
def fit(X):
    import torch
    assert torch.get_default_dtype() == torch.float32
    torch.set_default_dtype(torch.float64)
    return np.zeros((3, 3))
"""
    write_method(tmp_path, "untidy", source)
    assert cli("run", "-cd", ".", "method=untidy", *SMALL, "seed=0..1", "cores=1")[0] == 0


def test_a_method_that_declines_its_data_is_skipped_and_not_retried(cli):
    arguments = ["run", "-m", "method=var_sort,empty", "data.nodes=6", "data.samples=4", "seed=0"]
    code, table, errors = cli(*arguments)
    assert (code, "0 failed or missing, 1 skipped" in errors) == (0, True)
    assert "var_sort: 1 of its fits were skipped: this method needs at least 8 rows" in table
    assert "1/1" in table
    assert "2 reused" in cli(*arguments)[2]
    assert ",skipped," in cli("results")[1]
    assert "skipped: method=var_sort" in cli("status")[1]
    assert "| skipped |" in cli("tables")[1]


def test_batch_mates_of_a_crash_are_refitted(cli, batched, monkeypatch):
    monkeypatch.setenv("CRASH", "1")
    assert cli("run", "-cd", ".", "method=batched", *SMALL, "seed=0..3", "cores=1")[0] == 1
    assert [record.status for _, record in sorted(by_seed().items())] == ["ok", "ok", "killed", "ok"]


def test_one_cell_is_shared_between_the_cores_with_a_thread_each(cli, batched):
    cli("run", "-cd", ".", "method=batched", *SMALL, "seed=0..5", "cores=3")
    assert {(record.batch, record.notes["threads"]) for record in by_seed().values()} == {(2, "1")}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_keeps_what_finished_and_leaves_no_worker(tmp_path, number):
    write_method(tmp_path, "slow", "def fit(X, seed):\n    time.sleep(600 * (seed > 1))\n    return np.zeros((3, 3))")
    command = [*COMMAND, "run", "-cd", ".", "method=slow", *SMALL, "seed=0..3", "out=out"]
    default_sigint = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731  (a background job ignores it)
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=default_sigint) as sweep:
        wait_for(lambda: count(tmp_path / "out") == 2)
        workers = psutil.Process(sweep.pid).children(recursive=True)
        sweep.send_signal(number)
        assert "Traceback" not in sweep.communicate(timeout=30)[1]
    assert workers
    wait_for(lambda: not any(worker.is_running() and worker.status() != "zombie" for worker in workers))
    assert sorted(by_seed(tmp_path / "out")) == [0, 1]


def test_twenty_kills_at_random_moments_lose_and_double_nothing(tmp_path, batched):
    write_method(tmp_path, "paced", "def fit(X):\n    time.sleep(0.02)\n    return np.triu(X.T @ X, 1)")
    command = [
        *COMMAND,
        "run",
        "-m",
        "-cd",
        ".",
        "method=paced,batched",
        *SMALL,
        "data.degree=1,2",
        "seed=0..59",
        "cores=2",
        "device=cpu",
    ]
    subprocess.run([*command, "out=calm"], cwd=tmp_path, check=True, capture_output=True)
    rng = np.random.default_rng(0)
    for _ in range(20):
        before = count(tmp_path / "killed")
        with subprocess.Popen([*command, "out=killed"], cwd=tmp_path, stderr=subprocess.DEVNULL) as sweep:
            if rng.random() < 0.7:
                wait_for(lambda: count(tmp_path / "killed") > before or sweep.poll() is not None)  # noqa: B023
                time.sleep(rng.random() / 20)
            else:
                time.sleep(rng.random())
            sweep.kill()
    subprocess.run([*command, "out=killed"], cwd=tmp_path, check=True, capture_output=True)

    def contents(name):
        store = Store(tmp_path / name)
        records = {r.id: r.stored() | store.detail(r.id) for r in store.records(edges=True)}
        assert not store.skipped
        assert count(tmp_path / name) == len(records) == 240
        return {i: {key: r[key] for key in r.keys() - TIMINGS - {"batch"}} for i, r in records.items()}

    assert contents("killed") == contents("calm")


def test_two_sweeps_share_a_folder(tmp_path):
    sweeps = [
        subprocess.Popen([*COMMAND, "run", "method=random", *SMALL, f"seed={seeds}", "cores=1"], cwd=tmp_path)
        for seeds in ("0..59", "20..79")
    ]
    assert [sweep.wait() for sweep in sweeps] == [0, 0]
    assert sorted(by_seed(tmp_path / "results/runs")) == list(range(80))


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_hydras_launchers_run_a_users_method_and_survive_its_exit(tmp_path, launcher):
    write_method(tmp_path, "mine", "def fit(X, seed):\n    return np.zeros((3, 3)) if seed else os._exit(0)")
    done = dagbench(
        "run", "-m", "-cd", ".", "method=mine,empty", *SMALL, "seed=0..1", f"hydra/launcher={launcher}", cwd=tmp_path
    )
    assert done.returncode == 1
    assert "4 run, 1 failed" in done.stderr
    assert done.stdout.splitlines()[3:] == ["mine: 1 of its fits failed, and count as 0 in TPR, F1"]
    assert not (tmp_path / "multirun").exists()


def test_torn_and_foreign_files_are_reported_and_refitted(cli):
    arguments = ["run", "method=random", *SMALL, "seed=0..3"]
    cli(*arguments)
    cut, torn, newer, _ = Path("results/runs/records").iterdir()
    cut.write_bytes(cut.read_bytes()[:-3])
    torn.write_bytes(torn.read_bytes()[:50])
    newer.write_text(json.dumps({"format": 99}))
    for name, content in [("records/notes.txt", b"\xff\xfe"), ("records/list.jsonl", b"[1]"), ("x.jsonl.gz", b"no")]:
        Path("results/runs", name).write_bytes(content)
    code, output, errors = cli("results")
    assert (code, output.count("\n"), errors.count("skipped")) == (0, 2, 6)
    assert "1 reused, 3 run, 0 failed" in cli(*arguments)[2]


def test_a_full_disk_gives_a_clear_error_and_leaves_no_scraps(cli, monkeypatch):
    cli("run", "method=empty", *SMALL, "seed=0")
    syncs = iter([None])  # the plan still fits

    def fsync(descriptor):
        if next(syncs, True):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    code, _, errors = cli("run", "method=empty", *SMALL, "seed=0..1")
    assert code == 2
    assert "No space left on device" in errors
    assert len(list(Path("results/runs/records").iterdir())) == 1


def test_a_packed_store_reads_the_same_and_resumes(cli):
    arguments = ["run", "method=random", *SMALL]
    cli(*arguments)
    before = cli("results")[1]
    store = Store("results/runs")
    store.pack(store.records(edges=True))
    for path in Path("results/runs/records").iterdir():
        path.unlink()
    assert cli("results")[1] == before
    assert "5 reused" in cli(*arguments)[2]


def test_a_rerun_says_when_a_library_has_changed(cli, monkeypatch):
    cli("run", "method=empty", *SMALL, "seed=0")
    monkeypatch.setattr("dagbench.runs.provenance.installed", lambda package: "99")
    assert f"numpy {np.__version__} (now 99)" in cli("run", "method=empty", *SMALL, "seed=0")[2]
