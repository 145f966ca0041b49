"""A folder of records. docs/records.md gives the format.

Each fit is one file that appears by an atomic rename, so any number of sweeps, on any number of machines,
can share a folder with no lock.
"""

import gzip
import json
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from dagbench.errors import UsageError, warn
from dagbench.files.atomic import write_atomically
from dagbench.records.graphs import GRAPH_FIELDS, with_all_scores
from dagbench.records.migration import migrated
from dagbench.records.record import FORMAT, Record
from dagbench.specs.identity import DIGITS

UNREADABLE = (OSError, ValueError, EOFError, zlib.error, KeyError, TypeError)
MAX_LINE_BYTES = 1 << 28
NAMED_BY_IDENTITY = re.compile(rf"[0-9a-f]{{{DIGITS}}}\.")  # format 1's identities are shorter


class LaterFormat(ValueError):
    """What a later dagbench wrote. It is never read, changed or removed."""


def encode(value: Any) -> bytes:
    """Return a value as one line of JSON."""
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def check_format(content: Any) -> None:
    """Raise ValueError unless parsed JSON is a record or a plan in a format that this version reads."""
    if not isinstance(content, dict) or "format" not in content:
        raise ValueError("not a record")
    if content["format"] not in range(1, FORMAT + 1):
        raise LaterFormat(f"its format is {content['format']}, and this dagbench reads up to {FORMAT}")


def parse(line: bytes) -> Any:
    """Return a line's JSON value. pydantic's parser is twice as fast as `json`, and shares repeated strings."""
    try:
        return from_json(line)
    except ValueError:  # a lone surrogate, from a file's name, is no fault
        return json.loads(line)


def decode(line: bytes) -> tuple[Record, int]:
    """Return a line's record, and the length of the detail that should follow it."""
    check_format(stored := parse(line))
    detail_bytes = stored.pop("detail_bytes", 0)
    try:
        return Record.from_stored(migrated(stored) if stored["format"] == 1 else stored), detail_bytes
    except KeyError, TypeError:
        raise ValueError("not a record") from None


def is_later_format(line: bytes) -> bool:
    """Return whether a line of JSON was written by a later dagbench, in a format that this one cannot read."""
    try:
        check_format(json.loads(line))
    except ValueError as error:
        return isinstance(error, LaterFormat)
    return False


def preferred(*records: Record | None) -> Record | None:
    """Return the record that counts among several of one fit: a settled one over a failure, and then the latest."""
    return max(filter(None, records), key=lambda record: (record.is_settled, record.finished), default=None)


class Store:
    """The records in a results folder: those with a file each, which are called loose, and those in packs."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.skipped: set[str] = set()

    def path(self, identity: str, settled: bool = True) -> Path:
        """Return the path of a fit's file. A failure has one of its own, so that it can never replace a result."""
        path = self.folder / "records" / f"{identity}{'' if settled else '.failed'}.jsonl"
        try:
            with path.open("rb") as file:
                is_taken = is_later_format(file.readline(MAX_LINE_BYTES))
        except OSError:
            return path
        # A file that a later dagbench wrote is never overwritten.
        return path.with_suffix(f".format{FORMAT}.jsonl") if is_taken else path

    def write(self, record: Record) -> None:
        """Store a record. Its weights and trace go on a second line, which is read only on demand."""
        detail = encode(record.detail)
        first_line = encode(record.stored() | {"detail_bytes": len(detail)})
        write_atomically(self.path(record.id, record.is_settled), first_line + detail)
        if record.is_settled:
            self.path(record.id, settled=False).unlink(missing_ok=True)

    def read(self, path: str | Path) -> Record | None:
        """Return the record in a file, or None if there is none. A file that cannot be read is reported."""
        try:
            with open(path, "rb", 8192) as file:  # noqa: PTH123  (a Path for each of 100,000 files is slow)
                line = file.readline(MAX_LINE_BYTES)
                record, detail_bytes = decode(line)
                if os.fstat(file.fileno()).st_size != len(line) + detail_bytes:
                    raise ValueError("it is cut short")
                return with_all_scores(record, lambda: json.loads(file.read() or "{}"))
        except FileNotFoundError, NotADirectoryError:
            return None
        except UNREADABLE as error:
            self.skip(path, error)
            return None

    def skip(self, where: str | Path, error: Exception) -> None:
        """Warn, once, that a file or a line was left out."""
        if str(where) not in self.skipped:
            self.skipped.add(str(where))
            warn(f"skipped {where}: {'torn, or not JSON' if isinstance(error, json.JSONDecodeError) else error}")

    def files(self) -> Iterator[os.DirEntry]:
        """Yield the files in records/, each of which holds one record."""
        if (self.folder / "records").is_dir():
            yield from (entry for entry in os.scandir(self.folder / "records") if not entry.name.startswith("."))

    def pack_lines(self, path: Path) -> Iterator[bytes]:
        """Yield the lines of a pack, which is a gzipped file of many records, as far as it can be read."""
        try:
            with gzip.open(path) as file:
                yield from file
        except FileNotFoundError:
            return
        except UNREADABLE as error:
            self.skip(path, error)

    def read_packs(self) -> Iterator[Record]:
        """Yield the records in all packs."""
        for path in sorted(self.folder.glob("*.jsonl.gz")):
            for line in self.pack_lines(path):
                try:
                    yield with_all_scores(decode(line)[0], detail=dict)  # a pack holds no detail
                except UNREADABLE as error:
                    self.skip(f"a line of {path}", error)

    @cached_property
    def packed(self) -> dict[str, Record]:
        """The records in the packs, by identity."""
        return merged(self.read_packs())

    @cached_property
    def misnamed(self) -> dict[str, list[str]]:
        """By identity, the paths of the loose records that are not named for it, such as those of format 1."""
        paths = defaultdict(list)
        for entry in self.files():
            if not NAMED_BY_IDENTITY.match(entry.name) and (record := self.read(entry.path)):
                paths[record.id].append(entry.path)
        return dict(paths)

    def loose(self, identity: str, settled: bool = True) -> Record | None:
        """Return the record in the file that is named for this fit's result, or for its failure."""
        record = self.read(self.path(identity, settled))
        return record if record and record.id == identity else None

    def get(self, identity: str) -> Record | None:
        """Return a fit's record, wherever in the folder it is."""
        loose = self.loose(identity) or self.loose(identity, settled=False)
        return preferred(loose, *map(self.read, self.misnamed.get(identity, [])), self.packed.get(identity))

    def detail(self, identity: str) -> dict[str, Any]:
        """Return a fit's weights and trace. A packed record has none."""
        for path in [str(self.path(identity)), *self.misnamed.get(identity, [])]:
            if (record := self.read(path)) and record.is_settled:
                return json.loads(Path(path).read_bytes().partition(b"\n")[2] or "{}")
        return {}

    def records(self, edges: bool = False) -> list[Record]:
        """Return each fit's record. The graphs are left out unless asked for, as they take most of the memory."""
        if not self.folder.is_dir():
            raise UsageError(f"{self.folder} is not a folder")
        loose = filter(None, (self.read(entry.path) for entry in self.files()))
        return list(merged(chain(self.read_packs(), loose), drop=() if edges else GRAPH_FIELDS).values())

    def pack(self, records: Iterable[Record], name: str = "records") -> Path:
        """Write records, without weights and traces, as one file that is read like the loose ones."""
        path = self.folder / f"{name}.jsonl.gz"
        lines = (encode(record.stored()) for record in sorted(records, key=lambda record: (record.cell, record.id)))
        later = (line.rstrip() + b"\n" for line in self.pack_lines(path) if is_later_format(line))  # these are kept
        write_atomically(path, gzip.compress(b"".join([*lines, *later]), mtime=0))
        return path


def merged(records: Iterable[Record], drop: tuple[str, ...] = ()) -> dict[str, Record]:
    """Return the preferred record of each identity, with the fields in `drop` set to None."""
    by_identity: dict[str, Record] = {}
    first_of_cell: dict[str, Record] = {}
    for record in records:
        for key in drop:
            setattr(record, key, None)
        first = first_of_cell.setdefault(record.cell, record)
        for key in ("settings", "changes", "presets", "tags", "versions", "loaded"):  # shared if equal, to save memory
            if getattr(record, key) == getattr(first, key):
                setattr(record, key, getattr(first, key))
        earlier = by_identity.setdefault(record.id, record)
        if earlier is not record and preferred(earlier, record) is record:
            by_identity[record.id] = record
    return by_identity
