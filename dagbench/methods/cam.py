"""Causal additive models (Buehlmann, Peters and Ernest, 2014): greedy search, then pruning."""

import numpy as np
from pydantic import Field, PositiveInt

from dagbench.data.samples import Samples
from dagbench.errors import Declined
from dagbench.fitting.method import Estimate, Method
from dagbench.graphs.dag import add_path
from dagbench.regression.additive import AdditiveModels
from dagbench.regression.neighbours import by_boosting
from dagbench.regression.pruning import significant_edges


class CAM(Method):
    basis_size: int = Field(ge=3)
    neighbours: PositiveInt | None  # the most candidate parents that selection leaves a node; None skips it
    cutoff: float = Field(gt=0, le=1)

    def fit(self, samples: Samples, seed: int) -> Estimate:
        X, (n, d) = samples.X, samples.X.shape
        max_parents = min(d - 1, round(n / 20))
        if not max_parents:
            raise Declined(f"CAM allows a parent for every 20 rows, and there are only {n}")
        models = AdditiveModels(X, self.basis_size)
        allowed = by_boosting(X, samples.allowed, self.neighbours) if self.neighbours else samples.allowed
        dag = greedy_search(models, allowed, samples.required, max_parents)
        return Estimate(significant_edges(models, dag, self.cutoff) | samples.required)


def greedy_search(models: AdditiveModels, allowed: np.ndarray, required: np.ndarray, max_parents: int) -> np.ndarray:
    """From the required edges, add the one that most lowers its child's log residual variance, until none may be."""
    d = len(allowed)
    dag, reach, gain = required.copy(), np.eye(d, dtype=bool), np.full((d, d), -np.inf)
    parents: list[list[int]] = [np.flatnonzero(column).tolist() for column in required.T]
    candidates: dict[tuple[int, int], tuple[float, np.ndarray]] = {}  # unexplained share, log smoothing

    def rescore(j: int, unexplained: float, rho: np.ndarray | None) -> None:
        gain[:, j] = -np.inf
        if len(parents[j]) < max_parents:
            for i in np.flatnonzero(allowed[:, j] & ~dag[:, j] & ~reach[j]).tolist():
                start = None if rho is None else np.append(rho, candidates[i, j][1][-1])
                fit = models.fit(j, [*parents[j], i], start)
                gain[i, j], candidates[i, j] = (np.log(unexplained / fit.unexplained), (fit.unexplained, fit.rho))

    for i, j in np.argwhere(required):
        add_path(reach, i, j)
    for j in range(d):
        rescore(j, models.fit(j, parents[j]).unexplained if parents[j] else 1.0, None)
    while gain.max() > -np.inf:
        i, j = divmod(int(gain.argmax()), d)
        dag[i, j] = True
        parents[j].append(i)
        add_path(reach, i, j)
        gain[reach.T] = -np.inf
        rescore(j, *candidates[i, j])
    return dag
