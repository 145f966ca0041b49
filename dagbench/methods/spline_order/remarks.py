"""What the method tells a user of what it did, and of assumptions that seem to fail."""

from typing import get_args

import numpy as np

from dagbench.errors import counted, some
from dagbench.methods.spline_order.columns import Kind
from dagbench.methods.spline_order.passes import Found
from dagbench.methods.spline_order.pruning import Pruned
from dagbench.methods.spline_order.screening import Screened

MOST_GROUPS = 3


def on_rows(screening: Screened) -> list[str]:
    reasons = {"a copy of an earlier row": screening.repeated, "outlying": screening.outlying}
    remarks = [f"Set aside {counted(rows.sum(), 'row')} as {why}." for why, rows in reasons.items() if rows.any()]
    if screening.mended:
        remarks.append(f"Replaced {counted(screening.mended, 'stray cell')} in other rows by the column's median.")
    return remarks


def on_columns(found: Found, names: list[str]) -> list[str]:
    def listed(flags: list[bool] | np.ndarray) -> str:
        return some(sorted(names[place] for place in found.table.places[flags]))

    columns = found.table.columns
    kinds = {kind: listed([column.kind == kind for column in columns]) for kind in get_args(Kind)}
    remarks = []
    if levelled := "; ".join(f"{kind}: {own}" for kind, own in kinds.items() if own and kind != "continuous"):
        remarks.append(f"Columns modelled by their levels, as {levelled}.")
    if warped := listed([column.is_warped for column in columns]):
        remarks.append(f"Skewed or distorted, so fitted on another scale: {warped}.")
    if found.flexible and (uneven := listed([score.is_uneven(fit) for fit, score in zip(found.fits, found.scores)])):
        remarks.append(f"The noise varies in size with the parents or the environment in {uneven}.")
    if remembering := listed(found.table.memory != 0):
        remarks.append(f"Successive rows are correlated in {remembering}, so the rows were read as a time series.")
    if found.shared:
        remarks.append("The noises were taken to share one variance, so some directions rest on the columns' units.")
    return remarks


def on_edges(pruned: Pruned, names: list[str]) -> list[str]:
    """`names` are in the search's order."""
    remarks = [
        f"No edges are given among {some(sorted(names[j] for j in group))}, which seem to measure one hidden cause."
        for group in sorted(pruned.echoes, key=len, reverse=True)[:MOST_GROUPS]
    ]
    if pairs := some((f"{names[i]} with {names[k]}" for i, k in pruned.sharing), 5):
        remarks.append(f"Shared noise, as from a hidden cause, was taken in place of an edge for {pairs}.")
    if pruned.leaks:
        dropped = counted(pruned.leaks, "weak edge")
        remarks.append(f"Dropped {dropped}: so many closed triangles suggest measurement error or hidden causes.")
    return remarks
