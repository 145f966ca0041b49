"""Telling whether a user's code has been edited since a fit, from the hashes of the files that the fit loaded.

Those files are known only afterwards, so they cannot be part of the fit's identity. Instead, each state of the code
gets a `version`, which is. The fits from before an edit keep theirs, and are found again if the edit is undone.
"""

from collections import defaultdict
from dataclasses import replace

from dagbench.errors import some, warn
from dagbench.records.record import Record
from dagbench.specs.cell import Cell
from dagbench.specs.identity import code_of, content_of, digest
from dagbench.specs.spec import Spec
from dagbench.user.older_records import imported_files

EDIT = "edit sha256:"  # how a version begins. Release 0.2 had the hashes of the imported files in its place.


def with_versions(cells: list[Cell], records: list[Record]) -> list[Cell]:
    """Return the cells, with each piece of a user's code in the version that agrees with its files now."""
    by_code: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda record: record.finished):
        for part in ("method", "data") if record.is_settled else ():
            by_code[part, str(code_of(record.settings[part]))].append(record)
    chosen: dict[tuple[str, str], dict[tuple, list[str]]] = defaultdict(dict)  # for each code, by where it is

    def versioned(part: str, spec: Spec) -> Spec:
        """Two copies of one file may import different helpers, so each folder has a version of its own."""
        if not spec.own.roots:
            return spec
        code, place = (part, str(code_of(spec.settings))), (*spec.own.roots, *spec.own.listed)
        if place not in chosen[code]:
            chosen[code][place] = choose_version(spec, part, by_code[code], taken=list(chosen[code].values()))
        return spec.with_own(version=chosen[code][place])

    return [replace(cell, method=versioned("method", cell.method), data=versioned("data", cell.data)) for cell in cells]


def choose_version(spec: Spec, part: str, records: list[Record], taken: list[list[str]]) -> list[str]:
    """Return a recorded version whose fits all agree with the files as they are now, or else a new version.

    `records` are those of the same code, oldest first. Those under this spec's name are preferred, then the latest.
    """
    changed_files: dict[tuple[str, ...], set[str]] = {}  # for each version, with the preferred one last
    for record in sorted(records, key=lambda record: getattr(record, part) == spec.name):
        if (version := version_in(record, part, spec)) is not None:
            changed = changed_files.pop(tuple(version), set())
            changed_files[tuple(version)] = changed | changed_since(record, part, spec)
    for known, changed in reversed(changed_files.items()):
        if not changed and list(known) not in taken:
            return list(known)
    if not changed_files and [] not in taken:
        return []
    last_changes = next(reversed(changed_files.values()), None)
    if last_changes and any(getattr(record, part) == spec.name for record in records):
        warn(f"{spec.name} is fitted again wherever it used {some(sorted(last_changes))}, which changed")
    seen = {name for record in records for name in (record.loaded or {}).get(part, {})}
    return [EDIT + digest([spec.own.roots, {name: spec.own.hash_now(name) for name in seen}])]


def version_in(record: Record, part: str, spec: Spec) -> list[str] | None:
    """Return the version of a record's method or data, or None if the files under `files:` were not the spec's."""
    depends_on, count = record.settings[part].get("depends_on", []), len(spec.own.listed)
    return depends_on[count:] if depends_on[:count] == spec.settings.get("depends_on", [])[:count] else None


def changed_since(record: Record, part: str, spec: Spec) -> set[str]:
    """Return the files that a fit's method or data loaded, and that are different now."""
    own, version = spec.own, version_in(record, part, spec) or []
    hashes = (record.loaded or record.imported or {}).get(part, {})
    changed = {name for name, content in hashes.items() if own.hash_now(name) != content}
    is_older = record.loaded is None or not all(each.startswith(EDIT) for each in version)
    if is_older and set(version) != set(older_hashes(spec).values()):
        changed.add("an imported file")
    if record.loaded is None:  # it holds nothing of what a folder's files were
        changed |= set(map(own.relative, own.folders))
    return changed


def older_hashes(spec: Spec) -> dict[str, str]:
    """Return the present hashes of the files that a record from before release 0.3 would list for this code."""
    if spec.own.older_hashes is None:
        spec.own.older_hashes = {spec.own.relative(file): content_of(file) for file in imported_files(spec)}
    return spec.own.older_hashes


def is_reusable(record: Record, cell: Cell) -> bool:
    """Return whether a record has its final outcome, and the user's files that it loaded are unchanged."""
    return record.is_settled and not any(
        version_in(record, part, spec) is None or changed_since(record, part, spec)
        for part, spec in cell.parts.items()
        if spec.own.roots
    )


def loaded_files(record: Record, cell: Cell) -> dict[str, dict[str, str]] | None:
    """Return a reusable record's `loaded`. For an older record, it is made from the files that were found to agree."""
    if record.loaded is not None:
        return record.loaded
    own_parts = {part: spec for part, spec in cell.parts.items() if spec.own.roots}
    imported = record.imported or {}
    return {part: older_hashes(spec) | imported.get(part, {}) for part, spec in own_parts.items()} or None
