"""Opening a user's file: its type, its compression, its size once unpacked, and its text."""

import bz2
import contextlib
import gzip
import importlib.util
import io
import lzma
import math
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from dagbench.errors import UsageError, some
from dagbench.files.advice import Style, advice

MIB = 1 << 20
MAX_BYTES = 1024 * MIB
MAX_LINE = 16 * MIB
MAX_ROWS = 10_000_000
MAX_CELLS = 200_000_000
FEW_CELLS = 1_000_000  # so few are quick to read, and a closer look at them can give a better message

NOT_READ = {
    ".mat": ("a MATLAB file", "in MATLAB, writematrix(x, 'x.csv')"),
    ".rds": ("an R object", "in R, write.csv(readRDS(file), 'x.csv')"),
    ".rda .rdata": ("an R workspace", "in R, load(file), then write.csv(x, 'x.csv')"),
    ".pkl .pickle .gpickle .joblib .pt": ("a pickle, which can run code", "if you trust it, load it and save CSV"),
    ".dta": ("a Stata file", "pandas.read_stata(file).to_csv('x.csv')"),
    ".sav .zsav": ("an SPSS file", "pandas.read_spss(file).to_csv('x.csv')"),
    ".sas7bdat .xpt": ("a SAS file", "pandas.read_sas(file).to_csv('x.csv')"),
    ".feather .arrow": ("an Arrow file", "pandas.read_feather(file).to_csv('x.csv')"),
    ".h5 .hdf5 .h5ad .loom .nc": ("an HDF5 or NetCDF file", "save the table in it as CSV"),
    ".db .sqlite": ("a database", "export the table as CSV"),
    ".arff": ("a Weka file", "save it from Weka as CSV"),
    ".jsonl .ndjson": ("a JSON Lines file", "pandas.read_json(file, lines=True).to_csv('x.csv')"),
    ".ods .xlsb .numbers": ("a spreadsheet of another kind", "save it as .xlsx or CSV"),
    ".tar .tgz .7z .rar .zst": ("an archive", "unpack it"),
    ".gexf .net .sif .adjlist .xdsl .dsc": ("a network file", "save it as GraphML or CSV"),
    ".png .svg .pdf .jpg .docx .html": ("a picture or a document", "give the table or the edge list behind it"),
}


def only_member(path: Path) -> IO[bytes]:
    """Open the one file in a zip archive."""
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        if len(names) != 1:
            raise UsageError(f"{path} holds {len(names)} files ({some(names)}); unpack the one that you mean")
        return archive.open(names[0])


UNPACKERS: dict[str, Callable] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": only_member}


@dataclass(frozen=True)
class Source:
    """A file, and how to open it. The settings for this file are spelt with `prefix`."""

    path: Path
    encoding: str = "utf-8"
    sheet: str | int | None = None
    prefix: str = ""
    most_columns: int = MAX_CELLS  # of delimited text
    most_cells: int = MAX_CELLS
    style: Style = "command"

    def __str__(self) -> str:
        return str(self.path)

    @property
    def unpacker(self) -> Callable[[Path], Any] | None:
        """The function that opens the file if it is compressed, and otherwise None."""
        return UNPACKERS.get(self.path.suffix.lower())

    @property
    def suffix(self) -> str:
        """The extension that names the format, such as .csv for table.csv.gz. A type that is not read is refused."""
        name = self.path.name
        if self.unpacker:
            with self.reading("an archive"), self.unpacker(self.path) as file:
                name = file.name if self.unpacker is only_member else self.path.stem
        suffix = Path(name).suffix.lower()
        for suffixes, (kind, remedy) in NOT_READ.items():
            if suffix in suffixes.split():
                raise UsageError(f"{self} is {kind}, a type that dagbench does not read; convert it first: {remedy}")
        return suffix

    def advice(self, **settings: Any) -> str:
        """Return settings for this file as the user would type them."""
        return advice(self.style, **{self.prefix + key: value for key, value in settings.items()})

    @contextlib.contextmanager
    def reading(self, kind: str, package: str | None = None) -> Iterator[None]:
        """Turn what a library raises in the block into a one-line UsageError, and drop its output and warnings."""
        if package and not importlib.util.find_spec(package):
            raise UsageError(f"reading {self} as {kind} needs {package}: pip install {package}")
        try:
            with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
                yield
        except UsageError:
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.strerror:
                raise UsageError(f"cannot read {self}: {error.strerror}") from error
            cause = " ".join(str(error.__cause__ or error).split())[:200] or type(error).__name__
            raise UsageError(f"cannot read {self} as {kind}: {cause}") from error

    def limit(self, amount: int, maximum: int, unit: str) -> None:
        """Refuse the file if the amount is above the limit."""
        if amount > maximum:
            raise UsageError(f"{self} is above the limit of {maximum:,} {unit}")

    def limit_bytes(self, size: int, max_bytes: int = MAX_BYTES) -> None:
        """Refuse the file if its unpacked size, in bytes, is above the limit."""
        self.limit(math.ceil(size / MIB), max_bytes // MIB, "MiB, unpacked")

    def limit_shape(self, rows: int, cells: int) -> None:
        """Refuse a table that has too many rows or cells."""
        self.limit(rows - 1, MAX_ROWS, "rows")  # one may be the header
        self.limit(cells, self.most_cells, "cells")

    def limit_text(self, rows: int, cells: int) -> None:
        """Refuse delimited text that has too many rows, cells or columns."""
        self.limit_shape(rows, cells)
        if cells > FEW_CELLS:
            self.limit(cells // (rows + 1) - 1, self.most_columns, "columns")  # one may hold the rows' names

    def binary(self) -> Path:
        """Return the path for a library to open, after checking its size, unpacked too if its format is a zip file."""
        if self.unpacker:
            raise UsageError(f"{self}: only text is read from a compressed file; unpack it first")
        self.limit_bytes(self.path.stat().st_size)
        if zipfile.is_zipfile(self.path):
            with zipfile.ZipFile(self.path) as archive:
                self.limit_bytes(sum(member.file_size for member in archive.infolist()))
        return self.path

    def content(self, max_bytes: int) -> bytes:
        """Return the file's unpacked bytes, unless it is too large. A compressed file is measured first."""
        if not self.unpacker:
            self.limit_bytes(self.path.stat().st_size, max_bytes)
            return self.path.read_bytes()
        with self.unpacker(self.path) as file:
            rows = cells = 0
            while chunk := file.read(MAX_LINE):
                self.limit_bytes(file.tell(), max_bytes)
                if len(chunk) == MAX_LINE and b"\n" not in chunk and b"\r" not in chunk:
                    raise UsageError(f"{self} is above the limit of {MAX_LINE // MIB} MiB a line")
                rows += chunk.count(b"\n") or chunk.count(b"\r")
                # The cells are estimated by the commonest separator, or else by the spaces that stand alone.
                cells += max(chunk.count(mark) for mark in b",;\t|") or chunk.count(b" ") - chunk.count(b"  ") * 2
                self.limit_text(rows, cells)
            file.seek(0)
            return file.read()

    def text(self, max_bytes: int = MAX_BYTES) -> str:
        """Return the file's text in the given encoding, with plain line ends and no byte-order mark."""
        with self.reading("text"):
            content = self.content(max_bytes)
        try:
            text = io.TextIOWrapper(io.BytesIO(content), self.encoding).read()
        except LookupError as error:
            raise UsageError(f"{self.advice(encoding=self.encoding)} is not an encoding that Python knows") from error
        except UnicodeError:
            text = "\0"  # to be refused below, as text with null characters is
        if "\0" in text:
            examples = " or ".join(self.advice(encoding=name) for name in ("cp1252", "utf-16"))
            raise UsageError(f"{self} is not {self.encoding} text; name its encoding, as in {examples}")
        return normalized(text.removeprefix("\ufeff"))

    def chosen(self, names: list[str], kind: str) -> str:
        """Return the sheet or array that `sheet` names, or the only one. `kind` says which of the two they are."""
        if self.sheet is None and len(names) == 1:
            return names[0]
        if not names:
            raise UsageError(f"{self} is empty")
        if self.sheet is None or str(self.sheet) not in names:
            fault = f"several {kind}s" if self.sheet is None else f"no {kind} '{self.sheet}'"
            raise UsageError(f"{self} has {fault}; choose from {some(names, 50)}, as in {self.advice(sheet=names[0])}")
        return str(self.sheet)


def normalized(text: str) -> str:
    """Return the text with one spelling for accents and spaces, so that names which look alike match."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")
