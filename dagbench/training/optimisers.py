"""First-order optimisers over (B, P) parameters. Each fit has its own state."""

import numpy as np
import torch
from torch import Tensor

from dagbench.training.state import State


def step_sizes(square: Tensor, rate: Tensor | float) -> Tensor:
    """Return rate / sqrt(square + 1e-16). The usual 1e-8 goes under the root, as rsqrt is several times faster."""
    return square.add(1e-16).rsqrt_().mul_(rate)


class Adam(State):
    """Adam (Kingma and Ba, 2015), whose correction for bias is part of the rate that a step is given."""

    per_fit = ("mean", "square")

    def __init__(self, theta: Tensor) -> None:
        self.mean, self.square, self.t = torch.zeros_like(theta), torch.zeros_like(theta), 0

    def corrections(self, steps: int) -> np.ndarray:
        """Return (steps, B, 1) factors of the rate for the next steps, which undo the averages' start at zero."""
        t, self.t = self.t + 1 + np.arange(steps), self.t + steps
        return np.tile((np.sqrt(1 - 0.999**t) / (1 - 0.9**t))[:, None, None], (1, len(self.mean), 1))

    def step(self, theta: Tensor, gradient: Tensor, corrected_rate: Tensor) -> None:
        self.mean.lerp_(gradient, 1 - 0.9)
        self.square.mul_(0.999).addcmul_(gradient, gradient, value=1 - 0.999)
        theta.addcmul_(self.mean, step_sizes(self.square, corrected_rate), value=-1)


class RMSprop(State):
    """RMSprop, with torch's default decay."""

    per_fit = ("square",)

    def __init__(self, theta: Tensor) -> None:
        self.square = torch.zeros_like(theta)

    def step(self, theta: Tensor, gradient: Tensor, rate: Tensor) -> None:
        self.square.mul_(0.99).addcmul_(gradient, gradient, value=1 - 0.99)
        theta.addcmul_(gradient, step_sizes(self.square, rate), value=-1)
