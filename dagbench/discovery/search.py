"""The steps of `discover`: choose a method, read the table, fit it, and write the graph."""

import contextlib
import sys
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveInt

from dagbench.discovery import notes
from dagbench.discovery.progress import showing_progress
from dagbench.discovery.refusals import DEFAULT_METHOD, check_abilities
from dagbench.discovery.resampling import fit_with_resamples
from dagbench.discovery.suggestions import suggest_knowledge
from dagbench.errors import UsageError, warn
from dagbench.files.table_reader import TableReader
from dagbench.files.tables import as_list
from dagbench.files.writing import check_destination, write_graph
from dagbench.fitting.learner import Learner
from dagbench.global_state import left_as_found
from dagbench.graphs.graph import Graph
from dagbench.runs.options import Resources
from dagbench.runtime import Compile
from dagbench.specs.description import Tag
from dagbench.specs.spec import Spec
from dagbench.sweep.checks import check_method
from dagbench.sweep.configs import Configs
from dagbench.sweep.overrides import parse
from dagbench.sweep.planning import method_spec


class Discovery(TableReader):
    """The settings of `discover`, apart from the method's."""

    scale: Literal["standardized", "raw"] = "standardized"
    seed: int = Field(0, ge=0, lt=2**32)
    bootstrap: int = Field(0, ge=0, le=100_000)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    cores: PositiveInt | None = None
    compile: Compile = "auto"
    out: list[str] | str | None = None

    def graph(self, data: Any, method: Spec) -> Graph:
        """Return the graph that the method finds for a file, a frame or an array, and write it to any `out` files."""
        destinations = self.destinations(data)
        samples = self.samples(self.table(data), method.description.tags)
        for destination in destinations:
            check_destination(destination, samples.names)
        check_abilities(samples, method, self)
        notes.describe_samples(samples)
        notes.describe_rows_used(samples, method, self.style)
        scaled = samples.standardized() if self.scale == "standardized" else samples
        shuffled = scaled.columns(scaled.column_order(self.seed))  # as `run` shows them to a method
        resources = Resources(device=self.device, cores=self.cores, compile=self.compile)
        # A library's warnings are not written for the user.
        with warnings.catch_warnings(action="ignore"), showing_progress(has_bar=self.bootstrap > 0) as on_stage:
            result = fit_with_resamples(method, shuffled, self.seed, self.bootstrap, resources, on_stage)
        notes.describe_result(samples, method, result)
        graph = result.graph.over(samples.names)
        if method.has(Tag.ALLOWED) and (suggestion := suggest_knowledge(graph, samples, self.style)):
            warn(suggestion)
        for destination in destinations:
            write_graph(graph, destination, samples.tiers)
        return graph

    def destinations(self, data: Any) -> list[Path]:
        """Return the files in `out`, after checking that each can be written and is none of the inputs."""
        destinations = [Path(name) for name in as_list(self.out)]
        for destination in destinations:
            check_destination(destination)
            for what, name in {"data": data, "knowledge": self.knowledge, "targets": self.targets}.items():
                is_file = isinstance(name, str | Path) and Path(name).exists()
                if is_file and destination.exists() and destination.samefile(name):
                    raise UsageError(f"out={destination} would overwrite the {what}")
        return destinations


def choose_method(overrides: Sequence[str], config_dir: str | Path | None) -> Spec:
    """Return the checked method that the overrides describe."""
    method = method_spec(Configs(config_dir), [f"method={DEFAULT_METHOD}", *overrides])
    if "full_dag" in method.config and "method.full_dag" not in parse(overrides):
        method = replace(method, config=method.config | {"full_dag": False})  # undecided edges stay undirected
    check_method(method)
    if method.has_users_code or method.changes:  # refuse a faulty set-up at once, and learn what its code can use
        with left_as_found(), warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(sys.stderr):
            method.description = Learner(method).description
    return method
