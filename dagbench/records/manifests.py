"""The stored plan of each sweep: what it set out to fit, under which names, and when."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dagbench.files.atomic import write_atomically
from dagbench.records.migration import migrated_plan
from dagbench.records.record import FORMAT, Record
from dagbench.records.store import UNREADABLE, Store, check_format, encode, is_later_format
from dagbench.specs.identity import digest, fit_identity

if TYPE_CHECKING:
    from dagbench.specs.cell import Cell


def write_manifest(folder: Path, cells: list[Cell], planned: str) -> Path:
    """Store a sweep's plan, and return its path. Repeating a command changes only the time in its plan."""
    name = digest([[cell.key, cell.naming, cell.replicates] for cell in cells])
    path = folder / f"{name}.json"
    if path.is_file() and is_later_format(path.read_bytes()):  # a later dagbench's plan is never overwritten
        path = path.with_suffix(f".format{FORMAT}.json")
    described = [cell.describe(cell.replicates[0]) | {"replicates": cell.replicates} for cell in cells]
    write_atomically(path, encode({"format": FORMAT, "planned": planned, "cells": described}))
    return path


def planned_cells(store: Store, folder: Path) -> Iterator[tuple[Record, dict[str, dict[str, Any]]]]:
    """Yield a `missing` record for each planned method and data setting, with each fit's seed and instance by id."""
    for path in sorted(folder.glob("*.json")):
        try:
            content = json.loads(path.read_bytes())
            if isinstance(content, list):  # format 1
                content = migrated_plan(content)
            check_format(content)
            for cell in content["cells"]:
                replicates = ({"seed": seed, "instance": instance} for seed, instance in cell.pop("replicates"))
                fits = {fit_identity(cell["cell"], **replicate): replicate for replicate in replicates}
                yield Record.from_stored(cell | {"status": "missing", "planned": content["planned"]}), fits
        except UNREADABLE as error:
            store.skip(path, error)
