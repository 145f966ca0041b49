"""Steps as CUDA graphs, on a stand-in card."""

import gc
import itertools
import pkgutil
import threading
from dataclasses import replace

import numpy as np
import pytest
from helpers import method
from stand_in_cuda import Card
from test_driver import BATCHED, result, samples, short, shortened

from dagbench import errors
from dagbench.data.samples import Samples
from dagbench.runtime import Runtime
from dagbench.training import batch

SEEDS = [0, 1, 2]
FITS_END_APART = ["dtype=float64", "stretch=5", "tolerance=0.01", "h_tolerance=0.01"]


@pytest.fixture
def card(monkeypatch):
    """A function that puts later batches on a stand-in card, and returns the card. Their tensors stay on the CPU."""

    def plug_in():
        plan = batch.Plan
        monkeypatch.setattr(
            batch, "Plan", lambda key, saving, runtime: plan(key, saving, replace(runtime, device="cuda"))
        )
        return Card(monkeypatch)

    gc.freeze()  # so that the card's collections are quick
    gc.disable()  # and are the only ones
    yield plug_in
    gc.enable()
    gc.unfreeze()


def assert_captured_and_equal(expected, found):
    for eager, captured in zip(expected, found, strict=True):
        assert captured.notes == eager.notes | {"step": "captured"}
        assert result(captured) == pytest.approx(result(eager), abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("name", BATCHED)
def test_a_captured_step_gives_the_eager_result_and_its_graphs_end_with_the_batch(name, card):
    expected, used = shortened(name)(samples(), SEEDS), card()
    assert_captured_and_equal(expected, shortened(name)(samples(), SEEDS))
    assert (used.captures > 0, len(used.graphs)) == (True, 0)
    assert all(len(types) == 1 for types in used.copies)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["notears", "notears_mlp"])
def test_two_graphs_are_captured_anew_together_when_a_fit_leaves(name, card):
    def fit():
        return method(name, *FITS_END_APART).fit_batch(list(map(Samples.of, samples())), SEEDS, Runtime(compile=False))

    expected, used = fit(), card()
    assert_captured_and_equal(expected, fit())
    assert used.captures == 2 * len({estimate.notes["steps"] for estimate in expected}) > 2


def test_one_worker_fits_one_method_after_another(card):
    card()
    for name in ("notears", "diffusion", "gae", "gran_dag", "notears"):
        assert {estimate.notes["step"] for estimate in shortened(name)(samples(), SEEDS)} == {"captured"}


def test_a_failed_capture_ends_the_batch_and_the_next_worker_does_without(card):
    card().refuses_capture = True
    with pytest.raises(errors.CaptureError, match="not permitted") as raised:
        shortened("gae")(samples(), SEEDS)
    notes = shortened("gae")(samples(), SEEDS, Runtime(compile=False, capture_fault=str(raised.value)))[0].notes
    assert (notes["step"], notes["fallback"]) == ("eager", str(raised.value))


def test_a_graph_that_gives_another_result_is_dropped(card, monkeypatch):
    expected, used = shortened("gae")(samples(), SEEDS), card()
    monkeypatch.setattr("stand_in_cuda.Graph.replay", lambda graph: None)
    for eager, found in zip(expected, shortened("gae")(samples(), SEEDS), strict=True):
        assert "differs from the eager one" in found.notes["fallback"]
        assert (result(found) == result(eager)).all()
    assert (used.captures, len(used.graphs)) == (1, 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings", "work"),
    [
        ("gran_dag", ["neighbours_from=2", "trees=10"], "gran_dag.method.by_extra_trees"),
        ("diffan", [], "diffan.method.significant_edges"),
        ("diffan", [], "diffan.method.Training.draw"),
        ("diffusion", [], "diffusion.training.features"),
    ],
)
def test_the_hosts_work_for_a_batchs_fits_runs_side_by_side_with_the_same_result(name, settings, work, monkeypatch):
    def fit(threads):
        runtime = Runtime(compile=False, host_threads=threads)
        return method(name, *short(name), *settings).fit_batch(list(map(Samples.of, samples())), SEEDS, runtime)

    expected, original = fit(1), pkgutil.resolve_name(f"dagbench.methods.{work}")
    all_three, calls = threading.Barrier(3, timeout=60), itertools.count()

    def together(*arguments, **options):
        if next(calls) < 3:  # later, some fits have ended
            all_three.wait()
        return original(*arguments, **options)

    monkeypatch.setattr(f"dagbench.methods.{work}", together)
    for serial, threaded in zip(expected, fit(3), strict=True):
        assert (result(threaded) == result(serial)).all()
        assert np.array_equal(threaded.graph, serial.graph)
