"""What is checked before any work starts: which fits are left to do, and whether they can run."""

import contextlib
import sys

from dagbench.errors import UsageError, some, warn
from dagbench.packages import how_to_install, installed
from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.runs import provenance
from dagbench.specs.cell import Cell, Replicate
from dagbench.specs.identity import digest
from dagbench.specs.prune_rule import parse_rule
from dagbench.specs.spec import Spec
from dagbench.sweep.configs import is_shipped
from dagbench.sweep.edits import is_reusable


def unfinished(cells: list[Cell], store: Store, since: str = "") -> list[Cell]:
    """Return the cells, cut down to the fits with no result from the time `since` or later. Each fit is in one."""
    left, seen = [], set()
    reused: list[tuple[Spec, Record]] = []
    for cell in cells:
        replicates = []
        for replicate in cell.replicates:
            if (identity := cell.identity(replicate)) in seen:
                continue
            seen.add(identity)
            record = store.get(identity)
            if record and record.finished >= since and is_reusable(record, cell):
                reused.append((cell.method, record))
            else:
                replicates.append(replicate)
        if replicates:
            left.append(cell.only(replicates))
    warn_of_reuse(reused)
    return left


def warn_of_reuse(reused: list[tuple[Spec, Record]]) -> None:
    """Say which libraries have changed since the reused fits were made, and what was checked for a command."""
    if changes := provenance.changed_libraries([record for _, record in reused]):
        warn(f"reusing fits that were made with {', '.join(changes)}; force=true refits them")
    checked: dict[str, set[str]] = {}
    for method, record in reused:
        if method.own.is_command:
            files = checked.setdefault(method.name, {path.rpartition("/")[2] for path in method.own.paths})
            files.update((record.loaded or {}).get("method", {}))
    for name, files in checked.items():
        warn(
            f"reusing fits of the command {name}, for which only {some(sorted(files))} could be checked; "
            "list any other file that it reads under `files:`"
        )


def check_data(cells: list[Cell]) -> None:
    """Refuse data that cannot be made, download those that are published, and give each cell its `shape`."""
    from dagbench.data.simulator import Simulator

    shapes: dict[tuple[str, int | None], tuple[int, int]] = {}
    for cell in cells:
        for instance in dict.fromkeys(replicate.instance for replicate in cell.replicates):
            key = digest([cell.data.settings, cell.scale]), instance
            if key not in shapes:
                if isinstance(source := cell.source(instance), Simulator):
                    shapes[key] = sum(source.sizes), source.nodes
                else:
                    shapes[key] = cell.dataset(Replicate(cell.replicates[0].seed, instance)).samples.X.shape
            cell.shape = shapes[key]


def check(cells: list[Cell]) -> None:
    """Refuse what could not run. Each cell gets its shape, and each method the tags that its code shows."""
    descriptions = {}
    for cell in cells:
        check_method(cell.method)
    with contextlib.redirect_stdout(sys.stderr):
        check_data(cells)
        for method in (cell.method for cell in cells):
            # Building a method imports its library, which takes seconds, so unchanged built-in ones are trusted.
            if method.own.roots or method.changes.keys() - {"prune", "tune"} or not is_shipped("method", method.name):
                if (key := (method.name, digest(method.settings))) not in descriptions:
                    from dagbench.fitting.learner import Learner

                    descriptions[key] = Learner(method).description
                method.description = descriptions[key]


def check_method(method: Spec) -> None:
    """Refuse a method whose library is not installed, or whose `prune` rule cannot be read."""
    if (package := method.description.requires) and not installed(package):
        raise UsageError(f"{method.name} needs {package}: {how_to_install(package)}")
    for trial in method.trials:
        if (rule := (method.config | trial).get("prune")) is not None:
            parse_rule(rule)
