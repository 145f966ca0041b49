"""An audit hook that logs the files that a Python process runs, reads and writes, and the folders that it lists.

A worker imports this module. The Python processes that a fit starts find it on PYTHONPATH, and run it at start-up
because of its name. They may be older Pythons without dagbench, so it uses the standard library alone.
"""

# pathlib would slow the start of every process.
# ruff: noqa: PTH100, PTH108, PTH113, PTH116, PTH118, PTH120
from __future__ import annotations

import contextlib
import os
import sys
from importlib.machinery import PathFinder

LOG_VARIABLE = "DAGBENCH_FILE_LOG"  # names the log. Each entry is a kind, a space, a path and a zero byte.
EVENTS = {"exec", "import", "open", "os.rename", "ctypes.dlopen", "sqlite3.connect", "subprocess.Popen", "os.system"}
EVENTS |= {"os.listdir", "os.scandir"}
IS_CHILD = __name__ == "sitecustomize"
logged: set[tuple[str, str]] = set()


def log(kind: str, text: str) -> None:
    """Append an entry to the log, unless this process has already done so."""
    log_path, entry = os.environ[LOG_VARIABLE], f"{kind} {text}\0"
    if text != log_path and (log_path, entry) not in logged:  # opening the log is itself an event
        logged.add((log_path, entry))
        descriptor = os.open(log_path, os.O_WRONLY | os.O_APPEND)
        os.write(descriptor, os.fsencode(entry))
        os.close(descriptor)


def audit(event: str, arguments: tuple) -> None:
    """Log the files of an audit event. An event with no path, such as opening a descriptor, fails and is ignored."""
    if event not in EVENTS or LOG_VARIABLE not in os.environ:
        return
    with contextlib.suppress(Exception):
        if event in ("exec", "import"):  # `import` has a file only for a compiled extension
            file = arguments[0].co_filename if event == "exec" else arguments[1]
            log("child_module" if IS_CHILD else "module", absolute(file))
        elif event == "open":
            path, flags = absolute(arguments[0]), arguments[2]
            log("write" if flags & (os.O_WRONLY | os.O_CREAT) else "read", path)
            remove_stale_bytecode(path)
        elif event in ("os.listdir", "os.scandir"):
            by_an_import = "importlib" in sys._getframe(1).f_code.co_filename
            if not by_an_import and (folder := absolute(arguments[0])) not in [*sys.path, os.getcwd()]:  # noqa: PTH109
                log("list", folder)
        elif event == "os.rename":
            log("write", absolute(arguments[1]))  # the new name
        elif event == "subprocess.Popen":
            log_command(arguments[1], arguments[2] or "")  # its words and its working folder
        elif event == "os.system":
            log_command([arguments[0]], "")
        else:  # a shared library or a database
            log("read", absolute(arguments[0]))


def absolute(*parts: str) -> str:
    """Return the absolute path that these parts make."""
    return os.path.abspath(os.path.join(*map(os.fsdecode, parts)))


def log_command(command: list[str], folder: str) -> None:
    """Log that a program is started in a folder. It may read its own file, and any that a word of the command names."""
    log("start", "a program")
    arguments = [os.fsdecode(argument) for argument in command]
    words = " ".join(arguments).replace("=", " ").split()
    programs = [argument.partition(" ")[0] for argument in arguments]
    on_path = [absolute(place, program) for program in programs for place in os.get_exec_path()]
    for path in [absolute(folder, word) for word in arguments + words] + on_path:
        if os.path.isfile(path):
            log("read", path)


def remove_stale_bytecode(path: str) -> None:
    """Delete cached bytecode that is older than its source. Python misses an edit of the same size and second."""
    folder, name = os.path.split(path)
    if name.endswith(".pyc") and folder.endswith("__pycache__") and "/lib/python" not in folder:
        source = os.path.join(os.path.dirname(folder), name.partition(".")[0] + ".py")
        with contextlib.suppress(OSError):
            if os.stat(source).st_ctime_ns >= os.stat(path).st_mtime_ns:
                os.unlink(path)


if IS_CHILD:
    sys.path.remove(os.path.dirname(__file__))
    hidden = PathFinder.find_spec("sitecustomize")  # this Python's own, which this file would otherwise replace
    if hidden and hidden.loader:
        from importlib.util import module_from_spec

        hidden.loader.exec_module(module_from_spec(hidden))
    with contextlib.suppress(Exception):
        log("python", sys.version.split()[0])
        sys.addaudithook(audit)
