"""Tables that invite a confident mistake: the default method is right on them, or says that it is not sure."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes

import dagbench
from dagbench.files.graph_input import read_graph
from dagbench.graphs.dag import cpdag

TABLES = Path(__file__).with_name("fixtures") / "mistakes"
pytestmark = pytest.mark.slow


def table(name):
    return pd.read_csv(TABLES / f"{name}.csv")


def arrows(graph):
    return {(graph.names[i], graph.names[j]) for i, j in np.argwhere(graph.directed)}


def joined(graph):
    return {frozenset((graph.names[i], graph.names[j])) for i, j in np.argwhere(graph.adjacency)}


def pairs(*edges):
    return {frozenset(edge.split()) for edge in edges}


@pytest.mark.parametrize(
    ("name", "edges"), [("sorted", ["breed height"]), ("factorial", ["nitrogen crop", "water crop"])]
)
def test_sorted_rows_give_what_shuffled_ones_do(name, edges):
    found, shuffled = (dagbench.discover(rows) for rows in (table(name), table(name).sample(frac=1, random_state=0)))
    assert joined(found) == pairs(*edges)
    assert found.probability == pytest.approx(shuffled.probability, abs=1e-4)


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("settings", [{"exclude": ["patient"]}, {"group": "patient"}])
def test_a_patients_constant_traits_are_not_joined(shuffled, settings):
    visits = table("patients").assign(patient=np.arange(600) // 10)
    assert not joined(dagbench.discover(visits.sample(frac=1, random_state=0) if shuffled else visits, **settings))


def test_a_level_that_a_site_gives_all_columns_is_no_edge_and_an_effect_within_sites_is():
    rng, site = np.random.default_rng(1000), np.arange(800) % 20
    a, b, c = rng.standard_normal((3, 800)) + 1.5 * rng.standard_normal((3, 20))[:, site]
    frame = pd.DataFrame({"a": a, "b": b, "c": c + a, "site": site})
    assert joined(dagbench.discover(frame, group="site")) == pairs("a c")


@pytest.mark.parametrize("settings", [{"exclude": ["day"]}, {"time": "day"}])
@pytest.mark.parametrize("shared", ["season", "trend"])
def test_a_shared_season_or_trend_is_named_and_gives_no_sure_edge(shared, settings, capsys):
    trend = pd.DataFrame(np.random.default_rng(1000).standard_normal((480, 4)) + np.linspace(0, 4, 480)[:, None])
    frame = table("seasons") if shared == "season" else trend.add_prefix("x")
    found = dagbench.discover(frame.assign(day=np.arange(480)), **settings)
    assert (found.probability + found.probability.T).max() < 0.9
    assert "Successive rows are correlated" in capsys.readouterr().err


def test_without_a_time_an_effect_of_the_previous_row_is_no_edge():
    x, noise = np.random.default_rng(1000).standard_normal((2, 1000))
    y = pd.Series(np.roll(x, 1) + noise / 2).ewm(alpha=0.4).mean()
    assert not joined(dagbench.discover(pd.DataFrame({"x": x, "y": y})))


EFFECTS = {
    "capped": lambda rng, x: np.minimum(1, x + rng.standard_normal(len(x))),
    "counted": lambda rng, x: rng.poisson(np.exp(0.7 * x)),
    "hurdle": lambda rng, x: (rng.logistic(size=len(x)) < x) * np.exp(x / 2 + rng.standard_normal(len(x)) / 2),
}


@pytest.mark.parametrize("effect", EFFECTS)
def test_a_capped_counted_or_zero_inflated_effect_is_not_taken_for_the_cause(effect):
    for seed in range(1000, 1010):
        x = (rng := np.random.default_rng(seed)).standard_normal(1000)
        found = dagbench.discover(pd.DataFrame({"x": x, "y": EFFECTS[effect](rng, x)}))
        assert joined(found) and ("y", "x") not in arrows(found)


def derived(kind):
    """A table, and those of its columns that are functions of one another."""
    a, b, c = np.random.default_rng(1000).lognormal(0, 0.3, (3, 600))
    frames = {
        "total": pd.DataFrame({"a": a, "b": b, "c": c, "total": a + b + c}),
        "ratio": pd.DataFrame({"a": a, "b": b, "ratio": (a / b).round(3)}),
        "shares": pd.DataFrame({"a": a, "b": b, "c": c}).apply(lambda row: (100 * row / row.sum()).round(1), axis=1),
        "one-hot": pd.get_dummies(np.argmax([a, b, c], axis=0), prefix="is", dtype=int),
        "bmi": table("bmi").drop(columns="bp"),
    }
    return frames[kind].assign(other=np.random.default_rng(1001).standard_normal(len(frames[kind]))), list(frames[kind])


@pytest.mark.parametrize("kind", ["total", "ratio", "shares", "one-hot", "bmi"])
def test_columns_that_are_functions_of_one_another_are_named_and_get_no_arrows(kind, capsys):
    frame, related = derived(kind)
    assert not arrows(dagbench.discover(frame))
    assert f"no direction is given, among ({', '.join(sorted(related))})" in capsys.readouterr().err


def test_names_do_not_change_the_probabilities():
    first, second = (dagbench.discover(table(name)) for name in ("quintiles", "quintiles_renamed"))
    assert np.array_equal(first.probability, second.probability)


def test_a_nearly_empty_column_costs_no_rows(capsys):
    found = dagbench.discover(TABLES / "mostly_missing.csv")
    assert joined(found) == pairs("rain soil", "sun soil", "soil crop")
    assert arrows(found) <= {("rain", "soil"), ("sun", "soil"), ("soil", "crop")}
    assert "read 300 rows" in capsys.readouterr().err


@pytest.mark.parametrize("missing", ["drop", "auto"])
def test_gaps_that_depend_on_an_effect_give_no_wrong_arrow(missing):
    assert arrows(dagbench.discover(TABLES / "mar.csv", missing=missing)) <= {("a", "c"), ("b", "c")}


def test_linear_gaussian_data_get_no_arrow_that_their_class_lacks():
    found = dagbench.discover(table("clean9"))
    truth = read_graph(TABLES / "clean9_truth.csv").over(found.names).adjacency
    assert not (found.directed & ~cpdag(truth)).any()


def test_a_pair_on_which_two_seeds_disagree_is_sure_in_neither():
    first, second = (dagbench.discover(table("likert"), seed=seed) for seed in (0, 1))
    differs = first.marks != second.marks
    assert not (np.minimum(first.probability, second.probability) < 0.5)[
        differs & (np.maximum(first.probability, second.probability) >= 0.9)
    ].any()


def test_no_arrow_points_into_sex_or_age(capsys):
    found = dagbench.discover(load_diabetes(as_frame=True, scaled=False).frame)
    assert not {target for _, target in arrows(found)} & {"sex", "age"}
    assert "forbid=" in capsys.readouterr().err
