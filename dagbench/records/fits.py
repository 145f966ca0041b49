"""A folder's fits as its user knows them: under their present names, and in their current versions."""

import gc
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dagbench.errors import UsageError, warn
from dagbench.records.manifests import planned_cells
from dagbench.records.store import Store
from dagbench.records.versions import Naming, current

Row = dict[str, Any]  # a record as it is stored
NAMES = ("method", "data", "changes", "presets", "tags")


@contextmanager
def without_collection() -> Iterator[None]:
    """Records hold no cycles, and looking for some slows the reading of many."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # this makes them old objects at once, which are seldom looked at
            gc.freeze()
            gc.unfreeze()
        if enabled:
            gc.enable()


@without_collection()
def fits(folder: str | Path, missing: bool = True, all_versions: bool = False, edges: bool = False) -> list[Row]:
    """With `missing`, each planned fit that has no record gets a stand-in with that status.

    A record is listed under each name that a sweep has asked for it by, as a name is no part of its identity.
    """
    store = Store(folder)
    cells: dict[str, dict[str, Row]] = defaultdict(dict)
    namings: dict[tuple, Naming] = {}

    def note(record: Row) -> None:
        key, asked = (record["cell"], record["method"], record["data"]), record.get("planned", "")
        if key not in namings or namings[key]["asked"] < asked:
            namings[key] = record | {"asked": asked}

    for record in (each.stored() for each in store.records(edges)):
        cells[record["cell"]][record["id"]] = record
        note(record)
    for first, planned in planned_cells(store, store.folder / "plans"):
        note(cell := first.stored())
        for identity in planned.keys() - cells[cell["cell"]].keys() if missing else ():
            cells[cell["cell"]][identity] = cell | planned[identity] | {"id": identity, "status": "missing"}
    every = list(namings.values())
    shown = every if all_versions else [naming for naming, is_current in zip(every, current(every)) if is_current]
    report_hidden(every, shown, cells)
    labels = {naming["method"]: naming.get("label") for naming in sorted(every, key=lambda naming: naming["asked"])}
    listed, seen = [], set()
    for naming in shown:
        names: dict[str, Any] = {key: naming[key] for key in NAMES if key in naming} | {
            "label": labels[naming["method"]]
        }
        for record in cells[naming["cell"]].values():
            listed.append(dict(record) if naming["cell"] in seen else record)
            listed[-1].update(names)
        seen.add(naming["cell"])
    if missing and not listed:
        raise UsageError(f"{folder} holds no fits; `dagbench run` makes some")
    return listed


def report_hidden(every: list[Naming], shown: list[Naming], cells: dict[str, dict[str, Row]]) -> None:
    visible = {naming["cell"] for naming in shown}
    hidden = {
        naming["cell"]: f"{naming['method']} on {naming['data']}" for naming in every if naming["cell"] not in visible
    }
    if count := sum(record["status"] != "missing" for cell in hidden for record in cells[cell].values()):
        what = list(dict.fromkeys(hidden.values()))
        listed = ", ".join(what[:4]) + (", ..." if len(what) > 4 else "")
        warn(f"left out {count} fits from before an edit ({listed}); --all-versions shows them")
