"""Estimates from Gaussian kernels: the score of a density, and ridge regression."""

import numpy as np
from scipy import linalg
from scipy.spatial import distance

MIN_RIDGE = 1e-9  # keeps a kernel matrix, whose diagonal is 1, positive definite
RANK_TOLERANCE = 1e-9  # a landmark whose kernel the others explain to within this is left out
Pair = tuple[np.ndarray, np.ndarray]


def stein_estimates(X: np.ndarray, eta: float) -> Pair:
    """Return Stein estimates of the gradient G of log p and its Hessian's diagonal H, at each of the (n, d) samples.

    With K_ab = exp(-|x_a - x_b|^2 / 2s^2) / s, Q = (K + eta I)^-1 and delta = x_aj - x_bj:
    G = Q D1 and H = Q D2 - G^2, where D1_aj = -sum_b K_ab delta / s^2 and D2_aj = sum_b K_ab (delta^2 / s^2 - 1) / s^2.
    See Rolland et al. (2022). Expanding delta turns the sums into one product with K, and 1 / s moves into the ridge.
    """
    n, d = X.shape
    squares = distance.pdist(X, "sqeuclidean")
    middle = max(((n * n - 1) // 2 - n) // 2, 0)  # the median of all n^2: n zeros, then each pair twice
    s = np.sqrt(np.partition(squares, middle)[middle] or squares.max() or 1)  # the bandwidth: the median distance
    K = distance.squareform(np.exp(squares / (-2 * s**2)), checks=False)
    np.fill_diagonal(K, 1)
    Z = (X - X.mean(0)) / s
    K1, KZ, KZ2 = np.split(K @ np.hstack([np.ones((n, 1)), Z, Z**2]), [1, d + 1], axis=1)
    D = np.hstack([(KZ - Z * K1) / s, ((Z**2 - 1) * K1 - 2 * Z * KZ + KZ2) / s**2])  # D1, D2
    np.fill_diagonal(K, 1 + max(eta * s, MIN_RIDGE))
    G, QD2 = np.split(solve_positive(K, D), 2, axis=1)
    return G, QD2 - G**2


def matched_score(r: np.ndarray, Z: np.ndarray, gamma: float, ridge: float, landmarks: int) -> Pair:
    """Return d log p(r, z) / dr and its slope in r at each row, for a standardised r, by score matching.

    The model is s = -r + K c: a Gaussian's score, and a correction on the landmarks' kernels (Hyvarinen, 2005).
    Minimising sum(s^2 / 2 + ds/dr) + ridge c' K_mm c / 2 gives (K'K + ridge K_mm) c = K'r - (dK/dr)' 1.
    """
    K = landmark_kernel(np.column_stack([r, Z]), gamma, landmarks)
    dK = 2 * gamma * K * (r[:landmarks] - r[:, None])
    c = coefficients(K, K.T @ r - dK.sum(0), ridge)
    return K @ c - r, dK @ c - 1


def fitted_residuals(X: np.ndarray, y: np.ndarray, gamma: float, ridge: float, landmarks: int) -> np.ndarray:
    """Return the (n,) residuals of a kernel ridge regression of y on X, with a kernel on each of the first rows."""
    K = landmark_kernel(X, gamma, landmarks)
    return y - K @ coefficients(K, K.T @ y, ridge)


def relevance(X: np.ndarray, y: np.ndarray, gamma: float, ridge: float, landmarks: int) -> np.ndarray:
    """Return the root mean square slope of a kernel ridge regression in each column of X, scaled to a mean of 1."""
    K = landmark_kernel(X, gamma, landmarks)
    c = coefficients(K, K.T @ y, ridge)[:, None]
    slopes = np.linalg.norm(K @ (c * X[:landmarks]) - K @ c * X, axis=0) + 1e-300
    return slopes / slopes.mean()


def landmark_kernel(X: np.ndarray, gamma: float, landmarks: int) -> np.ndarray:
    """Return the (n, m) kernel exp(-gamma |x - x'|^2) between each row and the first m rows, the landmarks."""
    Z = (X - X.mean(0)) * np.sqrt(gamma)
    squared_norms = (Z**2).sum(1)
    K = 2 * Z @ Z[:landmarks].T - squared_norms[:, None] - squared_norms[:landmarks]
    return np.exp(K.clip(-200, 0, out=K), out=K)  # smaller numbers would only be slow


def coefficients(K: np.ndarray, b: np.ndarray, ridge: float) -> np.ndarray:
    """Return (K'K + ridge K_mm)^-1 b, for an (n, m) kernel K whose first m rows K_mm are the landmarks' own."""
    n, m = K.shape
    return solve_positive(K.T @ K + ridge * K[:m] + n * MIN_RIDGE * np.eye(m), b)


def solve_positive(A: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return A^-1 b for a positive definite A, which is overwritten."""
    factor = linalg.cho_factor(A.T, lower=True, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, b, check_finite=False)


def landmark_features(X: np.ndarray, gamma: float, landmarks: int) -> np.ndarray:
    """Return (n, r) Nystrom features F such that F F' is the kernel wherever one of the two rows is a landmark."""
    K = landmark_kernel(X, gamma, landmarks)
    L, pivots, rank, _ = linalg.lapack.dpstrf(K[:landmarks], tol=RANK_TOLERANCE, lower=1)  # pivoted Cholesky
    return linalg.solve_triangular(L[:rank, :rank], K[:, pivots[:rank] - 1].T, lower=True, check_finite=False).T


def held_out_residuals(F: np.ndarray, y: np.ndarray, alpha: float, folds: int) -> np.ndarray:
    """Return the (n,) residuals of a ridge regression on (n, r) features, with each fold predicted from the others."""
    blocks = list(zip(np.array_split(F, folds), np.array_split(y, folds)))
    grams = [rows.T @ rows for rows, _ in blocks]
    G, b = sum(grams) + alpha * np.eye(F.shape[1]), F.T @ y
    weights = [solve_positive(G - gram, b - rows.T @ target) for (rows, target), gram in zip(blocks, grams)]
    return np.concatenate([target - rows @ w for (rows, target), w in zip(blocks, weights)])
