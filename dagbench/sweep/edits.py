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
    """Return the cells, with each user's method or generator marked by the version that its files are in now.

    A version stands for one state of the files that the code loads. `records` tell which versions exist.
    """
    records_by_code: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda record: record.finished):
        for part in ("method", "data") if record.is_settled else ():
            records_by_code[part, str(code_of(record.settings[part]))].append(record)
    versions_by_code: dict[tuple[str, str], dict[tuple, list[str]]] = defaultdict(dict)

    def versioned(part: str, spec: Spec) -> Spec:
        """Return the method or data (`part`) with its version. Copies of a file in two folders get one each."""
        if not spec.has_users_code:
            return spec
        code, place = (part, str(code_of(spec.settings))), (*spec.own.roots, *spec.own.listed)
        versions = versions_by_code[code]
        if place not in versions:  # each copy may import different helpers
            versions[place] = choose_version(spec, part, records_by_code[code], taken=list(versions.values()))
        return spec.with_own(version=versions[place])

    return [replace(cell, method=versioned("method", cell.method), data=versioned("data", cell.data)) for cell in cells]


def choose_version(spec: Spec, part: str, records: list[Record], taken: list[list[str]]) -> list[str]:
    """Return a recorded version whose fits all agree with the files as they are now, or else a new version.

    `records` are those of the same code, oldest first. Those under this spec's name are preferred, then the latest.
    `part` is "method" or "data". Copies of the code in other folders have the `taken` versions. The first is [].
    """
    changed_files: dict[tuple[str, ...], set[str]] = {}  # for each version, with the preferred one last
    for record in sorted(records, key=lambda record: getattr(record, part) == spec.name):
        if (version := version_in(record, part, spec)) is not None:
            changed = changed_files.pop(tuple(version), set())
            changed_files[tuple(version)] = changed | changed_since(record, part, spec)
    for recorded_version, changed in reversed(changed_files.items()):
        if not changed and list(recorded_version) not in taken:
            return list(recorded_version)
    if not changed_files and [] not in taken:
        return []
    last_changes = next(reversed(changed_files.values()), None)
    if last_changes and any(getattr(record, part) == spec.name for record in records):
        warn(f"fits are run again wherever they used {some(sorted(last_changes))}, which changed")
    loaded_names = {name for record in records for name in (record.loaded or {}).get(part, {})}
    return [EDIT + digest([spec.own.roots, {name: spec.own.hash_now(name) for name in loaded_names}])]


def version_in(record: Record, part: str, spec: Spec) -> list[str] | None:
    """Return the version of the code of a record's "method" or "data" (`part`), or None if its `files:` differ.

    A record's `depends_on` has the hashes of the files listed under `files:`, and then the version.
    """
    depends_on, listed = record.settings[part].get("depends_on", []), len(spec.own.listed)
    return depends_on[listed:] if depends_on[:listed] == spec.settings.get("depends_on", [])[:listed] else None


def changed_since(record: Record, part: str, spec: Spec) -> set[str]:
    """Return the files that a fit's "method" or "data" (`part`) loaded, and that are different now."""
    version = version_in(record, part, spec) or []
    hashes = (record.loaded or record.imported or {}).get(part, {})
    changed = {name for name, content in hashes.items() if spec.own.hash_now(name) != content}
    # Before release 0.3, the version was a list of the imported files' hashes.
    is_older = record.loaded is None or not all(each.startswith(EDIT) for each in version)
    if is_older and set(version) != set(older_hashes(spec).values()):
        changed.add("an imported file")
    if record.loaded is None:  # such a record has no hashes of folders, so they count as changed
        changed |= set(map(spec.own.relative, spec.own.folders))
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
        if spec.has_users_code
    )


def loaded_files(record: Record, cell: Cell) -> dict[str, dict[str, str]] | None:
    """Return the hashes of the user's files that a reusable fit loaded. If it predates 0.3, they are rebuilt."""
    if record.loaded is not None:
        return record.loaded
    users_specs = {part: spec for part, spec in cell.parts.items() if spec.has_users_code}
    imported = record.imported or {}
    return {part: older_hashes(spec) | imported.get(part, {}) for part, spec in users_specs.items()} or None
