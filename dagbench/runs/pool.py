"""Keeping one machine's cores and GPUs busy with tasks. A task is a cell, cut down to one fit or one batch.

Each task waits in one of two queues, for the GPUs or for the cores, as `wants_gpu` says. Under device=auto, a task that
fails on a GPU moves to the cores, and the GPU rests meanwhile. If all its fits succeed there, the GPU is given up.
"""

import math
import threading
from collections import Counter, deque
from collections.abc import Generator, Sequence
from itertools import islice
from multiprocessing.connection import wait
from typing import Any, NamedTuple

from dagbench.errors import warn
from dagbench.runs import devices
from dagbench.runs.options import Resources
from dagbench.runs.placement import (
    CPU_BATCH,
    GPU_BATCH,
    batch_count,
    bundled,
    longest_first,
    parts_of,
    split,
    wants_gpu,
)
from dagbench.runs.worker import CaptureFailure, Failure, Task, Worker, code_key
from dagbench.runtime import Runtime
from dagbench.specs.description import Tag
from dagbench.specs.identity import digest

WORKERS_A_GPU = 8  # so that it has steps to take while some of them prune, grow trees or draw
POLL_SECONDS = 0.1


class Finished(NamedTuple):
    task: Any
    results: list[Any] | Failure  # a failure is that of a single fit
    gpu: str | None
    printed: str


class GpuFailure(NamedTuple):
    """A task that failed on a GPU, and is being tried on the cores."""

    gpu: str
    error: str
    unfinished: set[tuple[str, Any]]  # its fits that have not succeeded there yet


def fits_of(task: Task) -> set[tuple[str, Any]]:
    """Return the task's fits, each as the hash of its method and data settings, with its seed and instance."""
    return {(part.key, replicate) for part in parts_of(task) for replicate in part.replicates}


def step_of(task: Task) -> str:
    """Return a key for the task's method settings and data shape, which decide its compiled training step."""
    return digest([task.method.settings, task.shape])


class Pool:
    """Runs the function that `work` names on every task, in worker processes."""

    def __init__(self, work: str, cells: Sequence[Task], options: Resources) -> None:
        """Look for GPUs if any cell wants one, and queue the cells' fits in batches, the slowest first."""
        self.work, self.options = work, options
        self.max_workers = max(1, (options.cores or devices.core_count()) // options.threads)
        self.busy: list[Worker] = []
        self.idle: list[Worker] = []
        self.for_cores: deque[Task] = deque()
        self.for_gpus: deque[Task] = deque()
        self.fit_counts = Counter[str]()  # for each step
        self.failed_on_gpu: list[GpuFailure] = []
        self.kept_alone: set[str] = set()  # the cells that failed on a GPU, and so share no batch again
        self.capture_faults: dict[str, str] = {}  # for a step that could not be captured as a CUDA graph, why
        self.has_dispatched = False
        self.gpus: list[str] | None = []  # None while they are being tried
        needs_gpus = any(wants_gpu(cell, options.device) for cell in cells)
        if needs_gpus and options.device == "auto" and devices.may_have_gpus():
            self.gpus = None
            threading.Thread(target=self.find_gpus, daemon=True).start()  # the cores start meanwhile
        elif needs_gpus:
            self.find_gpus()
        for cell in sorted(cells, key=longest_first):
            queue = self.for_gpus if self.gpus != [] and wants_gpu(cell, options.device) else self.for_cores
            queue.extend(split(cell, batch_count(cell, GPU_BATCH)))
            self.fit_counts[step_of(cell)] += len(cell.replicates)
        self.gpu_tasks = len(self.for_gpus)

    def find_gpus(self) -> None:
        """Set `gpus` to the usable GPUs, or to an empty list if the search fails."""
        try:
            self.gpus = devices.gpus_for(self.options.device)
        finally:
            self.gpus = self.gpus or []

    def run(self) -> Generator[Finished]:
        """Yield each task as it ends. However this ends, no worker outlives it."""
        try:
            while self.dispatch():
                wait([worker.connection for worker in self.busy], POLL_SECONDS)
                for worker in list(self.busy):
                    yield from self.collect(worker)
        finally:
            for worker in self.busy + self.idle:
                worker.stop()

    def dispatch(self) -> bool:
        """Give work to every GPU and core that has room. Return False once none is left, queued or running."""
        gpus = self.gpus
        if gpus == []:  # there are none; None means that they are still being tried
            self.for_cores.extendleft(reversed(self.for_gpus))
            self.for_gpus.clear()
        for gpu in (gpus or []) * WORKERS_A_GPU:  # in turn
            if self.for_gpus and self.has_room(gpu, self.for_gpus[0]):
                tasks_per_gpu = math.ceil(len(self.for_gpus) / len(gpus or []))
                self.start(bundled(self.for_gpus.popleft(), self.for_gpus, tasks_per_gpu, self.kept_alone), gpu)
        while self.for_cores and (free_cores := self.max_workers - len(self.busy)) > 0:
            # At first, few tasks are shared among many cores. Not later: a fit's last digits depend on its batch,
            # so batches must not depend on when the cores fall free.
            pieces = 1 if self.has_dispatched else math.ceil(free_cores / len(self.for_cores))
            task = self.for_cores.popleft()
            batch, *rest = split(task, max(batch_count(task, CPU_BATCH), pieces))
            self.for_cores.extendleft(reversed(rest))
            self.start(batch, None)
        self.has_dispatched = True
        return bool(self.busy or self.for_gpus)

    def has_room(self, gpu: str, task: Task) -> bool:
        """Return whether the task can start on the GPU now. Only dagbench's batched methods share one."""
        if any(failure.gpu == gpu for failure in self.failed_on_gpu):
            return False  # it rests until the cores have shown whether it was to blame
        sharing = [worker.task for worker in self.busy if worker.gpu == gpu]
        has_core = len(self.busy) < self.max_workers
        if not sharing:  # a GPU does not stand idle for want of a core that a long fit holds
            return has_core or any(worker.gpu is None for worker in self.busy)
        all_batched = all(each.method.has(Tag.BATCHED) for each in [task, *sharing])
        return has_core and all_batched and len(sharing) < WORKERS_A_GPU

    def start(self, task: Any, gpu: str | None) -> None:
        """Hand the task to an idle worker that has run the same code on this device, or else to a new one."""
        worker = next((w for w in self.idle if (w.code_key, w.gpu) == (code_key(task), gpu)), None)
        if worker:
            self.idle.remove(worker)
        elif unsuited := next((w for w in self.idle if w.gpu == gpu), None):  # the new worker takes its place
            self.idle.remove(unsuited)
            unsuited.stop()
        self.busy.append(worker or Worker(task, gpu, self.options))
        self.busy[-1].start(self.work, task, self.runtime(task, gpu))

    def runtime(self, task: Task, gpu: str | None) -> Runtime:
        """Return where and how a worker is to fit the task."""
        step = step_of(task)
        if gpu is None:
            return Runtime("cpu", self.options.compile, fits_ahead=self.fit_counts[step] // self.max_workers)
        gpu_count = len(self.gpus or [])
        cores = max(1, self.max_workers // gpu_count)
        return Runtime(
            "cuda",
            self.options.compile,
            fits_ahead=self.fit_counts[step] // gpu_count,
            host_threads=cores,
            workers_on_device=max(1, min(WORKERS_A_GPU, cores, self.gpu_tasks // gpu_count)),
            capture_fault=self.capture_faults.get(step, ""),
        )

    def collect(self, worker: Worker) -> list[Finished]:
        """Return the results of the worker's task if it has ended, by data setting. A failed one may be requeued."""
        if (results := worker.poll()) is None:
            return []
        self.busy.remove(worker)
        if not worker.stopped:
            self.idle.append(worker)
        if isinstance(results, Failure):
            return [] if self.retry(worker, results) else [Finished(worker.task, results, worker.gpu, worker.printed)]
        self.give_up_faulty_gpus(fits_of(worker.task))
        stream, cells = iter(results), parts_of(worker.task)  # the results are one list, in the order of the cells
        return [Finished(cell, [*islice(stream, len(cell.replicates))], worker.gpu, worker.printed) for cell in cells]

    def retry(self, worker: Worker, failure: Failure) -> bool:
        """Queue a failed task again. Return False instead if it is one fit that has had all its tries."""
        cells = parts_of(worker.task)
        if isinstance(failure, CaptureFailure):  # a new worker does without CUDA graphs
            self.capture_faults[step_of(worker.task)] = failure.error
            self.for_gpus.extendleft(cells)
        elif worker.gpu is not None and self.options.device == "auto":  # try it on the cores
            if failure.status != "timeout":  # which says little about the GPU
                self.failed_on_gpu.append(GpuFailure(worker.gpu, failure.error, fits_of(worker.task)))
            self.for_cores.extendleft(cells)
        elif len(worker.task.replicates) > 1:  # split the batch, as one fit or its size may be to blame
            queue = self.for_cores if worker.gpu is None else self.for_gpus
            for cell in cells:
                self.kept_alone.add(cell.key)
                queue.extendleft(split(cell, len(cell.replicates) if failure.status == "timeout" else 2))
        else:  # the fit is to blame, so a GPU on which it failed goes on
            self.failed_on_gpu = [each for each in self.failed_on_gpu if not each.unfinished & fits_of(worker.task)]
            return False
        return True

    def give_up_faulty_gpus(self, succeeded: set[tuple[str, Any]]) -> None:
        """Note that these fits succeeded. Stop using a GPU once all that failed on it has succeeded on the cores."""
        for gpu, error, unfinished in self.failed_on_gpu:
            unfinished -= succeeded
            if not unfinished and self.gpus and gpu in self.gpus:
                self.gpus = [other for other in self.gpus if other != gpu]
                warn(f"GPU {gpu} is given up, as it failed fits that then ran on the cores: {error.splitlines()[-1]}")
