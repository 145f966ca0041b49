"""Keeping one machine's cores and GPUs busy with tasks. A task is a cell cut down to one fit or one batch."""

import math
import time
from collections import deque
from collections.abc import Generator
from multiprocessing.connection import wait

from dagbench.runs import provenance
from dagbench.runs.cell import Cell
from dagbench.runs.devices import core_count
from dagbench.runs.options import Options
from dagbench.runs.store import Record, Store
from dagbench.runs.worker import Failure, Worker, family

CPU_BATCH = 10  # larger batches gain little, and an interruption loses a whole one
GPU_BATCH = 100
BATCH_VALUES = 20_000_000  # samples x nodes x fits
POLL_SECONDS = 0.1


def split(cell: Cell, parts: int) -> list[Cell]:
    """Tasks of nearly equal size."""
    count, parts = len(cell.replicates), min(parts, len(cell.replicates))
    return [cell.only(cell.replicates[count * k // parts : count * (k + 1) // parts]) for k in range(parts)]


class Pool:
    def __init__(self, cells: list[Cell], options: Options, gpus: list[str]) -> None:
        self.options, self.gpus = options, gpus
        self.size = max(1, (options.cores or core_count()) // options.threads)
        self.busy: list[Worker] = []
        self.idle: list[Worker] = []
        self.cpu_queue: deque[Cell] = deque()
        self.gpu_queue: deque[Cell] = deque()
        for cell in cells:
            batch = min(GPU_BATCH if gpus else CPU_BATCH, BATCH_VALUES // math.prod(cell.shape or [1]))
            size = max(1, batch) if cell.batched else 1
            self.queue_of(cell).extend(split(cell, math.ceil(len(cell.replicates) / size)))

    def queue_of(self, task: Cell) -> deque[Cell]:
        return self.gpu_queue if task.method.uses_gpu and self.gpus else self.cpu_queue

    def run(self, store: Store) -> Generator[Record, None, None]:
        """Record every fit, and yield each as it is recorded. However this ends, no worker outlives it."""
        try:
            while self.dispatch():
                wait([worker.connection for worker in self.busy], POLL_SECONDS)
                for worker in list(self.busy):
                    records = self.collect(worker)
                    for record in records:
                        store.write(record)
                    yield from records
        finally:
            for worker in self.busy + self.idle:
                worker.stop()

    def dispatch(self) -> bool:
        """Give work to every free place. False once there is none left, queued or running."""
        free_gpus = [gpu for gpu in self.gpus if all(worker.gpu != gpu for worker in self.busy)]
        places: list[str | None] = [*free_gpus, *[None] * self.size]
        for position, gpu in enumerate(places):
            queue = self.cpu_queue if gpu is None else self.gpu_queue
            free = self.size - len(self.busy)
            if queue and free:
                free = free if gpu is None else min(free, len(free_gpus) - position)
                # With fewer tasks than free places, a batch is shared out between them.
                first, *rest = split(queue[0], math.ceil(free / len(queue)))
                queue.popleft()
                queue.extendleft(reversed(rest))
                self.worker_for(first, gpu).start(first)
        return bool(self.busy)

    def worker_for(self, task: Cell, gpu: str | None) -> Worker:
        worker = next((w for w in self.idle if (w.family, w.gpu) == (family(task), gpu)), None)
        if worker:
            self.idle.remove(worker)
        elif stale := next((w for w in self.idle if w.gpu == gpu), None):
            self.idle.remove(stale)
            stale.stop()
        self.busy.append(worker or Worker(task, gpu, self.options))
        return self.busy[-1]

    def collect(self, worker: Worker) -> list[Record]:
        results = worker.poll()
        if results is None:
            return []
        self.busy.remove(worker)
        if not worker.stopped:
            self.idle.append(worker)
        task, count = worker.task, len(worker.task.replicates)
        if isinstance(results, Failure):
            if count > 1:  # one fit may be to blame, or the batch's size: try smaller batches
                self.queue_of(task).extendleft(split(task, count if results.status == "timeout" else 2))
                return []
            results = [results._asdict() | {"seconds": time.monotonic() - worker.since}]
        where = {
            "device": "cpu" if worker.gpu is None else f"cuda:{worker.gpu}",
            "threads": self.options.threads,
            "cpu": provenance.cpu_name(),
            "versions": provenance.versions(task),
            "finished": provenance.now(),
        }
        return [task.describe(replicate) | result | where for replicate, result in zip(task.replicates, results)]
