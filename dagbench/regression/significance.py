"""CAM's pruning: keep the parents that are significant in one additive regression on them all."""

import numpy as np

from dagbench.regression.additive import AdditiveModels


def significant_edges(models: AdditiveModels, dag: np.ndarray, cutoff: float) -> np.ndarray:
    """Return the edges of the DAG whose p-value is below `cutoff`."""
    kept = np.zeros_like(dag)
    for child in np.flatnonzero(dag.any(0)):
        parents = np.flatnonzero(dag[:, child]).tolist()
        kept[parents, child] = models.fit(child, parents).p_values() < cutoff
    return kept
