"""Results beside published ones, which a CSV holds: a column for each key, then metric, mean and sd."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from dagbench.errors import UsageError
from dagbench.report.cells import entry, summarise
from dagbench.report.folder import Fits, NothingToShow
from dagbench.report.notes import notes
from dagbench.report.quantities import loss_sign, quantity
from dagbench.report.table import Number, Table
from dagbench.report.tidy import Tidy, tidy
from dagbench.report.views import View

VERDICTS = ["agrees", "better", "worse"]
RULE = "A cell agrees when the means differ by no more than the sum of the two standard deviations."


class Published(NamedTuple):
    metric: str
    number: Number
    table: str  # of the paper, if the file says
    keys: dict[str, str]


def verdict(metric: str, ours: float, our_sd: float, theirs: float, their_sd: float) -> str:
    """Equal to two decimals counts as agreeing, as papers print no more."""
    if abs(ours - theirs) <= max(our_sd + their_sd, 0.005):
        return "agrees"
    if not quantity(metric).better:
        return "differs"
    return "better" if loss_sign(metric) * (ours - theirs) < 0 else "worse"


def read_published(view: View) -> Iterator[Published]:
    try:
        with Path(view.published).open(encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                number = Number(float(row.pop("mean")), None, float(sd) if (sd := row.pop("sd", "")) else None)
                yield (found := Published(row.pop("metric"), number, row.pop("table", ""), row))
                for ours in (ours for ours, theirs in view.also.items() if theirs == row.get("method")):
                    yield found._replace(keys=row | {"method": ours})
    except OSError as error:
        raise UsageError(f"cannot read {view.published}: {error.strerror}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise UsageError(f"{view.published} needs the columns metric and mean, and numbers in mean and sd") from error


def published_cells(table: Tidy) -> pd.DataFrame:
    """The published numbers that there are fits for, by the keys of those."""
    has, keys, cells = cache(table.fits.has), table.keys[:-1], {}
    frame = table.frame[table.frame.metric == 0]
    fit, codes = frame.fit.to_numpy(), frame[keys].to_numpy()
    for row in (row for row in read_published(table.view) if row.metric in table.metrics):
        found = np.logical_and.reduce([np.ones(len(table.fits), bool), *(has(*key) for key in row.keys.items())])
        for cell in set(map(tuple, codes[found[fit]].tolist())):
            cells[*cell, table.metrics.index(row.metric)] = row
    if not cells:
        raise NothingToShow(f"{table.view.published} has no numbers for these fits")
    rows = [[*cell, row.number, row.number.value, row.number.spread, row.table] for cell, row in cells.items()]
    return pd.DataFrame(rows, columns=[*table.keys, "entry", "mean", "sd", "table"]).astype({"sd": float})


def verdicts(fits: Fits, view: View) -> Table:
    """Every published cell beside ours or, with `counts`, how often each method agrees in that metric."""
    metrics = [view.counts] if view.counts else list(dict.fromkeys(row.metric for row in read_published(view)))
    table = tidy(fits, view, ["data", "nodes", "method"], metrics)
    both = published_cells(table).merge(summarise(table), on=table.keys, suffixes=("_published", ""))
    if (both := both[both.scored > 0].assign(best=False, other_data=False)).empty:
        raise NothingToShow(f"no fit that {view.published} has numbers for has succeeded")
    both["verdict"] = [
        verdict(metrics[cell.metric], cell.mean, cell.sd, cell.mean_published, cell.sd_published)
        for cell in both.fillna({"sd": 0, "sd_published": 0}).itertuples()
    ]
    remarks = [RULE, *notes(replace(table, frame=table.frame.merge(both[table.keys])))]
    if view.counts:
        counts = pd.crosstab(both.method, both.verdict).reindex(columns=VERDICTS, fill_value=0)
        methods = [table.levels["method"][code] for code in counts.index]
        rows = [[method.label, *(Number(n, 0) for n in own)] for method, own in zip(methods, counts.to_numpy())]
        counts.index = pd.Index([method.value for method in methods], name="method")
        return Table(view.file, view.title, ["method", *VERDICTS], rows, remarks, numbers=counts)
    source = ["table"] if any(both.table) else []
    header = [*source, *table.keys, "ours", "published", "verdict"]
    rows = [
        [
            *filter(None, [cell.table]),
            *table.labels(table.keys, codes),
            entry(cell, metrics[cell.metric]),
            cell.entry,
            cell.verdict,
        ]
        for codes, cell in zip(both[table.keys].to_numpy(), both.itertuples())
    ]
    numbers = table.named(both).assign(metric=np.array(metrics)[both.metric])
    numbers = numbers.rename(
        columns={"mean": "ours", "mean_published": "published", "sd": "ours sd", "sd_published": "published sd"}
    )
    numbers = numbers[[*header, "ours sd", "published sd"]].reset_index(drop=True)
    return Table(view.file, view.title, header, rows, remarks, len(header) - 3, numbers=numbers)
