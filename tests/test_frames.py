"""Frames of pandas, polars and Arrow, and dicts of columns."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from chain import CHAIN, NOISE, read

import dagbench
from dagbench.errors import UsageError
from dagbench.files.frames import as_pandas
from dagbench.files.table_reader import samples_of_frame

TABLES = Path(__file__).parent / "fixtures/tables"
HOLDERS = {
    "pandas": lambda frame: frame,
    "polars": pl.from_pandas,
    "lazy polars": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": pa.Table.from_pandas,
    "arrow batch": pa.RecordBatch.from_pandas,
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


ROWS = np.arange(60)
GRADES = pd.Categorical.from_codes(ROWS % 3, ["low", "mid", "high"], ordered=True)
TYPED = pd.DataFrame(
    {
        "grade": GRADES,
        "region": np.array(["NA", "EU", "", "null"])[ROWS % 4],
        "site": pd.Categorical(ROWS % 5 * 10).rename_categories(str),
        "stay": pd.to_timedelta(ROWS**2 % 47, unit="min"),
        "ill": pd.array(ROWS % 7 == 0, dtype="boolean"),
        "visits": pd.array(ROWS % 11, dtype="Int64"),
    }
)
CODES = np.column_stack([ROWS % 3, np.array([2, 1, 0, 3])[ROWS % 4], ROWS % 5, ROWS**2 % 47 * 60, ROWS % 7 == 0])
KINDS = ["discrete", "categorical", "categorical", "continuous", "categorical", "discrete"]


def held(frame, holder, tmp_path):
    if holder == "parquet":
        frame.to_parquet(tmp_path / "t.parquet")
        return tmp_path / "t.parquet"
    if holder == "pandas on arrow":
        return pa.Table.from_pandas(frame).to_pandas(types_mapper=pd.ArrowDtype)
    if "polars" in holder:  # whose ordered type is Enum
        grade = pl.col("grade").cast(pl.String).cast(pl.Enum(GRADES.categories.tolist()))
        polars = pl.from_pandas(frame).with_columns(grade)
        return {"polars": polars, "lazy polars": polars.lazy(), "dict of polars": polars.to_dict()}[holder]
    return HOLDERS[holder](frame)


@pytest.mark.parametrize("holder", [*HOLDERS, "parquet", "pandas on arrow"])
def test_every_type_of_column_is_read_alike_and_only_a_null_is_missing(holder, tmp_path):
    samples, expected = read(held(TYPED, holder, tmp_path)), np.column_stack([CODES, ROWS % 11])
    assert (samples.names, samples.kinds, samples.X.tolist()) == (list(TYPED), KINDS, expected.tolist())
    gappy = held(TYPED.mask(np.eye(60, 6, dtype=bool)), holder, tmp_path)
    with pytest.raises(UsageError, match="grade, region, site, stay, ill, visits are missing in 6 of 60 rows"):
        read(gappy)
    assert read(gappy, missing="drop").X.tolist() == expected[6:].tolist()


def test_settings_apply_to_typed_columns():
    assert read(TYPED, categorical="grade").kinds[0] == "categorical"
    assert len(read(TYPED, na=["mid", "NA"], missing="drop").X) == ((ROWS % 3 != 1) & (ROWS % 4 != 0)).sum()
    assert read(TYPED, environment="region").labels == ["", "EU", "NA", "null"]
    assert read(TYPED, environment="grade").labels == ["high", "low", "mid"]


def test_text_and_numbered_categories_in_parquet_are_read_as_in_a_frame(tmp_path):
    extra = {
        "who": [f"p{k}" for k in range(300)],
        "e": (CHAIN.a**2).astype(str),
        "site": pd.Categorical([7, 1, 4] * 100),
    }
    CHAIN.assign(**extra).to_parquet(tmp_path / "t.parquet")
    with pytest.raises(UsageError, match="who has text with 300 different values"):
        read(tmp_path / "t.parquet")
    assert read(tmp_path / "t.parquet", exclude="who").kinds == [*["continuous"] * 5, "categorical"]


def skeleton(graph):
    return {frozenset(row[:2]) for row in graph.rows()[1:]}


@pytest.mark.slow
def test_the_graphs_of_typed_files():
    frame = pd.read_parquet(TABLES / "ordered.parquet")
    of_codes = dagbench.discover(frame.assign(crop=frame.crop.cat.codes))
    assert dagbench.discover(TABLES / "ordered.parquet").rows() == of_codes.rows()
    most_likely = dagbench.discover(TABLES / "region_na.parquet", full_dag=True)
    assert [row[:2] for row in most_likely.rows()[1:]] == [["region", "price"]]
    assert skeleton(dagbench.discover(TABLES / "duration.parquet")) == {frozenset(["stay", "cost"])}
    pairs = [("w_rain", "f_soil"), ("w_sun", "f_soil"), ("f_soil", "f_crop")]
    assert skeleton(dagbench.discover(TABLES / "multiindex.parquet")) == set(map(frozenset, pairs))


def test_columns_may_be_chosen_by_a_header_of_several_rows():
    frame = pd.read_parquet(TABLES / "multiindex.parquet")
    assert read(frame, columns=frame.columns[1:3]).names == ["w_sun", "f_soil"]
    assert read(frame, exclude=["w_rain"]).names == ["w_sun", "f_soil", "f_crop"]


@pytest.mark.parametrize(
    ("data", "message"),
    [([[1, 2]], "not a list"), (CHAIN.a, "not a Series"), (NOISE[0], r"shape \(4,\)"), ({}, "0 rows")],
)
def test_what_is_no_table_is_named(data, message):
    with pytest.raises(UsageError, match=message):
        read(data)


def test_a_frame_from_a_program_keeps_its_names_and_kinds():
    samples = samples_of_frame(TYPED.assign(id=ROWS))
    assert (samples.names, samples.kinds) == ([*TYPED, "id"], [*KINDS, "continuous"])
    assert samples.X[:, :5].tolist() == CODES.tolist()
    with pytest.raises(UsageError, match="day has dates"):
        samples_of_frame(TYPED.assign(day=pd.date_range("2020-01-01", periods=60)))


@pytest.mark.slow
def test_the_api_takes_other_frames_and_the_types_of_numpy_and_pandas(tmp_path):
    plain = dagbench.discover(CHAIN, "pc", seed=3, columns=["a", "b", "c"], alpha=0.5, skip=[0, 1])
    settings = {"seed": np.int64(3), "columns": CHAIN.columns[:3], "alpha": np.float32(0.5), "skip": range(2)}
    found = dagbench.discover(pl.from_pandas(CHAIN), "pc", out=(tmp_path / "g.png", tmp_path / "g.csv"), **settings)
    assert found.rows() == plain.rows()
    assert (tmp_path / "g.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(UsageError, match="would overwrite the data"):
        dagbench.discover(tmp_path / "g.csv", out=str(tmp_path / "g.csv"))
    brief = {"rounds": np.int64(1), "min_rounds": 0, "steps": 2}
    assert dagbench.fit_diffusion(pa.Table.from_pandas(CHAIN), np.int64(3), **brief).sample(5).shape == (5, 4)


def test_a_column_without_an_index_goes_by_position():
    found = as_pandas({"a": pd.Series([10, 20, 30], index=[2, 0, 1]), "b": pl.Series([1, 2, 3])})
    assert found.to_numpy().tolist() == [[10, 1], [20, 2], [30, 3]]


@pytest.mark.parametrize("holder", ["frame", "pl.from_pandas(frame)", "dict(frame)"])
def test_a_generator_may_return_a_frame(tmp_path, holder):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/made.yaml").write_text("file: made.py\nfunction: make")
    (tmp_path / "made.py").write_text(f"""
import numpy as np, pandas as pd, polars as pl
def make():
    frame = pd.DataFrame({{"site": pd.Categorical(list("abcabc")), "wait": pd.to_timedelta([3, 1, 4, 1, 5, 9], "min")}})
    return {holder}, np.eye(2, k=1)
""")
    frame, truth = dagbench.simulate("made", config_dir=tmp_path)
    assert frame.to_dict("list") == {"site": [0, 1, 2, 0, 1, 2], "wait": [180, 60, 240, 60, 300, 540]}
    assert truth == dagbench.Graph(["site", "wait"], np.eye(2, k=1, dtype=bool))
