"""Edges that stand for what an inexact measurement lets through.

If m is measured with error, i -> m -> k leaves i and k dependent given m, and so does i <- m -> k. An edge's strength
is its information given the child's other parents, in nats a row.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components

from dagbench.methods.spline_order.parents import Fit, mask_of, members
from dagbench.methods.spline_order.passes import Found

REDUNDANT = 0.1  # an edge that adds less than this share of its pair's own information has a stand-in
LEAST_ECHOES = 6
PATH = 0.03  # a weaker path lets too little through to tell
WEAK = 0.05  # a partial correlation of 0.3
LEAST_RATE = 0.025  # of leaks, below which a graph is left alone


def strength(fit: Fit, i: int) -> float:
    return max(np.log(fit.without(i).variance / fit.variance) / 2, 1e-12)


def information(fits: list[Fit]) -> np.ndarray:
    """(d, d) strengths."""
    strengths = np.zeros((len(fits),) * 2)
    for j, fit in enumerate(fits):
        for i in members(fit.parents):
            strengths[i, j] = strength(fit, i)
    return strengths


def without_echoes(fits: list[Fit], found: Found) -> tuple[list[Fit], list[list[int]]]:
    """Drop the edges within each group of columns that echo one hidden cause, and return the groups too.

    Each echo predicts any other well, and adds little to another echo. So a group is a set in which each member has
    two redundant edges to the rest. Dense linear graphs have such edges too, so the bar is higher where the plain
    model fits.
    """
    strengths, share = information(fits), REDUNDANT * (1 + found.flexible)
    redundant = np.zeros(strengths.shape, dtype=bool)
    for i, j in np.argwhere(strengths).tolist():
        alone, given_i = (found.ordering.nodes[j].choose(allowed).fit.variance for allowed in (0, 1 << i))
        redundant[i, j] = redundant[j, i] = strengths[i, j] < share * np.log(alone / given_i) / 2
    while (loose := redundant.sum(1) == 1).any():
        redundant[loose] = redundant[:, loose] = False
    labels, fits = connected_components(redundant)[1], list(fits)
    groups = [np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels) >= LEAST_ECHOES)]
    for group in groups:
        for j in group:
            for i in members(fits[j].optional & mask_of(group)):
                fits[j] = fits[j].without(i)
    return fits, [group.tolist() for group in groups]


def without_leaks(fits: list[Fit]) -> tuple[list[Fit], int]:
    """Drop weak edges that close triangles, the more boldly the more often paths leak. Return their number too."""
    rate, fits, dropped = leak_rate(information(fits)), list(fits), 0
    boldness = min(1, 0.18 + 12 * rate)
    while rate > LEAST_RATE and (leaks := weakest_leaks(fits, boldness)):
        for j, i in leaks.items():
            fits[j] = fits[j].without(i)
        dropped += len(leaks)
    return fits, dropped


def weakest_leaks(fits: list[Fit], boldness: float) -> dict[int, int]:
    """For each child that has any, the parent that falls furthest short of what a leak could give."""

    def weakest() -> dict[int, int]:
        short = {j: [i for i in members(fit.optional) if shares[i, j] < 1] for j, fit in enumerate(fits)}
        return {j: own[shares[own, j].argmin()] for j, own in short.items() if own}

    strengths, ratio = information(fits), 0.6 * boldness  # of a leak to its path
    shares = strengths / np.clip(ratio * paths(strengths), boldness * WEAK / 2, 2 * WEAK)
    if not weakest():  # what is left may leak through a common child that is really a mediator
        for i, k in np.argwhere(strengths).tolist():
            for m in np.flatnonzero(strengths[i] * strengths[k]).tolist():
                given_m = fits[k].grown(fits[k].node.spline(m, min(4, fits[k].node.features.K)))
                shares[i, k] = min(shares[i, k], strength(given_m, i) / min(ratio * strengths[[i, k], m].min(), WEAK))
    return weakest()


def paths(strengths: np.ndarray) -> np.ndarray:
    """(d, d), symmetric: the weaker edge of the strongest path i - m -> k. A collider lets nothing through."""
    joined, through = strengths + strengths.T, np.zeros(strengths.shape)
    for m, k in np.argwhere(strengths):
        through[k] = np.maximum(through[k], np.minimum(joined[m], strengths[m, k]))
    np.fill_diagonal(through, 0)
    return np.maximum(through, through.T)


def leak_rate(strengths: np.ndarray) -> float:
    """The share of paths that a weak edge closes, less those that may be true: one, and 0.15 for each strong one."""
    through = paths(strengths)
    closing = (strengths > 0) & (through > PATH)
    weak = closing & (strengths < np.minimum(through / 2, WEAK))
    return (weak.sum() - 1 - 0.15 * (closing & ~weak).sum()) / ((through > PATH).sum() / 2 + 5)
