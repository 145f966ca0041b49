"""Reading formats whose columns have types: NumPy's, which are never unpickled, and Parquet."""

import math
import zipfile
from typing import IO

import numpy as np
import pandas as pd

from dagbench.files.opening import Source

TYPED_SUFFIXES = (".npy", ".npz", ".parquet", ".pq")


def read_typed(source: Source) -> pd.DataFrame | np.ndarray:
    """Return the file's content: a frame if it names its columns, and otherwise an array."""
    if source.suffix in (".parquet", ".pq"):
        return read_parquet(source)
    with source.reading("a plain array of numbers"):
        if source.suffix == ".npy":
            with source.binary().open("rb") as file:
                return read_array(file, source)
        with zipfile.ZipFile(source.binary()) as archive:
            arrays = {name.removesuffix(".npy"): read_array(archive.open(name), source) for name in archive.namelist()}
    return table_of_arrays(arrays, source)


def read_array(file: IO[bytes], source: Source) -> np.ndarray:
    """Return the array in an open .npy file, after checking the size that its header declares."""
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    source.limit_shape(max(shape, default=0), math.prod(shape))
    source.limit_bytes(math.prod(shape) * dtype.itemsize)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def table_of_arrays(arrays: dict[str, np.ndarray], source: Source) -> pd.DataFrame | np.ndarray:
    """Return the table in an .npz file, which has an array for each column, or a matrix and perhaps its names."""
    vectors = {name: array for name, array in arrays.items() if array.ndim == 1}
    if len(vectors) == len(arrays) > 1 and len(set(map(len, vectors.values()))) == 1:
        return pd.DataFrame(vectors)
    text_arrays = [name for name, array in vectors.items() if array.dtype.kind in "US"]
    matrix = arrays[source.chosen([name for name in arrays if name not in text_arrays], "array")]
    names = [arrays[name].astype(str) for name in text_arrays if arrays[name].shape == matrix.shape[1:]]
    return pd.DataFrame(matrix, columns=names[0]) if len(names) == 1 else matrix


def read_parquet(source: Source) -> pd.DataFrame:
    """Return a Parquet file's table, after checking the size that it declares."""
    with source.reading("Parquet", "pyarrow"):
        import pyarrow.parquet

        metadata = pyarrow.parquet.read_metadata(source.binary())
        source.limit_shape(metadata.num_rows, metadata.num_rows * metadata.num_columns)
        source.limit_bytes(sum(metadata.row_group(k).total_byte_size for k in range(metadata.num_row_groups)))
        schema = pyarrow.parquet.read_schema(source.path)
        text_columns = [field.name for field in schema if field.type in (pyarrow.string(), pyarrow.large_string())]
        frame = pd.read_parquet(source.path, read_dictionary=text_columns)  # so that each label is held only once
        # Categories whose labels are numbers come back as numbers, and only pandas' own metadata tell them apart.
        described = (schema.pandas_metadata or {}).get("columns", [])
        unordered = [column["field_name"] for column in described if (column["metadata"] or {}).get("ordered") is False]
    types = dict.fromkeys(text_columns, "object") | dict.fromkeys(unordered, "category")
    return frame.astype({name: types[str(name)] for name in frame if str(name) in types})
