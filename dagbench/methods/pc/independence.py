"""Tests of one variable against several others, given each of several sets."""

from collections.abc import Callable

import numpy as np
from scipy import special

# Takes x, the (k,) ys and (m, size) sets, and gives (m, k) p-values. Where a set holds y, the value means nothing.
Test = Callable[[int, np.ndarray, np.ndarray], np.ndarray]


def independence_test(X: np.ndarray, name: str) -> Test:
    if name == "fisherz":
        return fisher_z(X)
    from causallearn.utils.cit import CIT

    test = CIT(X, name)
    return lambda x, ys, sets: np.array([[0 if y in S else test(x, y, S) for y in ys] for S in sets.tolist()])


def fisher_z(X: np.ndarray) -> Test:
    C = np.corrcoef(X.T)

    def p_values(x: int, ys: np.ndarray, sets: np.ndarray) -> np.ndarray:
        tested = np.append(x, ys)
        cross = C[sets[:, :, None], tested]  # (m, size, 1 + k)
        try:
            slopes = np.linalg.solve(C[sets[:, :, None], sets[:, None]], cross)
        except np.linalg.LinAlgError:
            raise ValueError("Fisher's z test cannot be made, as some columns are linear in others") from None
        variances = 1 - (cross * slopes).sum(1)
        covariances = C[x, ys] - (cross[:, :, :1] * slopes[:, :, 1:]).sum(1)
        with np.errstate(all="ignore"):  # a set may leave nothing of x or y, which then stay joined
            r = covariances / np.sqrt(np.abs(variances[:, :1] * variances[:, 1:]))
            z = np.sqrt(len(X) - sets.shape[1] - 3) * np.arctanh(np.abs(r))
        return np.nan_to_num(2 * (1 - special.ndtr(z)))

    return p_values
