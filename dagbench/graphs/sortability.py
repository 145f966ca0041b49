"""How much of the causal order simple statistics give away (Reisach et al., 2021 and 2023)."""

import numpy as np
from scipy import sparse


def r_squared(X: np.ndarray) -> np.ndarray:
    """Return the share of each column's variance that the other columns explain linearly; 0 for a constant one."""
    varies, correlation = np.ptp(X, axis=0) > 0, np.eye(X.shape[1])
    correlation[np.ix_(varies, varies)] = np.corrcoef(X[:, varies].T)
    return 1 - 1 / np.diag(np.linalg.pinv(correlation, hermitian=True))


def sortability(dag: np.ndarray, criterion: np.ndarray) -> float | None:
    """Return the share of (ancestor, descendant, path length) triples along which `criterion` grows; a tie is half."""
    tied = np.isclose(criterion[:, None], criterion[None, :], rtol=1e-9, atol=0)
    grows = np.where(tied, 0.5, criterion[:, None] < criterion[None, :])
    edges = paths = sparse.csr_array(np.logical_and(dag, np.logical_not(dag.T)))  # only edges with one direction
    triples, sorted_triples = 0, 0.0
    for _ in range(len(dag) - 1):
        if not paths.nnz:
            break
        triples += paths.nnz  # the pairs that a path of this length joins
        sorted_triples += grows[paths.nonzero()].sum()
        paths = paths @ edges
    return float(sorted_triples / triples) if triples else None
