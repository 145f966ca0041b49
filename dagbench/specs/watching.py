"""Finding what a user's code depends on, by watching the files that it really loads while it runs."""

import os
import sys
import tempfile
import time
import zoneinfo
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from dagbench.packages import Library, library_of
from dagbench.specs.audit import sitecustomize as hook
from dagbench.specs.identity import files_in
from dagbench.specs.modules import file_of, is_own

HOOK_FOLDER = str(Path(hook.__file__).parent)
# Libraries read these on their own account, and they differ from one machine to the next.
SYSTEM_FOLDERS = ["/proc", "/sys", "/dev", "/etc", "/run", "/bin", "/sbin", "/lib", "/lib64", "/usr/bin", "/usr/sbin"]
SYSTEM_FOLDERS += ["/usr/lib", "/usr/lib64", "/usr/share", "/System", "~/.cache", "~/Library/Caches"]
SYSTEM_FOLDERS += zoneinfo.TZPATH


class Watcher:
    """The files that one piece of code has run, read and written, in this process and in its Python children."""

    def __init__(self) -> None:
        self.started = time.time_ns()
        self.earlier_modules = set(sys.modules)
        self.logged: dict[str, set[str]] = defaultdict(set)  # by the kinds of entry that the audit hook logs

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Note the files that are used inside this block."""
        install_hook()
        with tempfile.NamedTemporaryFile(prefix="dagbench-") as log:
            os.environ["PYTHONPATH"] = os.pathsep.join([HOOK_FOLDER, *python_path()])
            os.environ[hook.LOG_VARIABLE] = log.name
            try:
                yield
            finally:
                os.environ.pop(hook.LOG_VARIABLE, None)
                os.environ["PYTHONPATH"] = os.pathsep.join(python_path())
                for entry in os.fsdecode(log.read()).split("\0"):
                    kind, _, text = entry.partition(" ")
                    self.logged[kind].add(text)

    def inputs(self, folders: list[str]) -> list[str]:
        """Return the user's files that were run or read, and these folders, without the code's own output."""
        used = self.logged["module"] | self.logged["child_module"] | self.logged["read"]
        files = [path for path in sorted(used) if os.path.isfile(path) and is_users_path(path)]  # noqa: PTH113
        return [path for path in files + folders if not self.is_output(path)]

    def searched(self) -> list[str]:
        """Return the user's folders that the code listed, each ending in a slash, and the files it did not find."""
        folders = [f"{path}/" for path in self.logged["list"] if Path(path).is_dir()]
        absent = [path for path in self.logged["read"] - self.logged["write"] if not os.path.lexists(path)]
        could_appear = [path for path in absent if Path(path).parent.is_dir() and not self.logged["start"]]
        return sorted(filter(is_users_path, folders + could_appear))

    def is_output(self, path: str) -> bool:
        """Return whether the code wrote to a file or folder. Another program's writes show only in its change time."""
        if any(f"{written}/".startswith(f"{path}/") for written in self.logged["write"]):
            return True
        started_a_program = bool(self.logged["start"])
        return started_a_program and not path.endswith(".py") and self.has_changed(path)

    def has_changed(self, path: str) -> bool:
        """Return whether a file, or anything in a folder, has changed or gone since the watch began."""
        try:
            return any(Path(each).stat().st_ctime_ns > self.started for each in [path, *files_in(path)])
        except OSError:
            return True

    def libraries(self, in_this_process: bool) -> set[Library]:
        """Return the libraries that the code imported in its child processes and, if `in_this_process`, here too."""
        files = set(self.logged["child_module"])
        if in_this_process:
            files |= self.logged["module"]
        return set(filter(None, map(library_of, files)))

    def libraries_since_start(self) -> set[Library]:
        """Return all that this process has imported since the watch began. A second import logs nothing."""
        names = {name for name in sys.modules.keys() - self.earlier_modules if "." not in name}
        return set(filter(None, (library_of(file_of(sys.modules[name])) for name in names)))


def python_path() -> list[str]:
    """Return the folders in PYTHONPATH, without the audit hook's."""
    return [folder for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder not in ("", HOOK_FOLDER)]


@cache
def install_hook() -> None:
    """Add the audit hook to this process, once. It does nothing outside `Watcher.watching`."""
    sys.addaudithook(hook.audit)


@cache
def shared_watcher(paths: tuple[str, ...]) -> Watcher:
    """Return this process's watcher of the code in these files. One fit may use what an earlier fit loaded."""
    return Watcher()


def is_users_path(path: str) -> bool:
    """Return whether a path is the user's, and not of the system, of a library or of a cache."""
    if not is_own(path) or "__pycache__" in path:
        return False
    system_folders = [*map(os.path.expanduser, SYSTEM_FOLDERS), os.environ.get("TORCHINDUCTOR_CACHE_DIR", "/dev")]
    is_system_file = path.startswith(tuple(f"{folder}/" for folder in system_folders))
    library = library_of(path)
    return not is_system_file and (not library or library.from_source)
