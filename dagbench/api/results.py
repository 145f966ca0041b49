"""The Python functions that read a results folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from dagbench.errors import UsageError
from dagbench.records.fits import fits
from dagbench.report.catalogue import Catalogue
from dagbench.report.listings import fit_rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from dagbench.report.commands import Results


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
