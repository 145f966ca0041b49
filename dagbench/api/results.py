"""The Python functions that read a results folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from dagbench.errors import UsageError
from dagbench.report.catalogue import Catalogue
from dagbench.report.commands import Results
from dagbench.report.listings import fit_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def load_results(folder: str | Path = "results/runs", all_versions: bool = False) -> pd.DataFrame:
    """Return a row for each fit, with the columns that `dagbench results` prints."""
    return fit_table(folder, all_versions)


def tables(folder: str | Path = "results/runs", **settings: Any) -> pd.DataFrame:
    """Return the numbers of one table. `settings` are those of `dagbench tables`; `where` takes filters as a dict."""
    found = results_in(folder, settings).tables(settings)
    if len(found) > 1:
        raise UsageError(f"view={settings['view']} has several tables; ask for one of them")
    return found[0].frame()


def plot(folder: str | Path = "results/runs", **settings: Any) -> Figure:
    """Return a matplotlib figure, with its `caption`. `settings` are those of `dagbench plot`."""
    return results_in(folder, settings).plot(settings)


def compare(folder: str | Path = "results/runs", diagram: bool = False, **settings: Any) -> pd.DataFrame | Figure:
    """Return paired tests of a method against its rivals, with a row for each data setting and rival.

    Any mean ranks are in `attrs["ranks"]`. With `diagram`, return their critical-difference diagram instead.
    """
    (paired, *ranks), figure = results_in(folder, settings).compare(settings, diagram)
    frame = paired.frame()
    frame.attrs["ranks"] = {method: rank for table in ranks for method, rank in table.frame().to_numpy()}
    return figure if diagram else frame


def results_in(folder: str | Path, settings: dict[str, Any]) -> Results:
    """Remove `config_dir` and `all_versions` from the settings, and return the folder as they say to read it."""
    return Results(folder, Catalogue(settings.pop("config_dir", None)), settings.pop("all_versions", False))
