"""The fits of a results folder, under their present names and without the versions from before an edit."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from dagbench.errors import some, warn
from dagbench.records.manifests import planned_cells
from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.records.versions import current


def current_fits(folder: str | Path, all_versions: bool = False, edges: bool = False) -> list[Record]:
    """Return a record for each fit in a folder. One that was planned and never ran has the status `missing`.

    A fit is listed under each name that a sweep has asked for it by, as a name is no part of its identity. Fits from
    before an edit of their method or data need `all_versions`, and the graphs are kept only with `edges`.
    """
    store = Store(folder)
    records = store.records(edges)
    cells: dict[str, dict[str, Record]] = defaultdict(dict)  # by the hash of their settings, then by identity
    for record in records:
        cells[record.cell][record.id] = record
    for plan, planned_fits in planned_cells(store, store.folder / "plans"):
        records.append(plan)
        for identity in (identity for identity in planned_fits if identity not in cells[plan.cell]):
            cells[plan.cell][identity] = replace(plan, id=identity, **planned_fits[identity])

    # The latest request for a cell under some names says what its fits are called now.
    records.sort(key=lambda record: record.planned)
    requests = list({(record.cell, record.method, record.data): record for record in records}.values())
    labels = {record.method: record.label for record in records}
    is_current = current([request.stored() | {"asked": request.planned} for request in requests])
    shown = [request for request, flag in zip(requests, is_current) if flag or all_versions]
    warn_of_hidden({cell: cells[cell] for cell in cells.keys() - {request.cell for request in shown}})

    fits = []
    for request in shown:
        names = {key: getattr(request, key) for key in ("method", "data", "changes", "tags")}
        names["label"] = labels[request.method]
        for record in cells[request.cell].values():
            is_renamed = any(getattr(record, key) != value for key, value in names.items())
            fits.append(replace(record, **names) if is_renamed else record)
    return fits


def warn_of_hidden(cells: dict[str, dict[str, Record]]) -> None:
    """Warn of how many fits are left out as outdated, if any. They are given by settings' hash and by identity."""
    if hidden := [record for cell in cells.values() for record in cell.values() if record.status != "missing"]:
        which = some(sorted({f"{record.method} on {record.data}" for record in hidden}), 4)
        warn(f"left out {len(hidden)} fits from before an edit ({which}); --all-versions shows them")
