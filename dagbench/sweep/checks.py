"""What is checked before any work starts: which fits are left to do, and whether they can run."""

import contextlib
import sys

from dagbench.errors import UsageError, some, warn
from dagbench.packages import how_to_install, installed
from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.runs import provenance
from dagbench.specs.cell import Cell, Replicate
from dagbench.specs.description import TABLE_TAGS
from dagbench.specs.identity import digest
from dagbench.specs.prune_rule import parse_rule
from dagbench.specs.spec import Spec
from dagbench.sweep.configs import is_shipped
from dagbench.sweep.edits import is_reusable
from dagbench.user.yaml_files import TABLE


def unfinished(cells: list[Cell], store: Store, since: str = "") -> list[Cell]:
    """Return the cells (method and data pairs), cut down to the fits that still have to be run.

    A result from before the time `since` does not count. A fit that several cells share stays in the first alone.
    """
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
    """Warn if reused fits were made with other library versions, or by a command whose files are not all known."""
    if changes := provenance.changed_libraries([record for _, record in reused]):
        warn(f"reusing fits that were made with {', '.join(changes)}; force=true refits them")
    checked_files: dict[str, set[str]] = {}
    for method, record in reused:
        if method.own.is_command:
            files = checked_files.setdefault(method.name, {path.rpartition("/")[2] for path in method.own.paths})
            files.update((record.loaded or {}).get("method", {}))
    for name, files in checked_files.items():
        warn(
            f"reusing fits of the command {name}, for which only {some(sorted(files))} could be checked; "
            "list any other file that it reads under `files:`"
        )


def check_data(cells: list[Cell]) -> None:
    """Refuse data that cannot be made, download published ones, and set each cell's `shape` to (samples, nodes)."""
    from dagbench.data.simulator import Simulator

    shapes: dict[tuple[str, int | None], tuple[int, int]] = {}
    for cell in cells:
        for instance in dict.fromkeys(replicate.instance for replicate in cell.replicates):
            key = digest([cell.data.settings, cell.scale]), instance
            if key not in shapes:
                if isinstance(source := cell.source(instance), Simulator):
                    shapes[key] = sum(source.sizes), source.nodes  # `sizes` are the rows of each environment
                elif cell.data.config["_target_"] == TABLE:  # it is checked for what all of its methods can use
                    methods = [other.method for other in cells if other.data == cell.data]
                    abilities = [tag for tag in TABLE_TAGS if all(method.has(tag) for method in methods)]
                    shapes[key] = source(0, cell.scale, abilities).samples.X.shape
                else:
                    shapes[key] = cell.dataset(Replicate(cell.replicates[0].seed, instance)).samples.X.shape
            cell.shape = shapes[key]


def check(cells: list[Cell]) -> None:
    """Refuse methods and data that could not run. Set the data's shape, and the tags that a method's code shows."""
    descriptions = {}
    for cell in cells:
        check_method(cell.method)
    with contextlib.redirect_stdout(sys.stderr):
        check_data(cells)
        for method in (cell.method for cell in cells):
            # Building a method imports its library, which takes seconds, so unchanged built-in ones are trusted.
            changed_settings = method.changes.keys() - {"prune", "tune"}
            if method.has_users_code or changed_settings or not is_shipped("method", method.name):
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
