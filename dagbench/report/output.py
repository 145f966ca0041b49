"""Writing tables and figures to files, and removing the stale ones from a results folder."""

import hashlib
import json
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from dagbench.errors import UsageError, warn
from dagbench.files.atomic import write_atomically
from dagbench.report.labels import joined, listed
from dagbench.report.latex import latex
from dagbench.report.table import Table
from dagbench.report.views import items

FORMS: dict[str, Callable[[Table], str]] = {"md": Table.markdown, "tex": latex, "csv": Table.csv}
FIGURE_FORMS = ("pdf", "svg", "png")
CHECKSUMS = ".written.json"  # of the files that dagbench wrote in a folder


def take_outputs(settings: dict[str, Any], forms: Collection[str]) -> dict[Path, str]:
    """Remove `out`, a file or a list of files, from the settings. Return the form of each, which must be allowed."""
    out = settings.pop("out", None) or []
    is_single = isinstance(out, str | Path) and not str(out).startswith("[")
    paths = [Path(str(path)).expanduser() for path in ([out] if is_single else items(out))]
    for path in paths:
        if path.suffix.lower()[1:] not in forms:
            raise UsageError(f"out={path}: the name must end in {listed((f'.{form}' for form in forms), 'or')}")
    return {path: path.suffix.lower()[1:] for path in paths}


def with_file_names(tables: list[Table]) -> list[Table]:
    """Give the tables names that any file system accepts and tells apart, and return them."""
    taken: set[str] = set()
    for table in tables:
        table.name = re.sub(r"[^A-Za-z0-9]+", "_", table.name).strip("_")[:100]
        while not table.name or table.name.lower() in taken:
            table.name += "_"
        taken.add(table.name.lower())
    return tables


def rendered(tables: list[Table], form: str) -> str:
    """Return tables one after another in a form such as `md`. A CSV holds only the first."""
    return "\n".join(map((FORMS | {"text": Table.text})[form], tables[:1] if form == "csv" else tables))


def write_tables(tables: list[Table], outputs: dict[Path, str], named: bool) -> None:
    """Write the tables to each file whose form is a table's. Unless `named`, they get LaTeX labels from its name."""
    for path, form in outputs.items():
        if form in FORMS:
            names = [path.stem, *(joined(path.stem, table.name) for table in tables[1:])]
            renamed = [replace(table, name=name) for table, name in zip(tables, names)]
            write_atomically(path, rendered(tables if named else renamed, form).encode())


def refresh(folder: Path, files: dict[str, bytes]) -> None:
    """Write these files, and remove those of earlier calls. A file that the user made or changed is never lost."""

    def checksum(content: bytes) -> str:
        return hashlib.sha256(content).hexdigest()[:16]

    try:
        old_checksums = dict(json.loads((folder / CHECKSUMS).read_bytes()))
    except OSError, ValueError, TypeError:
        old_checksums = {}
    for path in (folder / name for name in sorted(files.keys() | old_checksums.keys()) if Path(name).name == name):
        old, new = path.read_bytes() if path.is_file() else b"", files.get(path.name)
        is_edited = bool(old) and checksum(old) != old_checksums.get(path.name)
        if new is None and not is_edited:
            path.unlink(missing_ok=True)
        elif new is not None and new != old:
            if is_edited:
                write_atomically(kept := path.with_stem(f"{path.stem}.edited-{checksum(old)[:6]}"), old)
                warn(f"{path} had changes of yours, so that version is kept as {kept.name}")
            write_atomically(path, new)
    checksums = {name: checksum(content) for name, content in sorted(files.items())}
    write_atomically(folder / CHECKSUMS, f"{json.dumps(checksums, indent=0)}\n".encode())
