"""A folder of records. docs/records.md gives the format.

Each fit is one file that appears by an atomic rename, so any number of sweeps, on any number of machines,
can share a folder with no lock.
"""

import gzip
import json
import os
import sys
import uuid
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from dagbench.errors import UsageError, warn

FORMAT = 1
REQUIRED = {"id", "cell", "method", "data", "instance", "nodes", "samples", "scale", "seed"}
REQUIRED |= {"changes", "settings", "status", "finished"}
UNREADABLE = (OSError, ValueError, EOFError, zlib.error)

Record = dict[str, Any]


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write to {path.parent}: {error.strerror}. Earlier records are intact.") from error


def encode(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def decode(line: bytes) -> Record:
    record = json.loads(line)
    if not isinstance(record, dict) or "format" not in record:
        raise ValueError("not a record")
    if record["format"] != FORMAT:
        raise ValueError(f"its format is {record['format']}, and this dagbench reads {FORMAT}")
    if not record.keys() >= REQUIRED:
        raise ValueError("not a record")
    return record


def preferred(first: Record | None, second: Record | None) -> Record | None:
    """Of two records of one fit: a success over a failure, then the later."""
    found = [record for record in (first, second) if record]
    return max(found, key=lambda record: (record["status"] == "ok", record["finished"]), default=None)


class Store:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.skipped: set[str] = set()

    def path(self, identity: str, ok: bool = True) -> Path:
        """A failure has a file of its own, so that it can never replace a success."""
        return self.folder / "records" / f"{identity}{'' if ok else '.failed'}.jsonl"

    def write(self, record: Record) -> None:
        """The first line is the record; the second, which is only read on demand, its weights and trace."""
        detail = encode(record.get("detail", {}))
        head = {key: value for key, value in record.items() if key != "detail"}
        ok = record["status"] == "ok"
        write_atomically(
            self.path(record["id"], ok), encode({"format": FORMAT, **head, "detail_bytes": len(detail)}) + detail
        )
        if ok:
            self.path(record["id"], ok=False).unlink(missing_ok=True)

    def read(self, path: str | Path, detail: bool = False) -> Record | None:
        try:
            with open(path, "rb") as file:  # noqa: PTH123  (a Path for each of 100,000 files is slow)
                line = file.readline(1 << 28)
                record = decode(line)
                if os.fstat(file.fileno()).st_size != len(line) + record.pop("detail_bytes", 0):
                    raise ValueError("it is cut short")
                return record | {"detail": json.loads(file.read())} if detail else record
        except (FileNotFoundError, NotADirectoryError):
            return None
        except UNREADABLE as error:
            self.skip(path, error)
            return None

    def skip(self, path: str | Path, error: Exception) -> None:
        if str(path) not in self.skipped:
            self.skipped.add(str(path))
            warn(f"skipped {path}: {'torn, or not JSON' if isinstance(error, json.JSONDecodeError) else error}")

    @cached_property
    def packed(self) -> dict[str, Record]:
        return merged(self.read_packs())

    def read_packs(self) -> Iterator[Record]:
        for path in sorted(self.folder.glob("*.jsonl.gz")):
            try:
                with gzip.open(path) as file:
                    yield from map(decode, file)
            except UNREADABLE as error:
                self.skip(path, error)

    def get(self, identity: str) -> Record | None:
        loose = self.read(self.path(identity)) or self.read(self.path(identity, ok=False))
        return preferred(loose if loose and loose["id"] == identity else None, self.packed.get(identity))

    def detail(self, identity: str) -> dict[str, Any]:
        """A fit's weights and trace; empty if it was packed."""
        return (self.read(self.path(identity), detail=True) or {}).get("detail", {})

    def records(self, edges: bool = False) -> list[Record]:
        """Every fit, once. The graphs are left out unless asked for, as they take most of the memory."""
        if not self.folder.is_dir():
            raise UsageError(f"{self.folder} is not a folder")

        def stream() -> Iterator[Record]:
            yield from self.read_packs()
            if (self.folder / "records").is_dir():
                for entry in os.scandir(self.folder / "records"):
                    if not entry.name.startswith(".") and (record := self.read(entry.path)):
                        yield record

        return list(merged(stream(), () if edges else ("edges",)).values())

    def pack(self, records: Iterable[Record], name: str = "records") -> Path:
        """Write records, without weights and traces, as one file that is read like the loose ones."""
        path = self.folder / f"{name}.jsonl.gz"
        lines = map(encode, sorted(records, key=lambda record: (record["cell"], record["id"])))
        write_atomically(path, gzip.compress(b"".join(lines), mtime=0))
        return path


def merged(records: Iterable[Record], drop: tuple[str, ...] = ()) -> dict[str, Record]:
    """Records by identity. Those of a cell share their keys and, where equal, their nested values."""
    by_identity: dict[str, Record] = {}
    first_of_cell: dict[str, Record] = {}
    for record in records:
        record = {sys.intern(key): value for key, value in record.items() if key not in drop}
        first = first_of_cell.setdefault(record["cell"], record)
        for key in ("settings", "changes", "versions", "cpu", "cell", "method", "data"):
            if key in record and record[key] == first.get(key):
                record[key] = first[key]
        rival = by_identity.setdefault(record["id"], record)
        if rival is not record and preferred(rival, record) is record:
            by_identity[record["id"]] = record
    return by_identity
