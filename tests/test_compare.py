"""Paired verdicts, against SciPy's and against chance."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from invented import fits, folder
from pasting import offers, refusal
from scipy import stats

import dagbench
from dagbench.records.record import Record
from dagbench.report.frame import frame_of
from dagbench.report.paired import critical_difference
from dagbench.report.statistics import holm

pytestmark = pytest.mark.usefixtures("cli")


def test_differences_intervals_and_p_values_are_scipys(cli):
    rng = np.random.default_rng(0)
    mine = rng.integers(20, 90, 12)
    rivals = {name: mine + rng.integers(-2, 3, 12) + lag for name, lag in [("a", 0), ("b", 2), ("c", 5)]}
    folder(fits("mine", mine), *(fits(name, scores) for name, scores in rivals.items()))
    assert cli("compare", "method=mine", "out=c.csv")[0] == 0
    found = pd.read_csv("c.csv", index_col="rival")
    for factor, (name, scores) in enumerate(rivals.items(), 1):  # from the largest p to the smallest
        test, gaps = stats.ttest_rel(mine, scores), mine - scores
        expected = [gaps.mean(), *test.confidence_interval(), factor * test.pvalue]
        assert found.loc[name, ["difference", "low", "high", "p"]].tolist() == pytest.approx(expected)
        assert found.loc[name, ["wins", "ties", "losses"]].tolist() == [sum(gaps < 0), sum(gaps == 0), sum(gaps > 0)]
    overview = dagbench.tables(view="shd_differences", order="mine")
    assert overview.c.item() == pytest.approx(-found.difference.c)


def test_holms_correction_and_nemenyis_difference_have_their_published_values():
    p, family = pd.Series([0.01, 0.04, np.nan, 0.03, 0.005, 0.02]), pd.Series([0, 0, 0, 0, 0, 1])
    np.testing.assert_allclose(holm(p, family), [0.03, 0.06, np.nan, 0.06, 0.02, 0.02])
    assert critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)  # Demšar's example


def test_a_win_follows_the_metrics_direction_and_only_shared_data_count():
    folder(fits("mine", [1, 1, 1, None], f1=0.9), fits("a", [1, 1, 1, 1], [1, 2, 3, 4], f1=0.5), fits("b", [1], [9]))
    found = dagbench.compare(method="mine", metric="f1").set_index("rival")
    assert found.loc["a", ["difference", "wins", "losses", "sets"]].tolist() == pytest.approx([0.1, 2, 1, 3])
    assert found.sets.b == 0
    assert "mine: 1 fit failed" in " ".join(found.attrs["notes"])


def test_seeds_on_the_same_samples_count_once():
    def interval(repeats):
        folder(*(fits(m, [k * gap] * repeats, instance=k) for m, gap in [("a", 1), ("b", 2)] for k in range(1, 7)))
        return dagbench.compare(method="a")[["low", "high", "p", "wins"]].iloc[0].tolist()

    assert interval(5) == pytest.approx(interval(1))
    folder(fits("a", [1, 2, 1, 2, 1], fixed=True), fits("b", [8, 9, 9, 8, 9], fixed=True))
    [only] = dagbench.compare(method="a").itertuples()
    assert (only.wins, np.isnan([only.low, only.p]).all()) == (1, True)


@pytest.mark.parametrize(("sets", "repeats", "seed_effect"), [(5, 0, 0), (10, 0, 0), (6, 5, 0), (6, 5, 20)])
@pytest.mark.slow
def test_equal_methods_differ_in_about_one_cell_in_twenty(sets, repeats, seed_effect):
    """On given sets, a method's noise on a set is shared by its seeds, and its noise with a seed by the sets."""
    rng, cells, records = np.random.default_rng(1), 200, []
    for nodes in range(2, cells + 2):
        hardness = rng.integers(5, 30, sets)
        for method in "ab":
            scores, by_seed = rng.poisson(hardness), seed_effect * rng.normal(size=repeats)
            if not repeats:
                records += fits(method, scores, nodes=nodes)
            for k, score in enumerate(scores if repeats else [], 1):
                records += fits(method, score + by_seed + rng.integers(2, size=repeats), nodes=nodes, instance=k)
    found = dagbench.compare(folder(records), method="a")
    assert len(found) == cells
    assert 0 < (found.p < 0.05).sum() <= stats.binom.ppf(0.99, cells, 0.05)


def test_mean_ranks_are_over_the_settings_that_the_methods_share(cli):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(8, 3, 10)) + np.array([10, 10, 15])[:, None]
    complete = [fits(m, scores[k, j], nodes=k + 2) for k in range(8) for j, m in enumerate("abc")]
    folder(*complete, fits("late", np.zeros(10), nodes=2))
    expected = stats.rankdata(scores.mean(2), axis=1).mean(0)
    assert dagbench.compare(method="a").attrs["ranks"] == pytest.approx(dict(zip("abc", expected)))
    output = cli("compare", "method=a", "out=ranks.svg")[1]
    assert "| c | 3.00 | yes |" in output
    assert "Not ranked, for want of scores on some of these settings: late" in output
    assert Path("ranks.svg").read_text().count("<svg") == 1
    [bar] = [line for line in dagbench.compare(method="a", diagram=True).axes[0].lines if line.get_linewidth() > 2]
    assert sorted(bar.get_xdata()) == pytest.approx(sorted(expected[:2]))


def test_noise_that_settings_share_through_their_seeds_is_no_verdict(cli):
    noise = np.array([[3, 9, 4, 8, 5], [6, 5, 7, 6, 6]])
    folder(*(fits(method, scores, nodes=nodes) for method, scores in zip("ab", noise) for nodes in range(2, 14)))
    assert "| a | 1.00 | no |\n| b | 2.00 | no |" in cli("compare", "method=a")[1]


def test_an_ablations_variants_are_rivals_and_an_unclear_one_is_asked_for(cli):
    folder(*(fits("a", [k, 2 * k], settings={"w": k}) for k in (2, 3)), fits("b", [1, 1]))
    [[first], _] = offers(refusal(cli("compare", "method=a")))
    assert "| a w=3 | -1.5 |" in cli("compare", first)[1]
    assert dagbench.compare(method="a", where={"method.w": 3}).difference.tolist() == [3.5]
    assert dagbench.compare(method=["b", "a"]).rival.tolist() == ["a w=2", "a w=3"]


@pytest.mark.slow
def test_seeds_whose_samples_have_one_hash_are_one_data_set():
    def sets(hashes_of_a, hashes_of_b):
        folder(fits("a", range(10), samples_hash=hashes_of_a), fits("b", range(5, 15), samples_hash=hashes_of_b))
        [only] = dagbench.compare(method="a").itertuples()
        assert dagbench.tables(view="leaderboard").attrs["notes"][0].count(f"run on: {only.sets} in") == 1
        return only.sets, only.wins, np.isnan(only.p)

    fresh, three = np.array(list("0123456789"), object), np.array(list("0120120120"), object)
    assert sets("same", "same") == sets("same", None) == (1, 1, True)  # an old record has no hash
    assert sets(three, three) == (3, 3, False)
    assert sets(fresh, fresh) == sets(fresh, None) == sets(None, None) == (10, 10, False)


def test_copies_of_one_data_set_are_one_unit():
    copies = [fits(m, [shd], name=name, fixed=True, samples_hash="x") for m, shd in zip("ab", (1, 5)) for name in "xyz"]
    assert dagbench.compare(folder(*copies), method="a", pool="data").sets.tolist() == [1]


def test_failing_on_the_hard_sets_wins_no_test_and_no_rank(cli):
    scores = {"quitter": [1, 2, 1, 2, 1, 2, None, None], "a": [5] * 8, "b": [9] * 8}
    folder(*(fits(name, shd, nodes=nodes) for name, shd in scores.items() for nodes in (10, 20)))
    found = dagbench.compare(method="a")
    assert found.p.isna().tolist() == (found.rival == "quitter").tolist()
    assert found.attrs["ranks"] == {"a": 1, "b": 2}
    assert "**" not in cli("compare", "method=quitter")[1]


def test_a_near_empty_graph_wins_no_test_and_no_rank_in_fdr():
    scores = {"sparse": (0.1, 0.0), "a": (0.8, 0.2), "b": (0.7, 0.5)}
    folder(*(fits(m, [1] * 8, nodes=nodes, tpr=tpr, fdr=fdr) for m, (tpr, fdr) in scores.items() for nodes in (10, 20)))
    found = dagbench.compare(method="sparse", metric="fdr")
    assert (found.p.isna().all(), found.attrs["ranks"]) == (True, {"a": 1, "b": 2})


@pytest.mark.slow
def test_a_generator_that_ignores_the_seed_is_one_data_set(cli):
    Path("data").mkdir()
    Path("data/still.yaml").write_text("file: still.py\nfunction: load")
    Path("still.py").write_text(
        "import numpy as np\n"
        "def load():\n"
        "    return np.random.default_rng(0).normal(size=(200, 4)).cumsum(1), np.eye(4, k=1)\n"
    )
    assert cli("run", "-m", "-cd", ".", "method=var_sort,empty", "data=still", "seed=0..9", "cores=1")[0] == 0
    [only] = dagbench.compare(method="var_sort").itertuples()
    assert (only.wins, only.sets, np.isnan(only.p)) == (1, 1, True)
    assert dagbench.tables(view="leaderboard").still.to_dict() == {"var_sort": 1, "empty": 0}


def test_one_methods_skips_do_not_hide_anothers_failures_from_the_ranks():
    skips = {"status": np.array(["ok", "skipped", "ok", "skipped"])}
    records = [
        [
            *fits("good", [1] * 4, nodes=nodes),
            *fits("hard", [1, None] * 2, nodes=nodes),
            *fits("picky", [1] * 4, nodes=nodes, **skips),
        ]
        for nodes in (4, 5)
    ]
    assert dagbench.compare(folder(*records), method="good", metric="f1").attrs["ranks"] == {"good": 1, "hard": 2}


def test_repeated_samples_are_one_unit_in_whatever_order_their_fits_ended():
    def two_sets(method, scale, seeds):
        hashes = np.array([f"{scale} {seed % 2}" for seed in seeds])
        return fits(method, [len(method)] * 4, seeds, scale=scale, samples_hash=hashes)

    orders = {"raw": [0, 1, 2, 3], "standardized": [3, 2, 1, 0]}
    records = [Record.from_stored(each) for m in ("a", "bb") for item in orders.items() for each in two_sets(m, *item)]
    assert frame_of(records).unit.nunique() == 2


def test_a_graph_without_arrows_does_not_win_in_order_errors(cli):
    folder(fits("arrows", [1] * 3, order_errors=2, kind="dag"), fits("lines", [1] * 3, order_errors=0, kind="cpdag"))
    board = cli("tables", "view=leaderboard", "metric=order_errors")[1]
    assert ("| 1 | arrows |" in board, "0.0 (undirected)" in board, "**0.0" in board) == (True, True, False)
    assert "TPR" not in board
