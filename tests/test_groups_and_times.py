"""`group=` and `time=`: reading them, the advice to give them, and halves that keep groups whole."""

import numpy as np
import pandas as pd
import pytest
from chain import CHAIN, POOLED, read_for_any
from helpers import spec
from pasting import offers, refusal

from dagbench.discovery.resampling import Resamples
from dagbench.errors import UsageError

ROWS = np.arange(300)
DAYS = pd.date_range("2023-12-20", periods=150).repeat(2)  # with ties


def message(frame, **settings):
    with pytest.raises(UsageError) as caught:
        read_for_any(frame, **settings)
    return str(caught.value)


@pytest.mark.parametrize("labels", [ROWS // 10, ROWS // 10 + 10**18, [f"P{k // 10:02}" for k in ROWS]])
def test_a_group_has_any_labels_and_combines_with_time_and_environment(labels):
    samples = read_for_any(POOLED.assign(who=labels, day=DAYS), group="who", time="day", environment="arm")
    assert (samples.names, len(samples.targets)) == (list("abcd"), 3)
    assert np.array_equal(samples.group, ROWS // 10)
    assert np.array_equal(samples.time, ROWS // 2 * 86400)


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%d-%b-%Y", "%B %d, %Y", "%Y%m%d", "%a %d/%m/%Y", "%FT%TZ"],
)
def test_dates_are_read_as_people_save_them(tmp_path, form):
    CHAIN.assign(day=DAYS.strftime(form))[::-1].to_csv(tmp_path / "t.csv", index=False, sep=";", decimal=",")
    time = read_for_any(tmp_path / "t.csv", time="day").time
    assert np.array_equal(np.unique(time, return_inverse=True)[1], ROWS[::-1] // 2)


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2024-01-01 09:00", periods=300, freq="min").strftime("%I:%M %p"),
        pd.date_range("2024-03-30", periods=300, freq="h", tz="Europe/Berlin"),
        pd.period_range("2000-01", periods=300, freq="M"),
        pd.period_range("1950Q1", periods=300, freq="Q"),
        pd.to_timedelta(ROWS, "h"),
        ROWS / 7,
    ],
)
def test_times_of_other_types_keep_their_order(times):
    assert (np.diff(read_for_any(CHAIN.assign(t=times), time="t").time) > 0).all()


def test_the_index_of_a_frame_can_label_its_rows():
    frame = CHAIN.assign(who=ROWS // 10, day=DAYS)
    expected = read_for_any(frame, group="who", time="day").content_hash()
    for index in ("day", ["who", "day"]):
        assert read_for_any(frame.set_index(index), group="who", time="day").content_hash() == expected


def test_the_order_of_day_and_month_is_never_guessed():
    frame = CHAIN.assign(day=np.array(["01/02/2024", "02/01/2024"])[ROWS % 2])
    assert offers(message(frame, time="day")) == [["dayfirst=true"], ["dayfirst=false"]]
    assert read_for_any(frame, time="day", dayfirst=True).time[:2].tolist() == [30 * 86400, 0]
    assert read_for_any(frame, time="day", dayfirst=False).time[:2].tolist() == [0, 30 * 86400]
    frame.loc[[5, 7], "day"] = ["13/01/2024", "01/13/2024"]
    assert "position 7 has '01/13/2024'" in message(frame, time="day")


@pytest.mark.parametrize("cells", [DAYS.astype(str), (ROWS / 4).astype(str)])
def test_an_unreadable_time_is_named(cells):
    assert "'soon' at position 4" in message(CHAIN.assign(day=np.where(ROWS == 4, "soon", cells)), time="day")


@pytest.mark.parametrize("key", ["environment", "group", "time"])
def test_a_row_without_its_label_is_named(key):
    frame = CHAIN.assign(label=np.where(ROWS == 7, np.nan, ROWS % 3), a=CHAIN.a.mask(ROWS < 5))
    said = message(frame, **{key: "label"})
    assert said == f"each row needs its {key}, but label is missing at position 7; give 'skip=[7]'"
    assert len(read_for_any(frame, skip=[7], **{key: "label"}).X) == 299
    assert len(read_for_any(frame, missing="drop", **{key: "label"}).X) == 294


@pytest.mark.parametrize(
    ("column", "advice"),
    [
        ({"plot_id": ROWS // 10}, [["group=plot_id"], ["exclude=[plot_id]"]]),
        ({"who": [f"P{k // 10}" for k in ROWS]}, [["group=who"], ["exclude=[who]"]]),
        ({"day": DAYS}, [["exclude=[day]"], ["time=day"]]),
        ({"step": ROWS}, [["exclude=[step]"], ["time=step"]]),
        ({"timestamp": ROWS**1.5}, [["exclude=[timestamp]"], ["time=timestamp"]]),
    ],
)
def test_an_identifier_that_repeats_is_a_group_and_a_date_may_be_the_time(column, advice):
    assert offers(message(CHAIN.assign(**column)))[:2] == advice


def test_rows_of_one_group_or_of_different_times_may_be_equal():
    frame = CHAIN[:30].loc[ROWS // 10].assign(label=ROWS // 10 * 7)
    assert len(read_for_any(frame, group="label").X) == 300
    assert len(read_for_any(frame.assign(label=ROWS), time="label", repeats="drop").X) == 300


def test_a_method_without_the_tags_refuses_with_advice_that_works(discover):
    CHAIN.assign(id=ROWS // 10, day=DAYS).to_csv("t.csv", index=False)
    settings = ["method=pc", "group=id", "time=day"]
    advice = offers(refusal(discover(*settings, file="t.csv")))[-1]
    assert discover(*settings, *advice, file="t.csv")[:2] == discover("method=pc")[:2]
    assert "group=" not in refusal(discover("method=pc", file="t.csv"))


@pytest.mark.parametrize("environment", [None, "who"])
def test_halves_keep_groups_whole(environment):
    samples = read_for_any(CHAIN.assign(who=ROWS % 30, day=ROWS), group="who", time="day", environment=environment)
    halves = [Resamples(spec("pc"), samples, 0, [], None).drawn(k)[0] for k in (0, 1)]
    assert sorted(np.concatenate([half.time for half in halves])) == ROWS.tolist()
    for half in halves:
        assert np.bincount(half.group).tolist() == [10] * 15
        assert set(half.environment) == set(range(len(half.targets)))
