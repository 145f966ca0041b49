"""The forward chain's noise levels and the denoisers that undo them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from dagbench.training.operations import mlp

SLOPE = 0.1


class Chain:
    """The noise levels of T steps with variances gamma. The first `middle` noise x, and the rest u = (I - A) x."""

    def __init__(self, gamma: np.ndarray) -> None:
        """From each step's noise variance, work out the share alpha_bar that is still signal, for each half alone."""
        self.middle = len(gamma) // 2
        self.alpha_bar = np.concatenate([np.cumprod(1 - half) for half in np.split(gamma, [self.middle])])
        self.elbo_weight = gamma / (
            2 * (1 - gamma) * (1 - self.alpha_bar)
        )  # of |eps - eps_hat|^2; the paper's equation 7
        self.alpha_bar_middle = float(self.alpha_bar[self.middle - 1])


def learned_score(y: Tensor, sigma: Tensor, late: Tensor, layers: Sequence[Tensor]) -> Tensor:
    """Return the networks' corrections to a Gaussian's negative score, at (B, d, rows) noised values y.

    Each variable's network sees its value, the noise deviation `sigma` and whether the step is in the chain's `late`
    half.
    """
    inputs = torch.stack([y, sigma.expand_as(y), late.expand_as(y)], 2)
    return mlp(inputs.flatten(0, 1), layers, SLOPE).view_as(y)
