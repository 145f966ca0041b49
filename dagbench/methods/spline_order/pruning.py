"""Dropping edges that the search found and that are more likely false than true."""

import math
from typing import NamedTuple

from dagbench.methods.spline_order.hidden import with_shared_noise
from dagbench.methods.spline_order.leaks import without_echoes, without_leaks
from dagbench.methods.spline_order.parents import Fit, members
from dagbench.methods.spline_order.passes import Found
from dagbench.methods.spline_order.proxies import without_proxies
from dagbench.methods.spline_order.score import Score


class Pruned(NamedTuple):
    fits: list[Fit]
    sharing: list[tuple[int, int]]  # pairs that share noise
    echoes: list[list[int]]  # groups that measure one hidden cause
    leaks: int  # edges that were put down to measurement error


def pruned(found: Found, max_arity: int, false_edges: float) -> Pruned:
    """Noises that share a variance are not inflated by hidden causes or errors, so there these are not looked for."""
    fits, sharing = (found.fits, []) if found.shared else with_shared_noise(found)
    scores = [Score(fit.node, found.table, found.flexible) for fit in fits]
    fits = [without_proxies(fit, found.table.smooth, max_arity) for fit in fits]
    fits = without_flukes(list(map(without_unearned, fits, scores)), false_edges * len(fits))
    if found.shared:
        return Pruned(fits, sharing, [], 0)
    fits, echoes = without_echoes(fits, found)
    fits, leaks = without_leaks(fits)
    return Pruned(fits, sharing, echoes, leaks)


def without_unearned(fit: Fit, score: Score) -> Fit:
    """Backward elimination under the node's own likelihood, which outliers and uneven noise do not mislead."""
    while optional := members(fit.optional):
        fewer = min((fit.without(i) for i in optional), key=score.total)
        if score.total(fewer) >= score.total(fit):
            break
        fit = fewer
    return fit


def without_flukes(fits: list[Fit], expected_false: float) -> list[Fit]:
    """Drop the edges that are more likely false than true, judging by how common weak true edges are.

    False edges' profits fall off as exp(-nats). Those of 4 to 44 nats are true, and give the density of true ones.
    """
    profits = [{i: fit.without(i).cost - fit.cost for i in members(fit.optional)} for fit in fits]
    density = (0.5 + sum(4 < profit < 44 for own in profits for profit in own.values())) / 40
    least = min(4, math.log(expected_false / density))
    for j, own in enumerate(profits):
        if own and own[weakest := min(own, key=own.__getitem__)] < least:
            fits[j] = fits[j].without(weakest)
    return fits
