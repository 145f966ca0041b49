"""Writing tables to files, and keeping a folder of them current without touching what its user put there."""

import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path

from dagbench.errors import warn
from dagbench.files.atomic import write_atomically
from dagbench.report.latex import latex
from dagbench.report.table import Table

FORMS: dict[str, Callable[[Table], str]] = {"md": Table.markdown, "tex": latex, "csv": Table.csv}
LEDGER = ".written.json"  # the files that were written here, with their checksums


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def as_files(tables: list[Table]) -> dict[str, bytes]:
    return {f"{table.name}.{form}": render(table).encode() for table in tables for form, render in FORMS.items()}


def with_file_names(tables: list[Table]) -> list[Table]:
    """Names that any file system takes, and tells apart."""
    taken: set[str] = set()
    for table in tables:
        table.name = re.sub(r"[^A-Za-z0-9]+", "_", table.name).strip("_")[:100]
        while not table.name or table.name.lower() in taken:
            table.name += "_"
        taken.add(table.name.lower())
    return tables


def refresh(folder: Path, files: dict[str, bytes]) -> None:
    """Write these files, and remove those of earlier calls. A file that the user made or changed is never lost."""
    ours = written_before(folder, files)
    present = {path.name: path for path in folder.glob("*") if path.is_file()}
    for name in (files.keys() | ours.keys()) & present.keys():
        content = present[name].read_bytes()
        if content == files.get(name):
            continue
        if checksum(content) == ours.get(name):
            present.pop(name).unlink() if name not in files else present.pop(name)
        elif name in files:
            kept = (path := present.pop(name)).with_stem(f"{path.stem}.edited-{checksum(content)[:6]}")
            write_atomically(kept, content)
            warn(f"{path} had changes of yours, so that version is kept as {kept.name}")
    for name, content in files.items():
        if name not in present:
            write_atomically(folder / name, content)
    ledger = json.dumps({name: checksum(content) for name, content in sorted(files.items())}, indent=0)
    write_atomically(folder / LEDGER, f"{ledger}\n".encode())


def written_before(folder: Path, files: dict[str, bytes]) -> dict[str, str]:
    try:
        return dict(json.loads((folder / LEDGER).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {path.name: checksum(path.read_bytes()) for path in first_release_files(folder, files)}


def first_release_files(folder: Path, files: dict[str, bytes]) -> list[Path]:
    """Those have no ledger: figures as PNG, and each table in three forms at once, named after its title."""

    def letters(text: str) -> str:
        return re.sub(r"[^a-z0-9]", "", text.lower().replace("other methods and variants", "more"))

    found = [path for path in folder.glob("*.png") if path.name in files]
    for path in folder.glob("*.md"):
        forms = [path.with_suffix(f".{form}") for form in FORMS]
        if all(form.is_file() for form in forms):
            title = path.read_text("utf-8", "replace").partition("\n")[0]
            if path.name in files or letters(title) == letters(path.stem):
                written = min(form.stat().st_mtime for form in forms)
                found += [form for form in forms if form.stat().st_mtime < written + 5]
    return found
