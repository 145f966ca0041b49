"""A mean for each combination of a view's keys, and which of them are the best."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from dagbench.report.labels import listed
from dagbench.report.notes import OTHER_DATA, OTHER_MACHINE, applying, timed_elsewhere
from dagbench.report.quantities import TIMES, loss_sign, quantity
from dagbench.report.statistics import leading, margin
from dagbench.report.table import Number
from dagbench.report.tidy import Tidy

BOLD = "Bold marks the best, controls aside, and those that a paired test cannot tell from it."


def summarise(table: Tidy) -> pd.DataFrame:
    """A row for each cell, by its keys.

    The mean and the deviation are over a cell's `draws`: its independent data sets, or its seeds if it has only one.
    """
    fits, keys = table.fits, table.keys
    timed = np.isin(table.metrics, list(TIMES))[table.frame.metric]
    frame = table.frame.assign(
        sets=table.frame.groupby(keys).unit.transform("nunique"),
        found=table.of_fits(fits.numbers("tpr")),
        is_control=table.of_fits(fits.has("control", True)),
        skipped=table.of_fits(fits.has("status", "skipped")),
        elsewhere=timed & table.of_fits(timed_elsewhere(fits)),
        batched=timed & table.of_fits(fits.numbers("batch") > 1),
    )
    frame["draw"] = frame.unit.where(frame.sets > 1, table.of_fits(fits.column("seed").codes))
    frame["drawn"] = pd.util.hash_array(pd.util.hash_array(frame.data_set.to_numpy()).view(int) + frame.draw.to_numpy())
    grouped = frame.groupby(keys)
    cells = grouped[["sets", "is_control", "elsewhere", "batched"]].max()
    cells = cells.assign(fits=grouped.size(), scored=grouped.value.count(), skipped=grouped.skipped.min())
    draws = frame.groupby([*keys, "draw"]).value.mean()
    by_cell = draws.groupby(level=keys)
    return cells.assign(
        found=grouped.found.mean(),
        mean=by_cell.mean(),
        sd=by_cell.std(),
        n=by_cell.count(),
        draws=pd.Series(np.split(draws.to_numpy(), by_cell.size().cumsum().to_numpy()[:-1]), cells.index, object),
        ran_on=frame.drop_duplicates([*keys, "drawn"]).groupby(keys).drawn.sum(),  # equal for the same data and seeds
    ).reset_index()


def judged(table: Tidy, within: Sequence[str] = ()) -> pd.DataFrame:
    """The cells, with `best`, and with `other_data` for those that did not run on what most of their rivals did.

    Rivals share their data setting, and their values of the keys `within`.
    """
    cells = summarise(table)
    rows, best, other_data = list(cells.itertuples()), np.zeros(len(cells), bool), np.zeros(len(cells), bool)
    for places in cells.groupby([*table.context, *within, "metric"]).indices.values():
        rivals = [rows[place] for place in places]
        [(usual, _)] = Counter(cell.ran_on for cell in sorted(rivals, key=lambda cell: -cell.n)).most_common(1)
        other_data[places] = [cell.ran_on != usual for cell in rivals]
        fair = [cell for cell in rivals if cell.ran_on == usual and cell.scored == cell.fits and not cell.is_control]
        best[leaders(fair, table.metrics[rivals[0].metric])] = True
    return cells.assign(best=best, other_data=other_data)


def leaders(cells: list[Any], metric: str) -> list[int]:
    if len(cells) < 2 or not quantity(metric).better:
        return []
    if quantity(metric).flatters_empty:
        most = max(cell.found for cell in cells)
        cells = [cell for cell in cells if cell.found >= most / 2 and cell.found > 0]
    if not cells:
        return []
    losses = loss_sign(metric) * np.array([cell.draws for cell in cells])
    return [cell.Index for cell, leads in zip(cells, leading(losses, cells[0].sets == 1)) if leads]


def margins(cells: pd.DataFrame) -> np.ndarray:
    """Half the width of each cell's 95% interval; NaN where it has none."""
    return np.where(cells.batched, np.nan, margin(cells.sd, cells.n.where(cells.sets > 1)))


def entry(cell: Any, metric: str) -> Number | str:
    """One of the `judged` cells, as a table has it."""
    if cell.skipped:
        return "skipped"
    share = f"({cell.scored}/{cell.fits})" if cell.scored < cell.fits else ""
    if not cell.scored:
        return f"n/a {share}"
    spread = None if cell.batched or np.isnan(cell.sd) else cell.sd  # a batch has one time, so it shows no spread
    marks = OTHER_DATA * cell.other_data + OTHER_MACHINE * cell.elsewhere
    return Number(cell.mean, quantity(metric).decimals, spread, share, marks, cell.best)


def legend(cells: pd.DataFrame) -> list[str]:
    several, single = cells[cells.sets > 1], cells[cells.sets == 1]
    over = [f"{listed(sorted(several.sets), 'or')} data sets"] if len(several) else []
    over += [f"{listed(sorted(single.fits), 'or')} seeds on one data set"] if (single.fits > 1).any() else []
    sentences = {
        f"Mean ± sd over {', or over '.join(over)}.": bool(over),
        "Each number is from one fit.": not over,
        "On one data set, the spread is only a method's own randomness.": (single.fits > 1).any(),
        BOLD: cells.best.any(),
        "(k/n): only k of n fits gave a value.": ((cells.scored < cells.fits) & ~cells.skipped).any(),
        f"{OTHER_DATA} On other seeds or sets than the rest, so not compared with them.": cells.other_data.any(),
    }
    return [" ".join(applying(sentences))]
