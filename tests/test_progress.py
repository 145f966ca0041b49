"""What `discover` shows while a fit runs."""

import re
import sys
import time

from dagbench.discovery import progress
from dagbench.fitting.method import Estimate
from dagbench.methods.cam import CAM


def fit_in_stages(self, batch, seeds, runtime):
    for stage in ("searching", "searching", "pruning"):
        runtime.on_stage(stage)
        time.sleep(0.3)
    return [Estimate(batch[0].required)]


def test_only_a_long_fit_prints_its_stages(discover, monkeypatch):
    monkeypatch.setattr(CAM, "fit_batch", fit_in_stages)
    assert "searching" not in discover("method=cam")[2]
    monkeypatch.setattr(progress, "LINES_AFTER", 0)
    assert re.findall(r"dagbench: (\w+) \(\d+ s so far\)\n", discover("method=cam")[2])[-2:] == ["searching", "pruning"]


def test_a_terminal_gets_a_spinner_that_is_erased(discover, monkeypatch):
    monkeypatch.setattr(CAM, "fit_batch", fit_in_stages)
    monkeypatch.setattr(progress, "SPINNER_AFTER", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    _, output, errors = discover("method=cam")
    assert re.search(r"pruning \(\d+ s\)", errors)
    assert errors.endswith("\x1b[2K")  # which erases the line
    assert output.startswith("source,target")
