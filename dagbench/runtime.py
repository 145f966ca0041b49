"""Where and how a method runs. None of this changes what a fit is, and it imports no torch."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

Compile = Literal["auto", True, False]


def ignore_stage(stage: str) -> None:
    """Do nothing. Unlike a lambda, this can be sent to a worker."""


@dataclass
class Runtime:
    """The device and the threads that a batch of fits may use, and the time that getting ready has taken."""

    device: str = "cpu"  # or "cuda"
    compile: Compile = "auto"
    fits_ahead: int = 0  # how many fits of this method and shape the core or GPU can expect
    host_threads: int = 1  # for the work that a batch on a GPU leaves to the processor
    workers_on_device: int = 1  # several processes share a GPU
    capture_fault: str = ""  # why steps are not to be captured as CUDA graphs, if an earlier worker found a reason
    on_pause: Callable[[bool], None] | None = None  # told when the time limit's clock stops, and when it goes on
    on_stage: Callable[[str], None] = ignore_stage  # told what a long fit is doing, to show progress
    setup_seconds: float = 0
    setup_cpu_seconds: float = 0

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        """Count the block's time as set-up, such as compiling, which no fit's time or time limit includes."""
        start, cpu_start = time.perf_counter(), time.process_time()
        if self.on_pause:
            self.on_pause(True)
        try:
            yield
        finally:
            if self.on_pause:
                self.on_pause(False)
            self.setup_seconds += time.perf_counter() - start
            self.setup_cpu_seconds += time.process_time() - cpu_start

    def for_each_fit[T](self, function: Callable[..., T], *arguments: Iterable[Any]) -> list[T]:
        """Map a function over a batch's fits on the processor, in threads if a GPU is waiting for the results."""
        mapping = map if self.host_threads == 1 else thread_pool(self.host_threads).map
        return list(mapping(function, *arguments))


@cache
def thread_pool(threads: int) -> ThreadPoolExecutor:
    """Return this process's pool of that many threads."""
    return ThreadPoolExecutor(threads)
