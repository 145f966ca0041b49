"""Going between a user's Python file and the dotted name by which it is imported, without running it."""

import ast
import importlib.util
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from dagbench.specs.modules import is_own


def import_name(file: Path) -> tuple[Path, str]:
    """Return the folder that a file is to be imported from, and its dotted name there.

    A parent folder is part of the name if it has an __init__.py, or if the file's imports treat it as a package.
    """
    imports = list(import_statements(file))
    depth = max([0, *(dots for dots, _ in imports)])  # how many parent folders are packages
    for height, folder in enumerate(file.parents, 1):
        is_imported = folder.name != file.stem and any(name.startswith(f"{folder.name}.") for _, name in imports)
        has_init = height <= depth + 1 and (folder / "__init__.py").exists()
        if has_init or (is_imported and not is_library(folder.name)):
            depth = max(depth, height)
    root = file.parents[min(depth, len(file.parents) - 1)]
    return root, ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def import_statements(file: Path) -> Iterator[tuple[int, str]]:
    """Yield the number of leading dots and the dotted name of each import in a file, also inside functions."""
    try:
        tree = ast.parse(file.read_bytes() if file.suffix == ".py" else "")
    except SyntaxError, ValueError:  # importing it will say so
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, ".".join(filter(None, [node.module, alias.name]))) for alias in node.names)


def is_library(name: str) -> bool:
    """Return whether a top-level name is that of a library's module, or of Python's own."""
    spec = PathFinder.find_spec(name)
    return name in sys.stdlib_module_names or bool(spec and spec.has_location and not is_own(str(spec.origin)))


def module_files(name: str) -> list[str]:
    """Return the user's files that importing a dotted name runs, outermost first. It may end in attributes."""
    package, *rest = name.replace(":", ".").split(".")
    try:
        spec = None if package in sys.stdlib_module_names else importlib.util.find_spec(package)
    except ImportError, ValueError:
        return []
    return [file for file in files_along(spec, rest) if is_own(file)]


def files_along(spec: ModuleSpec | None, names: list[str]) -> list[str]:
    """Return the file of a module, and those of the chain of submodules with these names, as far as it goes."""
    if spec is None:
        return []
    folders = list(spec.submodule_search_locations or [])
    submodule = PathFinder.find_spec(names[0], folders) if names and folders else None
    return ([str(spec.origin)] if spec.has_location else []) + files_along(submodule, names[1:])
