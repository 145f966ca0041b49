"""The cells that sweeps have set out to fit. `status` reads them, and so do a cluster's jobs."""

import json
from dataclasses import asdict
from pathlib import Path

from dagbench.errors import UsageError
from dagbench.runs.cell import Cell, digest
from dagbench.runs.store import UNREADABLE, Record, Store, encode, write_atomically


def write_plan(store: Store, cells: list[Cell]) -> Path:
    plan = [asdict(cell) | {"settings": cell.settings} for cell in cells]
    path = store.folder / "plans" / f"{digest(plan)}.json"
    write_atomically(path, encode(plan))
    return path


def read_plan(path: Path) -> list[Cell]:
    return [Cell.from_json(fields) for fields in json.loads(path.read_bytes())]


def all_fits(folder: str | Path, edges: bool = False) -> list[Record]:
    """A folder's records, and a stand-in with status `missing` for each planned fit that has none."""
    store = Store(folder)
    fits = {record["id"]: record for record in store.records(edges)}
    for path in sorted(store.folder.glob("plans/*.json")):
        try:
            for cell in read_plan(path):
                for replicate in cell.replicates:
                    if (identity := cell.identity(replicate)) not in fits:
                        fits[identity] = cell.describe(replicate) | {"status": "missing"}
        except (*UNREADABLE, KeyError, TypeError) as error:
            store.skip(path, error)
    if not fits:
        raise UsageError(f"{folder} holds no fits; `dagbench run` makes some")
    return list(fits.values())
