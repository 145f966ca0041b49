"""Measuring the processor time and the memory of a fit, together with those of the processes that it starts."""

import contextlib
import os
import resource
import sys
import threading
import time
from typing import Self

import psutil

SAMPLING_SECONDS = 0.1
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024  # the unit of `ru_maxrss`


class Usage:
    """What a `with` block costs. Afterwards it has `seconds`, `cpu_seconds` and `peak_mb`."""

    def __init__(self, with_children: bool) -> None:
        self.with_children = with_children
        self.peak_bytes = 0
        self.sampling_cpu_seconds = 0.0
        self.ended = threading.Event()
        self.sampler = threading.Thread(target=self.sample_memory, daemon=True)

    def __enter__(self) -> Self:
        self.sampler.start()
        self.children_start = self.children_cpu_seconds()
        self.start, self.cpu_start = time.perf_counter(), time.process_time()
        return self

    def __exit__(self, *error: object) -> None:
        """Set the wall time, the processor time without the sampler's, and the peak memory in MiB."""
        self.seconds = time.perf_counter() - self.start
        own_cpu_seconds = time.process_time() - self.cpu_start - self.sampling_cpu_seconds
        self.cpu_seconds = max(0, own_cpu_seconds) + max(0, self.children_cpu_seconds() - self.children_start)
        self.ended.set()
        self.sampler.join()
        processes = [resource.RUSAGE_SELF, *([resource.RUSAGE_CHILDREN] if self.with_children else [])]
        largest = max(resource.getrusage(each).ru_maxrss for each in processes) * MAXRSS_BYTES
        self.peak_mb = max(largest, self.peak_bytes) >> 20

    def children_cpu_seconds(self) -> float:
        """Return the processor time so far of all child processes, both those that have ended and those that run."""
        if not self.with_children:
            return 0
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = ended.ru_utime + ended.ru_stime
        for child in running_children():
            with contextlib.suppress(psutil.Error):  # it has just ended
                times = child.cpu_times()
                seconds += times.user + times.system + times.children_user + times.children_system
        return seconds

    def sample_memory(self) -> None:
        """Keep the peak of the summed memory of this process and its children. The system keeps only each one's."""
        while self.with_children and not self.ended.wait(SAMPLING_SECONDS):
            if children := running_children():
                with contextlib.suppress(psutil.Error):
                    total = sum(process.memory_info().rss for process in [psutil.Process(), *children])
                    self.peak_bytes = max(self.peak_bytes, total)
            self.sampling_cpu_seconds = time.thread_time()


def running_children() -> list[psutil.Process]:
    """Return all descendants of this process. Listing them is slow, so it first asks whether there are any."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return []
    return psutil.Process().children(recursive=True)
