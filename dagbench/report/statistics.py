"""The one aggregation of scores into cells, and the tests that tell methods apart. Each test counts units."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dagbench.report.frame import MEASUREMENTS, metric_named
from dagbench.report.scores import Scores

LEVEL = 0.05
DECIMALS = 10  # scores that agree in as many are equal
BOLD = (
    "Bold marks the best, controls aside. Over several data sets it also marks the next best, down to the first that "
    "a paired test tells from the best."
)


def loss_sign(metric: str) -> int:
    """Return -1 if higher is better in a metric and otherwise 1: the factor that turns a score into a loss."""
    return -1 if metric_named(metric).better == "higher" else 1


def summarise(scores: Scores) -> pd.DataFrame:
    """Return a row for each cell of a table, with its keys, `mean`, `sd` and the number `n` of values behind them.

    The values are means over each unit (an independent data set), of which it has `sets`. If that is 1, over each seed.
    The other columns count the cell's `fits`, and those for which each flag of `Scores.frame` is set.
    """
    rows, cell = scores.frame, scores.cell
    by_cell = rows.groupby(cell)
    cells = rows[scores.keys][~cell.duplicated()].set_axis(cell.unique()).sort_index()
    cells = cells.assign(fits=by_cell.size(), sets=by_cell.unit.nunique(), recall=by_cell.recall.mean())
    counts = by_cell[["scored", "failed", "skipped", "undirected", "is_control", "timed_elsewhere", "batched"]].sum()
    unit_or_seed = rows.unit.where(cell.map(cells.sets) > 1, rows.fit_seed)
    values = rows.value.groupby([cell, unit_or_seed]).mean().groupby(level=0)
    spread = values.std().where(counts.batched == 0)  # a batch has one time, so its fits show no spread
    return cells.join(counts).assign(mean=values.mean(), sd=spread, n=values.count())


def unit_means(scores: Scores) -> pd.DataFrame:
    """Return the mean scores, with a row for each cell of a table and a column for each independent data set."""
    return scores.frame.value.groupby([scores.cell, scores.frame.unit]).mean().unstack()


def seed_variance(scores: Scores) -> pd.DataFrame:
    """Return for each cell the `variance` that its seeds add to its mean, and that estimate's degrees of `freedom`.

    Where seeds are repeated on several fixed data sets, one seed may suit them all, which more sets do not average out.
    The estimate is the seeds' variance component in a two-way analysis of variance, divided by their number.
    """
    result = pd.DataFrame({"variance": 0.0, "freedom": 1}, range(scores.cell.max() + 1))
    fixed = scores.frame[["unit", "fit_seed", "value"]].assign(cell=scores.cell)[~scores.frame.seed_drawn]
    if fixed.unit.nunique() < 2:
        return result
    fixed = fixed[(fixed.groupby("cell")[["unit", "fit_seed"]].transform("nunique") > 1).all(axis=1)]
    for cell, means in fixed.groupby(["cell", "unit", "fit_seed"]).value.mean().groupby("cell"):
        grid = means.unstack().dropna(axis=1).to_numpy()  # data sets by the seeds that all of them have
        sets, seeds = grid.shape
        if seeds > 1:
            residuals = grid - grid.mean(0) - grid.mean(1, keepdims=True) + grid.mean()
            noise = (residuals**2).sum() / (sets - 1) / (seeds - 1)
            result.loc[cell] = max(0.0, grid.mean(0).var(ddof=1) - noise / sets) / seeds, seeds - 1
    return result


def t_test(values: pd.DataFrame, *seed_variances: pd.DataFrame) -> pd.DataFrame:
    """Return for each row of values their `mean`, the `low` and `high` ends of its 95% interval, and `p` for mean 0.

    Variances between seeds are added, with Satterthwaite's degrees of freedom. Equal values get the sign test.
    """
    from scipy.special import stdtr, stdtrit  # here, as the summary of a run has no need of SciPy

    n, mean = values.count(axis=1), values.mean(axis=1)
    # Each component of the mean's variance comes with its degrees of freedom.
    components = [(values.var(axis=1) / n, n - 1), *(seeds.to_numpy().T for seeds in seed_variances)]
    variance = pd.Series(sum(component for component, _ in components))
    freedom = variance**2 / sum(component**2 / degrees for component, degrees in components)
    standard_error = np.sqrt(variance)
    all_equal = standard_error.round(DECIMALS) == 0
    margin = (stdtrit(freedom, 1 - LEVEL / 2) * standard_error).mask(all_equal, 0.0)
    sign_test = (0.5 ** (n - 1)).mask(mean.round(DECIMALS) == 0, 1.0)
    p = (2 * stdtr(freedom, -mean.abs() / standard_error)).mask(all_equal, sign_test)
    return pd.DataFrame({"mean": mean, "low": mean - margin, "high": mean + margin, "p": p})


def holm(p: pd.Series, family: pd.Series) -> pd.Series:
    """Return p-values with Holm's correction within each family. A NaN is no test, and stays."""
    ascending = p.dropna().sort_values()
    family = family[ascending.index]
    remaining_tests = ascending.groupby(family).cumcount(ascending=False) + 1
    return (ascending * remaining_tests).groupby(family).cummax().clip(upper=1).reindex(p.index)


def upper_limit(scores: Scores, metric: str) -> float:
    """Return 1 if a metric is a share, and otherwise infinity. No metric is negative."""
    is_fraction = metric not in MEASUREMENTS and metric_named(metric).decimals > 1  # counts have at most one
    return 1.0 if is_fraction and scores.selection.fits[metric].max() <= 1 else np.inf


def with_intervals(scores: Scores, cells: pd.DataFrame) -> pd.DataFrame:
    """Return the cells with the `low` and `high` ends of their 95% intervals, cut to the range of their metric."""
    limits = {label: upper_limit(scores, label.name) for label in scores.labels("metric")}
    ends = t_test(unit_means(scores), seed_variance(scores))[["low", "high"]]
    ends = ends.clip(0, cells.metric.astype(object).map(limits), axis=0)
    return cells.join(ends[cells.batched == 0])  # a time that a batch of fits shares has no interval


def judged(scores: Scores, within: Sequence[str] = ()) -> pd.DataFrame:
    """Return the cells of `summarise`, with how each stands among its rivals, which share its data and keys `within`.

    rival_group: a number that it shares with its rivals
    other_data: it did not run on the data sets that most of its rivals did
    near_empty: its metric rewards an empty graph, and its TPR is 0 or under half the highest
    lacks_arrows: it has undirected edges, which its metric cannot fault
    unrankable: it is near empty, lacks arrows, or has failures that its mean leaves out
    best: it is shown in bold
    """
    cells = summarise(scores)
    cells["rival_group"] = cells.groupby([*scores.data_keys, *within, "metric"]).ngroup()
    metrics = [metric_named(label.name) for label in cells.metric]

    # Cells that ran on the same data sets get the same number, and the most common number among rivals is the usual.
    ran_on = pd.Series(pd.factorize(scores.frame.data_set.groupby(scores.cell).agg(frozenset))[0])
    votes = cells.assign(ran_on=ran_on, votes=ran_on.groupby([cells.rival_group, ran_on]).transform("size"))
    usual = votes.sort_values(["votes", "n"], ascending=False).groupby("rival_group").ran_on.transform("first")
    cells["other_data"] = ran_on != usual.sort_index()

    competes = (cells.is_control == 0) & ~cells.other_data & cells["mean"].notna()
    highest_recall = cells.recall.where(competes).groupby(cells.rival_group).transform("max")
    few_edges = (cells.recall == 0) | (cells.recall < highest_recall / 2)
    cells["near_empty"] = few_edges & np.array([metric.flatters_empty for metric in metrics])
    counts_failures = np.array([metric.better == "higher" for metric in metrics])
    cells["lacks_arrows"] = (cells.undirected > 0) & np.array([metric.flatters_undirected for metric in metrics])
    cells["unrankable"] = cells.near_empty | cells.lacks_arrows | ((cells.failed > 0) & ~counts_failures)

    has_rival = competes.groupby(cells.rival_group).transform("sum") > 1
    has_direction = np.array([metric.better is not None for metric in metrics])
    contenders = cells[competes & has_rival & has_direction & ~cells.unrankable & (cells.scored == cells.fits)]
    return cells.assign(best=leading(scores, contenders).reindex(cells.index, fill_value=False))


def leading(scores: Scores, cells: pd.DataFrame) -> pd.Series:
    """Return for each cell whether it is bold: its mean beats every rival's that a paired test tells from the best.

    One data set allows no test, so there only the best mean leads.
    """
    loss = (cells["mean"] * [loss_sign(label.name) for label in cells.metric]).round(DECIMALS)
    best_cell = loss.groupby(cells.rival_group).transform("idxmin")
    means, variances = unit_means(scores), seed_variance(scores)
    differences = means.loc[cells.index] - means.loc[best_cell].to_numpy()
    tests = t_test(differences, variances.loc[cells.index], variances.loc[best_cell])
    p = holm(tests.p.where(cells.index != best_cell), cells.rival_group)
    behind = (loss > loss[best_cell].to_numpy()) & ((p < LEVEL) | (cells.sets == 1))
    first_behind = loss.where(behind).groupby(cells.rival_group).transform("min")
    return ~(loss >= first_behind)  # true also where no rival is behind, and `first_behind` is NaN
