"""A column's kind, and the functions of it that enter regressions."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

import numpy as np
from scipy import special

from dagbench.regression.splines import thin_plate

Kind = Literal["continuous", "ordered", "binary", "categorical", "constant"]
TIES = 0.05  # a column has levels if two random rows are equal in it more often than this
MAX_CATEGORIES = 12  # the rarest are merged
ORDERED_STEPS = 25  # an ordered level is merged with others if it holds less than one part in this many
HEAVY_KURTOSIS = 15  # a column with more starts from its normal scores
SPLINES = 12  # functions of a parent, by default
KNOTS = 100  # splines are computed at this many quantiles, and interpolated between them


@dataclass(frozen=True)
class Column:
    kind: Kind
    raw: np.ndarray  # (n,) standardised
    values: np.ndarray  # (n,) `raw`, or a standardised increasing transformation of it
    levels: np.ndarray  # (n,) codes from 0

    @classmethod
    def of(cls, x: np.ndarray, categorical: bool, natural: np.ndarray | slice = slice(None)) -> Column:
        """Return the column x. Ties count only in the `natural` rows, which no intervention or imputation set."""
        _, codes, counts = np.unique(x, return_inverse=True, return_counts=True)
        raw, quantiles = standardized(x), (counts.cumsum() - counts / 2) / len(x)
        normal_scores = standardized(special.ndtri(quantiles)[codes])
        if len(counts) <= 2:
            return cls("binary" if len(counts) == 2 else "constant", raw, raw, codes)
        if categorical:
            ranks = np.argsort(np.argsort(-counts, kind="stable")).clip(max=MAX_CATEGORIES - 1)[codes]
            return cls("categorical", raw := standardized(ranks), raw, ranks)
        if has_levels(np.bincount(codes[natural])):
            steps = np.unique(np.floor(quantiles * ORDERED_STEPS), return_inverse=True)[1]
            return cls("ordered", raw, normal_scores, steps[codes])
        return cls("continuous", raw, normal_scores if is_heavy_tailed(raw) else raw, codes)

    @property
    def is_transformed(self) -> bool:
        return self.kind == "continuous" and self.values is not self.raw

    def at(self, rows: np.ndarray) -> Column:
        """Return the column that has the values of these rows."""
        raw = standardized(self.raw[rows])
        values = raw if self.values is self.raw else standardized(self.values[rows])
        return replace(self, raw=raw, values=values, levels=self.levels[rows])

    @cached_property
    def compressed(self) -> np.ndarray:
        """The values with their far tails drawn in, so that a few outliers cannot claim the smooth functions."""
        low, middle, high = np.quantile(self.values, special.ndtr([-1, 0, 1]))
        return standardized(np.arcsinh((self.values - middle) / (1.5 * (high - low) or 3)))

    @cached_property
    def response(self) -> np.ndarray:
        """The (q, n) rows that a regression predicts: the values, or indicators of each category but the last."""
        if self.kind == "categorical":
            return 1.0 * (self.levels == np.arange(self.levels.max())[:, None])
        return self.values[None]

    def basis(self, K: int, m: int | None = None) -> np.ndarray:
        """Return at most K regressors in the first m samples: indicators, or else lines and ever rougher splines."""
        if self.kind == "categorical" or K == 1:
            return self.response[:K, :m]
        lines = [self.raw[:m]] if self.values is self.raw else [self.values[:m], self.raw[:m]]
        knots, curves = self.splines(max(K, SPLINES))
        splines = [np.interp(self.compressed[:m], knots, curve) for curve in curves[: K - len(lines)]]
        return np.array(lines + splines)

    @cached_property
    def splines(self) -> Callable[[int], tuple[np.ndarray, np.ndarray]]:
        """A function that gives the knots, and the values there of the thin-plate splines of rank K + 1."""
        quantiles = np.quantile(self.compressed, np.linspace(0, 1, KNOTS), method="nearest")
        knots, first = np.unique(quantiles, return_index=True)
        return cache(lambda K: (knots, thin_plate(quantiles, K + 1).columns[first, 1:].T if len(knots) > 2 else []))


def has_levels(counts: np.ndarray) -> bool:
    return counts @ (counts - 1.0) > TIES * counts.sum() ** 2.0


def is_heavy_tailed(z: np.ndarray) -> bool:
    return np.mean((z * z) ** 2) > HEAVY_KURTOSIS


def standardized(rows: np.ndarray) -> np.ndarray:
    """Return each row centred, and at unit variance unless it is constant."""
    rows = rows - rows[..., :1]  # which makes a constant row exactly 0
    rows = rows - rows.sum(-1, keepdims=True) / rows.shape[-1]
    return rows * (np.vecdot(rows, rows)[..., None] / rows.shape[-1] + 1e-300) ** -0.5


def whitened(rows: np.ndarray) -> np.ndarray:
    """Return each row centred, less what the rows before it explain, and at unit variance if anything is left."""
    rows = rows - rows.mean(1, keepdims=True)
    return np.linalg.inv(np.linalg.cholesky(rows @ rows.T / rows.shape[1] + 1e-10 * np.eye(len(rows)))) @ rows


def residuals_of(Y: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Return the rows of Y less their least-squares fit by a constant and the rows of B."""
    Y, B = Y - Y.mean(1, keepdims=True), whitened(B)
    return Y - Y @ B.T / B.shape[1] @ B
