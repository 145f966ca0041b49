"""Finding columns that are exact functions of one another, such as a total and its parts, or a ratio and its terms."""

import numpy as np

from dagbench.methods.spline_order.columns import residuals_of
from dagbench.methods.spline_order.parents import members
from dagbench.methods.spline_order.preparation import SAMPLE_ROWS
from dagbench.methods.spline_order.search import Found
from dagbench.methods.spline_order.subsample import SPLINES

EXACT = 5e-4  # the share of a variance that rounding may leave unexplained


def exact_relations(found: Found) -> list[np.ndarray]:
    """Return a (d,) mask for each set of columns among which one is a function of the others.

    A node is tried as a sum of its parents' splines and of the products of their lines, which covers sums and, closely,
    products and ratios. Parents that the function does not need are left out, the least needed first.
    """
    table, relations = found.table, []
    for j, fit in enumerate(found.ordering.fits):
        family = members(fit.parents)
        rows = np.flatnonzero(table.observed[:SAMPLE_ROWS, [j, *family]].all(1))

        def unexplained(parents: list[int], j: int = j, rows: np.ndarray = rows) -> float:
            lines = np.array([table.columns[i].raw[rows] for i in parents])
            B = np.vstack([table.columns[i].basis(SPLINES, SAMPLE_ROWS)[:, rows] for i in parents])
            if len(rows) > 10 * len(B) * len(lines):
                B = np.vstack([B, *(lines * each for each in B)])
            Y = np.array([table.columns[j].raw[rows], table.columns[j].values[rows]])
            return min(residuals_of(Y, B).var(1) / (Y.var(1) + 1e-300)) if len(rows) > 3 * len(B) else 1

        if family and fit.variance < 100 * EXACT and unexplained(family) < EXACT:
            while len(family) > 1:
                fewer = min(([i for i in family if i != left_out] for left_out in family), key=unexplained)
                if unexplained(fewer) >= EXACT:
                    break
                family = fewer
            relations.append(np.isin(np.arange(len(table.columns)), [j, *family]))
    return relations
