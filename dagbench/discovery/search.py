"""From a table to its graph, whatever the columns' units and places."""

import contextlib
import sys
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from dagbench.data.samples import Samples, standardize
from dagbench.discovery import account
from dagbench.discovery.refusals import DEFAULT_METHOD, check_abilities
from dagbench.discovery.resampling import find
from dagbench.errors import UsageError
from dagbench.files.briefing import Briefing, TableSamples
from dagbench.fitting.learner import Learner
from dagbench.graphs.graph import Graph
from dagbench.runs.options import Resources
from dagbench.runtime import Compile
from dagbench.specs.spec import Spec
from dagbench.state import left_as_found
from dagbench.sweep.checks import check_method
from dagbench.sweep.configs import Configs
from dagbench.sweep.overrides import parse
from dagbench.sweep.planning import plan


class Discovery(Briefing):
    scale: Literal["standardized", "raw"] = "standardized"
    seed: int = Field(0, ge=0, lt=2**32)
    bootstrap: int = Field(0, ge=0, le=100_000)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    cores: PositiveInt | None = None
    compile: Compile = "auto"

    def graph(self, samples: TableSamples, method: Spec) -> Graph:
        check_method(method)
        if method.own.roots or method.changes:  # refuse a faulty set-up at once, and learn what its code can use
            with left_as_found(), warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(sys.stderr):
                method.description = Learner(method).description
        check_abilities(samples, method, self)
        account.tell_of_samples(samples)
        account.tell_of_environments(samples, method, self.style)
        resources = Resources(device=self.device, cores=self.cores, compile=self.compile)
        with warnings.catch_warnings(action="ignore"):  # a library's are not written for the user
            finding = find(method, self.prepared(samples), self.seed, self.bootstrap, resources)
        account.tell_of_fit(samples, method, finding)
        return finding.graph.over(samples.names)

    def prepared(self, samples: Samples) -> Samples:
        """The method sees the columns in an order that depends on neither their places nor their units."""
        is_number = np.array(samples.kinds) != "categorical"
        bounded = replace(samples, X=samples.X / np.where(is_number, np.abs(samples.X).max(0), 1))  # cannot overflow
        order = np.lexsort([samples.names, np.abs((standardize(bounded.X) ** 3).mean(0)).round(9)])
        return (bounded.standardized() if self.scale == "standardized" else samples).columns(order)


def choose_method(overrides: Sequence[str], config_dir: str | Path | None) -> Spec:
    for override in parse(overrides).values():
        if override.is_sweep_override():
            raise UsageError(f"{override.input_line}: discover fits one method with one setting; run it once for each")
    return plan(Configs(config_dir), [f"method={DEFAULT_METHOD}", *overrides]).cells[0].method
