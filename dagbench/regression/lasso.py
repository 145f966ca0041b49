"""Parents along a known order, by the adaptive lasso (Zou, 2006) with its penalty chosen by BIC."""

import numpy as np
from sklearn.linear_model import LassoLarsIC


def weights_along(X: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Return the (d, d) coefficients of each column on those before it in `order`, in the columns' own units."""
    scale = X.std(0)
    Z = (X - X.mean(0)) / scale  # the answer is the same in any units, but the solver's tolerances are absolute
    weights = np.zeros((len(order), len(order)))
    for position, child in enumerate(order[1:], 1):
        earlier = order[:position]
        ols_size = np.abs(np.linalg.lstsq(Z[:, earlier], Z[:, child], rcond=None)[0])  # a large one is penalised less
        weights[earlier, child] = ols_size * LassoLarsIC("bic").fit(Z[:, earlier] * ols_size, Z[:, child]).coef_
    return weights * scale / scale[:, None]
