"""What a variable may be regressed on: ordered splines of one parent, and waves in several."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from dagbench.regression.splines import thin_plate

KNOTS = 200
FREQUENCIES = 0.8 * np.arange(1, 6)  # radians a standard deviation; a finer grid would add little
SEARCH_ROWS = 2000  # waves are found on this many rows, and judged on all
BEAM = 16


def unit(rows: np.ndarray) -> np.ndarray:
    """Each row centred, and at unit variance unless it is constant."""
    rows = rows - rows[..., :1]  # which makes a constant row exactly 0
    rows = rows - rows.sum(-1, keepdims=True) / rows.shape[-1]
    return rows * (np.einsum("...n,...n", rows, rows)[..., None] / rows.shape[-1] + 1e-300) ** -0.5


def tamed(z: np.ndarray) -> np.ndarray:
    """A column with its far tails drawn in, so that a few outliers cannot claim the smooth functions."""
    low, middle, high = np.quantile(z, [0.16, 0.5, 0.84])
    return unit(np.arcsinh((z - middle) / (1.5 * (high - low) or 3)))


def ordered_basis(lines: list[np.ndarray], t: np.ndarray, K: int) -> np.ndarray:
    """(K, n) or fewer rows, to be whitened: the lines, then ever rougher splines of t."""
    spaced = np.quantile(t, np.linspace(0, 1, KNOTS), method="nearest")
    knots, first = np.unique(spaced, return_index=True)
    curves = thin_plate(spaced, K + 1).columns[first, 1:] if len(knots) > 1 else np.empty((1, 0))
    place = np.interp(t, knots, np.arange(len(knots)))  # one look-up serves every curve
    left = np.minimum(place.astype(int), max(len(knots) - 2, 0))
    return np.vstack([*lines, curves.T[:, left] + (place - left) * np.diff(curves.T, append=0)[:, left]])[:K]


def whitened(rows: np.ndarray) -> np.ndarray:
    """Each row, centred, less what the rows before it explain, at unit variance if anything is left."""
    rows = rows - rows.mean(1, keepdims=True)
    return np.linalg.inv(np.linalg.cholesky(rows @ rows.T / rows.shape[1] + 1e-12 * np.eye(len(rows)))) @ rows


class Wave(NamedTuple):
    """The cosine and sine of a weighted sum of variables. Sums of waves can form any smooth function."""

    variables: tuple[int, ...]
    frequencies: tuple[float, ...]

    def rows(self, T: np.ndarray) -> np.ndarray:
        """(2, n), uncorrelated and with unit variance."""
        phase = T[:, self.variables] @ self.frequencies
        return whitened(np.stack([np.cos(phase), np.sin(phase)]))


def wave_cost(arity: int) -> float:
    """The log of the number of waves in given variables, and a nat for choosing to use one."""
    return arity * np.log(2 * len(FREQUENCIES)) - np.log(2) + 1


class WaveSearch:
    """Finds the waves that a residual holds, by a beam search that adds one variable at a time."""

    def __init__(self, T: np.ndarray, max_arity: int, parent_cost: float) -> None:
        self.T, self.max_arity, self.parent_cost = T[:SEARCH_ROWS], max_arity, parent_cost
        self.values = np.ascontiguousarray(self.T.T, dtype=np.float32)
        phase = self.values[:, None] * FREQUENCIES.astype(np.float32)[:, None]  # (d, F, n)
        self.table = np.stack([np.cos(phase), np.sin(phase)]).reshape(-1, len(self.T))
        self.signed = np.concatenate([FREQUENCIES, -FREQUENCIES])

    def gains(self, real: np.ndarray, imaginary: np.ndarray) -> np.ndarray:
        """(M, d, 2 F) nats: |sum over rows of carrier x exp(i frequency t)|^2, for (M, n) complex carriers."""
        products = np.concatenate([real, imaginary]) @ self.table.T
        (rc, rs), (ic, is_) = products.reshape(2, len(real), 2, -1, len(FREQUENCIES)).swapaxes(1, 2)
        return np.concatenate([(rc - is_) ** 2 + (ic + rs) ** 2, (rc + is_) ** 2 + (ic - rs) ** 2], 2)

    def best(self, residual: np.ndarray, known: Collection[int] = (), barred: Collection[int] = ()) -> Wave | None:
        """The wave in two or more variables whose gain most exceeds its cost, if any does."""
        d = len(self.values)
        residual = (residual / np.sqrt(residual @ residual + 1e-300)).astype(np.float32)
        price = np.full(d, self.parent_cost)
        price[list(known)] = 0
        beam, best, best_profit = [Wave((), ())], None, 0.0
        for arity in range(1, min(self.max_arity, d - len(barred)) + 1):
            variables = np.array([wave.variables for wave in beam], dtype=int)
            frequencies = np.array([wave.frequencies for wave in beam], dtype=np.float32)
            phase = (frequencies[:, None] @ self.values[variables])[:, 0]
            gain = self.gains(residual * np.cos(phase), residual * np.sin(phase))
            profit = gain - (price + price[variables].sum(1, keepdims=True))[:, :, None] - wave_cost(arity)
            profit[np.arange(len(beam))[:, None], variables] = profit[:, list(barred)] = -np.inf
            if arity == 1:
                profit[:, :, len(FREQUENCIES) :] = -np.inf  # mirror images
            top = np.argpartition(-profit, min(BEAM, profit.size - 1), axis=None)[:BEAM]
            top = top[np.argsort(-profit.flat[top])]
            top = top[np.isfinite(profit.flat[top])]
            beam = [
                Wave((*beam[m].variables, int(i)), (*beam[m].frequencies, self.signed[f]))
                for m, i, f in zip(*np.unravel_index(top, profit.shape))
            ]
            if arity > 1 and profit.flat[top[0]] > best_profit:
                best, best_profit = beam[0], profit.flat[top[0]]
        return best
