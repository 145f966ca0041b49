"""Modelling a hidden cause as noise that two nodes share.

If a hidden h adds to both i and k, then k depends on i's noise, x_i - f_i(parents of i). A search that knows only
edges makes i and all of i's parents into parents of k. Offered that noise as one regressor, k lets them go.
Error in measuring a common parent likewise ties the noises of its children. Where both nodes are linear in their
parents, the noise is a sum of columns and fits no better than edges do, so it is not offered.
"""

import numpy as np

from dagbench.methods.spline_order.features import unit
from dagbench.methods.spline_order.parents import Fit, Node, Term, members
from dagbench.methods.spline_order.passes import Found

SURCHARGE = 1.0  # nats over a parent's price, so that an edge wins where the two fit alike
TWIN_NATS, TWIN_SHARE = 4.0, 0.1  # of an edge's gain: what may be lost if its ends have the same parents
SPARSE = 0.15  # of all ordered pairs: with more edges than this, common parents are no coincidence


def with_shared_noise(found: Found) -> tuple[list[Fit], list[tuple[int, int]]]:
    """Each node's fit when it may use the noises of its parents in their place, and the pairs that share noise."""
    fits, design, pairs = found.fits, found.design, []
    has_twins = found.flexible and sum(fit.parents.bit_count() for fit in fits) < SPARSE * len(fits) ** 2
    for k in found.ordering.order:
        price = fits[k].node.prices.parent + SURCHARGE
        noises = {
            i: Term(design.noise_row(i), 1, 0, price)
            for i in members(fits[k].optional)
            if fits[i].parents and not (fits[i].is_linear and fits[k].is_linear)
        }
        if noises:
            role = design.roles[k]._replace(extras=[*design.roles[k].extras, *noises.values()])
            fit = Node(design.features, k, role).fit(fits[k].terms)
            while left := [i for i in noises if fit.parents >> i & 1]:
                swaps = [swapped(fit, i, noises[i], fits[i].parents, has_twins) for i in left]
                gain, best = max(swaps, key=lambda swap: swap[0])
                if gain <= 0:
                    break
                fits[k] = fit = best
            pairs += [(i, k) for i, noise in noises.items() if noise in fit.terms and i not in left]
        design.features.write(design.noise_row(k), noise_of(fits[k], [noise.start for noise in noises.values()]))
    return fits, pairs


def swapped(fit: Fit, i: int, noise: Term, grandparents: int, has_twins: bool) -> tuple[float, Fit]:
    """The gain, and the fit, with i's noise in place of i. The parents of i may come in, as i may have stood for them.

    Two nodes with the same parents are more likely twin readings than cause and effect, and where the model misfits,
    one stands in for what it misses in the other. So if the graph may have twins, their noise has slack.
    """
    rival = fit.node.choose((fit.parents | grandparents) & ~(1 << i), fit.without(i).grown(noise)).fit
    are_twins = has_twins and (grandparents & fit.parents).bit_count() >= 2 and not grandparents & ~rival.parents
    return fit.cost - rival.cost + are_twins * (TWIN_NATS + TWIN_SHARE * (fit.without(i).cost - fit.cost)), rival


def noise_of(fit: Fit, shared_rows: list[int]) -> np.ndarray:
    """(n,) the node less its parents' effects, and 0 where it is a target or a category."""
    node, noise = fit.node, np.zeros(fit.node.features.n)
    if len(node.response) == 1:
        weights = np.append(-fit.coefficients()[0][:, 0] * ~np.isin(fit.regressors, shared_rows), 1)
        noise[node.kept] = unit(weights @ node.values(fit.columns))
    return noise
