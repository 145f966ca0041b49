"""A table that is past a limit is refused before it fills the memory."""

import bz2
import gzip
import io
import lzma
import tracemalloc
import zipfile

import numpy as np
import pytest
from test_table_files import TABLE, read

from dagbench.errors import UsageError


def refused_in_little_memory(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(UsageError, match=message):
            read(path)
        return tracemalloc.get_traced_memory()[1] < 100 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("module", "suffix", "line", "message"),
    [
        (gzip, "gz", b"1" * 1023 + b"\n", "1,024 MiB"),
        (bz2, "bz2", b"1,2\n", "rows"),
        (lzma, "xz", b"1,", "a line"),
        (gzip, "gz", b"1," * 8191 + b"1\n", "5,000 columns"),
    ],
    ids=["bytes", "rows", "line", "columns"],
)
@pytest.mark.slow
def test_limits_hold_after_unpacking(tmp_path, module, suffix, line, message):
    (path := tmp_path / f"t.csv.{suffix}").write_bytes(module.compress(line * ((1 << 20) // len(line))) * 1100)
    assert refused_in_little_memory(path, message)


def test_a_spreadsheet_gets_no_entity_expanded(tmp_path):
    TABLE.to_excel(tmp_path / "clean.xlsx", index=False)
    with zipfile.ZipFile(tmp_path / "clean.xlsx") as clean, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as changed:
        for name in clean.namelist():
            declaration = b'<!DOCTYPE w [<!ENTITY e "x">]><worksheet'
            changed.writestr(name, clean.read(name).replace(b"<worksheet", declaration).replace(b">rain<", b">&e;<"))
    with pytest.raises(UsageError, match="EntitiesForbidden"):
        read(tmp_path / "t.xlsx")


def test_limits_hold_for_what_a_file_only_declares(tmp_path):
    import openpyxl

    np.lib.format.write_array_header_1_0(
        head := io.BytesIO(), {"descr": "|i1", "fortran_order": False, "shape": (10**6, 900)}
    )
    with zipfile.ZipFile(tmp_path / "t.npz", "w") as archive:
        archive.writestr("X.npy", head.getvalue())
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(tmp_path / "t.xlsx")
    assert all(refused_in_little_memory(tmp_path / name, "cells") for name in ("t.npz", "t.xlsx"))
