"""The kind that a column is taken for, and the values with which it enters regressions."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special

from dagbench.methods.spline_order.features import unit

Kind = Literal["continuous", "ordered", "binary", "categorical", "constant"]
TIES = 0.05  # a column has levels if two random rows are equal in it more often than this
MAX_CATEGORIES = 12  # the rarest are merged
ORDERED_STEPS = 40  # an ordered level is merged with others if it holds less than one part in this many
HEAVY_KURTOSIS = 15  # a column with more starts from its normal scores


@dataclass(frozen=True)
class Column:
    kind: Kind
    raw: np.ndarray  # (n,) standardised
    values: np.ndarray  # (n,) `raw`, or a standardised increasing function of it
    levels: np.ndarray  # (n,) codes from 0, unless it is continuous

    @classmethod
    def of(cls, x: np.ndarray, categorical: bool, usual: np.ndarray | slice = slice(None)) -> Column:
        """Ties count only in the `usual` rows, as an intervention may hold any column at one value."""
        _, codes, counts = np.unique(x, return_inverse=True, return_counts=True)
        raw, below = unit(x), counts.cumsum() - counts
        scores = unit(special.ndtri((below + counts / 2) / len(x))[codes])
        if len(counts) <= 2:
            return cls("binary" if len(counts) == 2 else "constant", raw, raw, codes)
        if categorical:
            ranks = np.argsort(np.argsort(-counts, kind="stable")).clip(max=MAX_CATEGORIES - 1)[codes]
            return cls("categorical", raw := unit(ranks), raw, ranks)
        if has_levels(np.bincount(codes[usual])):
            steps = np.unique((below + counts / 2) * ORDERED_STEPS // len(x), return_inverse=True)[1]
            return cls("ordered", raw, scores, steps[codes])
        return cls("continuous", raw, scores if is_heavy(raw) else raw, codes)

    @property
    def is_warped(self) -> bool:
        return self.kind == "continuous" and self.values is not self.raw

    def warped(self, values: np.ndarray | None) -> Column:
        return replace(self, values=self.raw if values is None else unit(values))

    def indicators(self) -> np.ndarray:
        """(levels - 1, n): whether a row has each level but the last."""
        return 1.0 * (self.levels == np.arange(self.levels.max())[:, None])


def has_levels(counts: np.ndarray) -> bool:
    return counts @ (counts - 1.0) > TIES * counts.sum() ** 2.0


def is_heavy(z: np.ndarray) -> bool:
    return np.mean(z**4) > HEAVY_KURTOSIS
