"""Handing cells to a Hydra launcher. Jobs write the store, and the submitter only watches it."""

import copy
import os
import pickle
import sys
import threading
import time
import uuid
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.core.utils import setup_globals
from hydra.types import HydraContext
from omegaconf import DictConfig

from dagbench.errors import UsageError, warn
from dagbench.files.atomic import write_atomically
from dagbench.packages import installed
from dagbench.records.manifests import write_manifest
from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.runs.devices import core_count
from dagbench.runs.options import Options
from dagbench.runs.recording import fit_cells, record_failure
from dagbench.specs.cell import Cell
from dagbench.specs.description import Tag
from dagbench.sweep import slurm
from dagbench.sweep.checks import unfinished
from dagbench.sweep.configs import Configs, launcher_name
from dagbench.sweep.overrides import quoted

POLL_SECONDS = 2
ON_THIS_MACHINE = ("JoblibLauncher", "LocalLauncher")
YEAR_IN_MINUTES = 525_600


@dataclass
class Job:
    """The function that a launcher calls in each job. It fits what the job's share of the cells still lacks."""

    cells: Path  # pickled, as the launcher pickles the job itself
    options: Options
    cells_per_job: int = 1
    environment: dict[str, str | None] = field(default_factory=dict)  # to put back, where a launcher changes it

    def __call__(self, config: DictConfig) -> None:
        """Run the unrecorded fits in this job's slice of the cells. `config.job` is the job's index."""
        for name, value in self.environment.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        sweep_start, cells = pickle.loads(self.cells.read_bytes())
        since = sweep_start if self.options.force else ""  # so that a requeued job keeps what it has refitted
        first = config.job * self.cells_per_job
        cells = unfinished(cells[first : first + self.cells_per_job], Store(self.options.out), since)
        try:
            for record in fit_cells(cells, self.options, sweep_start):
                print(record.id, record.status, record.error or "", file=sys.stderr)
        except UsageError as error:  # such as a GPU that the job holds and cannot use
            record_failure(unfinished(cells, Store(self.options.out), since), self.options, sweep_start, str(error))
            raise


class Submission:
    """One sweep's jobs. They share a name, which is that of their folder of logs."""

    def __init__(self, configs: Configs, config: DictConfig, options: Options, start: str) -> None:
        self.configs, self.config, self.options, self.start = configs, config, options, start
        self.logs = Path(options.out, "logs", f"dagbench-{uuid.uuid4().hex[:8]}")
        self.launcher = launcher_name(config)
        self.threads: list[threading.Thread] = []
        self.errors: list[Exception] = []

    def submit(self, cells: list[Cell]) -> None:
        """Start the jobs that fit these cells, and return without waiting for them."""
        config = copy.deepcopy(self.config)
        if self.launcher == "SlurmLauncher":
            self.submit_to_slurm(cells)
        elif self.launcher in ON_THIS_MACHINE:  # one job, whose workers share the cores and GPUs as without a launcher
            cores = self.options.cores or max(0, config.hydra.launcher.get("n_jobs", 0)) or core_count()
            if "timeout_min" in config.hydra.launcher:
                config.hydra.launcher.timeout_min = min(config.hydra.launcher.timeout_min * len(cells), YEAR_IN_MINUTES)
            visible = {"CUDA_VISIBLE_DEVICES": os.environ.get("CUDA_VISIBLE_DEVICES")}
            self.launch(config, 1, Job(self.saved(cells), self.with_options(cores=cores), len(cells), visible))
        else:
            self.launch(config, len(cells), Job(self.saved(cells), self.with_options(cores=self.options.cores or 1)))

    def submit_to_slurm(self, cells: list[Cell]) -> None:
        """Submit one job for each cell, in separate arrays for those that need a GPU and those that do not."""
        has_gpus = slurm.asks_for_gpus(self.config) and self.options.device != "cpu"
        if self.options.device == "cuda" and not has_gpus:
            raise UsageError("device=cuda needs cluster.gpus=1 or more")
        if has_gpus and str(installed("torch")).endswith("+cpu"):
            warn("this build of torch cannot use the GPUs that jobs ask for; `make install TORCH=torch` changes it")
        array_size = (self.config.get("cluster") or {}).get("array_size", 1000)
        for on_gpu in (False, True):
            group = [cell for cell in cells if (has_gpus and cell.method.has(Tag.GPU)) == on_gpu]
            for first in range(0, len(group), array_size):
                config, array = copy.deepcopy(self.config), group[first : first + array_size]
                config.hydra.launcher.name = self.logs.name
                slurm.set_gpus(config, on_gpu)
                cores = self.options.cores or config.hydra.launcher.cpus_per_task
                options = self.with_options(device="cuda" if on_gpu else "cpu", cores=cores)
                self.launch(config, len(array), Job(self.saved(array), options))

    def saved(self, cells: list[Cell]) -> Path:
        """Pickle an array's cells and return the path. A plan beside it tells a later command what the jobs fit."""
        path = write_manifest(self.logs, cells, self.start).with_suffix(".pkl")
        write_atomically(path, pickle.dumps((self.start, cells)))
        return path

    def with_options(self, **changes: object) -> Options:
        """Return the sweep's options with these changes."""
        return self.options.model_copy(update=changes)

    def launch(self, config: DictConfig, count: int, job: Job) -> None:
        """Hand `count` jobs to the launcher. It blocks until they end, so it runs in a thread."""
        config.hydra.sweep.dir = str(self.logs)
        context = HydraContext(self.configs.loader, Callbacks(config))
        launcher = Plugins.instance().instantiate_launcher(hydra_context=context, task_function=job, config=config)
        folder = f"hydra.sweep.dir={quoted(str(self.logs))}"  # each job composes its config anew

        def wait() -> None:
            try:
                for result in launcher.launch([[f"+job={index}", folder] for index in range(count)], 0):
                    _ = result.return_value  # raises what the job raised
            except Exception as error:
                self.errors.append(error)

        self.threads.append(threading.Thread(target=wait, daemon=True))
        self.threads[-1].start()

    def is_running(self) -> bool:
        """Return whether any job may still write. Slurm is asked, as submitit may not notice a cancelled job."""
        live_threads = sum(thread.is_alive() for thread in self.threads)
        # submitit leaves one of these scripts for each array that sbatch has accepted.
        accepted_arrays = len(list(self.logs.glob("**/*_submission.sh")))
        if not live_threads or self.launcher != "SlurmLauncher" or accepted_arrays < live_threads:
            return bool(live_threads)  # each thread waits for one array of jobs
        return slurm.is_queued(self.logs.name) is not False


def launch(configs: Configs, config: DictConfig, cells: list[Cell], options: Options, start: str) -> Generator[Record]:
    """Submit the cells, and yield records as they appear, until no job is left.

    Fits that an earlier command's jobs are still at are waited for, and submitted only if those end without them.
    """
    setup_globals()
    options = options.model_copy(update={"out": str(Path(options.out).absolute())})
    awaited = {cell.identity(replicate) for cell in cells for replicate in cell.replicates}
    submission = Submission(configs, config, options, start)
    earlier_sweeps = slurm.queued_sweeps(Store(options.out), awaited) if submission.launcher == "SlurmLauncher" else {}
    in_earlier_jobs = set().union(*earlier_sweeps.values())
    if in_earlier_jobs:
        warn(f"waiting for {len(in_earlier_jobs)} fits that the jobs of {', '.join(earlier_sweeps)} are still at")

    def is_running() -> bool:
        return submission.is_running() or any(slurm.is_queued(name) is not False for name in earlier_sweeps)

    for fits in (awaited - in_earlier_jobs, in_earlier_jobs):
        wanted = fits & awaited  # `new_records` removes each fit from `awaited` as it is recorded
        left = [cell.only([r for r in cell.replicates if cell.identity(r) in wanted]) for cell in cells]
        if left := [cell for cell in left if cell.replicates]:
            submission.submit(left)
        if left or in_earlier_jobs & awaited:
            yield from new_records(Store(options.out), awaited, start, is_running)
        for error in submission.errors:
            warn(f"launcher: {str(error).strip()}")
        submission = Submission(configs, config, options, start)


def new_records(store: Store, awaited: set[str], start: str, is_running: Callable[[], bool]) -> Iterator[Record]:
    """Yield the record of each awaited fit as it appears, and remove it from `awaited`, until no job is running."""
    jobs_remain = True
    while jobs_remain:
        time.sleep(POLL_SECONDS + len(awaited) / 1000)
        jobs_remain = is_running()  # asked before reading, so that the last job's records are not missed
        for identity in sorted(awaited):
            for settled in (True, False):  # the file of its result, then that of its failure
                record = store.loose(identity, settled)
                if record and record.finished >= start and identity in awaited:
                    awaited.remove(identity)
                    yield record
