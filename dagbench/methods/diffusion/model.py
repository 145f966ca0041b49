"""A fitted model, and its reverse process."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from dagbench.graphs.dag import topological_order
from dagbench.methods.diffusion.chain import Chain, learned_score

TRUSTED_DEVIATIONS = 2.5  # further out a denoiser has seen too few samples, and its own could run away


@dataclass
class FittedDiffusion:
    """A fitted DAG-Diffusion model, which can draw new samples and map samples to their noise and back."""

    chain: Chain
    reverse_steps: int
    mean: np.ndarray  # (d,); the model's x is (sample - mean) / unit
    unit: float
    x: np.ndarray  # (n, d) training samples, which are the knots of g
    g: np.ndarray  # (n, K, d) their features; the first is x itself
    A: np.ndarray  # (child, K, parent) coefficients, of a DAG
    denoisers: list[Tensor]  # each layer's weights and biases, leading with (1, d)

    def sample(self, n: int, seed: int = 0) -> np.ndarray:
        """Draw (n, d) new samples."""
        return self.decode(np.random.default_rng(seed).standard_normal((n, len(self.mean))))

    def reconstruct(self, X: np.ndarray) -> np.ndarray:
        """Map the samples to their noise and back."""
        return self.decode(self.encode(X))

    def encode(self, X: np.ndarray) -> np.ndarray:
        """Map samples to their noise Z, by running DDIM forwards."""
        x = self.ddim((X - self.mean) / self.unit, late=False, reverse=False)
        return self.ddim(self.layer(x), late=True, reverse=False)

    def decode(self, Z: np.ndarray) -> np.ndarray:
        """Map noise to samples. Substitution in causal order inverts the layer: for a scalar one, (I - A)^-1."""
        x = self.ddim(Z, late=True, reverse=True)
        for i in topological_order(np.abs(self.A).sum(1).T > 0):
            x += self.effects(i, x[:, i])
        return self.ddim(x, late=False, reverse=True) * self.unit + self.mean

    def layer(self, x: np.ndarray) -> np.ndarray:
        """Return the causal layer's output u = x - A g(x)."""
        return x - sum(self.effects(i, x[:, i]) for i in range(x.shape[1]))

    def effects(self, i: int, values: np.ndarray) -> np.ndarray:
        """Return the (rows, d) effects of variable i's values on each child. Past the data, only the line goes on."""
        order = np.argsort(self.x[:, i])
        curves = [np.interp(values, self.x[order, i], curve) for curve in self.g[order, 1:, i].T]
        return np.column_stack([values, *curves]) @ self.A[:, :, i].T

    def ddim(self, y: np.ndarray, late: bool, reverse: bool) -> np.ndarray:
        """Carry (rows, d) values across the chain's early or `late` half by DDIM: to noise, or back if `reverse`."""
        levels = np.split(self.chain.alpha_bar, [self.chain.middle])[late]
        steps = np.linspace(len(levels) - 1, 0, min(len(levels), max(1, self.reverse_steps // 2)))
        path = [*levels[steps.round().astype(int)], 1.0]
        variance = np.maximum(self.layer(self.x).var(0), 1) if late else 1
        for alpha_bar, next_alpha_bar in pairwise(path if reverse else path[::-1]):
            limit = TRUSTED_DEVIATIONS * np.sqrt(alpha_bar * variance + 1 - alpha_bar)
            eps = self.predicted_noise(y, alpha_bar, late, limit)
            signal = y - np.sqrt(1 - alpha_bar) * eps
            y = np.sqrt(next_alpha_bar / alpha_bar) * signal + np.sqrt(1 - next_alpha_bar) * eps
        return y

    def predicted_noise(self, y: np.ndarray, alpha_bar: float, late: bool, limit: ArrayLike = np.inf) -> np.ndarray:
        """Return the denoiser's estimate of the noise in y. Beyond `limit`, its learned part is held constant."""
        sigma = np.sqrt(1 - alpha_bar)
        spread = np.sqrt(alpha_bar * (1 if late else self.x.var(0)) + sigma**2)
        template = self.denoisers[0]  # for its type
        inputs = (
            template.new_tensor((y / spread).clip(np.negative(limit), limit)).T[None],
            template.new_tensor(sigma),
            template.new_tensor(late),
        )
        with torch.no_grad():
            learned = learned_score(*inputs, self.denoisers)[0].T.numpy()
        return sigma / spread * (y / spread + learned)
