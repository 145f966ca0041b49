"""Mean ranks over several settings, and which of them can be told apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dagbench.report.frame import NothingToShow
from dagbench.report.labels import counted, listed
from dagbench.report.quantities import loss_sign
from dagbench.report.statistics import DECIMALS, critical_difference, told_apart
from dagbench.report.table import Number, Table
from dagbench.report.tidy import Level, Tidy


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

    def table(self, name: str) -> Table:
        rows = [
            [method.label, Number(rank, 2, bold=not apart)]
            for method, rank, apart in zip(self.methods, self.ranks, self.apart[0])
        ]
        frame = pd.DataFrame({"method": [method.value for method in self.methods], "rank": self.ranks})
        notes = ["Bold marks the best, and those that cannot be told from it.", *self.notes]
        return Table(name, self.title, ["method", "mean rank"], rows, notes, numbers=frame)


def ranking(table: Tidy, reference: int | None = None) -> Ranking:
    """On the largest block of methods and settings in which every method has a score on the same data sets."""
    setting = ["metric", *table.context]
    scores = table.frame.groupby([*setting, "unit", "data_set", "method"]).value.mean().unstack()
    scores = loss_sign(table.metrics[0]) * scores
    present = scores.notna().groupby(setting).any()
    fields = [field for field in np.unique(present.to_numpy(), axis=0) if reference is None or field[reference]]

    def size(field: np.ndarray) -> int:
        settings = present.loc[:, field].all(axis=1).sum()
        return field.sum() * settings if min(field.sum(), settings) > 1 else 0

    fields += [a & b for a in fields for b in fields] if len(fields) < 8 else []
    field = max(fields, key=size, default=None)
    block = scores.iloc[:0] if field is None or not size(field) else scores.loc[:, field].dropna()
    by_setting = block.groupby(setting).mean().round(DECIMALS).rank(axis=1)
    if len(by_setting) < 2:
        raise NothingToShow("mean ranks need two methods or more that share several settings")
    ranks = by_setting.mean().sort_values(kind="stable")
    critical = critical_difference(len(ranks), len(by_setting))
    # Nemenyi takes the settings for independent, but those that share seeds share their graphs.
    by_unit = block[ranks.index].rank(axis=1).groupby("unit").mean().to_numpy()
    apart = (np.abs(np.subtract.outer(ranks.to_numpy(), ranks.to_numpy())) > critical) & told_apart(by_unit)
    methods = table.levels["method"]
    notes = [
        f"Rank 1 is the best mean on a setting. Two methods are told apart if their mean ranks differ by more than "
        f"Nemenyi's critical difference, {critical:.2f} at the 5% level, and a paired test over the data sets agrees."
    ]
    if absent := [level.label for k, level in enumerate(methods) if k not in ranks.index]:
        notes.append(f"Not ranked, for want of scores on some of these settings: {listed(absent)}.")
    if others := len(present) - len(by_setting):
        notes.append(f"Left out: {counted(others, 'setting')} on which some of these methods have no score.")
    title = table.title(f"Mean rank in {table.levels['metric'][0].label} over {len(by_setting)} settings")
    return Ranking([methods[k] for k in ranks.index], ranks.to_numpy(), critical, apart, title, notes)
