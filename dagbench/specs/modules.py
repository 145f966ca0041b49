"""Telling a user's modules from libraries', and keeping those of different folders apart in one process."""

import importlib
import re
import sys
import sysconfig
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from dagbench.packages import is_from_source
from dagbench.specs.audit.sitecustomize import remove_stale_bytecode
from dagbench.specs.shipped import PACKAGE

NOT_OWN = (f"{sysconfig.get_path('stdlib')}/", f"{PACKAGE}/")
OTHER_PYTHON = re.compile(r"/lib(64)?/python\d")  # a command's standard library


@cache
def is_own(file: str) -> bool:
    """Return whether a file is the user's: not Python's, dagbench's, or a library's from a package index."""
    if "/site-packages/" in file or "/dist-packages/" in file:
        return file in installed_from_source()
    return Path(file).is_absolute() and not file.startswith(NOT_OWN) and not OTHER_PYTHON.search(file)


@cache
def installed_from_source() -> set[str]:
    """Return the files of all that was installed from a folder or a repository, as by `pip install .`."""
    origins = (path for folder in sys.path for path in Path(folder).glob("*.dist-info/direct_url.json"))
    distributions = (metadata.Distribution.at(origin.parent) for origin in origins)
    from_source = (each for each in distributions if is_from_source(each) and each.name != "dagbench")
    return {str(file.locate()) for distribution in from_source for file in distribution.files or []}


def file_of(module: object) -> str:
    """Return a module's file, or "" if it has none. A lazy module is not made to load."""
    file = getattr(module, "__dict__", {}).get("__file__")
    return file if isinstance(file, str) else ""


def path_with(roots: list[str]) -> list[str]:
    """Return `sys.path` with `roots` after the libraries, so that a user's file named like a library hides none."""
    working_folder = [folder for folder in sys.path if folder in ("", str(Path.cwd()))]
    libraries = [folder for folder in sys.path if folder not in working_folder]
    return list(dict.fromkeys([*libraries, *roots, *working_folder]))


class Namespace:
    """The import path and the modules of one piece of a user's code. They are in force only inside `with`."""

    def __init__(self, roots: list[str]) -> None:
        self.roots = roots
        self.path = path_with(roots)  # the code may add to it
        self.modules: dict[str, ModuleType] = {}

    def __enter__(self) -> None:
        """Set aside the user's modules that would hide this code's, and put in its own path and modules."""
        if not self.modules:  # nothing is imported yet, and the files may have been edited
            importlib.invalidate_caches()
            for bytecode in (path for root in self.roots for path in Path(root).glob("__pycache__/*.pyc")):
                remove_stale_bytecode(str(bytecode))
        namesakes = [name for name in own_modules(sys.modules) if PathFinder.find_spec(package_of(name), self.roots)]
        self.outer_modules = {name: sys.modules.pop(name) for name in namesakes if name != "__main__"}
        self.outer_names, self.outer_path = set(sys.modules), sys.path[:]
        sys.path[:] = self.path
        sys.modules.update(self.modules)

    def __exit__(self, *error: object) -> None:
        """Take out the packages that were imported from this code's folders, and put back what was there before."""
        self.path, sys.path[:] = sys.path[:], self.outer_path
        folders = [*self.roots, *(folder for folder in self.path if folder not in self.outer_path)]
        prefixes = tuple(f"{Path(folder).absolute()}/" for folder in folders)
        new_modules = {name: module for name, module in sys.modules.copy().items() if name not in self.outer_names}
        packages = {package_of(name) for name, file in own_modules(new_modules).items() if file.startswith(prefixes)}
        self.modules |= {name: sys.modules.pop(name) for name in new_modules if package_of(name) in packages}
        sys.modules.update(self.outer_modules)


def package_of(module: str) -> str:
    """Return the first part of a dotted name."""
    return module.partition(".")[0]


def own_modules(modules: dict[str, ModuleType]) -> dict[str, str]:
    """Return the file of each module that is the user's. One that a library generates under its own name is not."""
    files = {name: file for name, module in modules.copy().items() if is_own(file := file_of(module))}
    return {name: file for name, file in files.items() if is_own(file_of(sys.modules.get(package_of(name))) or file)}
