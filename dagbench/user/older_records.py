"""Finding the files that releases 0.1 and 0.2 would have counted for a user's code.

Their records do not say what a fit loaded. They only hold the hashes of the files that its import statements led to.
"""

import contextlib
import sys
from importlib.machinery import PathFinder
from pathlib import Path

from dagbench.errors import UsageError
from dagbench.global_state import left_as_found
from dagbench.specs.modules import own_modules
from dagbench.specs.spec import Spec
from dagbench.user.code import load
from dagbench.user.imports import files_along, import_statements, module_files
from dagbench.user.yaml_files import is_function


def imported_files(spec: Spec) -> list[str]:
    """Return the user's files that a method or generator imports, directly or not, beside those that its YAML names.

    They are found by loading the code, and then following the import statements in each file.
    """
    files = spec.own
    entry_files = [*([spec.config["file"]] if is_function(spec.config) else []), *files.classes.values()]
    with files.imported(), left_as_found(), contextlib.redirect_stdout(sys.stderr), contextlib.suppress(UsageError):
        for file in entry_files:
            load(file)
    found = list(dict.fromkeys([*entry_files, *own_modules(files.namespace.modules).values()]))
    with files.imported():
        for file in found:  # which grows
            for dots, name in import_statements(Path(file)):
                found += [each for each in files_of_import(Path(file), dots, name) if each not in found]
    return [file for file in found if file not in entry_files and file not in files.listed]


def files_of_import(file: Path, dots: int, name: str) -> list[str]:
    """Return the user's files that one import statement in a file runs. A relative one has leading `dots`."""
    if not dots:
        return module_files(name)
    package, *rest = name.split(".")
    return files_along(PathFinder.find_spec(package, list(map(str, file.parents[dots - 1 : dots]))), rest)
