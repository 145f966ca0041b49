"""One method against each other, on the data sets that both were run on."""

import shlex
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dagbench.errors import UsageError, counted, some, unknown
from dagbench.report.cells import summarise
from dagbench.report.folder import Fits, NothingToShow
from dagbench.report.labels import listed
from dagbench.report.notes import OTHER_MACHINE, applying, notes, timed_elsewhere
from dagbench.report.pivot import spread
from dagbench.report.quantities import TIMES, loss_sign, quantity
from dagbench.report.statistics import LEVEL, ROUNDING, holm, paired
from dagbench.report.table import Entry, Number, Table
from dagbench.report.tidy import Tidy, tidy
from dagbench.report.views import View, items

NUMBERS = ["difference", "low", "high", "p", "wins", "ties", "losses", "sets", "p_uncorrected"]
TEST = (
    "Mean and 95% interval by the paired t-test over data sets. The p-value, but not the interval, is corrected by "
    "Holm's method for the rivals on each setting. Bold marks p < 0.05."
)


def challenge(view: View) -> tuple[str, View]:
    """The first of `method=` is the one to test, and any others are its only rivals."""
    where = dict(view.where)
    if not (methods := where.pop("method", None)):
        raise UsageError("compare needs method=NAME, the method to test against the others")
    name, *rivals = map(str, items(methods))
    return name, view.but(where=where | ({"method": [name.partition(" ")[0], *rivals]} if rivals else {}))


def contest(fits: Fits, view: View) -> Tidy:
    table = tidy(fits, view, [*view.rows, "method"], [view.metric("shd")])
    if len(table.contestants) > 1:
        raise UsageError(f"rows={listed(table.contestants[:-1])}: each of a method's settings is already a rival")
    if len(table.levels["method"]) < 2:
        raise NothingToShow(f"{table.levels['method'][0].value} has no rival among these fits")
    return table


def reference_of(table: Tidy, name: str) -> int:
    """A method as its YAML has it; or in its only variant; or in the one that `name` spells."""
    values = [level.value for level in table.levels["method"]]
    own = [name] if name in values else [value for value in values if value.startswith(f"{name} ")]
    if not own:
        raise unknown("method", name, values)
    if len(own) > 1:
        choices = some(shlex.quote(f"method={value}") for value in own)
        raise UsageError(f"{name} was run with several settings; choose one of {choices}")
    return values.index(own[0])


def pairs(table: Tidy, reference: int) -> pd.DataFrame:
    """A row for each setting and rival. A difference is the reference's score minus the rival's."""
    setting = ["metric", *table.context]
    frame = table.frame.assign(elsewhere=table.of_fits(timed_elsewhere(table.fits)) & (table.metrics[0] in TIMES))
    scores = frame.groupby([*setting, "method", "unit", "data_set"], as_index=False)[["value", "elsewhere"]].mean()
    own = scores[scores.method == reference].drop(columns="method")
    both = scores[scores.method != reference].merge(own, "left", [*setting, "unit", "data_set"], suffixes=("", "_own"))
    both = both.merge(own[setting].drop_duplicates()).assign(gap=lambda both: both.value_own - both.value)
    if both.empty:
        raise NothingToShow(f"{table.levels['method'][reference].value} shares no setting with another method")
    both["mixed"] = (both.elsewhere + both.elsewhere_own) > 0
    units = both.groupby([*setting, "method", "unit"], as_index=False)[["gap", "mixed"]].mean()
    gaps, mixed, sign, rows = units.gap.to_numpy(), units.mixed.to_numpy(), loss_sign(table.metrics[0]), []
    luck = summarise(table).set_index([*setting, "method"]).luck.to_dict()
    for codes, places in sorted(units.groupby([*setting, "method"]).indices.items()):
        shared = gaps[places][~np.isnan(gaps[places])]
        outcomes = np.sign(sign * shared) * (np.abs(shared) > ROUNDING)
        test = paired(shared, luck[codes], luck[*codes[:-1], reference])
        wins_ties_losses = (np.count_nonzero(outcomes == k) for k in (-1, 0, 1))
        rows.append([*codes, *test, *wins_ties_losses, len(shared), mixed[places].any()])
    result = pd.DataFrame(rows, columns=[*setting, "method", *NUMBERS[:-1], "mixed"])
    return result.assign(p_uncorrected=result.p, p=result.groupby(setting).p.transform(lambda p: holm(p.to_numpy())))


def difference(pair: Any, metric: str) -> Entry:
    if not pair.sets:
        return "no shared data"
    decimals = quantity(metric).decimals
    interval = f"({pair.low:z.{decimals}f} to {pair.high:z.{decimals}f})" if pair.sets > 1 else ""
    return Number(pair.difference, decimals, after=interval, marks=OTHER_MACHINE * pair.mixed, bold=pair.p < LEVEL)


def remarks(table: Tidy, results: pd.DataFrame, reference: int) -> list[str]:
    settings = table.frame[["metric", *table.context]].drop_duplicates()
    unshared = len(settings) - len(results[settings.columns].drop_duplicates())
    absent = [level.label for k, level in enumerate(table.levels["method"]) if k not in {reference, *results.method}]
    name = table.levels["method"][reference].label
    sentences = {
        TEST: True,
        "Seeds on one data set count once, so a setting with no more has no interval and no test.": 1
        in {*results.sets},
        f"Left out: {counted(unshared, 'setting')} on which {name} or all of its rivals were not run.": unshared,
        f"Not run on any setting of {name}: {listed(absent)}.": absent,
    }
    return [*applying(sentences), *notes(table)]


def comparison(table: Tidy, reference: int) -> Table:
    results, [metric] = pairs(table, reference), table.metrics
    keys, rows = [*table.context, "method"], []
    for codes, pair in zip(results[keys].to_numpy(), results.itertuples()):
        mean = difference(pair, metric)
        estimate = [replace(mean, after=""), mean.after.strip("()")] if isinstance(mean, Number) else [mean, ""]
        p = "n/a" if np.isnan(pair.p) else "<0.001" if pair.p < 0.001 else Number(pair.p, 3)
        counts = (Number(count, 0) for count in (pair.wins, pair.ties, pair.losses))
        rows.append([*table.labels(keys, codes), *estimate, p, *counts])
    header = [*map(table.heading, table.context), "rival", "difference", "95% interval", "p", "wins", "ties", "losses"]
    ours, measure = table.levels["method"][reference].label, table.levels["metric"][0].label
    wins = f"A win is a data set on which {ours} has the {quantity(metric).better or 'lower'} {measure}."
    return Table(
        table.view.file or "comparison",
        table.title(f"{measure} of {ours} minus that of each rival"),
        header,
        rows,
        [wins, *remarks(table, results, reference)],
        len(keys),
        numbers=table.named(results)[keys + NUMBERS].rename(columns={"method": "rival"}),
    )


def differences(fits: Fits, view: View) -> Table:
    """Each method minus the first, with a column for each."""
    table = contest(fits, view)
    results = pairs(table, 0)
    results = results.assign(difference=-results.difference, low=-results.high, high=-results.low)
    results["entry"] = [difference(pair, table.metrics[0]) for pair in results.itertuples()]
    title = f"{table.levels['metric'][0].label} minus that of {table.levels['method'][0].label}, on the same data"
    laid_out = spread(table, results, table.context, ["method"], tuple(NUMBERS[:4]))
    return replace(laid_out, title=table.title(title), notes=remarks(table, results, 0))
