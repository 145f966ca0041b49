"""The causal layer u = x - A g(x): its features g, and the step that trains its coefficients A.

A has the shape (B, child, K, parent). An edge's K coefficients form two groups: its line, and its curves.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from dagbench.regression.splines import thin_plate
from dagbench.training.state import State


def features(x: np.ndarray, K: int) -> np.ndarray:
    """Return g(x), (n, K, d): each centred variable, then K - 1 smooth functions of it with unit variance."""
    g = np.zeros((len(x), K, x.shape[1]))
    g[:, 0] = x
    for i, values in enumerate(x.T):
        curves = thin_plate(values, K + 1).columns[:, 1:]
        g[:, 1 : 1 + curves.shape[1], i] = curves
    return g


def common_unit(X: np.ndarray) -> float:
    """Return det(cov X)^(1 / 2d). In any linear model, that is the geometric mean of the noise deviations."""
    n, d = X.shape
    spectrum = np.linalg.eigvalsh(np.corrcoef(X.T))[-min(d, n - 1) :].clip(1e-12)
    return float(np.exp(np.log(X.std(0)).mean() + np.log(spectrum).mean() / 2))


def group_squares(A: Tensor) -> Tensor:
    """Return the (B, child, 2, parent) squared norms of each edge's linear coefficient and of its other ones."""
    A = A * A
    return torch.cat([A[:, :, :1], A[:, :, 1:].sum(2, keepdim=True)], 2)


def by_feature(factors: Tensor, A: Tensor) -> Tensor:
    """Expand (B, child, 2, parent) factors to A's shape: the first for the linear feature, the second for the rest."""
    return torch.cat([factors[:, :, :1], factors[:, :, 1:].expand(-1, -1, A.shape[2] - 1, -1)], 2)


class ProximalAdam(State):
    """Adam on the ELBO, with one step size a group, then the exact minimiser of the penalties near that step.

    Plain Adam keeps every coefficient jittering, and a large multiplier turns the jitter of absent edges into
    a force on the real ones. Here an absent edge is exactly zero.
    """

    per_fit = ("mean", "square", "mask")
    shared = ("penalties",)

    def __init__(self, A: Tensor, allowed: Tensor, l1: float, group_l1: float) -> None:
        self.mean, self.square, self.t = torch.zeros_like(A), group_squares(A), 0
        self.penalties = A.new_tensor([l1, group_l1]).view(1, 1, 2, 1)
        self.mask = allowed.mT.contiguous()[:, :, None]

    def corrections(self, steps: int) -> np.ndarray:
        """Return Adam's (steps, 2) corrections for bias, 1 - beta^t, of the mean and the square in the next steps."""
        t, self.t = self.t + 1 + np.arange(steps), self.t + steps
        return 1 - np.array([0.9, 0.99]) ** t[:, None]

    def step(
        self, A: Tensor, descent: Tensor, penalty_gradient: Tensor, rate: Tensor, corrections: Sequence[Tensor]
    ) -> Tensor:
        """Update A, and return the groups' new squared norms.

        `descent` is the direction in which the ELBO rises, and `penalty_gradient` is the acyclicity penalty's
        derivative in each edge's squared norm.
        """
        self.mean.lerp_(descent, 1 - 0.9)
        self.square.lerp_(group_squares(descent), 1 - 0.99)
        step_size = (self.square / corrections[1]).add_(1e-6).rsqrt_().mul_(rate)
        A += self.mean * by_feature(step_size / corrections[0], A)
        squares = group_squares(A)
        shrinkage = (1 - step_size * self.penalties * (squares + 1e-30).rsqrt()).relu_()
        shrinkage = shrinkage.div_(1 + 2 * step_size * penalty_gradient[:, :, None]).mul_(self.mask)
        A *= by_feature(shrinkage, A)
        return squares.mul_(shrinkage).mul_(shrinkage)
