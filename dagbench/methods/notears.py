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
    """NOTEARS's settings."""

    def footprint(self, n: int, d: int) -> int:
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
        """Return |X - XW|^2 / 2n and its gradient."""
        error = parameters[0][:, :, 0] - self.identity
        gradient = error.bmm(self.gram)
        return (error * gradient).sum((1, 2)).mul_(0.5), [gradient[:, :, None]]

    def curvature(self, *parameters: Tensor) -> list[Tensor]:
        return [self.gram.diagonal(0, 1, 2)[:, None, None]]

    def weights(self, b: int) -> Tensor:
        return self.parameters.views[0][b, :, 0].T

    def restart(self, b: int, retry: bool) -> None:
        """Go back to the last accepted solution for a retry, and otherwise accept the present one."""
        super().restart(b, retry)
        if retry:
            self.parameters.flat[b] = self.accepted[b]
        else:
            self.accepted[b] = self.parameters.flat[b]
