"""How a worker runs the torch methods' steps, and what getting ready has cost. This imports no torch."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal, Self

Compile = Literal["auto", True, False]


@dataclass
class Policy:
    """Inside `with`, it holds for every fit. None of it changes what a fit is."""

    compile: Compile = "auto"
    fits_ahead: int = 0  # of the same method and shape, for this core or card
    host_threads: int = 1  # for the work that a batch on a GPU leaves to the processor
    workers_on_device: int = 1  # several share a card
    capture_fault: str = ""  # why steps are not to be captured as CUDA graphs, if an earlier worker found a reason
    on_pause: Callable[[bool], None] = lambda paused: None
    setup_seconds: float = 0
    setup_cpu_seconds: float = 0

    def __enter__(self) -> Self:
        self.token = POLICY.set(self)
        return self

    def __exit__(self, *error: object) -> None:
        POLICY.reset(self.token)

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        """Time that is not a fit's own, and that no time limit counts: compiling, and starting CUDA."""
        start, cpu_start = time.perf_counter(), time.process_time()
        self.on_pause(True)
        try:
            yield
        finally:
            self.on_pause(False)
            self.setup_seconds += time.perf_counter() - start
            self.setup_cpu_seconds += time.process_time() - cpu_start


POLICY: ContextVar[Policy] = ContextVar("policy")


def current_policy() -> Policy:
    return POLICY.get(Policy())
