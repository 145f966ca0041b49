"""CAM's neighbour selection, by boosting. It narrows down the candidate parents of each node."""

import numpy as np
from scipy import linalg, optimize
from scipy.interpolate import BSpline


def by_boosting(
    X: np.ndarray, allowed: np.ndarray, limit: int, rounds: int = 100, step: float = 0.1, share: float = 0.02
) -> np.ndarray:
    """Return `allowed`, cut down to at most `limit` parents a node that boosting picks in over `share` of its rounds.

    Each round of componentwise boosting picks the column whose spline best fits the node's residual.
    All nodes are boosted at once, and on the Gram matrix of the splines' bases instead of the rows.
    """
    d = X.shape[1]
    bases, shrinkage = zip(*(p_spline(x) for x in X.T))
    U, shrink = np.concatenate(bases), np.stack(shrinkage)  # (d q, n) and (d, q)
    gram = (U @ U.T).reshape(d, -1, len(U))
    residual = ((X - X.mean(0)).T @ U.T).reshape(d, d, -1)  # (child, parent, q), in each parent's basis
    picks, children = np.zeros((d, d), dtype=int), np.arange(d)
    for _ in range(rounds):
        gain = np.einsum("jiq,jiq,iq->ji", residual, residual, shrink * (2 - shrink))  # the fall in squared error
        gain[~allowed.T] = -np.inf
        best = gain.argmax(1)
        picks[best, children] += 1
        for j, i in enumerate(best):
            residual[j] -= (step * shrink[i] * residual[j, i] @ gram[i]).reshape(d, -1)
    runner_up = np.sort(picks, 0)[-limit - 1] if d > limit else 0  # the picks of the best column beyond the limit
    return allowed & (picks > np.maximum(share * rounds, runner_up))


def p_spline(x: np.ndarray, knots: int = 20, freedom: float = 4) -> tuple[np.ndarray, np.ndarray]:
    """Return the (q, n) basis U and (q,) factors s of a cubic P-spline smoother U' diag(s) U with `freedom` df."""
    x = (x - x.min()) / np.ptp(x) * (knots + 1)
    B = BSpline.design_matrix(x, np.arange(-3.0, knots + 5), 3).toarray()
    second_differences = np.diff(np.eye(B.shape[1]), 2, axis=0)
    gram = B.T @ B
    support, vectors = linalg.eigh(gram, gram + second_differences.T @ second_differences)
    support = np.where(support > 1e-9, np.minimum(support, 1), 0)  # 0 where no sample lies under the function

    def shrink(log_penalty: float) -> np.ndarray:
        """Return the factor by which this penalty shrinks each basis function's coefficient."""
        return support / (support + np.exp(log_penalty) * (1 - support))

    def excess_freedom(log_penalty: float) -> float:
        """Return the smoother's degrees of freedom, tr(2S - S'S), less those that are wanted."""
        return (shrink(log_penalty) * (2 - shrink(log_penalty))).sum() - freedom

    log_penalty = optimize.brentq(excess_freedom, -20, 25) if excess_freedom(-20) > 0 else -20
    orthonormal = B @ (vectors / np.sqrt(np.where(support > 0, support, np.inf)))
    return orthonormal.T, shrink(log_penalty)
