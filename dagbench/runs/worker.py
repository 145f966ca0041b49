"""A worker process, from the outside: start it, watch its limits, and learn how its task ended."""

import contextlib
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

from dagbench.errors import UsageError
from dagbench.runs.options import Resources
from dagbench.runtime import Runtime
from dagbench.specs.description import Tag
from dagbench.specs.modules import path_with
from dagbench.specs.spec import Spec

START_UP_SECONDS = 300  # allowed on top of the time limit, for imports, making the data and compiling
RECENT_BYTES = 16_000  # of a worker's output. After a crash, the C stack and a list of modules follow Python's stack.
THREAD_VARIABLES = ["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]
THREAD_VARIABLES += ["RAYON_NUM_THREADS"]
# glibc would hand each large temporary back to the system, and fault it in again on the next step.
REUSE_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(512 << 20)}


class Task(Protocol):
    """Some fits of one method, such as a cell or a part of one. `shape` is that of each fit's samples."""

    method: Spec
    replicates: list[Any]
    shape: tuple[int, int] | None

    @property
    def key(self) -> str:
        """The hash of the cell's settings, which all tasks that are cut from one cell share."""

    @property
    def specs(self) -> list[Spec]: ...

    def only(self, replicates: list[Any]) -> Self: ...


class Request(NamedTuple):
    """The message that asks a worker to fit a task."""

    work: str  # the name of a function of the task, its method's `Learner` and a callback for when the fits begin
    task: Task
    runtime: Runtime
    path: list[str] | None  # the `sys.path` on which a user's code is found


class Failure(NamedTuple):
    """How a task ended without results."""

    status: str  # error, timeout or killed
    error: str
    seconds: float


class CaptureFailure(Failure):
    """A step could not be captured as a CUDA graph. The task can still run without that, in a new process."""


def code_key(task: Task) -> list[Any]:
    """Return a key for the code that the task runs.

    Tasks share a process only if they have the same key, because importing a library can change global state.
    """
    target, algorithm = map(task.method.config.get, ("_target_", "algorithm"))
    is_our_torch_method = task.method.has(Tag.BATCHED) and str(target).startswith("dagbench.")
    libraries = ["torch"] if is_our_torch_method else [target, algorithm]
    return [*libraries, *(spec.own.paths for spec in task.specs if spec.has_users_code)]


def check_platform() -> None:
    """Refuse a system that lacks the process groups and signals by which workers are run, as Windows does."""
    try:
        import fcntl  # noqa: F401
    except ImportError:
        raise UsageError("fits run in worker processes, which need Linux or macOS; on Windows, use WSL") from None


class Worker:
    """A process that fits one task at a time, on the GPU `gpu` or else on a core. runs/child.py is its inside."""

    def __init__(self, task: Task, gpu: str | None, options: Resources) -> None:
        """Start the process, in a process group of its own, for tasks that run the same code as this one."""
        check_platform()
        self.code_key, self.gpu, self.options = code_key(task), gpu, options
        self.connection, child_end = Pipe()
        with tempfile.NamedTemporaryFile() as named:  # for what libraries print
            self.output = Path(named.name).open("a+b", buffering=0)  # noqa: SIM115  (appending, so it can be emptied)
        defaults = REUSE_MEMORY | {"PYTHONHASHSEED": "0"}
        environment = defaults | dict(os.environ) | dict.fromkeys(THREAD_VARIABLES, str(options.threads))
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "dagbench.runs.child", str(child_end.fileno())],
            stdin=subprocess.PIPE,
            stdout=self.output,
            stderr=self.output,
            pass_fds=[child_end.fileno()],
            env=environment | {"CUDA_VISIBLE_DEVICES": gpu or ""},
            process_group=0,
        )
        child_end.close()

    def start(self, work: str, task: Task, runtime: Runtime) -> None:
        """Send the process a task and `work`, the name of the function that fits it. Start the time limit's clock."""
        self.task, self.started_at, self.printed = task, time.monotonic(), ""
        self.time_limit = (self.options.timeout or math.inf) * len(task.replicates)
        self.deadline = self.started_at + self.time_limit + START_UP_SECONDS
        self.output.truncate(0)
        path = path_with([]) if any(spec.has_users_code for spec in task.specs) else None  # a notebook may add to it
        with contextlib.suppress(OSError):  # if it has died, `poll` says so
            self.connection.send(Request(work, task, runtime, path))

    def poll(self) -> list[Any] | Failure | None:
        """Return the task's results, its failure, or None while it runs. After a failure the process is gone."""
        try:
            dead = self.process.poll() is not None
            while self.connection.poll():
                if (outcome := self.receive(*self.connection.recv())) is not None:
                    return outcome
        except EOFError, OSError:
            dead = True
        if dead:
            code = self.process.wait()
            how = f"was killed: {signal.strsignal(-code)}" if code < 0 else f"exited with status {code}"
            return self.fail("killed", f"the worker {how}")
        if time.monotonic() > self.deadline:
            return self.fail("timeout", f"no result within {self.time_limit:g} s; timeout= sets the limit")
        if self.options.memory_gb and self.gigabytes() > self.options.memory_gb:
            return self.fail("killed", f"the worker used more than memory_gb={self.options.memory_gb:g}")
        return None

    def receive(self, kind: str, content: Any) -> list[Any] | Failure | None:
        """Act on one message from the process, and return the task's outcome if the message has it."""
        now = time.monotonic()
        if kind == "started":
            self.started_at, self.deadline = now, now + self.time_limit
        elif kind == "paused" and content:  # the clock stops, for at most the start-up allowance
            self.paused_at = now
            self.deadline += START_UP_SECONDS
        elif kind == "paused":  # it goes on: take back the allowance, and add the length of the pause
            self.deadline += now - self.paused_at - START_UP_SECONDS
        else:
            self.printed = self.recent_output()
            if kind != "done":  # after an error or a change of global state, the process is not used again
                self.stop()
            failure_class = {"error": Failure, "capture error": CaptureFailure}.get(kind)
            return failure_class("error", content, now - self.started_at) if failure_class else content
        return None

    def gigabytes(self) -> float:
        """Return the resident memory of the process and of all that it started."""
        import psutil

        try:
            process = psutil.Process(self.process.pid)
            return sum(member.memory_info().rss for member in [process, *process.children(True)]) / 2**30
        except psutil.Error:  # one of them has just ended
            return 0

    def fail(self, status: str, reason: str) -> Failure:
        """Stop the process, and return a failure with its last output and the reason."""
        if self.process.poll() is None:  # faulthandler prints where it was
            self.process.send_signal(signal.SIGUSR1)
            time.sleep(0.1)
        printed = self.recent_output()
        self.stop()
        return Failure(status, f"{printed}\n{reason}".strip(), time.monotonic() - self.started_at)

    def recent_output(self) -> str:
        """Return the end of what the process has printed during this task."""
        self.output.seek(max(0, self.output.seek(0, os.SEEK_END) - RECENT_BYTES))
        return self.output.read().decode(errors="replace")

    @property
    def stopped(self) -> bool:
        return self.connection.closed

    def stop(self) -> None:
        """End the process and all that it started."""
        if not self.stopped:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.communicate()
            self.output.close()
            self.connection.close()
