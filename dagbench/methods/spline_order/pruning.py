"""Dropping edges that the search found and that are more likely false than true."""

import math

from dagbench.methods.spline_order.parents import Fit, members
from dagbench.methods.spline_order.score import Score


def without_unearned(fit: Fit, score: Score) -> Fit:
    """Backward elimination under the node's own likelihood, which outliers and uneven noise do not mislead."""
    while optional := members(fit.parents & ~fit.node.required):
        fewer = min((fit.without(i) for i in optional), key=score.total)
        if score.total(fewer) >= score.total(fit):
            break
        fit = fewer
    return fit


def without_flukes(fits: list[Fit], scores: list[Score], expected_false: float) -> list[Fit]:
    """Drop the edges that are more likely false than true, judging by how common weak true edges are.

    False edges' profits fall off as exp(-nats). Those of 4 to 44 nats are true, and give the density of true ones.
    """
    profits = [
        {i: score.total(fit.without(i)) - score.total(fit) for i in members(fit.parents & ~fit.node.required)}
        for fit, score in zip(fits, scores)
    ]
    density = (0.5 + sum(4 < profit < 44 for own in profits for profit in own.values())) / 40
    least = min(4, math.log(expected_false / density))
    for j, own in enumerate(profits):
        if own and own[weakest := min(own, key=own.__getitem__)] < least:
            fits[j] = fits[j].without(weakest)
    return fits
