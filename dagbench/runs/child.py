"""The inside of a worker process: `python -m dagbench.runs.child FD` fits the tasks that arrive on FD."""

import faulthandler
import gc
import os
import pkgutil
import signal
import sys
import threading
import traceback
from multiprocessing.connection import Connection


def die_with_parent(lifeline: int) -> None:
    """Kill this process group once the parent has gone. It never writes to the pipe, so only then does a read end."""
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


def default_dtype() -> str:
    """Return torch's default type of number, without importing torch."""
    torch = sys.modules.get("torch")
    return str(torch.get_default_dtype()) if torch else "torch.float32"


def serve(connection: Connection) -> None:
    """Fit each task that arrives, and send back its results or its error."""
    from dagbench.errors import CaptureError
    from dagbench.fitting.learner import Learner
    from dagbench.specs.description import Tag

    while True:
        request = connection.recv()
        sys.path[:] = request.path or sys.path
        try:
            request.runtime.on_pause = lambda paused: connection.send(("paused", paused))
            learner = Learner(request.task.method, request.runtime)
            if request.task.method.has(Tag.BATCHED):
                import torch

                torch.set_flush_denormal(True)  # vanishing weights would slow some processors a hundredfold
            dtype_before, fit = default_dtype(), pkgutil.resolve_name(request.work)
            results = fit(request.task, learner, lambda: connection.send(("started", None)))
            sys.stdout.flush()
            # After a fit that changed global state, the next one gets a new process.
            connection.send(("done" if default_dtype() == dtype_before else "done, and spoilt", results))
        except CaptureError as error:
            connection.send(("capture error", str(error)))
        except BaseException:  # a library's sys.exit too
            connection.send(("error", traceback.format_exc()))


if __name__ == "__main__":
    gc.set_threshold(50_000)  # importing torch makes a million objects that all stay, so collect less often
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR1, all_threads=False)
    for number in (signal.SIGTERM, signal.SIGUSR2):  # a scheduler signals every process; the parent decides
        signal.signal(number, lambda *_: None)
    threading.Thread(target=die_with_parent, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.set_inheritable(int(sys.argv[1]), False)
    serve(Connection(int(sys.argv[1])))
