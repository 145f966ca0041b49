"""Choosing among a method's settings without the truth (the paper's appendix B)."""

from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt

from dagbench.graphs.dag import break_cycles, extension
from dagbench.methods.smooth.additive import AdditiveModels
from dagbench.settings import Settings


class RandomSearch(Settings):
    criterion: Literal["bic"]
    trials: PositiveInt
    space: dict[str, list[Any]]

    def draw(self) -> list[dict[str, Any]]:
        """Up to `trials` settings, the method's own first. Every fit gets the same, so fits can share a batch."""
        rng = np.random.default_rng(0)
        space = sorted(self.space.items())
        drawn: list[dict[str, Any]] = [{}]
        for _ in range(100 * self.trials):
            trial = {name: values[rng.integers(len(values))] for name, values in space}
            if trial not in drawn and len(drawn) < self.trials:
                drawn.append(trial)
        return drawn


def bic(X: np.ndarray, graph: np.ndarray) -> float:
    """BIC, less the empty graph's, under additive spline regression with Gaussian noise. Lower is better."""
    n, models = len(X), AdditiveModels(X)
    dag = extension(graph)
    if dag is None:
        dag = break_cycles(graph)
    fits = [models.fit(j, np.flatnonzero(dag[:, j]).tolist()) for j in np.flatnonzero(dag.any(0))]
    return float(sum(n * np.log(fit.unexplained) + (n - 1 - fit.residual_df) * np.log(n) for fit in fits))
