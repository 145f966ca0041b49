"""NOTEARS-MLP (Zheng et al., 2020): a sigmoid network a node, whose first layer holds the graph."""

from typing import ClassVar

import numpy as np
import torch
from numpy.random import Generator
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from dagbench.fitting.method import Estimate
from dagbench.training.batch import Batch
from dagbench.training.lagrangian import solve
from dagbench.training.operations import uniform_layers
from dagbench.training.quasi_newton import QuasiNewton, QuasiNewtonProblem
from dagbench.training.state import Parameters


class NotearsMLP(QuasiNewton):
    fusible: ClassVar[float] = 0.05

    hidden_units: PositiveInt
    l2: PositiveFloat

    def footprint(self, n: int, d: int) -> int:
        """Return about how many numbers a training step of one fit works on: activations and L-BFGS's history."""
        return self.hidden_units * d * (2 * n + (2 * self.memory + 10) * d)

    def train(self, batch: Batch) -> list[Estimate]:
        with torch.inference_mode():
            return solve(Networks(batch, self), self)


class Networks(QuasiNewtonProblem):
    """A batch of networks, one for each node.

    W1 (B, d, k, d) and b1 (B, d, k, 1) lead to a node's k hidden units, and w2 (B, d, 1, k) and b2 from those to its
    mean.
    """

    per_fit = (*QuasiNewtonProblem.per_fit, "X", "inputs")

    def __init__(self, batch: Batch, settings: NotearsMLP) -> None:
        X, rngs = batch.X, batch.rngs
        d, self.l2 = X.shape[2], settings.l2

        def initial(rng: Generator) -> list[np.ndarray]:
            """Draw the weights. As in the authors' code, the first layer is the difference of two non-negative ones."""
            W1, b1, w2, b2 = uniform_layers(rng, [d, settings.hidden_units, 1], (d,))
            W1_negative, b1_negative = uniform_layers(rng, [d, settings.hidden_units], (d,))
            return [W1.clip(0) - W1_negative.clip(0), b1 - b1_negative, w2, b2]

        super().__init__(Parameters([initial(rng) for rng in rngs], X), batch, settings)
        # The biases are free, so centring changes the conditioning and not the problem.
        self.X = (X - X.mean(1, keepdim=True)).mT.contiguous()  # (B, d, n)
        self.inputs = torch.cat([self.X, torch.ones_like(self.X[:, :1])], 1)

    def hidden(self, W1: Tensor, b1: Tensor) -> Tensor:
        """Return the (B d, k, n) activations of the hidden units."""
        H = torch.cat([W1, b1], 3).flatten(1, 2).bmm(self.inputs).sigmoid_()
        return H.view(-1, W1.shape[2], H.shape[2])

    def loss(self, *parameters: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Return |X - f(X)|^2 / 2n + l2 (|W1|^2 + |w2|^2) / 2, and its gradient in each parameter."""
        W1, b1, w2, b2 = parameters
        B, d, n = self.X.shape
        H = self.hidden(W1, b1)
        error = (b2 - self.X[:, :, None]).flatten(0, 1).baddbmm_(w2.flatten(0, 1), H)
        d_w2 = error.bmm(H.mT).view_as(w2)
        torch.ops.aten.sigmoid_backward.grad_input(error, H, grad_input=H)  # error H (1 - H), in place
        d_layer1 = H.view(B, d * W1.shape[2], n).bmm(self.inputs.mT).view(*W1.shape[:3], d + 1).mul_(w2.mT / n)
        ridge = (W1 * W1).sum((1, 2, 3)) + (w2 * w2).sum((1, 2, 3))
        loss = (error * error).view(B, d * n).sum(1) / (2 * n) + self.l2 / 2 * ridge
        d_W1, d_b1 = d_layer1[..., :d].add(W1, alpha=self.l2), d_layer1[..., d:]
        return loss, [d_W1, d_b1, (d_w2 / n).add_(w2, alpha=self.l2), error.mean(2).view_as(b2)]

    def curvature(self, *parameters: Tensor) -> list[Tensor]:
        """Return the diagonal of the Gauss-Newton approximation to the Hessian, for each parameter."""
        W1, b1, w2, b2 = parameters
        H = self.hidden(W1, b1)
        gain = (H - H * H).square_().mean(2).view_as(b1) * w2.mT.square()
        variance = self.X.square().mean(2)[:, None, None]
        return [gain * variance + self.l2, gain + self.l2, H.square().mean(2).view_as(w2) + self.l2, b2 * 0 + 1]

    def weights(self, b: int) -> Tensor:
        """Return fit b's (parent, child) edge weights, the norms of each parent's first-layer weights in a child."""
        return torch.linalg.vector_norm(self.parameters.views[0][b], dim=1).T
