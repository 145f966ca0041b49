"""ICA-LiNGAM (Shimizu et al., 2006): x = B x + e, so independent components give I - B up to its rows' order."""

import numpy as np
from pydantic import PositiveInt
from scipy.optimize import linear_sum_assignment
from sklearn.decomposition import FastICA

from dagbench.data.samples import Samples
from dagbench.fitting.method import Estimate, Method, require_more_rows
from dagbench.graphs.dag import above_acyclic_threshold
from dagbench.regression.lasso import weights_along


class IcaLingam(Method):
    max_iter: PositiveInt  # of FastICA

    def fit(self, samples: Samples, seed: int) -> Estimate:
        """Order the nodes by the coefficients B that ICA implies, and regress each on those before it."""
        require_more_rows(X := samples.X)
        unit = 2 ** np.log2(X.std(0)).mean().round()  # FastICA's tolerances are absolute
        unmixing = FastICA(max_iter=self.max_iter, random_state=seed).fit(X / unit).components_
        _, node_of_row = linear_sum_assignment(1 / np.abs(unmixing))  # which leaves no small entry on the diagonal
        unmixing = unmixing[np.argsort(node_of_row)]
        B = np.eye(len(unmixing)) - unmixing / unmixing.diagonal()[:, None]
        return Estimate(weights=weights_along(X, causal_order(np.abs(B).T)))


def causal_order(strength: np.ndarray) -> np.ndarray:
    """Return a topological order of the DAG that is left when just enough of the weakest edges are removed."""
    dag, remaining = above_acyclic_threshold(strength), np.ones(len(strength), dtype=bool)
    order: list[int] = []
    while remaining.any():
        is_root = remaining & ~dag[remaining].any(0)
        # Of several roots, take the one with the least incoming strength, so that the columns' order decides nothing.
        order.append(int(np.where(is_root, strength[remaining].sum(0), np.inf).argmin()))
        remaining[order[-1]] = False
    return np.array(order)
