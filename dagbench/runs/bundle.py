"""Cells of one method and shape, fitted as one batch. On small data, a GPU's step is as fast for 50 fits as for 5."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Any

from dagbench.runs.worker import Task, family
from dagbench.specs.spec import Spec

BUNDLE_VALUES = 500_000  # samples x nodes x fits; past this, a step's time grows with the fits
BUNDLE_FITS = 100


@dataclass
class Bundle:
    parts: list[Any]

    def __post_init__(self) -> None:
        self.method, self.shape = self.parts[0].method, self.parts[0].shape
        self.replicates = [replicate for part in self.parts for replicate in part.replicates]

    @property
    def specs(self) -> list[Spec]:
        return self.parts[0].specs


def bundled(first: Task, queue: deque[Task], most: int, apart: set[str]) -> Task | Bundle:
    """With the like cells that suit it, up to `most` in all, which leave the queue. Those in `apart` stay alone."""
    if first.key in apart or not first.shape:
        return first
    parts, room = {first.key: first}, min(BUNDLE_FITS, BUNDLE_VALUES // math.prod(first.shape)) - len(first.replicates)
    for task in list(queue):
        if room <= 0 or len(parts) >= most:
            break
        alike = (task.shape, task.method) == (first.shape, first.method) and family(task) == family(first)
        if alike and task.key not in parts and task.key not in apart and len(task.replicates) <= room:
            parts[task.key], room = task, room - len(task.replicates)
            queue.remove(task)
    return Bundle(list(parts.values())) if len(parts) > 1 else first


def parts_of(task: Any) -> list[Any]:
    return task.parts if isinstance(task, Bundle) else [task]
