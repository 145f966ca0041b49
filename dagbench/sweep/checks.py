"""What is checked before any work starts, and what is left to do."""

import contextlib
import sys

from dagbench.errors import UsageError, warn
from dagbench.runs import provenance
from dagbench.runs.cell import Cell, Choice, digest
from dagbench.runs.store import Store

PEERS = {"lingam", "dagma", "flopsearch"}


def unfinished(cells: list[Cell], store: Store, since: str = "") -> list[Cell]:
    """The cells, cut down to the fits with no successful record from the time `since` or later."""
    left, drift = [], set()
    for cell in cells:
        replicates, current = [], provenance.versions(cell)
        for replicate in cell.replicates:
            record = store.get(cell.identity(replicate))
            if not record or record["status"] != "ok" or record["finished"] < since:
                replicates.append(replicate)
                continue
            for name, then in record["versions"].items():
                if current.get(name) not in (then, None) and name != "python":
                    drift.add(f"{name} {then} (now {current[name]})")
        if replicates:
            left.append(cell.only(replicates))
    if drift:
        warn(f"reusing fits that were made with {', '.join(sorted(drift))}; force=true refits them")
    return left


def check(cells: list[Cell], own_configs: bool) -> None:
    """Refuse what could not run, fetch published data, and give each cell its shape."""
    from dagbench.data.simulator import Simulator

    shapes: dict[tuple[str, int | None], tuple[int, int]] = {}
    for cell in cells:
        check_method(cell.method)
        for instance in dict.fromkeys(replicate.instance for replicate in cell.replicates):
            key = digest([cell.data.settings, cell.scale]), instance
            if key not in shapes:
                source = cell.source(instance)
                simulated = isinstance(source, Simulator)
                shapes[key] = (source.samples, source.nodes) if simulated else source(0, cell.scale).X.shape
            cell.shape = shapes[key]
    # Building a method imports its library, which takes seconds, so untouched built-in ones are trusted.
    for method in {digest(cell.method.settings): cell.method for cell in cells}.values():
        if own_configs or method.changes.keys() - {"prune", "tune"}:
            with contextlib.redirect_stdout(sys.stderr):
                for trial in method.trials:
                    method.build("method", **trial)


def check_method(method: Choice) -> None:
    from dagbench.methods.finishing import parse_rule

    config = method.config
    if (package := config.get("requires")) and not provenance.installed(package):
        extra = " (or, in a checkout, pip install '.[peers]')" if package in PEERS else ""
        raise UsageError(f"{method.name} needs {package}: pip install {package}{extra}")
    for trial in method.trials:
        if (rule := (config | trial).get("prune")) is not None:
            parse_rule(rule)
