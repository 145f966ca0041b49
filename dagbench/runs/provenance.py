"""Where and when a fit ran."""

import platform
import re
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path

from dagbench.runs.cell import Cell


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@cache
def installed(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def versions(cell: Cell) -> dict[str, str | None]:
    """Of Python and of the libraries that can change this cell's results."""
    packages = ["dagbench", "numpy", "scipy", "torch" if cell.batched else None, cell.method.config.get("requires")]
    return {"python": platform.python_version()} | {name: installed(name) for name in packages if name}


@cache
def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.processor() or platform.machine()
