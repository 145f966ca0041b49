"""Sharing out cores and GPUs. The cards, and torch itself, are stand-ins."""

import threading
from collections import Counter
from itertools import product

import pytest
from helpers import write_method
from test_sweeps import SMALL, stand_in_for_torch, wait_for

from dagbench.errors import UsageError
from dagbench.records.store import Store
from dagbench.runs import devices, pool
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan
from dagbench.training.driver import Driver


@pytest.fixture
def cards(cli, tmp_path, monkeypatch):
    """Sets the fault of each card, or None for one that works."""
    stand_in_for_torch(tmp_path, monkeypatch)
    (tmp_path / "method/batched.yaml").write_text("_target_: batched.Batched\ntags: [batched, slow]")
    return lambda *faults: monkeypatch.setattr(devices, "gpu_faults", lambda: list(faults))


class Idle:
    """A worker that takes its task and never ends it."""

    def __init__(self, task, gpu, options):
        self.gpu = gpu

    def start(self, work, task, runtime):
        self.task = task


def dispatched(monkeypatch, *overrides):
    monkeypatch.setattr(pool, "Worker", Idle)
    sweep = plan(Configs("."), overrides, multirun=True)
    for cell in sweep.cells:
        cell.shape = cell.data.config.get("samples", 500), cell.data.config.get("nodes", 20)
    made = pool.Pool("", sweep.cells, sweep.options)
    made.dispatch()
    return made


@pytest.mark.slow
def test_the_papers_study_keeps_sixteen_cores_and_a_gpu_busy(cards, monkeypatch):
    cards(None)
    busy = dispatched(monkeypatch, "experiment=paper", "cores=16").busy
    assert Counter(worker.gpu for worker in busy) == {"0": 8, None: 8}
    assert all(worker.task.method.has("slow") for worker in busy if worker.gpu)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "gpu"),
    [
        ("method=gae", "0"),
        ("method=gae device=cpu", None),
        ("method=diffusion", None),
        ("method=diffusion data.nodes=100", "0"),
        ("method=diffusion device=cuda", "0"),
        ("method=cam device=cuda", None),
    ],
)
def test_where_a_fit_runs_follows_from_its_method_and_size_alone(cards, monkeypatch, settings, gpu):
    cards(None)
    assert {worker.gpu for worker in dispatched(monkeypatch, *settings.split(), "cores=16").busy} == {gpu}


def test_a_gpu_takes_a_cell_as_one_batch_and_without_one_the_cores_share_it(cards, monkeypatch):
    def batches():
        return [len(worker.task.replicates) for worker in dispatched(monkeypatch, "method=gae", *grid).busy]

    grid = "seed=0..29", "cores=6"
    cards(None)
    assert batches() == [30]
    cards()
    assert batches() == [5] * 6


@pytest.mark.slow
@pytest.mark.parametrize("crash", ["", "yes"])
def test_small_cells_share_a_batch_on_a_gpu_and_a_failure_costs_only_its_own_fit(cli, cards, monkeypatch, crash):
    cards(None)
    monkeypatch.setenv("CRASH", crash)
    grid = ["-m", "-cd", ".", "method=batched", *SMALL, "data.degree=0,1,2", "seed=1..2"]
    cli("run", *grid, "device=cuda", "cores=1")
    found = Store("results/runs").records()
    assert sorted((r.seed, r.status) for r in found) == [(1, "ok")] * 3 + [(2, "killed" if crash else "ok")] * 3
    assert {r.batch for r in found if r.status == "ok"} == {1 if crash else 6}
    cli("run", *grid, "device=cpu", "out=apart")
    assert {r.id: r.scores.get("shd") for r in found} == {r.id: r.scores.get("shd") for r in Store("apart").records()}


def test_cores_start_while_the_cards_are_tried(cards, monkeypatch):
    tried = threading.Event()
    monkeypatch.setattr(devices, "may_have_gpus", lambda: True)
    monkeypatch.setattr(devices, "gpu_faults", lambda: [None] * tried.wait())
    made = dispatched(monkeypatch, "method=gae,cam", "cores=2")
    assert [worker.gpu for worker in made.busy] == [None, None]
    tried.set()
    wait_for(lambda: made.gpus)
    made.dispatch()
    assert [worker.gpu for worker in made.busy] == [None, None, "0"]


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["basic", "joblib", "submitit_local"])
def test_jobs_spread_over_the_visible_gpus_and_other_methods_take_none(cli, cards, monkeypatch, tmp_path, launcher):
    cards(None, None)
    with (tmp_path / "site/sitecustomize.py").open("a") as file:  # for a launcher's job, which is another process
        file.write("import dagbench.runs.devices as devices\ndevices.gpu_faults = lambda: [None, None]")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "5,7")
    grid = ["method=batched,empty", *SMALL, "data.degree=0,1", "seed=0", "cores=2", f"hydra/launcher={launcher}"]
    code, _, errors = cli("run", "-m", "-cd", ".", *grid)
    assert code == 0, errors
    records = Store("results/runs").records()
    assert {(r.method, r.device, r.notes.get("visible"), r.notes.get("asked")) for r in records} == {
        ("batched", "cuda:5", "5", "cuda"),
        ("batched", "cuda:7", "7", "cuda"),
        ("empty", "cpu", None, None),
    }


def statuses_and_devices():
    return Counter((record.status, record.device) for record in Store("results/runs").records())


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["raise", "abort"])
@pytest.mark.parametrize("cores", [1, 4])
def test_a_card_that_passes_its_trial_and_then_fails_is_given_up(cli, cards, monkeypatch, fault, cores):
    cards(None)
    monkeypatch.setenv("BROKEN_CARDS", f"0:{fault}")
    grid = ["method=batched", *SMALL, "data.samples=20,21", "seed=0..3", f"cores={cores}"]
    code, _, errors = cli("run", "-m", "-cd", ".", *grid)
    assert (code, statuses_and_devices()) == (0, {("ok", "cpu"): 8})
    assert errors.count("GPU 0 is given up") == 1


@pytest.mark.slow
def test_the_other_card_goes_on(cli, cards, monkeypatch):
    cards(None, None)
    monkeypatch.setenv("BROKEN_CARDS", "0:raise")
    grid = ["method=batched", *SMALL, "data.samples=range(20,26)", "seed=0", "cores=1"]
    code, _, errors = cli("run", "-m", "-cd", ".", *grid)
    assert (code, "GPU 0 is given up" in errors, "out of memory" in errors) == (0, True, True)
    found = statuses_and_devices()  # the fit that failed is the core's
    assert found == {("ok", "cuda:1"): 5, ("ok", "cpu"): 1}


@pytest.mark.slow
def test_a_fit_that_fails_anywhere_costs_no_card(cli, cards, monkeypatch):
    cards(None)
    monkeypatch.setenv("CRASH", "yes")
    _, _, errors = cli("run", "-cd", ".", "method=batched", *SMALL, "seed=2..3", "cores=1")
    assert "given up" not in errors
    assert statuses_and_devices() == {("killed", "cpu"): 1, ("ok", "cpu"): 1}


@pytest.mark.slow
def test_a_users_function_moves_from_a_failing_card_to_a_core(cli, cards, tmp_path):
    cards(None)
    write_method(tmp_path, "mine", "def fit(X, device):\n    assert device == 'cpu'\n    return np.zeros((3, 3))")
    assert cli("run", "-cd", ".", "method=mine", *SMALL, "seed=0..2")[0] == 0
    assert statuses_and_devices() == {("ok", "cpu"): 3}


@pytest.mark.slow
@pytest.mark.parametrize("device", ["auto", "cuda"])
def test_a_worker_whose_capture_failed_is_replaced_and_the_batch_stays_whole(cli, cards, monkeypatch, device):
    cards(None)
    monkeypatch.setenv("BROKEN_CARDS", "0:capture")
    grid = ["method=batched", *SMALL, "data.degree=0,1", "seed=0..2", "cores=1", f"device={device}"]
    assert cli("run", "-m", "-cd", ".", *grid)[0] == 0
    found = {(r.device, r.batch, r.notes["fallback"]) for r in Store("results/runs").records()}
    assert found == {("cuda:0", 6, "capturing failed: no")}


@pytest.mark.slow
def test_auto_compiles_the_long_steps_of_the_papers_study_on_a_gpu_and_not_one_short_cell(cards, monkeypatch):
    def compiled(*overrides):
        made, steps = dispatched(monkeypatch, *overrides, "cores=16", "device=cuda"), set()
        for task in [*made.for_gpus, *(worker.task for worker in made.busy if worker.gpu)]:
            batch_plan = task.method.build("method").plan(*task.shape, len(task.replicates), made.runtime(task, "0"))
            if Driver(batch_plan).compiles:
                steps.add((task.method.name, task.shape[1]))
        return steps

    cards(None)
    assert compiled("experiment=paper") >= set(product(["gae", "gran_dag", "dag_gnn"], [10, 50]))
    assert compiled("method=diffusion") == set()


def test_the_batches_of_the_cores_do_not_depend_on_when_they_fall_free(monkeypatch):
    made = dispatched(monkeypatch, "method=gae", "data.degree=0,1,2", "seed=0..9", "cores=2", "device=cpu")
    made.busy.clear()  # both at once, which leaves two cores for the last cell
    made.dispatch()
    assert [len(worker.task.replicates) for worker in made.busy] == [10]


@pytest.mark.slow
def test_a_local_launcher_keeps_to_the_cores_that_it_is_given(cli, tmp_path):
    source = "def fit(X):\n    os.mkdir('busy'); time.sleep(0.5); os.rmdir('busy')\n    return np.zeros((3, 3))"
    write_method(tmp_path, "alone", source)
    grid = ["method=alone", *SMALL, "data.degree=0,1,2", "seed=0", "cores=1", "hydra/launcher=submitit_local"]
    assert cli("run", "-m", "-cd", ".", *grid)[0] == 0


@pytest.mark.slow
def test_a_users_function_that_names_device_gets_a_card_to_itself(cli, cards, tmp_path):
    cards(None)
    source = "def fit(X, device):\n    os.mkdir(device); time.sleep(0.2); os.rmdir(device)\n    return np.zeros((3, 3))"
    write_method(tmp_path, "mine", source)
    assert cli("run", "-cd", ".", "method=mine", *SMALL, "seed=0..2", "cores=3")[0] == 0
    assert {record.device for record in Store("results/runs").records()} == {"cuda:0"}


def test_a_card_that_cannot_run_this_build_is_found_by_running_something(monkeypatch, tmp_path, capsys):
    (tmp_path / "torch.py").write_text("""
import unittest.mock
cuda = unittest.mock.Mock(**{"device_count.return_value": 2, "is_available.return_value": True})
def ones(*shape, device):
    if device == 0: raise RuntimeError("no kernel image is available\\nand more")
    return unittest.mock.MagicMock()
""")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(devices, "may_have_gpus", lambda: True)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,4")
    assert devices.gpus_for("auto") == ["4"]
    assert "cannot use GPU 3: no kernel image is available\n" in capsys.readouterr().err
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
    with pytest.raises(UsageError, match="no kernel image"):
        devices.gpus_for("cuda")


def test_slurms_share_of_cores_holds_without_affinity(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert devices.core_count() == 1


@pytest.mark.slow
def test_a_reused_workers_crash_has_its_own_output_alone(cli, tmp_path):
    source = "def fit(X, seed):\n    print('last words' if seed else 'x' * 9000, flush=True)\n"
    write_method(tmp_path, "mine", source + "    return os._exit(3) if seed else np.zeros((3, 3))")
    cli("run", "-cd", ".", "method=mine", *SMALL, "seed=0..1", "cores=1")
    [error] = [record.error for record in Store("results/runs").records() if record.error]
    assert error == "last words\n\nthe worker exited with status 3"
