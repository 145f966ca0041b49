"""The leaderboard, and who is ranked on it."""

import pytest
from invented import fits, folder

import dagbench

pytestmark = pytest.mark.usefixtures("cli")


def test_the_leaderboard_ranks_only_on_the_same_data(cli, table):
    def entrant(name, clean, measured, seeds=5, **more):
        simulated = {"_target_": "Simulator"}
        records = fits(name, [1] * seeds, data=simulated, changes={"method": {}, "data": {}}, f1=clean, **more)
        return records + (
            fits(name, [measured and 1], name="sachs", fixed=True, f1=measured, **more) if measured != 0 else []
        )

    easy = fits("c", [1], nodes=20, data={"_target_": "Simulator"}, changes={"method": {}, "data": {}}, f1=1.0)
    field = entrant("a", 0.9, 0.1), entrant("b", 0.6, 0.5), entrant("c", 0.7, 0), entrant("d", 0.8, None)
    folder(*field, entrant("e", 1.0, 0.4, seeds=2), entrant("f", 0.2, 0.2, tags=["control"]), easy)
    rows, notes = table("view=leaderboard")
    assert [[cell.strip("*") for cell in row[:5]] for row in rows] == [
        ["Rank", "Method", "Clean", "Measured", "Mean"],
        ["1", "b", "0.60 (4)", "0.50 (1)", "0.55"],
        ["2", "a", "0.90 (1)", "0.10 (4)", "0.50"],
        ["3", "d", "0.80 (2)", "0.00 (5; 1 failed)", "0.40"],
        ["4", "f (control)", "0.20 (5)", "0.20 (3)", "0.20"],
        ["", "e", "2 of 5 sets", "0.40 (2)", ""],
        ["", "c", "0.70 (3)", "not run", ""],
    ]
    for part in ("counts as 0 in F1", "no fits for Standardised", "Left out: 1 fit on other data"):
        assert part in notes


@pytest.mark.parametrize("status", ["error", "timeout", "killed"])
@pytest.mark.slow
def test_failing_never_helps_on_the_leaderboard(table, status):
    def failing(name, scores):
        return [r | {"status": status} if r["status"] == "error" else r for r in fits(name, scores, f1=1.0)]

    folder(fits("good", [4] * 4, f1=0.6), failing("never", [None] * 4), failing("half", [0, 0, None, None]))
    assert [row[:3] for row in table("view=leaderboard")[0][1:]] == [
        ["1", "good", "**0.60 (1)**"],
        ["2", "half", "0.50 (2; 2 failed)"],
        ["3", "never", "0.00 (3; 4 failed)"],
    ]
    for metric in ("shd", "sid", "fdr", "order_errors", "p_chance", "seconds"):
        ranks = dagbench.tables(view="leaderboard", metric=metric)["rank"]
        assert ranks.dropna().to_dict() == {"good": 1}
    assert dagbench.tables(metric="f1").iloc[0, :3].to_dict() == {"good": 0.6, "half": 0.5, "never": 0}


def test_a_method_that_declines_a_data_set_is_not_ranked(table):
    *easy, hard = fits("choosy", [0, 0, None], f1=1.0)
    folder(fits("good", [4] * 3), easy, [hard | {"status": "skipped", "error": None, "reason": "too hard"}])
    rows, notes = table("view=leaderboard")
    assert (rows[2][:3], "1 fit skipped, as too hard" in notes) == (["", "choosy", "2 of 3 sets"], True)


@pytest.mark.parametrize("metric", ["fdr", "order_errors"])
def test_a_near_empty_graph_is_not_ranked_where_it_would_win(metric):
    scores = {"empty": (0, 0), "sparse": (0.1, 0), "good": (0.8, 0.1), "poor": (0.7, 0.5)}
    folder(*(fits(name, [1] * 3, tpr=tpr, **{metric: x}) for name, (tpr, x) in scores.items()))
    assert dagbench.tables(view="leaderboard", metric=metric)["rank"].dropna().to_dict() == {
        "good": 1,
        "poor": 2,
    }


def test_a_users_data_have_a_column_on_the_leaderboard(table):
    simulated = {"data": {"_target_": "Simulator"}, "changes": {"method": {}, "data": {}}}
    folder(*(fits(name, [1, 1], **simulated) for name in "abc"), fits("a", [1, 1], name="mine", f1=0.9))
    rows, notes = table("view=leaderboard")
    assert (rows[0][2:4], rows[1][3], "Left out" in notes) == (["Clean", "mine"], "0.90 (1)", False)


def test_each_block_of_a_wide_leaderboard_names_its_methods(cli):
    folder(*(fits(method, [1, 2], name=f"source_{k}") for method in ("first", "second") for k in range(20)))
    board = cli("tables", "view=leaderboard", "format=text")[1]
    assert board.count("Rank") == board.count(" second ") > 1
