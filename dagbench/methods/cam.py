"""Causal additive models (Buehlmann, Peters and Ernest, 2014): neighbour selection, greedy search and pruning."""

import numpy as np
from pydantic import Field, PositiveInt

from dagbench.data.samples import Samples
from dagbench.errors import Declined
from dagbench.fitting.method import Estimate, Method
from dagbench.graphs.dag import add_path
from dagbench.regression.additive import AdditiveModels
from dagbench.regression.neighbours import by_boosting
from dagbench.regression.significance import significant_edges


class CAM(Method):
    basis_size: int = Field(ge=3)
    neighbours: PositiveInt | None  # the most candidate parents that selection leaves a node; None skips it
    cutoff: float = Field(gt=0, le=1)  # the p-value below which pruning keeps a parent

    def fit(self, samples: Samples, seed: int) -> Estimate:
        n, d = samples.X.shape
        max_parents = min(d - 1, round(n / 20))
        if not max_parents:
            raise Declined(f"CAM allows a parent for every 20 rows, and there are only {n}")
        models = AdditiveModels(samples.X, self.basis_size)
        allowed = by_boosting(samples.X, samples.allowed, self.neighbours) if self.neighbours else samples.allowed
        dag = greedy_search(models, allowed, samples.required, max_parents)
        return Estimate(significant_edges(models, dag, self.cutoff) | samples.required)


def greedy_search(models: AdditiveModels, allowed: np.ndarray, required: np.ndarray, max_parents: int) -> np.ndarray:
    """Return the DAG that grows from the required edges until no allowed edge can be added.

    Each step adds the edge with the largest gain, which is the fall in its child's log residual variance.
    """
    d = len(allowed)
    dag, reaches, gain = required.copy(), np.eye(d, dtype=bool), np.full((d, d), -np.inf)
    parents: list[list[int]] = [np.flatnonzero(column).tolist() for column in required.T]
    # For each candidate edge, the unexplained share and the log smoothing parameters of the regression that has it.
    candidates: dict[tuple[int, int], tuple[float, np.ndarray]] = {}

    def update_gains(child: int, unexplained: float, log_smoothing: np.ndarray | None) -> None:
        """Score each edge that could be added into `child`, given the regression on its present parents."""
        gain[:, child] = -np.inf
        if len(parents[child]) < max_parents:
            for i in np.flatnonzero(allowed[:, child] & ~dag[:, child] & ~reaches[child]).tolist():
                # Start from the present parents' smoothing, and from i's when it was last a candidate.
                warm_start = None if log_smoothing is None else np.append(log_smoothing, candidates[i, child][1][-1])
                fit = models.fit(child, [*parents[child], i], warm_start)
                gain[i, child] = np.log(unexplained / fit.unexplained)
                candidates[i, child] = fit.unexplained, fit.rho

    for i, j in np.argwhere(required):
        add_path(reaches, i, j)
    for j in range(d):
        update_gains(j, models.fit(j, parents[j]).unexplained if parents[j] else 1.0, None)
    while gain.max() > -np.inf:
        i, j = divmod(int(gain.argmax()), d)
        dag[i, j] = True
        parents[j].append(i)
        add_path(reaches, i, j)
        gain[reaches.T] = -np.inf  # these edges would close a cycle
        update_gains(j, *candidates[i, j])
    return dag
