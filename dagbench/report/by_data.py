"""A table for each data set of a folder. Other sample sizes, further sets and partial ablations get their own."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dagbench.report.catalogue import shipped
from dagbench.report.folder import Fits
from dagbench.report.labels import is_drawn, joined
from dagbench.report.levels import names
from dagbench.report.pivot import DEFAULT_METRICS, pivot_table
from dagbench.report.table import Table
from dagbench.report.views import View

MAX_COLUMNS = 16  # past this, only the plain methods that fill every row stay in the main table


def by_data(fits: Fits, view: View) -> Iterator[Table]:
    codes, ranked = names(fits, view, "data", view.rows)
    for code, (_, data) in sorted(ranked.items(), key=lambda item: item[1][0]):
        for addition, about, part, layout in parts(fits.only(codes == code), view):
            file = joined(data.value, view.suffix, addition)
            title = ", ".join(filter(None, [data.label, view.title, about]))
            yield pivot_table(part, layout.but(file=view.files.get(file, file), title=title))


def parts(fits: Fits, view: View) -> Iterator[tuple[str, str, Fits, View]]:
    """What to add to the file's name and to the title, the fits, and their layout."""
    drawn, usual = is_drawn(next(iter(fits.heads.values()))), shipped("simulator")["samples"]
    metrics = view.metrics or (DEFAULT_METRICS if drawn else ["tpr", "nnz", "fdr", "shd", "f1"])
    view = view.but(metrics=metrics, columns=["method"])
    frame = pd.DataFrame({key: fits.column(key).codes for key in ["method", "method_variant", *view.rows]})
    frame = frame.assign(
        column=frame.groupby(["method", "method_variant"]).ngroup(), row=frame.groupby(view.rows).ngroup()
    )
    main = fits.has("data.samples", usual) | fits.has("samples", usual) if drawn else fits.has("instance", [1, None])
    if main.any():
        yield from with_ablations(fits.only(main), frame[main], view)
    if not main.all():
        in_series = pd.Series(~main).groupby([frame.column, frame.row]).transform("any").to_numpy()
        by, keys = ("by sample size", ["samples"]) if drawn else ("by instance", ["samples", "instance"])
        yield by, by, fits.only(in_series), view.but(rows=view.rows + keys)


def with_ablations(fits: Fits, frame: pd.DataFrame, view: View) -> Iterator[tuple[str, str, Fits, View]]:
    """Variants that would leave holes in the table are listed in another, under their plain methods."""
    plain = fits.has("method_variant", None)
    variant = ~plain & frame.method.isin(frame.method[plain]).to_numpy()
    full = (frame.groupby("column").row.transform("nunique") == frame.row.nunique()).to_numpy()
    stays = full & ~variant if frame.column.nunique() > MAX_COLUMNS and full.any() else full | ~variant
    if stays.all():
        yield "", "", fits, view
    else:
        yield "", "", fits.only(stays).noting("Other methods and variants are in a table of their own."), view
        related = ~stays | (plain & np.isin(frame.method, frame.method[~stays]))
        as_list = view.but(rows=[*view.rows, "method"], columns=[])
        yield "more", "other methods and variants", fits.only(related), as_list
