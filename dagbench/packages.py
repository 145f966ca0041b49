"""Which packages are installed, and how to get one that is not."""

import sys
from functools import cache
from importlib import metadata
from typing import Any

OLDEST_PYTHON = "3.14"


@cache
def installed(package: str) -> str | None:
    """Return the package's version, or None if it is not installed."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def optional_markers(package: str) -> list[Any]:
    """Return the conditions under which dagbench's extras install the package. There are none unless it is optional."""
    from packaging.requirements import Requirement

    requirements = map(Requirement, metadata.requires("dagbench") or [])
    return [own.marker for own in requirements if own.name == package and own.marker]


def how_to_install(requirement: str) -> str:
    """Return a phrase of advice, for a package's name or for NAME==VERSION."""
    package, command = requirement.partition("==")[0], f"pip install {requirement}"
    markers = optional_markers(package)
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    if any(marker.evaluate({"extra": "peers", "python_version": python}) for marker in markers):
        return f"{command} (or, in a checkout, pip install '.[peers]')"
    if any(marker.evaluate({"extra": "peers", "python_version": OLDEST_PYTHON}) for marker in markers):
        return f"{package} has no build for Python {python} yet, so use Python {OLDEST_PYTHON}"
    return command
