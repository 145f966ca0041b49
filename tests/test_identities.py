"""Which settings make another fit, and which command lines plan what."""

import pytest
from helpers import CONFIGS, cell, write_method

from dagbench.errors import UsageError
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import method_spec, plan

LOOKALIKES = ["1", "1.0", "true", "'1'", "[1]", "[1.0]", "{a:1}", "{a:1.0}", "{a:[true]}", "{a:[1]}"]


@pytest.fixture
def mine(tmp_path):
    """Plans a sweep of a function that has the setting k, with these further lines in its YAML."""

    def cells(*overrides, settings="k: 1"):
        write_method(tmp_path, "mine", "def fit(X, k): pass", settings)
        return plan(Configs(tmp_path), ["method=mine", *overrides], multirun=True).cells

    return cells


def test_values_that_python_calls_equal_are_different_settings_of_a_users_function(mine):
    cells = mine(f"method.k={','.join(LOOKALIKES)}")
    assert len({each.key for each in cells}) == len(LOOKALIKES)
    assert [str(each.method.changes.get("k")) for each in cells[:4]] == ["None", "1.0", "True", "'1'"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second"),
    [("k: 1", "k: 1.0"), ("k: {1: a}", "k: {'1': a}"), ("k: 0\nneutral: {k: 0}", "k: false\nneutral: {k: 0}")],
)
def test_such_an_edit_of_the_yaml_is_another_version(mine, first, second):
    [before], [after] = mine(settings=first), mine(settings=second)
    assert before.key != after.key
    assert before.method.preset != after.method.preset


def test_a_search_tries_both_1_and_1_point_0(mine):
    [tuned] = mine("tune=bic", settings="k: 1\nspace: {k: [1, 1.0, true]}")
    assert sorted(map(repr, tuned.method.trials)) == ["{'k': 1.0}", "{'k': True}", "{}"]


def test_a_library_is_told_apart_too_and_dagbenchs_own_classes_are_not():
    golem = [cell("method=gcastle_golem", *overrides).key for overrides in ([], ["method.lambda_2=5.0"])]
    assert golem[0] == golem[1] != cell("method=gcastle_golem", "method.lambda_2=5").key
    assert len({cell("method=gcastle_golem", f"+method.extra={value}").key for value in ("1", "1.0", "true")}) == 3
    assert cell("method=notears", "method.c_start=1").key == cell("method=notears").key


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sweep", "values"),
    [
        ("range(0.1,0.4,0.1)", [0.1, 0.2, 0.3]),
        ("range(0.7,0.4,-0.1)", [0.7, 0.6, 0.5]),
        ("range(1e-3,4e-3,1e-3)", [0.001, 0.002, 0.003]),
        ("range(0,0.9,0.3)", [0.0, 0.3, 0.6]),
        ("range(1,4)", [1, 2, 3]),
    ],
)
def test_a_range_has_the_decimals_that_were_typed_and_leaves_out_its_end(mine, sweep, values):
    assert repr([each.method.config["k"] for each in mine(f"method.k={sweep}")]) == repr(values)


def test_a_range_that_never_ends_is_refused(mine):
    with pytest.raises(UsageError, match="step"):
        mine("method.k=range(1,4,0)")


@pytest.mark.parametrize("overrides", [["method=diffusion_paper,pc,empty"], ["experiment=tuned", "method=pc,empty"]])
def test_a_search_that_would_leave_a_method_untuned_is_refused(overrides):
    with pytest.raises(UsageError, match="so pc, empty would go untuned"):
        plan(CONFIGS, [*overrides, "tune=bic"], multirun=True)


def test_one_method_is_configured_as_in_a_sweep():
    overrides = ["method=diffusion_paper", "method.l1=0.5", "prune=0.3", "tune=bic", "tune.trials=3"]
    alone, planned = method_spec(CONFIGS, overrides), cell(*overrides).method
    assert (alone.settings, alone.changes, len(alone.trials)) == (planned.settings, planned.changes, 3)
    for override, message in [("method.alhpa=1", "method.alpha"), ("method.alpha=1,2", "several"), ("seed=1", "seed")]:
        with pytest.raises(UsageError, match=message):
            method_spec(CONFIGS, ["method=pc", override])
