"""The Python API. docs/python.md has examples."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from dagbench.discovery.resampling import fit_here
from dagbench.discovery.search import DEFAULT_METHOD, Discovery, choose_method
from dagbench.errors import UsageError
from dagbench.files.advice import advising, in_hydra
from dagbench.files.scoring import score_graphs
from dagbench.files.tables import Reading
from dagbench.graphs.graph import Graph
from dagbench.records.fits import fits
from dagbench.report.catalogue import Catalogue
from dagbench.report.listings import fit_rows
from dagbench.settings import checked
from dagbench.state import left_as_found
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from dagbench.methods.diffusion.model import FittedDiffusion
    from dagbench.report.commands import Results

type Table = pd.DataFrame | np.ndarray | str | Path


@advising("python")
def simulate(
    data: str = "nonlinear_gauss",
    seed: int = 0,
    scale: str = "raw",
    config_dir: str | Path | None = None,
    violation: str | None = None,
    strength: float | None = None,
    **settings: Any,
) -> tuple[pd.DataFrame, Graph]:
    """The samples and the true graph that `dagbench run` uses. `settings` are the data's, as in `nodes=50`.

    With several environments the frame gains the column `environment`, and `attrs["targets"]` says what each acted on.
    """
    chosen = {"violation": violation, "violation.strength": strength}
    overrides = [f"data={data}", f"seed={seed}", f"scale={scale}", *as_overrides("data.", settings)]
    overrides += [f"{key}={value}" for key, value in chosen.items() if value is not None]
    cell = plan(Configs(config_dir), overrides).cells[0]
    if len(cell.replicates) > 1:
        raise UsageError("simulate takes one seed and one instance")
    with left_as_found():
        dataset = cell.dataset(cell.replicates[0])
    samples, names = dataset.samples, dataset.samples.names
    frame = pd.DataFrame(samples.X, columns=names)
    if len(samples.targets) > 1:
        frame["environment"] = samples.environment
        frame.attrs["targets"] = {
            k: [names[j] for j in own] for k, own in enumerate(samples.targets) if own is not None
        }
    return frame, dataset.truth


@advising("python")
def discover(
    samples: Table,
    method: str = DEFAULT_METHOD,
    config_dir: str | Path | None = None,
    **settings: Any,
) -> Graph:
    """The graph of a table, an array or a file. `settings` are those of `dagbench discover`, or the method's."""
    own = {key: settings.pop(key) for key in list(settings) if key in Discovery.model_fields}
    general = {key: settings.pop(key) for key in ("prune", "tune") if key in settings}
    discovery = checked(Discovery, own)
    overrides = [f"method={method}", *(f"{key}={value}" for key, value in general.items() if value is not None)]
    spec = choose_method(overrides + as_overrides("method.", settings), config_dir)
    return discovery.graph(discovery.samples(discovery.table(samples)), spec)


@advising("python")
def fit_diffusion(
    samples: Table, seed: int = 0, method: Literal["diffusion", "diffusion_paper"] = "diffusion", **settings: Any
) -> FittedDiffusion:
    """DAG-Diffusion as a generative model of the samples, in their own units."""
    reading = checked(Reading, {key: settings.pop(key) for key in list(settings) if key in Reading.model_fields})
    spec = choose_method([f"method={method}", *as_overrides("method.", settings)], None)
    estimate, _, error = fit_here(spec, reading.samples(reading.table(samples)), seed)
    if estimate.model is None:
        raise UsageError(f"{method} gave no model: {error}")
    return estimate.model


@advising("python")
def score(truth: Any, estimate: Any, **settings: Any) -> dict[str, Any]:
    """Every metric. Each graph is a Graph, a file, a networkx graph, a matrix, or a frame of edges."""
    return score_graphs(truth, estimate, settings)


def load_results(folder: str | Path = "results/runs", all_versions: bool = False) -> pd.DataFrame:
    """A row for each fit, as `dagbench results` prints."""
    header, *rows = fit_rows(fits(folder, missing=False, all_versions=all_versions))
    return pd.DataFrame(rows, columns=header)


def tables(folder: str | Path = "results/runs", **settings: Any) -> pd.DataFrame:
    """The numbers of one table. `settings` are those of `dagbench tables`; `where` takes filters as a dict."""
    found = results_in(folder, settings).tables(settings)
    if len(found) > 1:
        raise UsageError(f"view={settings['view']} has several tables; ask for one of them")
    return found[0].frame()


def plot(folder: str | Path = "results/runs", **settings: Any) -> Figure:
    """A matplotlib figure, with its `caption`. `settings` are those of `dagbench plot`."""
    return results_in(folder, settings).plot(settings)


def compare(folder: str | Path = "results/runs", diagram: bool = False, **settings: Any) -> pd.DataFrame | Figure:
    """A row for each setting and rival, with any mean ranks in `attrs["ranks"]`; or the `diagram` of those ranks."""
    (paired, *ranks), figure = results_in(folder, settings).compare(settings, diagram)
    frame = paired.frame()
    frame.attrs["ranks"] = {method: rank for table in ranks for method, rank in table.frame().to_numpy()}
    return figure if diagram else frame


def results_in(folder: str | Path, settings: dict[str, Any]) -> Results:
    """Takes `config_dir` and `all_versions` from the settings."""
    from dagbench.report.commands import Results  # which would slow the start of the other functions

    return Results(folder, Catalogue(settings.pop("config_dir", None)), settings.pop("all_versions", False))


def as_overrides(prefix: str, settings: dict[str, Any]) -> list[str]:
    def spelt(value: Any) -> str:
        if isinstance(value, dict):
            return in_hydra(json.loads(json.dumps(value, default=str)))
        plain = value.item() if isinstance(value, np.generic) else value
        return json.dumps(plain, default=str, ensure_ascii=False)

    return [f"{prefix}{key}={spelt(value)}" for key, value in settings.items()]
