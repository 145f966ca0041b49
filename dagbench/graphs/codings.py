"""Telling other libraries' codes for end marks from weights."""

import numpy as np

from dagbench.graphs.graph import Mark, plain_marks


def could_be_causal_learn(matrix: np.ndarray) -> bool:
    """Return whether the matrix holds only causal-learn's three codes, with one at both ends of every edge."""
    return bool(np.isin(matrix, [-1, 0, 1, 2]).all() and ((matrix != 0) == (matrix.T != 0)).all())


def could_be_codes(matrix: np.ndarray) -> bool:
    """Return whether a matrix may hold pcalg's or gadjid's end marks: -1 to 3, with a 2 or 3 opposite a non-zero."""
    return bool(np.isin(matrix, [-1, 0, 1, 2, 3]).all() and ((matrix > 1) & (matrix.T != 0)).any())


def from_pcalg(matrix: np.ndarray) -> np.ndarray | None:
    """Return the marks of an amat.cpdag, which runs from column to row, or of an amat.pag; None if it is neither."""
    if np.isin(matrix, [0, 1]).all():
        return plain_marks(matrix.T != 0)
    if np.isin(matrix, [0, 1, 2, 3]).all() and ((matrix != 0) == (matrix.T != 0)).all():
        return np.array([0, Mark.CIRCLE, Mark.ARROW, Mark.TAIL])[matrix.astype(int)]
    return None
