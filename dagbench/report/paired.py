"""Methods set against one another on the same data: paired differences, and mean ranks over several settings."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from dagbench.errors import UsageError, counted, some, unknown
from dagbench.report.frame import is_method_key, metric_named
from dagbench.report.labels import listed, true_keys
from dagbench.report.pivots import pivoted
from dagbench.report.scores import OTHER_MACHINE, Label, Scores, group_numbers, heading, scores_of
from dagbench.report.selection import NothingToShow, Selection
from dagbench.report.statistics import DECIMALS, LEVEL, holm, judged, loss_sign, seed_variance, t_test, upper_limit
from dagbench.report.table import Entry, Number, Table
from dagbench.report.views import kind

NUMBERS = ["difference", "low", "high", "p", "wins", "ties", "losses", "sets", "p_uncorrected"]
UNTESTED = "§"


def rival_scores(selection: Selection) -> Scores:
    """Return the scores of two methods or more in the view's one metric. Each variant of a method is a rival."""
    view = selection.view
    if settings := [key for key in view.rows if is_method_key(key) and key != "method"]:
        raise UsageError(f"rows={listed(settings)}: each of a method's settings is already a rival")
    scores = scores_of(selection, [*view.rows, "method"], [view.metric("shd")])
    if len(methods := scores.labels("method")) < 2:
        raise NothingToShow(f"{methods[0].value} has no rival among these fits")
    return scores


def method_named(scores: Scores, name: str) -> Label:
    """Return the method or variant that `name` spells exactly, or else the only variant of that method."""
    methods = {label.value: label for label in scores.labels("method")}
    found = [name] if name in methods else [value for value in methods if value.startswith(f"{name} ")]
    if not found:
        raise unknown("method", name, methods)
    if len(found) > 1:
        choices = some(shlex.quote(f"method={value}") for value in found)
        raise UsageError(f"{name} was run with several settings; choose one of {choices}")
    return methods[found[0]]


def paired_differences(scores: Scores, reference_cell: pd.Series) -> pd.DataFrame:
    """Return the reference's score minus each cell's, on the data sets that both have, for each cell and unit.

    `reference_cell` maps each cell (a method on one data setting) to the reference method's cell on that setting.
    A unit is one independent observation: all that one seed draws, or one fixed data set.
    """
    means = scores.frame.assign(cell=scores.cell).groupby(["cell", "unit", "data_set"]).value.mean()
    rows = means.reset_index().assign(reference_cell=lambda rows: rows.cell.map(reference_cell))
    pairs = rows.join(means.rename("reference_value"), on=["reference_cell", "unit", "data_set"])
    return (pairs.reference_value - pairs.value).groupby([pairs.cell, pairs.unit]).mean().unstack()


def paired_tests(scores: Scores, reference: Label) -> pd.DataFrame:
    """Return a row for each rival on each data setting, with the NUMBERS of its t-test against the reference method.

    A difference is the reference's score minus the rival's, and a win is the reference's.
    """
    cells, metric = judged(scores), scores.labels("metric")[0].name
    is_reference = cells.method == reference
    reference_cell = cells.index.to_series().where(is_reference).groupby(cells.rival_group).transform("first")
    rivals = cells[~is_reference & reference_cell.notna()]
    if rivals.empty:
        raise NothingToShow(f"{reference.value} shares no setting with another method")
    references = cells.loc[reference_cell[rivals.index]]  # row for row with the rivals
    differences = paired_differences(scores, reference_cell).loc[rivals.index]

    variances, limit = seed_variance(scores), upper_limit(scores, metric)
    tests = t_test(differences, variances.loc[rivals.index], variances.loc[references.index])
    tests[["low", "high"]] = tests[["low", "high"]].clip(-limit, limit)
    excess_loss = (loss_sign(metric) * differences).round(DECIMALS)  # negative where the reference is better
    # A lead that failures or a near-empty graph may have caused gets no verdict.
    is_suspect, reference_leads = (cells.failed > 0) | cells.unrankable, excess_loss.mean(axis=1) < 0
    untested = is_suspect[rivals.index].mask(reference_leads, is_suspect[references.index].to_numpy())
    tests = rivals[scores.keys].join(tests.rename(columns={"mean": "difference"}))
    return tests.assign(
        p=holm(tests.p.mask(untested), rivals.rival_group),
        wins=(excess_loss < 0).sum(axis=1),
        ties=(excess_loss == 0).sum(axis=1),
        losses=(excess_loss > 0).sum(axis=1),
        sets=differences.count(axis=1),
        p_uncorrected=tests.p.mask(untested),
        untested=untested,
        timed_elsewhere=rivals.timed_elsewhere + references.timed_elsewhere.to_numpy() > 0,
    )


def difference_entry(test: Any) -> Entry:
    """Return what a table prints for one row of `paired_tests`: the difference, and its interval after it."""
    if not test.sets:
        return "no shared data"
    decimals = metric_named(test.metric.name).decimals
    interval = f"({test.low:z.{decimals}f} to {test.high:z.{decimals}f})" if test.sets > 1 else ""
    marks = OTHER_MACHINE * test.timed_elsewhere + UNTESTED * test.untested
    return Number(test.difference, decimals, after=interval, marks=marks, bold=test.p < LEVEL)


def paired_notes(scores: Scores, tests: pd.DataFrame, reference: Label) -> list[str]:
    """Return the notes of a table of `paired_tests`."""
    settings, shown = (group_numbers(rows, scores.data_keys).nunique() for rows in (scores.frame, tests))
    unshared = settings - shown
    absent = [label.text for label in scores.labels("method") if label not in {reference, *tests.method}]
    sentences = {
        "Mean and 95% interval by the paired t-test over data sets. The p-value, but not the interval, is corrected by "
        "Holm's method for the rivals on each setting. Bold marks p < 0.05.": True,
        "Seeds on one data set count once, so a setting with no more has no interval and no test.": 1 in {*tests.sets},
        f"{UNTESTED} Not tested, as the method that is ahead has failures or too few arrows.": any(tests.untested),
        f"Not shown: {counted(unshared, 'setting')} where {reference.text} or all its rivals were not run.": unshared,
        f"Not run on any setting of {reference.text}: {listed(absent)}.": absent,
    }
    return [*true_keys(sentences), *scores.notes()]


@kind("compare", "rows width")
def compare_view(scores: Scores, reference: Label) -> Table:
    """Return the table of one method's difference from each rival, on each setting."""
    tests, keys, [metric] = paired_tests(scores, reference), [*scores.data_keys, "method"], scores.labels("metric")
    rows = []
    for labels, test in zip(tests[keys].to_numpy(), tests.itertuples()):
        difference, interval = difference_entry(test), ""
        if isinstance(difference, Number):  # its interval gets a column of its own
            difference, interval = replace(difference, after=""), difference.after.strip("()")
        p = "n/a" if np.isnan(test.p) else "<0.001" if test.p < 0.001 else Number(test.p, 3)
        counts = [Number(count, 0) for count in (test.wins, test.ties, test.losses)]
        rows.append([*(label.text for label in labels), difference, interval, p, *counts])
    header = [heading(scores.view, key) for key in scores.data_keys]
    header += ["rival", "difference", "95% interval", "p", "wins", "ties", "losses"]
    direction = metric_named(metric.name).better or "lower"
    notes = [f"A win is a data set on which {reference.text} has the {direction} {metric.text}."]
    notes += paired_notes(scores, tests, reference)
    numbers = tests[keys].astype(object).map(lambda label: label.value).join(tests[NUMBERS])
    numbers = numbers.rename(columns={"method": "rival"}).reset_index(drop=True)
    title = scores.title(f"{metric.text} of {reference.text} minus that of each rival")
    return Table(scores.view.file or "comparison", title, header, rows, notes, len(keys), numbers=numbers)


@kind("tables", "rows")
def differences_view(selection: Selection) -> Iterator[Table]:
    """Yield the table of each method's score minus that of the first method."""
    scores = rival_scores(selection)
    first, [metric] = scores.labels("method")[0], scores.labels("metric")
    tests = paired_tests(scores, first)
    tests = tests.assign(difference=-tests.difference, low=-tests.high, high=-tests.low)  # now rival minus first
    tests["entry"] = list(map(difference_entry, tests.itertuples()))
    table = pivoted(scores.view, tests, scores.data_keys, ["method"], NUMBERS[:4])
    title = scores.title(f"{metric.text} minus that of {first.text}, on the same data")
    yield replace(table, title=title, notes=paired_notes(scores, tests, first))


@dataclass
class Ranking:
    """Mean ranks over several settings."""

    ranks: pd.Series  # by the methods' labels, the best first
    critical: float  # Nemenyi's critical difference
    differ: np.ndarray  # for each pair of methods, whether they can be told apart
    title: str
    notes: list[str]

    def table(self) -> Table:
        """Return the table of each method's mean rank, and of whether it can be told from the first."""
        methods, told = self.ranks.index, np.where(self.differ[0], "yes", "no").tolist()
        rows = [[method.text, Number(rank, 2), yes] for method, rank, yes in zip(methods, self.ranks, told)]
        frame = pd.DataFrame({"method": [method.value for method in methods], "rank": self.ranks.to_numpy()})
        header = ["method", "mean rank", "told from the first"]
        return Table("ranks", self.title, header, rows, self.notes, numbers=frame)


def critical_difference(methods: int, settings: int) -> float:
    """Return Nemenyi's critical difference between mean ranks (Demšar, 2006)."""
    from scipy.stats import studentized_range  # here, as scipy.stats is slow to load

    return float(studentized_range.ppf(1 - LEVEL, methods, np.inf) * np.sqrt(methods * (methods + 1) / (12 * settings)))


def largest_block(present: pd.DataFrame, reference: Label | None) -> pd.DataFrame:
    """Return the largest block with no hole, of a frame that says which methods (columns) have which settings (rows).

    It has two methods and two settings or more, and has the `reference` if that is a column. Otherwise it is empty.
    """
    settings_run = present.sum().to_numpy()
    # The candidates are the methods of each setting, and the methods that have at least so many settings.
    method_subsets = [*np.unique(present, axis=0), *(settings_run >= least for least in np.unique(settings_run))]
    blocks = [block[block.all(axis=1)] for block in (present.loc[:, methods] for methods in method_subsets)]
    usable = [block for block in blocks if min(block.shape) > 1 and (reference in block or reference not in present)]
    return max(usable, key=lambda block: block.size, default=pd.DataFrame())


def ranking(scores: Scores, reference: Label | None = None) -> Ranking:
    """Return the mean ranks on the largest block of settings and methods in which all have the same data sets."""
    cells, [metric] = judged(scores), scores.labels("metric")
    rows = scores.frame.assign(setting=scores.cell.map(cells.rival_group), method=scores.frame.method.astype(object))
    unrankable = sorted(set(cells.method[cells.unrankable]))
    means = rows.groupby(["setting", "unit", "data_set", "method"]).value.mean().unstack().drop(columns=unrankable)
    # A method that ran on a data set and has no score there lacks that whole setting, so no rival loses the set.
    has_score = rows[scores.has_run].groupby(["setting", "method", "data_set"]).value.count() > 0
    is_complete = has_score.groupby(["setting", "method"]).all().unstack(fill_value=False)
    block = largest_block(is_complete.reindex(columns=means.columns, fill_value=False), reference)
    losses = loss_sign(metric.name) * means.loc[means.index.isin(block.index, "setting"), block.columns].dropna()
    setting_ranks = losses.groupby("setting").mean().round(DECIMALS).rank(axis=1)
    if min(setting_ranks.shape) < 2:
        raise NothingToShow("mean ranks need two methods or more that share several settings, and that can be ranked")
    ranks = setting_ranks.mean().sort_values(kind="stable")
    critical = critical_difference(len(ranks), len(setting_ranks))

    # Nemenyi's test takes the settings for independent, but those that share seeds share their graphs.
    unit_ranks = losses[ranks.index].rank(axis=1).groupby("unit").mean().to_numpy().T
    first, second = np.transpose(list(combinations(range(len(ranks)), 2)))
    p = t_test(pd.DataFrame(unit_ranks[first] - unit_ranks[second])).p
    rank_gaps = ranks.to_numpy()[second] - ranks.to_numpy()[first]
    differ = np.zeros((len(ranks), len(ranks)), dtype=bool)
    corrected_p = holm(p, family=pd.Series(0, p.index))
    differ[first, second] = differ[second, first] = (corrected_p < LEVEL) & (rank_gaps > critical)

    absent = [label.text for label in means.columns if label not in ranks.index]
    unused = cells.rival_group.nunique() - len(setting_ranks)
    sentences = {
        "Rank 1 is the best mean on a setting. Two methods are told apart if their mean ranks differ by more than "
        f"Nemenyi's critical difference at 5%, {critical:.2f}, and a paired test over data sets agrees.": True,
        f"Not ranked, for want of scores on some of these settings: {listed(absent)}.": absent,
        f"Not ranked, for failures or for too few arrows: {listed(label.text for label in unrankable)}.": unrankable,
        f"Not counted: {counted(unused, 'setting')} on which some of these methods have no score.": unused,
    }
    title = scores.title(f"Mean rank in {metric.text} over {len(setting_ranks)} settings")
    return Ranking(ranks, critical, differ, title, [*true_keys(sentences), *scores.selection.left_out_note()])
