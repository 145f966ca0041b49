"""NOTEARS (Zheng et al., 2018): least squares with an L1 term, from the Gram matrix alone."""

import numpy as np
import torch
from torch import Tensor

from dagbench.fitting.method import Estimate
from dagbench.training.batch import Batch
from dagbench.training.lagrangian import solve
from dagbench.training.quasi_newton import QuasiNewton, QuasiNewtonProblem
from dagbench.training.state import Parameters


class Notears(QuasiNewton):
    def footprint(self, n: int, d: int) -> int:
        """Return about how many numbers a training step of one fit works on, mostly L-BFGS's history."""
        return (2 * self.memory + 10) * d * d

    def train(self, batch: Batch) -> list[Estimate]:
        with torch.inference_mode():
            return solve(LeastSquares(batch, self), self)


class LeastSquares(QuasiNewtonProblem):
    """A batch of linear models, whose one parameter is W (B, child, 1, parent)."""

    per_fit = (*QuasiNewtonProblem.per_fit, "gram", "accepted")
    shared = ("identity",)

    def __init__(self, batch: Batch, settings: Notears) -> None:
        X = batch.X
        B, n, d = X.shape
        super().__init__(Parameters([[np.zeros((d, 1, d))]] * B, X), batch, settings)
        X = X - X.mean(1, keepdim=True)
        self.gram = X.mT @ X / n
        self.identity = torch.eye(d, dtype=X.dtype, device=X.device)
        self.accepted = self.parameters.flat.clone()

    def loss(self, *parameters: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Return |X - XW|^2 / 2n and its gradient in W, the only parameter, from the Gram matrix X'X / n."""
        W_less_identity = parameters[0][:, :, 0] - self.identity
        gradient = W_less_identity.bmm(self.gram)
        return (W_less_identity * gradient).sum((1, 2)).mul_(0.5), [gradient[:, :, None]]

    def curvature(self, *parameters: Tensor) -> list[Tensor]:
        """Return the diagonal of the loss's Hessian in W, which is each parent's variance, (B, 1, 1, parent)."""
        return [self.gram.diagonal(0, 1, 2)[:, None, None]]

    def weights(self, b: int) -> Tensor:
        """Return fit b's (parent, child) coefficients."""
        [W] = self.parameters.views  # (B, child, 1, parent)
        return W[b, :, 0].T

    def restart(self, b: int, retry: bool) -> None:
        """Start fit b's next subproblem: from the last accepted W for a retry, or else accept the present W."""
        super().restart(b, retry)
        if retry:
            self.parameters.flat[b] = self.accepted[b]
        else:
            self.accepted[b] = self.parameters.flat[b]
