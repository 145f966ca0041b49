"""Interactions between parents, as Fourier features: the cosine and the sine of a weighted sum of variables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

FREQUENCIES = 0.8 * np.arange(1, 6, dtype=np.float32)  # radians a standard deviation; a finer grid adds little
SIGNED_FREQUENCIES = np.concatenate([FREQUENCIES, -FREQUENCIES])
BEAM = 16


class Sinusoid(NamedTuple):
    variables: tuple[int, ...]
    frequencies: tuple[float, ...]

    def rows(self, values: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
        """Return the cosine and the sine, given the values of each of its variables."""
        phase = sum(frequency * x for frequency, x in zip(self.frequencies, values))
        return np.stack([np.cos(phase), np.sin(phase)])


def sinusoid_penalty(arity: int) -> float:
    """Return the log of the number of sinusoids in `arity` given variables, plus a nat for using one."""
    return np.log(len(SIGNED_FREQUENCIES) ** arity / 2) + 1


def best_sinusoid(residual: np.ndarray, T: np.ndarray, penalties: np.ndarray, max_arity: int) -> Sinusoid | None:
    """Return the sinusoid in two or more rows of T whose gain on the residual most exceeds its penalty, if any does.

    T is (c, n) float32, and `penalties` are those of using each row. A beam search adds one variable at a time.
    For a residual r of unit length, the gain of a phase w . t is about |sum of r exp(i w . t)|^2 nats.
    """
    angles = T[:, None] * FREQUENCIES[:, None]  # (c, F, n)
    table = np.stack([np.cos(angles), np.sin(angles)]).reshape(-1, T.shape[1])
    residual = (residual / np.sqrt(residual @ residual + 1e-300)).astype(np.float32)
    variables, frequencies = np.empty((1, 0), int), np.empty((1, 0), np.float32)  # of the beam's sinusoids
    best, best_gain = None, 0.0
    for arity in range(1, min(max_arity, len(T)) + 1):
        phase = (frequencies[:, None] @ T[variables])[:, 0]
        products = np.concatenate([residual * np.cos(phase), residual * np.sin(phase)]) @ table.T
        (cc, cs), (sc, ss) = products.reshape(2, len(phase), 2, len(T), -1).swapaxes(1, 2)  # each (beam, c, F)
        gains = np.concatenate([(cc - ss) ** 2 + (sc + cs) ** 2, (cc + ss) ** 2 + (sc - cs) ** 2], axis=2)
        gains = gains - (penalties + penalties[variables].sum(1, keepdims=True))[:, :, None] - sinusoid_penalty(arity)
        gains[np.arange(len(phase))[:, None], variables] = -np.inf
        if arity == 1:
            gains[:, :, len(FREQUENCIES) :] = -np.inf  # mirror images
        top = np.argsort(-gains, axis=None)[: min(BEAM, np.isfinite(gains).sum())]
        extended, variable, frequency = np.unravel_index(top, gains.shape)
        variables = np.column_stack([variables[extended], variable])
        frequencies = np.column_stack([frequencies[extended], SIGNED_FREQUENCIES[frequency]])
        if arity > 1 and gains.max() > best_gain:
            best, best_gain = Sinusoid(tuple(variables[0].tolist()), tuple(frequencies[0].tolist())), gains.max()
    return best
