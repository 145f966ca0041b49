"""DAG-GNN (Yu et al., 2019), with the objective that its authors' code optimises."""

import math

import numpy as np
import torch
from numpy.random import Generator
from pydantic import PositiveInt
from torch import Tensor

from dagbench.fitting.method import Estimate
from dagbench.training import acyclicity
from dagbench.training.batch import Batch
from dagbench.training.descent import Descent, DescentProblem
from dagbench.training.lagrangian import solve
from dagbench.training.operations import uniform_layers
from dagbench.training.piecewise import relu_network
from dagbench.training.state import Parameters, materialized

SELF_LOOP_PENALTY = 100


class DagGnn(Descent):
    """DAG-GNN's settings."""

    hidden_units: PositiveInt
    batch_size: PositiveInt

    def footprint(self, n: int, d: int) -> int:
        return 4 * n * d + 20 * self.batch_size * d + 20 * d * d

    def usual_steps(self, n: int) -> int:
        return 4 * self.epochs * math.ceil(n / self.batch_size)

    def train(self, batch: Batch) -> list[Estimate]:
        return solve(Autoencoder(batch, self), self)


class Autoencoder(DescentProblem):
    """A batch of DAG-GNN's autoencoders.

    The encoder is z = (f(x) + b)(I - A) - b with A = sinh(3 a). The decoder's inverse cancels (I - A), leaving g(f(x)).
    """

    per_fit = (*DescentProblem.per_fit, "sorted", "unsort", "weight", "sorted_weight", "mask")
    constraint = staticmethod(acyclicity.polynomial)

    def __init__(self, batch: Batch, settings: DagGnn) -> None:
        X, rngs = batch.X, batch.rngs
        B, n, self.d = X.shape
        k, size = settings.hidden_units, min(n, settings.batch_size)

        def initial(rng: Generator) -> list[np.ndarray]:
            f, g = uniform_layers(rng, [1, k, 1]), [0, np.zeros((k, 1)), 0, np.zeros((1, 1))]
            for net in (f, g):
                net[0], net[2] = (rng.normal(0, np.sqrt(2 / (k + 1)), shape) for shape in [(k, 1), (1, k)])
            return [np.zeros((self.d, self.d)), np.zeros((1, 1)), *f, *map(np.asarray, g)]

        parameters = Parameters([initial(rng) for rng in rngs], X)
        super().__init__(parameters, batch, settings, count := math.ceil(n / size))
        self.mask = batch.allowed + torch.eye(self.d, dtype=X.dtype, device=X.device)  # self-loops are penalised
        # The last minibatch is filled up with rows of no weight, so that all have one shape.
        weight = 1 / (2 * np.minimum(size, n - size * np.arange(count)))
        weight = np.where(np.arange(count * size) < n, weight.repeat(size), 0).reshape(count, size)
        self.weight = X.new_tensor(weight).repeat(B, 1, 1)
        # f and g act on each value alone, so a minibatch's values are kept sorted, with the way back.
        self.sorted, order = torch.nn.functional.pad(X, (0, 0, 0, count * size - n)).view(B, count, -1).sort(2)
        self.unsort, self.sorted_weight = order.argsort(2), self.weight.gather(2, order // self.d)

    def minibatches(self) -> list[tuple[Tensor, ...]]:
        parts = self.sorted, self.unsort, self.weight, self.sorted_weight
        return list(zip(*(part.transpose(0, 1).contiguous() for part in parts)))

    def model(self, *tensors: Tensor) -> tuple[Tensor, Tensor]:
        """Return the mean of (|x - g(f(x))|^2 + |z|^2) / 2 plus a penalty on self-loops, and S = A^2."""
        x, unsort, weight, sorted_weight, a, b, *networks = tensors
        encoded = relu_network(x, *networks[:4])
        error = relu_network(encoded, *networks[4:]) - x
        f = materialized(encoded.gather(1, unsort)).unflatten(1, (-1, self.d))
        A = torch.sinh(3 * a) * self.mask
        z, S = torch.baddbmm(f, f + b, A, alpha=-1), A * A
        loss = (error.square() * sorted_weight).sum(1) + (z.square().sum(2) * weight).sum(1)
        return loss.add(acyclicity.trace(S), alpha=SELF_LOOP_PENALTY), S

    def rate(self) -> Tensor:
        """Return the authors' learning rate, which falls with log10 of the multiplier c."""
        return (self.settings.learning_rate / (self.c.log10() + 1e-10)).clamp(1e-4, 1e-2)

    def weights(self, b: int) -> Tensor:
        return torch.sinh(3 * self.parameters.views[0][b].detach()).fill_diagonal_(0)
