"""Mean ranks over several settings, and which of them can be told apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dagbench.errors import counted
from dagbench.report.folder import NothingToShow
from dagbench.report.labels import listed
from dagbench.report.levels import Level
from dagbench.report.notes import applying
from dagbench.report.quantities import loss_sign
from dagbench.report.statistics import DECIMALS, critical_difference, told_apart
from dagbench.report.table import Number, Table
from dagbench.report.tidy import Tidy


@dataclass
class Ranking:
    methods: list[Level]  # the best first
    ranks: np.ndarray
    critical: float
    apart: np.ndarray  # for each pair of methods
    title: str
    notes: list[str]

    def cliques(self) -> list[tuple[int, int]]:
        """The first and last method of each longest run in which no two can be told apart."""
        count, runs = len(self.methods), [(-1, 0)]
        for first in range(count):
            last = max(k for k in range(first, count) if not self.apart[first : k + 1, first : k + 1].any())
            runs += [(first, last)] if last > max(first, runs[-1][1]) else []
        return runs[1:]

    def table(self) -> Table:
        rows = [
            [method.label, Number(rank, 2), "yes" if apart else "no"]
            for method, rank, apart in zip(self.methods, self.ranks, self.apart[0])
        ]
        frame = pd.DataFrame({"method": [method.value for method in self.methods], "rank": self.ranks})
        return Table(
            "ranks", self.title, ["method", "mean rank", "told from the first"], rows, self.notes, numbers=frame
        )


def largest_field(present: np.ndarray, reference: int | None) -> np.ndarray:
    """Of (settings, methods) scores that are present, the methods that fill the most cells with no hole."""
    coverage = present.sum(0)
    fields = [*np.unique(present, axis=0), *(coverage >= least for least in np.unique(coverage))]

    def cells(field: np.ndarray) -> int:
        settings = present[:, field].all(1).sum()
        return (
            field.sum() * settings if min(field.sum(), settings) > 1 and (reference is None or field[reference]) else 0
        )

    return (best := max(fields, key=cells)) & (cells(best) > 0)


def ranking(table: Tidy, reference: int | None = None) -> Ranking:
    """On the largest block in which every method, the `reference` among them, has scores on the same data sets."""
    setting, methods = ["metric", *table.context], table.levels["method"]
    scores = table.frame.groupby([*setting, "unit", "data_set", "method"]).value.mean().unstack()
    present = scores.notna().groupby(setting).any()
    block = loss_sign(table.metrics[0]) * scores.loc[:, largest_field(present.to_numpy(), reference)].dropna()
    by_setting = block.groupby(setting).mean().round(DECIMALS).rank(axis=1)
    if min(by_setting.shape) < 2:
        raise NothingToShow("mean ranks need two methods or more that share several settings")
    ranks = by_setting.mean().sort_values(kind="stable")
    critical = critical_difference(len(ranks), len(by_setting))
    # Nemenyi takes the settings for independent, but those that share seeds share their graphs.
    by_unit = block[ranks.index].rank(axis=1).groupby("unit").mean().to_numpy()
    apart = (np.abs(np.subtract.outer(ranks.to_numpy(), ranks.to_numpy())) > critical) & told_apart(by_unit)
    absent, others = (
        [level.label for k, level in enumerate(methods) if k not in ranks.index],
        len(present) - len(by_setting),
    )
    sentences = {
        "Rank 1 is the best mean on a setting. Two methods are told apart if their mean ranks differ by more than "
        f"Nemenyi's critical difference at 5%, {critical:.2f}, and a paired test over data sets agrees.": True,
        f"Not ranked, for want of scores on some of these settings: {listed(absent)}.": absent,
        f"Left out: {counted(others, 'setting')} on which some of these methods have no score.": others,
    }
    title = table.title(f"Mean rank in {table.levels['metric'][0].label} over {len(by_setting)} settings")
    remarks = [*applying(sentences), *table.fits.left_out]
    return Ranking([methods[k] for k in ranks.index], ranks.to_numpy(), critical, apart, title, remarks)
