"""Where and when a fit ran."""

import platform
import re
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from dagbench.packages import installed
from dagbench.specs.cell import Cell
from dagbench.specs.description import Tag


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def versions(cell: Cell) -> dict[str, str | None]:
    """Of Python and of the libraries that can change this cell's results."""
    packages = ["dagbench", "numpy", "scipy", "torch" if cell.method.has(Tag.BATCHED) else None]
    packages += [spec.description.requires for spec in (cell.method, cell.data)]
    return {"python": platform.python_version()} | {name: installed(name) for name in packages if name}


@cache
def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.processor() or platform.machine()
