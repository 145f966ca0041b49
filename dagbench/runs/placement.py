"""Which fits run on a GPU, and how they are grouped into batches."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Any

from dagbench.runs.worker import Task, code_key
from dagbench.specs.description import Tag
from dagbench.specs.spec import Spec

CPU_BATCH = 10  # fits; larger batches gain little, and an interruption loses a whole one
GPU_BATCH = 100
BATCH_VALUES = 20_000_000  # samples x nodes x fits
BUNDLE_VALUES = 500_000  # past this, a GPU's step takes longer with each further fit
LARGE_NODES = 100  # from which even a quick torch method repays starting a GPU


def wants_gpu(task: Task, device: str) -> bool:
    """Return whether the task goes to a GPU if there is one, under the setting `device`.

    Under `auto`, a batched method that is quick and has small data stays on the cores: it would end before CUDA starts.
    """
    if device == "cpu" or not task.method.has(Tag.GPU):
        return False
    if device == "cuda" or not task.method.has(Tag.BATCHED):
        return True
    return task.method.has(Tag.SLOW) or (task.shape is not None and task.shape[1] >= LARGE_NODES)


def longest_first(task: Task) -> tuple[bool, bool, int]:
    """Return a sort key that puts slow methods first, then other torch methods, each with its largest data first."""
    size = math.prod(task.shape or [1]) if task.method.has(Tag.GPU) else 0
    return not task.method.has(Tag.SLOW), not task.method.has(Tag.GPU), -size


def batch_count(task: Task, most_fits: int) -> int:
    """Return how many batches the task needs. Only a `batched` method has more than one fit in each."""
    size = min(most_fits, BATCH_VALUES // math.prod(task.shape or [1])) if task.method.has(Tag.BATCHED) else 1
    return math.ceil(len(task.replicates) / max(1, size))


def split(task: Task, count: int) -> list[Task]:
    """Return the task's fits as `count` tasks of nearly equal size, or as one task each if there are fewer."""
    fits, count = len(task.replicates), min(count, len(task.replicates))
    return [task.only(task.replicates[fits * k // count : fits * (k + 1) // count]) for k in range(count)]


@dataclass
class Bundle:
    """Cells of one method and shape, fitted as one batch. On small data, a GPU's step is as fast for 50 fits as 5."""

    parts: list[Any]

    def __post_init__(self) -> None:
        self.method, self.shape = self.parts[0].method, self.parts[0].shape
        self.replicates = [replicate for part in self.parts for replicate in part.replicates]

    @property
    def specs(self) -> list[Spec]:
        """The method and the data set of the first cell. The other cells run the same code."""
        return self.parts[0].specs


def parts_of(task: Any) -> list[Any]:
    """Return a bundle's cells, or any other task as a list of one."""
    return task.parts if isinstance(task, Bundle) else [task]


def bundled(task: Task, queue: deque[Task], most_cells: int, kept_alone: set[str]) -> Task | Bundle:
    """Return `task` together with queued tasks of the same method and shape, as one batch. Those leave the queue.

    The batch has at most `most_cells` different data settings. Tasks whose keys are in `kept_alone` share no batch.
    """
    if task.key in kept_alone or not task.shape or not task.method.has(Tag.BATCHED):
        return task
    parts = {task.key: task}
    room = min(GPU_BATCH, BUNDLE_VALUES // math.prod(task.shape)) - len(task.replicates)  # for further fits
    for queued in list(queue):
        if room <= 0 or len(parts) >= most_cells:
            break
        alike = (queued.shape, queued.method) == (task.shape, task.method) and code_key(queued) == code_key(task)
        if alike and queued.key not in parts and queued.key not in kept_alone and len(queued.replicates) <= room:
            parts[queued.key] = queued
            room -= len(queued.replicates)
            queue.remove(queued)
    return Bundle(list(parts.values())) if len(parts) > 1 else task
