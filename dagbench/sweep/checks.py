"""What is checked before any work starts, and what is left to do."""

import contextlib
import sys

from dagbench.errors import UsageError, warn
from dagbench.packages import how_to_install, installed
from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.runs import provenance
from dagbench.specs.cell import Cell, Replicate
from dagbench.specs.identity import digest
from dagbench.specs.pruning import parse_rule
from dagbench.specs.spec import Spec
from dagbench.sweep.configs import is_shipped


def unfinished(cells: list[Cell], store: Store, since: str = "") -> list[Cell]:
    """The cells, cut down to the fits with no result from the time `since` or later. Each fit is in one."""
    left, drift, seen = [], set(), set()
    for cell in cells:
        replicates, current = [], provenance.versions(cell)
        for replicate in cell.replicates:
            if (identity := cell.identity(replicate)) in seen:
                continue
            seen.add(identity)
            record = store.get(identity)
            if not record or not is_done(cell, record) or record.finished < since:
                replicates.append(replicate)
                continue
            for name, then in record.versions.items():
                if current.get(name) not in (then, None) and name not in ("python", "dagbench"):
                    drift.add(f"{name} {then} (now {current[name]})")
        if replicates:
            left.append(cell.only(replicates))
    if drift:
        warn(f"reusing fits that were made with {', '.join(sorted(drift))}; force=true refits them")
    return left


def is_done(cell: Cell, record: Record) -> bool:
    return record.is_settled and not outdated(cell, record)


def outdated(cell: Cell, record: Record) -> bool:
    """Whether a module has changed that only the fit itself showed, so that its identity could not cover it."""
    return not all(getattr(cell, part).own.still_has(files) for part, files in (record.imported or {}).items())


def check(cells: list[Cell]) -> None:
    """Refuse what could not run, fetch published data, and give each cell its shape and its method's tags."""
    from dagbench.data.simulator import Simulator

    shapes: dict[tuple[str, int | None], tuple[int, int]] = {}
    descriptions = {}
    with contextlib.redirect_stdout(sys.stderr):
        for cell in cells:
            check_method(cell.method)
            for instance in dict.fromkeys(replicate.instance for replicate in cell.replicates):
                if (key := (digest([cell.data.settings, cell.scale]), instance)) not in shapes:
                    if isinstance(source := cell.source(instance), Simulator):
                        shapes[key] = sum(source.sizes), source.nodes
                    else:
                        shapes[key] = cell.dataset(Replicate(cell.replicates[0].seed, instance)).samples.X.shape
                cell.shape = shapes[key]
        # Building a method imports its library, which takes seconds, so untouched built-in ones are trusted.
        for method in (cell.method for cell in cells):
            if method.own.roots or method.changes.keys() - {"prune", "tune"} or not is_shipped("method", method.name):
                if (identity := (method.name, digest(method.settings))) not in descriptions:
                    from dagbench.fitting.learner import Learner

                    descriptions[identity] = Learner(method).description
                method.description = descriptions[identity]


def check_method(method: Spec) -> None:
    if (package := method.description.requires) and not installed(package):
        raise UsageError(f"{method.name} needs {package}: {how_to_install(package)}")
    for trial in method.trials:
        if (rule := (method.config | trial).get("prune")) is not None:
            parse_rule(rule)
