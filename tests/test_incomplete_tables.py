"""Tables with gaps, coded zeros and collinear columns, for methods with and without the tags for them."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from chain import CHAIN, NOISE, POOLED, read_for_any, stand_in
from helpers import cell, learn
from pasting import offers, refusal

from dagbench.data.samples import Samples, is_constant, standardize
from dagbench.errors import Declined, UsageError
from dagbench.records.store import Store
from dagbench.sweep.overrides import parse

ROWS = np.arange(300)
GAPPY = CHAIN.mask(np.random.default_rng(1000).random(CHAIN.shape) < 0.1)
PRESSURE = np.where(ROWS % 20 == 0, 0, (70 + 12 * NOISE[:, 3]).round())


def pasted(settings):
    return {key: override.value() for key, override in parse(settings).items()}


def test_gaps_are_ignored_in_means_levels_and_constants():
    X = np.array([[np.nan, 1, np.nan, 0], [1, 1, np.nan, 1], [3, np.nan, np.nan, np.nan]])
    assert is_constant(X).tolist() == [False, True, True, False]
    assert standardize(X)[:, 0] == pytest.approx([np.nan, -(0.5**0.5), 0.5**0.5], nan_ok=True)
    samples = replace(Samples.of(X), kinds=["categorical"] * 4)
    assert samples.unordered() == []
    assert replace(samples, X=np.where(np.isnan(X), -np.nan, X)).content_hash() == samples.content_hash()
    others = [replace(samples, group=np.arange(3)), replace(samples, time=np.arange(3))]
    assert len({each.content_hash() for each in [samples, *others]}) == 3


@pytest.mark.parametrize("change", [{"X": GAPPY.to_numpy()}, {"group": ROWS // 3}, {"time": ROWS}, {"collinear": True}])
def test_a_method_without_the_tag_declines(change):
    with pytest.raises(Declined):
        learn("pc", replace(Samples.of(CHAIN.to_numpy()), **change))


def test_every_row_with_a_value_is_kept_and_the_gaps_are_counted(capsys):
    frame = CHAIN.assign(lab=np.where(ROWS < 22, ROWS * 7 % 5, np.nan))
    frame.iloc[5] = np.nan
    samples = read_for_any(frame)
    assert np.array_equal(samples.X, frame.drop(5), equal_nan=True)
    assert samples.kinds[4] == "discrete"
    assert np.nanstd(samples.standardized().X, 0, ddof=1) == pytest.approx(1)
    assert re.search("283 of 1,500 cells are missing .*279 in lab.*1 row with no value", capsys.readouterr().err)
    assert len(read_for_any(GAPPY, missing="drop").X) == len(GAPPY.dropna())
    with pytest.raises(UsageError, match="give missing=drop"):
        read_for_any(GAPPY, missing="refuse")


def test_a_code_for_a_gap_costs_no_row():
    frame = CHAIN.assign(d=CHAIN.d.mask(ROWS < 3, -999))
    with pytest.raises(UsageError) as caught:
        read_for_any(frame)
    assert offers(str(caught.value))[0] == ["na=[-999]"]
    assert len(read_for_any(frame, na=[-999]).X) == 300


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (GAPPY.assign(k=np.where(ROWS % 2, 1, np.nan)), "constant: k"),
        (GAPPY.assign(k=2 * CHAIN.a), r"multiples of each other: k, a; give 'exclude=\[a\]'"),
        (pd.concat([GAPPY, GAPPY]), "rows repeat earlier ones"),
    ],
)
def test_faults_are_found_despite_gaps(frame, words):
    with pytest.raises(UsageError, match=words):
        read_for_any(frame)


def test_sparse_rows_and_columns_are_no_copies():
    rng = np.random.default_rng(1000)
    frame = pd.DataFrame({"a": NOISE[:, 0], "b": NOISE[:, 1], "c": NOISE[:, 2] > 0, "d": NOISE[:, 3] > 0}, dtype=float)
    frame = frame.mask(rng.random(frame.shape) < 0.5).assign(rare=np.where(ROWS < 2, ROWS, np.nan))
    assert read_for_any(frame).names == list(frame)


def test_collinear_columns_pass_and_copies_do_not():
    assert not read_for_any(CHAIN).collinear
    assert read_for_any(GAPPY.assign(total=CHAIN.a + CHAIN.d)).collinear
    assert read_for_any(CHAIN.join(pd.get_dummies(POOLED.arm))).collinear
    with pytest.raises(UsageError, match="copies"):
        read_for_any(CHAIN.assign(twice=2 * CHAIN.a))


@pytest.mark.parametrize(("missing", "words"), [("auto", "not missing completely"), ("drop", "create or turn edges")])
def test_gaps_that_depend_on_a_column_are_named(capsys, missing, words):
    read_for_any(CHAIN.assign(a=CHAIN.a.mask(CHAIN.c > 0)), missing=missing)
    assert re.search(f"the gaps in a depend on c, so .*{words}", capsys.readouterr().err)
    read_for_any(POOLED.assign(d=CHAIN.d.mask((POOLED.arm == "ctrl") & (ROWS % 2 == 0))), missing=missing)
    assert "the gaps in d depend on arm" in capsys.readouterr().err


def test_gaps_at_random_get_no_note(capsys):
    for seed in range(1000, 1010):
        rng = np.random.default_rng(seed)
        X = np.column_stack([rng.lognormal(0, 2, (300, 20)), rng.random((300, 20)) < 0.05])
        read_for_any(np.where(rng.random(X.shape) < rng.uniform(0, 0.4, 40), np.nan, X), accept=["extremes"])
    assert "depend" not in capsys.readouterr().err


@pytest.mark.parametrize(("more", "advice"), [({}, "na=[0]"), ({"ill": ROWS % 2}, "na=[[pressure,0]]")])
def test_zeros_far_from_the_rest_are_named_and_the_advice_spares_real_zeros(capsys, more, advice):
    frame = CHAIN[["a", "b"]].assign(pressure=PRESSURE, **more)
    assert np.array_equal(read_for_any(frame).X, frame)
    assert offers(capsys.readouterr().err) == [[advice]]
    assert np.isnan(read_for_any(frame, **pasted([advice])).X).sum(0).tolist() == [0, 0, 15, 0][: frame.shape[1]]


def test_real_zeros_get_no_note(capsys):
    rng, occurs = np.random.default_rng(1000), ROWS % 3 > 0
    columns = {
        "cost": rng.lognormal(0, 0.7, 300) * occurs,
        "count": rng.negative_binomial(1, 0.1, 300),
        "rain": rng.exponential(5, 300).round(1) * occurs,
        "dose": rng.choice([0, 50, 100, 200], 300),
        "dummy": occurs * 1,
    }
    read_for_any(pd.DataFrame(columns))
    assert capsys.readouterr().err == ""


def test_the_default_for_gaps_keeps_the_identity_of_stored_fits(cli):
    Path("t.csv").write_text("a,b\n")
    default, refusing = (
        cell("data=file", "data.path=t.csv", "data.truth=t.csv", *x) for x in ([], ["data.missing=refuse"])
    )
    assert default.key == refusing.key
    assert default.data.settings["missing"] == "refuse"
    assert not {"group", "time", "dayfirst"} & default.data.settings.keys()


@pytest.mark.slow
def test_only_a_method_with_the_tag_is_given_gaps(cli):
    GAPPY.to_csv("t.csv", index=False)
    Path("truth.csv").write_text("source,target\na,b\nb,c")
    assert f"{GAPPY.isna().sum(axis=None)} gaps" in cli("discover", "t.csv", *stand_in(), "bootstrap=2", "cores=1")[2]
    assert offers(refusal(cli("discover", "t.csv", *stand_in(tags=""))))[0] == ["missing=drop"]
    run = ["run", "data=file", "data.path=t.csv", "data.truth=truth.csv", "seed=0", "cores=1"]
    assert offers(refusal(cli(*run, "method=pc")))[0] == ["data.missing=drop"]
    assert offers(refusal(cli(*run, *stand_in(), "data.missing=refuse")))[0] == ["data.missing=drop"]
    assert cli(*run, *stand_in())[0] == 0
    [record] = Store("results/runs").records()
    assert (record.status, record.samples) == ("ok", 300)
