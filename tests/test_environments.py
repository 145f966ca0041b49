"""Environments and their targets in a table."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from chain import CHAIN, POOLED, read
from helpers import CONFIGS, spec
from pasting import offers, refusal

import dagbench
from dagbench.data.samples import Samples
from dagbench.discovery.resampling import Resamples
from dagbench.errors import UsageError
from dagbench.sweep.planning import plan


def test_environments_follow_their_rows(capsys):
    frame = POOLED.copy()
    frame.loc[0, "a"], frame.loc[1, "arm"] = np.nan, None
    with pytest.raises(UsageError, match="a, arm are missing in 2 of 300 rows"):
        read(frame, environment="arm")
    samples = read(
        frame, environment="arm", missing="drop", columns=["c", "a"], targets={10.0: "a", "CTRL": [], "drug": None}
    )
    assert (samples.names, samples.labels, samples.targets) == (["c", "a"], ["10", "ctrl", "drug"], [[1], [], None])
    assert [samples.labels[k] for k in samples.environment] == list(frame.arm[2:])
    assert read(POOLED, environment="arm", exclude="a", targets={"drug": ["a*"], "10": "a"}).targets == [None] * 3
    assert "environment drug count as unknown, as the graph lacks a" in capsys.readouterr().err


def test_a_label_that_occurs_once_is_named(discover):
    POOLED.assign(arm=POOLED.arm.mask(POOLED.index == 6, "crtl")).to_csv("typo.csv", index=False)
    message = refusal(discover("environment=arm", file="typo.csv"))
    assert "'crtl' has only one row, at line 8" in message
    assert discover("environment=arm", "method=pc", *offers(message)[0], file="typo.csv")[0] == 0


@pytest.mark.slow
def test_exported_environments_read_back(cli):
    settings = {"nodes": 4, "samples": 50, "interventions": 2}
    cli("export", "data=linear_gauss", *(f"data.{key}={value}" for key, value in settings.items()), "seed=0", "out=e")
    cell = plan(CONFIGS, ["data=linear_gauss", *(f"data.{key}={value}" for key, value in settings.items())]).cells[0]
    made = cell.dataset(cell.replicates[0]).samples
    frame, _ = dagbench.simulate("linear_gauss", **settings)
    for table, targets in (("e/0/data.csv", "e/0/targets.csv"), (frame, frame.attrs["targets"])):
        samples = read(table, environment="environment", targets=targets)
        assert (samples.targets, samples.environment.tolist()) == (made.targets, made.environment.tolist())


@pytest.mark.slow
def test_a_method_that_cannot_use_environments_says_which_rows_it_gets(discover):
    POOLED.replace({"ctrl": "no drug (1)"}).to_csv("t.csv", index=False)
    command = ["method=pc", "environment=arm", "targets={10:[b],drug:[a]}"]
    note = discover(*command, file="t.csv")[2]
    assert "only the 100 rows of environment no drug (1). None is known to be observational" in note
    code, edges, note = discover(*command, *offers(note)[0], file="t.csv")
    assert "only the 100 observational rows" in note
    assert "drug (100 rows, acted on a)" in note
    CHAIN[::3].to_csv("alone.csv", index=False)
    assert (code, edges) == discover("method=pc", file="alone.csv")[:2]


def test_halves_keep_every_environment_and_the_order_of_the_rows():
    environment = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [95, 3, 2]))
    samples = replace(Samples.of(np.arange(200.0).reshape(100, 2)), environment=environment, targets=[[], [0], None])
    for replicate in range(10):
        half, _ = Resamples(spec("empty"), samples, 0, [], None).drawn(replicate)
        assert (np.abs(np.bincount(half.environment, minlength=3) - [47.5, 1.5, 1]) <= 0.5).all()
        assert (np.diff(half.X[:, 0]) > 0).all()
        assert (half.environment == environment[half.X[:, 0].astype(int) // 2]).all()


def test_simulate_takes_a_mapping_of_targets(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=list("abc"))
    frame.assign(arm=[0, 1] * 30).to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "truth.csv").write_text("source,target\na,b\n")
    files = {"path": tmp_path / "rows.csv", "truth": tmp_path / "truth.csv"}
    found, _ = dagbench.simulate("file", **files, environment="arm", targets={0: [], 1: ["b"]})
    assert found.attrs["targets"] == {0: [], 1: ["b"]}


def test_an_environment_whose_target_is_left_out_is_not_observational():
    samples = replace(Samples.of(np.eye(3)), environment=np.arange(3), targets=[[], [0], [2]])
    narrowed = samples.columns(np.array([2, 1]))
    assert (narrowed.targets, narrowed.is_observational.tolist()) == ([[], None, [0]], [True, False, False])
