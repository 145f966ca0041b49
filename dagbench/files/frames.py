"""Converting the data frames that users hold to pandas."""

from collections.abc import Mapping
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from dagbench.errors import UsageError
from dagbench.graphs.graph import numbered


def as_pandas(value: Any) -> pd.DataFrame | None:
    """Return a pandas, polars or Arrow table, or a dict of columns, as a pandas frame, and None for anything else.

    Categories and their order, nulls and durations are kept. A pandas frame is returned as it is, with its index.
    """
    if isinstance(value, pd.DataFrame):
        return value
    try:
        if isinstance(value, Mapping) and all(map(is_column, value.values())):
            converted = {name: value[name].to_pandas().array for name in value if hasattr(value[name], "to_pandas")}
            return pd.DataFrame({**value, **converted})
        frame = nw.from_native(value, pass_through=True)
        if isinstance(frame, nw.LazyFrame):
            frame = frame.collect()
        elif frame is value and hasattr(value, "__arrow_c_stream__") and hasattr(value, "schema"):  # a record batch
            frame = nw.from_arrow(value, backend="pyarrow")
        return frame.to_pandas() if isinstance(frame, nw.DataFrame) else None
    except ModuleNotFoundError as error:  # polars converts through Arrow
        raise UsageError("reading this kind of frame needs pyarrow: pip install pyarrow") from error
    except ValueError as error:
        raise UsageError(f"the columns do not make a table: {error}") from error


def is_column(value: Any) -> bool:
    """Return whether the value is a list, an array or a series of any library."""
    return pd.api.types.is_list_like(value, allow_sets=False) and not isinstance(value, Mapping)


def as_frame(data: Any) -> pd.DataFrame:
    """Return samples, given as a frame of any library or as an array, as a pandas frame with distinct text names."""
    frame = as_pandas(data)
    if isinstance(data, np.ndarray):
        is_matrix = data.ndim == 2 and data.dtype.kind in "biuf"
        if not is_matrix and not (data.ndim == 1 and data.dtype.names):
            raise UsageError(f"expected a 2-D array of numbers, not shape {data.shape} of {data.dtype}")
        frame = pd.DataFrame(data, columns=numbered(data.shape[1]) if is_matrix else None)
    if frame is None:
        raise UsageError(f"expected a data frame, a dict of columns, an array or a path, not a {type(data).__name__}")
    frame = frame.set_axis([column_name(label) for label in frame.columns], axis=1).infer_objects()
    if frame.columns.has_duplicates:
        raise UsageError(f"more than one column is called {frame.columns[frame.columns.duplicated()][0]}")
    for name, column in frame.items():
        if isinstance(column.dtype, pd.ArrowDtype):  # so that categories and durations have pandas' own types
            frame[name] = column.array.__arrow_array__().to_pandas().set_axis(frame.index)
    return frame


def column_name(label: Any) -> str:
    """Return a column's label as text. The levels of a header with several rows are joined by underscores."""
    levels = label if isinstance(label, tuple | list) else [label]
    return "_".join(str(level) for level in levels if level != "")
