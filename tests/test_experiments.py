"""What each experiment file plans, and what it may not hold."""

from collections import Counter

import pytest
from helpers import CONFIGS

from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan

SIMULATED = {"linear_gauss", "linear_gumbel", "nonlinear_gauss", "nonlinear_gumbel"}


def cells_of(name):
    return plan(CONFIGS, [f"experiment={name}"]).cells


def test_the_papers_experiment_is_fifteen_methods_on_its_ten_settings():
    cells = cells_of("paper")
    settings = Counter((c.data.name, c.data.config.get("nodes"), len(c.replicates), c.scale) for c in cells)
    expected = [(data, nodes, 10, "raw") for data in SIMULATED for nodes in (10, 50)]
    assert settings == dict.fromkeys([*expected, ("sachs", None, 5, "raw"), ("syntren", None, 5, "raw")], 15)
    assert not any(cell.method.changes or cell.data.changes for cell in cells)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "fits", "axis", "values"),
    [
        ("ablation", 2 * 4 * 2 * 10, lambda c: c.method.config["denoisers"], {"tied", "gaussian"}),
        ("development", 2 * (8 + 5 + 11 + 3 + 2 + 4 + 2 + 50), lambda c: c.data.config.get("pair", 1) % 2, {1}),
        ("reporting", 2 * (3 + 5 + 2 + 4 + 4 + 49), lambda c: c.data.config.get("pair", 0) % 2, {0}),
        (
            "gran_dag",
            5 * 5 + 5 * 2 * 5,
            lambda c: (c.data.name, c.data.config.get("degree")),
            {("gp", 8), ("sachs", None)},
        ),
        (
            "interventions",
            4 * 2 * 7 * 10 + 8 * 5 + 5 * 2,
            lambda c: tuple(map(c.data.config.get, ("interventions", "intervention_kind"))),
            {(0, "hard"), (None, None), *((k, kind) for k in (2, 5, 10) for kind in ("hard", "soft"))},
        ),
        ("leaderboard", 19 * (80 + 16 * 5 + 4 * 5 + 4), lambda c: c.data.changes.get("station"), {None, 4, 5}),
        (
            "measured",
            7 * 8 + 5 * 6 + 6 * 3 * 5 + 3 * 8 * 5,
            lambda c: c.data.name,
            {"sachs", "chamber", "causal_assembly", "bnlearn"},
        ),
        ("pruning", 7 * 2 * 2 * 10 + 5 * 2 * 2 * 5 + 6 * 10, lambda c: c.method.config["prune"], {"significance", 0.3}),
        ("quick", 16 * (4 * 2 + 1), lambda c: c.data.config.get("samples"), {200, None}),
        ("rivals", 3 * 90 + 80, lambda c: c.method.config.get("variances"), {"auto", "free", None}),
        ("robustness", 880 + 220 + 60 + 60 + 20 + 200 + 100 + 30, lambda c: c.scale, {"raw", "standardized", "iscm"}),
        ("sample_size", 4 * 4 * 5 * 10, lambda c: c.data.config["samples"], {100, 200, 500, 1000, 2000}),
        ("standardized", (15 + 13) * 4 * 10, lambda c: c.scale, {"standardized"}),
        ("syntren", 16 * 10, lambda c: tuple(r.instance for r in c.replicates), {tuple(range(1, 11))}),
        ("tuned", 4 * 10 + 2 * 5, lambda c: len(c.method.trials), {6}),
        (
            "violations",
            8 * 2 * 17 * 10 + 3 * 9 * 5,
            lambda c: c.data.changes.get("violation"),
            {None, *CONFIGS.names("violation")} - {"missing"},  # which these methods decline
        ),
    ],
)
def test_an_experiment_plans_what_it_says(name, fits, axis, values):
    cells = cells_of(name)
    assert sum(len(cell.replicates) for cell in cells) == fits
    assert set(map(axis, cells)) == values


def write(tmp_path, text, first_line="# @package _global_"):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/mine.yaml").write_text(f"{first_line}\n{text}")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grids: [{method: pc, data.node: 50}]", "Did you mean data.nodes?"),
        ("grids: [{method: pc, method.alhpa: 3}]", "Did you mean method.alpha?"),
        ("grids: [{method: pc}, {method: cam, method.alpha: 0.1}]", "unknown setting 'method.alpha'"),
        ("grids: [{method: pc, seeds: 3}]", "Did you mean seed?"),
        ("grids: [{method: pc, prune: 0.3}]", "edge weights"),
        ("grids: [{method: pc, timeout: 5}]", "outside `grids:`"),
        ("grids: [pc]", "is a list"),
        ("grid: [{method: pc}]", "Did you mean grids?"),
        ("data.node: 50", "`data.node` belongs"),
        ("data: {node: 50}", "data.node"),
        ("method: {alhpa: 3}", "method.alhpa"),
        ("method: pc", "under `grids:`"),
        ("hydra: {sweeper: {params: {data.node: 50}}}", "Did you mean data.nodes?"),
    ],
)
def test_nothing_in_an_experiment_is_ignored(cli, tmp_path, text, message):
    write(tmp_path, text)
    code, _, errors = cli("run", "-cd", ".", "experiment=mine")
    assert (code, message in errors) == (2, True), errors
    assert not (tmp_path / "results").exists()


def test_an_experiment_without_its_header_is_refused(cli, tmp_path):
    write(tmp_path, "grids: [{method: pc}]", first_line="")
    assert "@package" in cli("run", "-cd", ".", "experiment=mine")[2]


def test_the_command_line_may_replace_the_choice_that_a_grids_setting_was_for():
    cells = plan(CONFIGS, ["experiment=ablation", "method=pc", "data=sachs"]).cells
    assert [(cell.method.name, cell.data.name) for cell in cells] == [("pc", "sachs")]


def test_what_an_experiment_sets_outside_its_grids_is_in_the_label(tmp_path):
    write(tmp_path, "data: {degree: 3}")
    assert plan(Configs(tmp_path), ["experiment=mine"]).cells[0].data.changes == {"degree": 3}
