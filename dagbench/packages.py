"""Which packages are installed, and how to get one that is not."""

import json
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

OLDEST_PYTHON = "3.14"


@cache
def installed(package: str) -> str | None:
    """Return the package's version, or None if it is not installed."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


class Library(NamedTuple):
    """An installed package, in this Python or in another."""

    name: str
    version: str
    folder: str  # that it is installed in
    from_source: bool


def library_of(file: str) -> Library | None:
    """Return the installed package that a file belongs to, if any."""
    parts = Path(file).parts
    found = (library_at(Path(*parts[:depth]), parts[depth]) for depth in range(1, len(parts)))
    return next(filter(None, found), None)


@cache
def library_at(folder: Path, entry: str) -> Library | None:
    """Return the package that installed the file or subfolder `entry` in this folder, if any."""
    for path, list_of_files in distributions_in(folder).items():
        is_namesake = path.name.partition("-")[0].lower() == entry.partition(".")[0].lower()
        if is_namesake or f"\n{entry}/" in list_of_files or f"\n{entry}," in list_of_files:
            distribution = metadata.Distribution.at(path)
            return Library(distribution.name, distribution.version, str(folder), is_from_source(distribution))
    return None


@cache
def distributions_in(folder: Path) -> dict[Path, str]:
    """Return the metadata folder of each package that is installed here, with the text that lists its files.

    `importlib.metadata.packages_distributions` knows only this Python's packages, and checks that each file exists.
    """
    paths = sorted(folder.glob("*.dist-info"))
    return {path: "\n" + (metadata.Distribution.at(path).read_text("RECORD") or "") for path in paths}


def is_from_source(distribution: metadata.Distribution) -> bool:
    """Return whether a package was installed from a folder or a repository, and not from a package index."""
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    return "dir_info" in origin or "vcs_info" in origin


def optional_markers(package: str) -> list[Any]:
    """Return the conditions under which dagbench's extras install the package. There are none unless it is optional."""
    from packaging.requirements import Requirement

    requirements = map(Requirement, metadata.requires("dagbench") or [])
    return [each.marker for each in requirements if each.name == package and each.marker]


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
