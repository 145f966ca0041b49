"""The Python functions that simulate data, learn a graph and score it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from dagbench.discovery.resampling import fit_here
from dagbench.discovery.search import DEFAULT_METHOD, Discovery, choose_method
from dagbench.errors import UsageError
from dagbench.files.advice import in_hydra
from dagbench.files.scoring import score_graphs
from dagbench.files.table_reader import TableReader
from dagbench.files.tables import plain
from dagbench.global_state import left_as_found
from dagbench.graphs.graph import Graph
from dagbench.settings import checked
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan

if TYPE_CHECKING:
    from dagbench.methods.diffusion.model import FittedDiffusion

type Table = Any  # a frame of pandas, polars or Arrow, a dict of columns, an array, or a path


def simulate(
    data: str = "nonlinear_gauss",
    seed: int = 0,
    scale: str = "raw",
    config_dir: str | Path | None = None,
    violation: str | None = None,
    strength: float | None = None,
    **settings: Any,
) -> tuple[pd.DataFrame, Graph]:
    """Return the samples and the true graph that `dagbench run` uses. `settings` are the data's, as in `nodes=50`.

    With several environments the frame gains the column `environment`, and `attrs["targets"]` says what each acted on.
    """
    optional = {"violation": violation, "violation.strength": strength}
    overrides = [f"data={data}", f"seed={seed}", f"scale={scale}", *as_overrides("data.", settings)]
    overrides += [f"{key}={value}" for key, value in optional.items() if value is not None]
    cell = plan(Configs(config_dir), overrides).cells[0]
    if len(cell.replicates) > 1:
        raise UsageError("simulate takes one seed and one instance")
    if "path" in cell.data.config and "truth" in cell.data.config:  # a table, whose messages give advice
        cell.data = replace(cell.data, config=cell.data.config | {"style": "python"})
    with left_as_found():
        dataset = cell.dataset(cell.replicates[0])
    samples, names = dataset.samples, dataset.samples.names
    frame = pd.DataFrame(samples.X, columns=names)
    if len(samples.targets) > 1:
        frame["environment"] = samples.environment
        frame.attrs["targets"] = {
            k: [names[j] for j in targets] for k, targets in enumerate(samples.targets) if targets is not None
        }
    return frame, dataset.truth


def discover(
    samples: Table,
    method: str = DEFAULT_METHOD,
    config_dir: str | Path | None = None,
    **settings: Any,
) -> Graph:
    """Return the graph of a table. `settings` are those of `dagbench discover`, or the method's."""
    discovery_settings = {key: settings.pop(key) for key in list(settings) if key in Discovery.model_fields}
    unprefixed = {key: settings.pop(key) for key in ("prune", "tune") if key in settings}
    discovery = checked(Discovery, discovery_settings | {"style": "python"})
    overrides = [f"method={method}", *(f"{key}={value}" for key, value in unprefixed.items() if value is not None)]
    spec = choose_method(overrides + as_overrides("method.", settings), config_dir)
    return discovery.graph(samples, spec)


def fit_diffusion(
    samples: Table, seed: int = 0, method: Literal["diffusion", "diffusion_paper"] = "diffusion", **settings: Any
) -> FittedDiffusion:
    """Fit DAG-Diffusion, and return it as a generative model of the samples in their own units."""
    reader_settings = {key: settings.pop(key) for key in list(settings) if key in TableReader.model_fields}
    reader = checked(TableReader, reader_settings | {"style": "python"})
    spec = choose_method([f"method={method}", *as_overrides("method.", settings)], None)
    estimate, _, error = fit_here(spec, reader.samples(reader.table(samples)), plain(seed))
    if estimate.model is None:
        raise UsageError(f"{method} gave no model: {error}")
    return estimate.model


def score(truth: Any, estimate: Any, **settings: Any) -> dict[str, Any]:
    """Return every metric. Each graph is a Graph, a file, a networkx graph, a matrix, or a frame of edges."""
    return score_graphs(truth, estimate, plain(settings), "python")


def as_overrides(prefix: str, settings: dict[str, Any]) -> list[str]:
    """Return keyword arguments as Hydra's overrides, with `prefix` before each key."""

    def spelt(value: Any) -> str:
        """Return a value in Hydra's syntax, which is JSON's except that a mapping's keys have no quotes."""
        if isinstance(value, dict):
            return in_hydra(json.loads(json.dumps(value, default=str)))
        return json.dumps(value, default=str, ensure_ascii=False)

    return [f"{prefix}{key}={spelt(value)}" for key, value in plain(settings).items()]
