"""Dropping a parent that only stands in for an interaction between the others."""

from functools import cache

import numpy as np

from dagbench.methods.spline_order.features import SEARCH_ROWS, WaveSearch, wave_cost, whitened
from dagbench.methods.spline_order.parents import Fit, members

MAX_WAVES = 30
MAX_PARENTS = 8


def without_proxies(fit: Fit, T: np.ndarray, max_arity: int) -> Fit:
    """Backward elimination, in which each set of parents gets all the waves that pay for themselves."""
    node = fit.node

    @cache
    def enriched_cost(parents: int) -> float:
        base = fit if parents == fit.parents else node.choose(parents).fit
        variables = members(parents)
        price = base.price + node.prices.parent * (parents & ~base.parents).bit_count()
        cost = base.cost - base.price + price
        if len(variables) < 2:
            return cost
        own = T[:, variables][node.kept]
        finder = WaveSearch(own, max_arity, 0)
        limit, count = min(MAX_WAVES, node.n // 20), len(base.regressors)
        basis = np.empty((count + 2 * limit, node.n))  # its first `count` rows span the regressors
        basis[:count], residual = whitened(node.values(base.regressors)), base.residuals()[0]
        for _ in range(limit):
            if not (wave := finder.best(residual[:SEARCH_ROWS])):
                break
            rows = wave.rows(own)
            rows = basis[count : count + 2] = whitened(rows - rows @ basis[:count].T / node.n @ basis[:count])
            residual -= rows @ residual / node.n @ rows
            count, price = count + 2, price + wave_cost(len(wave.variables))
            cost = min(cost, node.n / 2 * np.log(np.mean(residual**2)) + price)
        return cost

    parents = fit.parents
    if len(node.response) > 1 or fit.is_linear:  # a linear fit has no interaction to stand in for
        return fit
    while 2 < parents.bit_count() <= MAX_PARENTS and parents != node.required:
        fewer = min((parents ^ 1 << i for i in members(parents & ~node.required)), key=enriched_cost)
        if enriched_cost(fewer) >= enriched_cost(parents):
            break
        parents = fewer
    return fit if parents == fit.parents else node.choose(parents).fit
