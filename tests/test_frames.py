"""Frames of pandas, polars and Arrow, and dicts of columns."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from dagbench.errors import UsageError
from dagbench.files.frames import as_pandas

HOLDERS = {
    "pandas": lambda frame: frame,
    "polars": pl.from_pandas,
    "lazy polars": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": pa.Table.from_pandas,
    "dict of pandas": dict,
    "dict of polars": lambda frame: pl.from_pandas(frame).to_dict(),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_names_nulls_and_durations_reach_pandas(holder):
    frame = pd.DataFrame({"b": [1.5, None], "a": ["NA", None], "stay": pd.to_timedelta([2, None], unit="D")})
    found = as_pandas(HOLDERS[holder](frame))
    assert list(found) == ["b", "a", "stay"]
    assert found.iloc[0].tolist() == [1.5, "NA", pd.Timedelta(days=2)]
    assert found.iloc[1].isna().all()


@pytest.mark.parametrize("value", [np.eye(2), [[0, 1]], "table.csv", {"a": {"b": {}}}, {"a": 1}, pl.Series([1]), None])
def test_what_is_no_frame_gives_none(value):
    assert as_pandas(value) is None


def test_columns_of_different_lengths_are_refused():
    with pytest.raises(UsageError, match="same length"):
        as_pandas({"a": [1, 2], "b": [1]})
