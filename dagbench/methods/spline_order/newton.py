"""Newton's method for the small convex problems of the likelihoods."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dposv

Derivatives = Callable[[], tuple[np.ndarray, np.ndarray]]  # the gradient and the Hessian, when they are needed
TOLERANCE = 0.05  # nats
MAX_STEPS = 40


def solved(gram: np.ndarray, right: np.ndarray) -> np.ndarray:
    """gram^-1 right, for a Gram matrix that may be singular."""
    return dposv(gram + 1e-10 * np.diag(gram.diagonal() + 1), right)[1]


def minimum(objective: Callable[[np.ndarray], tuple[float, Derivatives]], x: np.ndarray) -> tuple[float, np.ndarray]:
    """The least value and its place. A step is halved while it loses or leaves the domain, where values are NaN."""
    with np.errstate(all="ignore"):
        (value, derivatives), step = objective(x), None
        for _ in range(MAX_STEPS):
            if step is None:
                gradient, hessian = derivatives()
                step = solved(hessian, gradient)
                if not gradient @ step / 2 > TOLERANCE:
                    break
            if (tried := objective(x - step))[0] < value:
                (value, derivatives), x, step = tried, x - step, None
            else:
                step = step / 2
    return value, x
