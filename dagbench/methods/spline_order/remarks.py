"""What the method tells a user of what it did, and of assumptions that seem to fail."""

from typing import get_args

import numpy as np

from dagbench.errors import counted, some
from dagbench.methods.spline_order.columns import Kind
from dagbench.methods.spline_order.screening import Screened
from dagbench.methods.spline_order.search import Found


def on_rows(screening: Screened) -> list[str]:
    reasons = {"a copy of an earlier row": screening.repeated, "outlying": screening.outlying}
    remarks = [f"Set aside {counted(rows.sum(), 'row')} as {why}." for why, rows in reasons.items() if rows.any()]
    if screening.blanked:
        remarks.append(f"Treated {counted(screening.blanked, 'stray cell')} in other rows as missing.")
    return remarks


def on_columns(found: Found, relations: list[np.ndarray], names: list[str]) -> list[str]:
    def listed(flags: list[bool] | np.ndarray) -> str:
        return some(sorted(names[place] for place in table.places[flags]))

    table, remarks = found.table, []
    kinds = {kind: listed([column.kind == kind for column in table.columns]) for kind in get_args(Kind)}
    if levelled := "; ".join(f"{kind}: {own}" for kind, own in kinds.items() if own and kind != "continuous"):
        remarks.append(f"Columns modelled by their levels, as {levelled}.")
    if transformed := listed([column.is_transformed for column in table.columns]):
        remarks.append(f"Skewed or distorted, so fitted on another scale: {transformed}.")
    is_heteroscedastic = [
        found.flexible and own.column.kind == "continuous" and own.best_model(fit).is_heteroscedastic
        for fit, own in zip(found.ordering.fits, found.likelihoods)
    ]
    if varying := listed(is_heteroscedastic):
        remarks.append(f"The noise varies in size with the parents or the environment in {varying}.")
    if correlated := listed(table.autocorrelation != 0):
        reading = "the rows were read as a time series" if table.has_time else "they count for less"
        cause = "" if table.has_time else ", as in a time series with a trend or a season, or repeated measurements"
        remarks.append(f"Successive rows are correlated in {correlated}{cause}, so {reading}.")
    if exact := some((f"({listed(related)})" for related in relations), 5):
        remarks.append(f"One column is an exact function of the others, so no direction is given, among {exact}.")
    if found.shared:
        remarks.append("The noises were taken to share one variance, so some directions rest on the columns' units.")
    return remarks
