"""Keeping a folder of output current, without touching what its user put there."""

import hashlib
import json
import re
from pathlib import Path

from dagbench.errors import warn
from dagbench.files.atomic import write_atomically
from dagbench.report.output import FORMS

LEDGER = ".written.json"  # the files that were written here, with their checksums


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def refresh(folder: Path, files: dict[str, bytes]) -> None:
    """Write these files, and remove those of earlier calls. A file that the user made or changed is never lost."""
    ours = written_before(folder, files)
    for name in sorted(files.keys() | ours.keys()):
        old = path.read_bytes() if (path := folder / name).is_file() else None
        edited = old is not None and checksum(old) != ours.get(name)
        if name not in files:
            if not edited and path.parent == folder:
                path.unlink(missing_ok=True)
        elif old != files[name]:
            if old is not None and edited:
                write_atomically(kept := path.with_stem(f"{path.stem}.edited-{checksum(old)[:6]}"), old)
                warn(f"{path} had changes of yours, so that version is kept as {kept.name}")
            write_atomically(path, files[name])
    ledger = json.dumps({name: checksum(content) for name, content in sorted(files.items())}, indent=0)
    write_atomically(folder / LEDGER, f"{ledger}\n".encode())


def written_before(folder: Path, files: dict[str, bytes]) -> dict[str, str]:
    try:
        return dict(json.loads((folder / LEDGER).read_bytes()))
    except OSError, ValueError, TypeError:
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
