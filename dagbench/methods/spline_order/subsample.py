"""The rows on which the evidence is computed, and the measures that all its statistics share."""

import numpy as np
from scipy import special

from dagbench.methods.spline_order.columns import standardized, whitened
from dagbench.methods.spline_order.preparation import SAMPLE_ROWS
from dagbench.methods.spline_order.search import Found

SPLINES = 6  # functions of each variable

Statistics = dict[str, np.ndarray | float]  # by name, and each of order 1


class Subsample:
    """The first m rows of the searched table, with each column's splines and each node's residual."""

    def __init__(self, found: Found) -> None:
        self.found, self.table, self.graph = found, found.table, found.ordering.graph()
        self.m = m = min(len(self.table.environment), SAMPLE_ROWS)
        self.observed = self.table.observed[:m]
        self.columns = [column.at(np.arange(m)) for column in self.table.columns]
        self.bases = [whitened(column.basis(max(min(SPLINES, m // 12), 1), m)) for column in self.table.columns]
        self.raw = np.array([column.raw for column in self.columns])  # (d, m)
        self.values = np.array([column.values for column in self.columns])
        regressions = (fit.regression(slice(m)) for fit in found.ordering.fits)
        self.noises = standardized(np.array([response[0] - prediction[0] for _, response, prediction in regressions]))


def squashed(x: np.ndarray | float) -> np.ndarray:
    """Return x / 2 near 0, and about half its logarithm far from it."""
    return np.arcsinh(x) / 2


def information(share: np.ndarray | float) -> np.ndarray:
    """Return the nats a row that explaining this share of a variance gains."""
    return -np.log1p(-np.clip(share, 0, 1 - 1e-6)) / 2


def entropies(rows: np.ndarray) -> np.ndarray:
    """Return the entropy of each row by Vasicek's spacings, less that of a Gaussian with the same variance."""
    m = rows.shape[-1]
    places = np.linspace(0, m - 1, min(m // 5 + 2, 25)).round().astype(int)
    spacings = np.diff(np.sort(standardized(rows).astype(np.float32))[..., places])
    return np.log((spacings + 1e-3) / np.diff(special.ndtri((places + 0.5) / m))).mean(-1)
