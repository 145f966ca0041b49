"""Choosing among a method's settings without the truth (the paper's appendix B)."""

import numpy as np

from dagbench.graphs.dag import break_cycles, extension
from dagbench.regression.additive import AdditiveModels


def bic(X: np.ndarray, graph: np.ndarray) -> float:
    """Return a graph's BIC less the empty graph's, for additive splines and Gaussian noise. Lower is better."""
    n, models = len(X), AdditiveModels(X)
    dag = extension(graph)  # directs any undirected edges
    if dag is None:
        dag = break_cycles(graph)
    fits = [models.fit(j, np.flatnonzero(dag[:, j]).tolist()) for j in np.flatnonzero(dag.any(0))]
    # `unexplained` is the residual share of a node's variance, and n - 1 - residual_df counts its parameters.
    return float(sum(n * np.log(fit.unexplained) + (n - 1 - fit.residual_df) * np.log(n) for fit in fits))
