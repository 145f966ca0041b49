"""Where, when and with which libraries a fit ran."""

import platform
import re
import sys
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from dagbench.packages import Library, installed
from dagbench.records.record import Record
from dagbench.specs.cell import Cell
from dagbench.specs.description import Tag


def now() -> str:
    """Return the time as records hold it, in a form that sorts as text."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


def versions(cell: Cell) -> dict[str, str | None]:
    """Return the versions of Python and of the packages that a method and its data are known to need.

    They hold for every fit of the cell. A method that is an external command uses neither this Python nor its NumPy.
    """
    packages = ["dagbench", cell.data.description.requires]
    if cell.method.own.is_command:
        return {name: installed(name) for name in packages if name}
    packages += ["numpy", "scipy", cell.method.description.requires, "torch" if cell.method.has(Tag.BATCHED) else None]
    return {"python": platform.python_version()} | {name: installed(name) for name in packages if name}


def watched_fields(cell: Cell) -> dict[str, Any]:
    """Return a record's fields for the files and the libraries that a user's code has loaded in this worker."""
    users_files = {part: spec.own for part, spec in cell.parts.items() if spec.has_users_code}
    if not users_files:
        return {}
    libraries: list[Library] = []
    python: dict[str, str | None] = {}
    if data_files := users_files.get("data"):
        libraries += data_files.watcher.libraries(in_this_process=True)
    if (method_files := users_files.get("method")) and method_files.is_command:
        libraries += method_files.watcher.libraries(in_this_process=False)
        if pythons := method_files.watcher.logged["python"]:
            python["python"] = ", ".join(sorted(pythons))
    elif method_files:
        libraries += method_files.watcher.libraries(in_this_process=True)
        libraries += method_files.watcher.libraries_since_start()
    library_versions = {library.name: library.version for library in libraries}
    return {
        "loaded": {part: files.loaded() for part, files in users_files.items()},
        "versions": python | versions(cell) | dict(sorted(library_versions.items())),
        "library_folders": sorted({library.folder for library in libraries} - set(sys.path)) or None,
    }


def changed_libraries(records: list[Record]) -> list[str]:
    """Return a phrase such as "numpy 2.1 (now 2.2)" for each library of the records that has another version now."""
    recorded = {(*item, tuple(record.library_folders or ())) for record in records for item in record.versions.items()}
    changes = set()
    for name, recorded_version, folders in recorded:
        # A command may have had its libraries from the folders of another Python.
        in_folders = next(iter(metadata.distributions(name=name, path=list(folders))), None)
        version_now = in_folders.version if in_folders else installed(name)
        if version_now not in (recorded_version, None) and name not in ("python", "dagbench"):
            changes.add(f"{name} {recorded_version} (now {version_now})")
    return sorted(changes)


@cache
def cpu_name() -> str:
    """Return the name of this machine's processor."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.processor() or platform.machine()
