"""Hot-deck imputation by Gibbs sampling: a missing cell takes the value of a row that suits its Markov blanket."""

import numpy as np
from numpy.random import Generator

from dagbench.methods.spline_order.columns import Column
from dagbench.methods.spline_order.newton import solved
from dagbench.methods.spline_order.parents import Fit, members
from dagbench.methods.spline_order.preparation import SAMPLE_ROWS, Table

DONORS, SWEEPS = 50, 3
DEGREES_OF_FREEDOM = 6  # of Student's t for the noise, as the row's other cells may be imputed badly


def imputed(table: Table, fits: list[Fit], rng: Generator) -> list[Column]:
    """Return the columns with each missing cell drawn in proportion to the likelihood of its node and its children."""
    columns, (n, d) = table.columns, table.observed.shape
    bases = [column.basis(max(fit.node.width for fit in fits)) for column in columns]
    source = np.tile(np.arange(n), (d, 1))  # [j, row] is the row whose value the cell holds

    def terms(fit: Fit, rows: dict[int, np.ndarray]) -> list[np.ndarray]:
        """Return a constant and the fit's regressors, given the rows from which each of its variables is read."""
        found = [np.ones((1, *rows[fit.node.j].shape))]
        for b, size in fit.sizes.items():
            if sinusoid := fit.node.blocks[b].sinusoid:
                found.append(sinusoid.rows([columns[i].compressed[rows[i]] for i in sinusoid.variables]))
            else:
                found += [bases[i][:size, rows[i]] for i in members(fit.node.blocks[b].parents)]
        return found

    families = [[fit.node.j, *members(fit.parents)] for fit in fits]
    for _ in range(SWEEPS):
        models = []
        for fit, family in zip(fits, families):  # refit each node, with little weight on rows that have a gap
            rows = fit.node.kept[:SAMPLE_ROWS]
            weights = np.where(table.observed[np.ix_(rows, family)].all(1), 1, 0.05)
            B, Y = np.vstack(terms(fit, {i: source[i, rows] for i in family})), columns[family[0]].response
            beta = solved((B * weights) @ B.T, (B * weights) @ Y[:, source[family[0], rows]].T)
            variance = np.average((Y[:, source[family[0], rows]] - beta.T @ B) ** 2, 1, weights)
            models.append((beta, variance + 1e-9))
        for j in np.flatnonzero(table.observed.any(0) & ~table.observed.all(0)):
            gaps, donors = (
                np.flatnonzero(~table.observed[:, j]),
                rng.choice(np.flatnonzero(table.observed[:, j]), DONORS),
            )
            log_weights = rng.gumbel(size=(len(gaps), DONORS))  # the largest sum is then a draw
            for fit, family, (beta, variance) in zip(fits, families, models):
                if j in family:
                    rows = {i: donors[None] if i == j else source[i, gaps, None] for i in family}
                    residual, start = columns[family[0]].response[:, rows[family[0]]], 0
                    for term in terms(fit, rows):
                        residual = residual - np.tensordot(beta[start : start + len(term)].T, term, 1)
                        start += len(term)
                    t_squared = residual**2 / variance[:, None, None]
                    log_density = -(DEGREES_OF_FREEDOM + 1) / 2 * np.log1p(t_squared / (DEGREES_OF_FREEDOM - 2)).sum(0)
                    if family[0] == j:  # the donors already follow j's own distribution, so divide by that
                        log_density = log_density + np.square(columns[j].values[donors]).clip(max=9) / 2
                    log_weights += log_density
            source[j, gaps] = donors[log_weights.argmax(1)]
    return [column.at(rows) for column, rows in zip(columns, source)]
