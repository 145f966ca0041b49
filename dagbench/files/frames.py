"""Converting the data frames that users hold to pandas."""

from collections.abc import Mapping
from typing import Any

import narwhals as nw
import pandas as pd

from dagbench.errors import UsageError


def as_pandas(value: Any) -> pd.DataFrame | None:
    """Return a pandas, polars or Arrow table, or a dict of columns, as a pandas frame, and None for anything else.

    Categories and their order, nulls and durations are kept. A pandas frame is returned as it is, with its index.
    """
    if isinstance(value, pd.DataFrame):
        return value
    try:
        if isinstance(value, Mapping) and all(map(is_column, value.values())):
            columns = {name: own.to_pandas() if hasattr(own, "to_pandas") else own for name, own in value.items()}
            return pd.DataFrame(columns)
        frame = nw.from_native(value, pass_through=True)
        if isinstance(frame, nw.LazyFrame):
            frame = frame.collect()
        return frame.to_pandas() if isinstance(frame, nw.DataFrame) else None
    except ModuleNotFoundError as error:  # polars converts through Arrow
        raise UsageError("reading this kind of frame needs pyarrow: pip install pyarrow") from error
    except ValueError as error:
        raise UsageError(f"the columns do not make a table: {error}") from error


def is_column(value: Any) -> bool:
    """Return whether the value is a list, an array or a series of any library."""
    return pd.api.types.is_list_like(value, allow_sets=False) and not isinstance(value, Mapping)
