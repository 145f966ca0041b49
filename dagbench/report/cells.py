"""A mean for each combination of a view's keys, and which of them are the best."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_array

from dagbench.report.labels import listed
from dagbench.report.notes import OTHER_DATA, OTHER_MACHINE, applying, timed_elsewhere
from dagbench.report.quantities import TIMES, loss_sign, quantity
from dagbench.report.statistics import Luck, leading, paired, seed_luck
from dagbench.report.table import Number
from dagbench.report.tidy import Tidy

BOLD = "Bold marks the best, controls aside, and those that a paired test cannot tell from it."


def summarise(table: Tidy) -> pd.DataFrame:
    """A row for each cell, by its keys.

    The mean and the deviation are over a cell's `draws`: its independent data sets, or its seeds if it has only one.
    """
    fits, rows = table.fits, table.frame
    cell, timed = rows.groupby(table.keys).ngroup().to_numpy(), np.isin(table.metrics, list(TIMES))[rows.metric]
    sets = rows.unit.groupby(cell).nunique().to_numpy()
    seed = table.of_fits(fits.column("seed").codes)
    draw = np.where(sets[cell] > 1, rows.unit, seed)
    draws = rows.value.groupby([cell, draw]).mean().droplevel(1)
    by_cell, count = draws.groupby(level=0), np.bincount(cell)
    # A checksum of the data sets and the draws, each once.
    marks = hash_array(hash_array(rows.data_set.to_numpy()).view(int) + draw)
    once = ~pd.Index(marks + cell.view(np.uint64)).duplicated()
    np.add.at(ran_on := np.zeros(len(count), np.uint64), cell[once], marks[once])

    def share(values: np.ndarray) -> np.ndarray:
        return np.bincount(cell, table.of_fits(values)) / count

    first = np.unique(cell, return_index=True)[1]
    return pd.DataFrame(
        {key: rows[key].to_numpy()[first] for key in table.keys}
        | {
            "mean": by_cell.mean().to_numpy(),
            "sd": by_cell.std().to_numpy(),
            "n": by_cell.count().to_numpy(),
            "draws": np.split(draws.to_numpy(), np.bincount(draws.index).cumsum()[:-1]),
            "sets": sets,
            "luck": lucks(rows.assign(cell=cell, seed=seed), sets),
            "ran_on": ran_on,
            "fits": count,
            "scored": np.bincount(cell[rows.value.notna()], minlength=len(count)),
            "found": share(np.nan_to_num(fits.numbers("tpr"))),
            "is_control": share(fits.has("control", True)) > 0,
            "skipped": share(fits.has("status", "skipped")) == 1,
            "elsewhere": timed[first] & (share(timed_elsewhere(fits)) > 0),
            "batched": timed[first] & (share(fits.numbers("batch") > 1) > 0),
        }
    )


def lucks(rows: pd.DataFrame, sets: np.ndarray) -> list[Luck]:
    """For each cell, what its seeds add to the variance of its mean, where they are repeated on several given sets."""
    found = [Luck()] * len(sets)
    given = rows[(rows.unit >= 0) & (sets[rows.cell] > 1)]
    for cell, scores in given.groupby(["cell", "unit", "seed"]).value.mean().groupby("cell") if len(given) else ():
        if len(scores) > sets[cell]:
            found[cell] = seed_luck(scores.unstack().dropna(axis=1).to_numpy())
    return found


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
    leads = leading(losses, [cell.luck for cell in cells], same_data=cells[0].sets == 1)
    return [cell.Index for cell, is_leading in zip(cells, leads) if is_leading]


def intervals(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells, with the `low` and `high` ends of their 95% intervals, where they have one."""
    ends = [
        paired(cell.draws[~np.isnan(cell.draws)], cell.luck)[1:3]
        if cell.sets > 1 and not cell.batched
        else (np.nan,) * 2
        for cell in cells.itertuples()
    ]
    return cells.assign(**dict(zip(("low", "high"), np.transpose(ends))))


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
    sets, seeds = ({*counts} - {0, 1} for counts in (cells.sets, cells.n.to_numpy()[cells.sets == 1]))
    over = [f"{listed(sorted(sets), 'or')} data sets"] if sets else []
    over += [f"{listed(sorted(seeds), 'or')} seeds on one data set"] if seeds else []
    sentences = {
        f"Mean ± sd over {', or over '.join(over)}.": over,
        "Each number is from one seed.": not over,
        "Over seeds, the spread comes only from a method's randomness and the columns' order.": seeds,
        BOLD: cells.best.any(),
        "(k/n): only k of n fits gave a value.": ((cells.scored < cells.fits) & ~cells.skipped).any(),
        f"{OTHER_DATA} On other seeds or sets than the rest, so not compared with them.": cells.other_data.any(),
    }
    return [" ".join(applying(sentences))]
