"""Keeping one machine's cores and GPUs busy with tasks. A task is a cell cut down to one fit or one batch.

Under device=auto, no time is lost to a GPU: cores start at once, while the cards are tried, and go on taking torch
batches. Nor is any lost to a core: GPUs take the longest batches and cores the shortest, and a GPU that has run out of
work races the cores for those that they still hold.

A fit that fails on a card is tried on a core, while the card rests. If it succeeds there, the card is given up.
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
from dagbench.runs.bundle import Bundle, bundled, parts_of
from dagbench.runs.options import Resources
from dagbench.runs.worker import CaptureFailure, Failure, Task, Worker, family
from dagbench.runtime import Runtime
from dagbench.specs.description import Tag
from dagbench.specs.identity import digest

CPU_BATCH = 10  # larger batches gain little, and an interruption loses a whole one
GPU_BATCH = 100
BATCH_VALUES = 20_000_000  # samples x nodes x fits
WORKERS_A_GPU = 8  # so that it has steps to take while some of them prune, grow trees or draw
POLL_SECONDS = 0.1
Fit = tuple[str, Any]


class Finished(NamedTuple):
    task: Any
    results: list[Any] | Failure  # a failure is that of a single fit
    gpu: str | None
    printed: str


def split(task: Task, parts: int) -> list[Task]:
    """Tasks of nearly equal size."""
    count, parts = len(task.replicates), min(parts, len(task.replicates))
    return [task.only(task.replicates[count * k // parts : count * (k + 1) // parts]) for k in range(parts)]


def batches(task: Task, largest: int) -> int:
    size = min(largest, BATCH_VALUES // math.prod(task.shape or [1])) if task.method.has(Tag.BATCHED) else 1
    return math.ceil(len(task.replicates) / max(1, size))


def fits_of(task: Task) -> set[Fit]:
    return {(part.key, replicate) for part in parts_of(task) for replicate in part.replicates}


def step_of(task: Task) -> str:
    """The same for tasks that could share a compiled step."""
    return digest([task.method.settings, task.shape])


def length(task: Task) -> tuple[bool, int]:
    """Enough of a guess at a fit's time to put tasks in order."""
    return task.method.has(Tag.SLOW), math.prod(task.shape or [1])


class Pool:
    def __init__(self, work: str, cells: Sequence[Task], options: Resources) -> None:
        self.work, self.options = work, options
        self.size = max(1, (options.cores or devices.core_count()) // options.threads)
        self.busy: list[Worker] = []
        self.idle: list[Worker] = []
        self.raced: set[Fit] = set()
        self.done: set[Fit] = set()  # of those
        self.apart: set[str] = set()  # the cells of a bundle that failed
        self.retried: dict[Fit, tuple[str, Failure]] = {}  # the fits that failed on a card: on which, and how
        self.capture_faults: dict[str, str] = {}  # for a step that could not be captured, why
        self.started = False
        self.plain: deque[Task] = deque()  # for cores
        self.torch: deque[Task] = deque()  # for either, the longest first
        self.other_gpu: deque[Task] = deque()  # a library's or a user's, which gets a card to itself if there is one
        self.fits = Counter[str]()
        for cell in cells:
            self.queue_of(cell).extend(split(cell, batches(cell, GPU_BATCH)))
            self.fits[step_of(cell)] += len(cell.replicates)
        self.torch = deque(sorted(self.torch, key=length, reverse=True))
        self.torch_tasks = len(self.torch)
        self.gpus: list[str] | None = None if self.torch or self.other_gpu else []  # None until they have been tried
        if self.gpus is None and options.device == "auto" and devices.may_have_gpus():
            threading.Thread(target=self.find_gpus, daemon=True).start()
        elif self.gpus is None:
            self.find_gpus()

    def find_gpus(self) -> None:
        try:
            self.gpus = devices.gpus_for(self.options.device)
        finally:
            self.gpus = self.gpus or []

    def queue_of(self, task: Task) -> deque[Task]:
        if task.method.has(Tag.BATCHED):
            return self.torch
        return self.other_gpu if task.method.has(Tag.GPU) else self.plain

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
        """Give work to every free place. False once there is none left, queued or running."""
        gpus = self.gpus
        # A time limit says little about a card, and the trial on a core would take as long again.
        resting = {gpu for gpu, failure in self.retried.values() if failure.status != "timeout"}
        for rank in range(WORKERS_A_GPU):
            for position, gpu in enumerate(gpus or []):
                sharing = [worker.task for worker in self.busy if worker.gpu == gpu]
                # A card's first worker does not wait for a core that a long fit may hold.
                has_core = len(self.busy) < self.size or (rank == 0 and any(w.gpu is None for w in self.busy))
                has_room = len(sharing) == rank and all(task.method.has(Tag.BATCHED) for task in sharing)
                if has_room and has_core and gpu not in resting:
                    cards_left = 1 if rank else len(gpus or []) - position
                    cores_left = 0 if self.options.device == "cuda" else self.size - len(self.busy)
                    self.feed_gpu(gpu, rank, cards_left, cores_left)
        queues = self.queues_for_cores(gpus)
        while (free := self.size - len(self.busy)) > 0 and any(queues):
            queue = next(filter(None, queues))
            # A fit's last digits depend on its batch, so later batches must not depend on when the cores fall free.
            shares = 1 if self.started else math.ceil(free / sum(map(len, queues)))
            shortest = queue is self.torch and gpus != []
            self.start(self.take(queue, CPU_BATCH, shares, from_end=shortest), None)
        self.started = True
        return bool(self.busy or self.torch or self.other_gpu)

    def queues_for_cores(self, gpus: list[str] | None) -> list[deque[Task]]:
        """The torch batches go first, as they are the longest, unless a GPU may be at them."""
        if gpus == []:
            return [self.torch, self.other_gpu, self.plain]
        return [self.plain] if self.options.device == "cuda" else [self.plain, self.torch]

    def feed_gpu(self, gpu: str, rank: int, cards: int, cores: int) -> None:
        if self.other_gpu:
            if rank == 0:
                self.start(self.other_gpu.popleft(), gpu)
        elif self.torch:  # a card fits a core's whole batch about as fast as one seed
            places = max(cards, min(cores, len(self.torch[0].replicates) // CPU_BATCH))
            share = math.ceil(len(self.torch) / cards)
            first = self.take(self.torch, GPU_BATCH, math.ceil(places / len(self.torch)))
            self.start(bundled(first, self.torch, share, self.apart), gpu)
        else:
            self.race_cores(gpu)

    def race_cores(self, gpu: str) -> None:
        """All that cores hold of one cell makes one batch again."""
        on_cores = [worker.task for worker in self.busy if worker.gpu is None]
        if held := [task for task in on_cores if task.method.has(Tag.BATCHED) and not fits_of(task) & self.raced]:
            race = held[-1].only(
                [replicate for task in held if task.key == held[-1].key for replicate in task.replicates]
            )
            self.raced |= fits_of(race)
            self.start(race, gpu)

    def take(self, queue: deque[Task], largest: int, shares: int, from_end: bool = False) -> Task:
        """The next task, cut down to a batch, or further if several free places have to share it."""
        task = queue.pop() if from_end else queue.popleft()
        first, *rest = split(task, max(batches(task, largest), shares))
        (queue.extend if from_end else queue.extendleft)(reversed(rest))
        return first

    def start(self, task: Any, gpu: str | None) -> None:
        worker = next((w for w in self.idle if (w.family, w.gpu) == (family(task), gpu)), None)
        if worker:
            self.idle.remove(worker)
        elif stale := next((w for w in self.idle if w.gpu == gpu), None):
            self.idle.remove(stale)
            stale.stop()
        self.busy.append(worker or Worker(task, gpu, self.options))
        self.busy[-1].start(self.work, task, self.runtime(task, gpu))

    def runtime(self, task: Task, gpu: str | None) -> Runtime:
        """Return where and how a worker is to fit the task."""
        step = step_of(task)
        if gpu is None:
            return Runtime("cpu", self.options.compile, fits_ahead=self.fits[step] // self.size)
        cards = len(self.gpus or [])
        cores = max(1, self.size // cards)
        return Runtime(
            "cuda",
            self.options.compile,
            fits_ahead=self.fits[step] // cards,
            host_threads=cores,
            workers_on_device=max(1, min(WORKERS_A_GPU, cores, self.torch_tasks // cards)),
            capture_fault=self.capture_faults.get(step, ""),
        )

    def collect(self, worker: Worker) -> list[Finished]:
        results = worker.poll() if worker in self.busy else None
        if results is None:
            return []
        self.busy.remove(worker)
        if not worker.stopped:
            self.idle.append(worker)
        if isinstance(results, CaptureFailure):
            self.capture_faults[step_of(worker.task)] = results.error
        if not isinstance(worker.task, Bundle):
            return self.settle(worker, results)
        if isinstance(results, Failure):
            if not isinstance(results, CaptureFailure):
                self.apart |= {part.key for part in worker.task.parts}
            self.torch.extendleft(worker.task.parts)
            return []
        each = iter(results)
        return [Finished(part, list(islice(each, len(part.replicates))), worker.gpu, "") for part in worker.task.parts]

    def settle(self, worker: Worker, results: list[Any] | Failure) -> list[Finished]:
        """Keep what no other worker has finished, and stop those that have lost the race."""
        task, failed = worker.task, isinstance(results, Failure)
        elsewhere = self.done.union(*(fits_of(other.task) for other in self.busy if failed))
        own = [k for k, replicate in enumerate(task.replicates) if (task.key, replicate) not in elsewhere]
        left = task.only([task.replicates[k] for k in own])
        if isinstance(results, Failure):
            return self.retry(worker, left, results) if own else []
        for fit in fits_of(task) & self.retried.keys():
            self.give_up(*self.retried.pop(fit))
        self.done |= fits_of(task) & self.raced
        for beaten in [other for other in self.busy if fits_of(other.task) <= self.done]:
            self.busy.remove(beaten)
            beaten.stop()
        return [Finished(left, [results[k] for k in own], worker.gpu, worker.printed)]

    def retry(self, worker: Worker, task: Task, failure: Failure) -> list[Finished]:
        """Queue a failed task again, unless it is one fit that has had all its tries."""
        gpu = worker.gpu
        if isinstance(failure, CaptureFailure) or (gpu is not None and gpu not in (self.gpus or [])):
            self.queue_of(task).appendleft(task)
        elif len(worker.task.replicates) > 1:  # one fit may be to blame, or the batch's size
            parts = len(task.replicates) if failure.status == "timeout" else 2
            self.queue_of(task).extendleft(split(task, parts))
        elif gpu is not None and self.options.device == "auto":
            self.retried |= dict.fromkeys(fits_of(task), (gpu, failure))
            self.start(task, None)  # on the core that its worker held
        else:
            [fit] = fits_of(task)
            gpu, failure = self.retried.pop(fit, (gpu, failure))  # the first failure is the one to report
            return [Finished(task, failure, gpu, worker.printed)]
        return []

    def give_up(self, gpu: str, failure: Failure) -> None:
        """Give a card no more work, as it failed a fit that has now succeeded elsewhere."""
        if self.gpus and gpu in self.gpus:
            self.gpus = [other for other in self.gpus if other != gpu]
            warn(f"GPU {gpu} is given up, as it failed a fit that ran elsewhere: {failure.error.splitlines()[-1]}")
        for worker in [worker for worker in self.idle if worker.gpu == gpu]:
            self.idle.remove(worker)
            worker.stop()
