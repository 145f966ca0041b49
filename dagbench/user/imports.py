"""Following a user's code through its imports, without running it."""

import ast
import importlib.util
import re
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from dagbench.specs.modules import is_own

DYNAMIC = re.compile(rb"sys\.path|importlib|__import__|addsitedir")  # imports that only running the code can show
INCLUDE = re.compile(rb"""\b(?:source|include)\s*\(\s*["']([^"'\n]+)["']""")  # R's and Julia's


def imported_by(files: Iterable[str]) -> list[str]:
    """These files, then all of the user's that they lead to under the present sys.path, in a fixed order."""
    found = list(dict.fromkeys(files))
    for file in found:  # which grows
        found += [other for other in dict.fromkeys(direct_imports(Path(file))) if other not in found]
    return found


def imports_dynamically(files: Iterable[str]) -> bool:
    return any(DYNAMIC.search(Path(file).read_bytes()) for file in files if file.endswith(".py"))


def direct_imports(file: Path) -> Iterator[str]:
    if file.suffix.lower() in (".r", ".jl"):
        for name in INCLUDE.findall(file.read_bytes()):
            paths = (folder / name.decode(errors="replace") for folder in (Path.cwd(), file.parent))
            yield from (str(path.resolve()) for path in paths if path.is_file())
    for level, name in statements(file):
        if not level:
            yield from module_files(name)
        elif level <= len(file.parents):
            package = file.parents[level - 1]
            yield from (str(path) for path in [package / "__init__.py"] if path.is_file())
            yield from files_below([str(package)], name.split("."))


def statements(file: Path) -> Iterator[tuple[int, str]]:
    """Each module that the file may import, also inside a function, with its number of leading dots."""
    try:
        tree = ast.parse(file.read_bytes() if file.suffix == ".py" else "")
    except SyntaxError, ValueError:  # importing it will say so
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, ".".join(filter(None, [node.module, alias.name]))) for alias in node.names)


def module_files(name: str) -> list[str]:
    """The files that importing a dotted name runs, if they are the user's. Its last parts may be attributes."""
    first, *rest = name.replace(":", ".").split(".")
    try:
        spec = None if first in sys.stdlib_module_names else importlib.util.find_spec(first)
    except ImportError, ValueError:
        return []
    if spec is None or (spec.has_location and not is_own(str(spec.origin))):
        return []
    return [file for file in files_of(spec, rest) if is_own(file)]


def files_below(folders: list[str], parts: list[str]) -> list[str]:
    if parts == ["*"]:
        return sorted(str(path) for folder in folders for path in Path(folder).glob("*.py"))
    spec = PathFinder.find_spec(parts[0], folders) if parts and folders else None
    return files_of(spec, parts[1:]) if spec else []


def files_of(spec: ModuleSpec, rest: list[str]) -> list[str]:
    own = [str(spec.origin)] if spec.has_location else []
    return own + files_below(list(spec.submodule_search_locations or []), rest)


def module_name(file: Path) -> tuple[Path, str]:
    """The folder that a file is to be imported from, and its dotted name there."""
    imports = list(statements(file))
    depth = max([0, *(level for level, _ in imports)])
    for height, folder in enumerate(file.parents, 1):  # a package with no __init__.py is known by being imported
        own_name = folder.name != file.stem and any(name.startswith(f"{folder.name}.") for _, name in imports)
        if (own_name and not module_is_a_library(folder.name)) or (
            height <= depth + 1 and (folder / "__init__.py").exists()
        ):
            depth = max(depth, height)
    root = file.parents[min(depth, len(file.parents) - 1)]
    return root, ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def module_is_a_library(name: str) -> bool:
    spec = PathFinder.find_spec(name)
    return name in sys.stdlib_module_names or bool(spec and spec.has_location and not is_own(str(spec.origin)))
