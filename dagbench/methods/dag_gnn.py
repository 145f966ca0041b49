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
    hidden_units: PositiveInt
    batch_size: PositiveInt

    def footprint(self, n: int, d: int) -> int:
        """Return about how many numbers a training step of one fit works on."""
        return 4 * n * d + 20 * self.batch_size * d + 20 * d * d

    def usual_steps(self, n: int) -> int:
        """Return about how many training steps a fit takes, which is those of four full subproblems."""
        return 4 * self.epochs * math.ceil(n / self.batch_size)

    def train(self, batch: Batch) -> list[Estimate]:
        return solve(Autoencoder(batch, self), self)


class Autoencoder(DescentProblem):
    """A batch of DAG-GNN's autoencoders.

    The encoder is z = (f(x) + b)(I - A) - b with A = sinh(3 a). The decoder's inverse cancels (I - A), leaving g(f(x)).
    """

    per_fit = (*DescentProblem.per_fit, "sorted_x", "unsort", "row_weight", "value_weight", "mask")
    constraint = staticmethod(acyclicity.polynomial)

    def __init__(self, batch: Batch, settings: DagGnn) -> None:
        """Draw each fit's initial parameters, and cut its rows into minibatches."""
        X, rngs = batch.X, batch.rngs
        B, n, self.d = X.shape
        k, size = settings.hidden_units, min(n, settings.batch_size)
        minibatches = math.ceil(n / size)

        def initial(rng: Generator) -> list[np.ndarray]:
            """Return one fit's parameters: a and b at zero, then the layers of the encoder f and the decoder g."""
            f, g = uniform_layers(rng, [1, k, 1]), [0, np.zeros((k, 1)), 0, np.zeros((1, 1))]
            for net in (f, g):  # keep the biases, and draw both weights from Glorot's normal distribution
                net[0], net[2] = (rng.normal(0, np.sqrt(2 / (k + 1)), shape) for shape in [(k, 1), (1, k)])
            return [np.zeros((self.d, self.d)), np.zeros((1, 1)), *f, *map(np.asarray, g)]

        super().__init__(Parameters([initial(rng) for rng in rngs], X), batch, settings, minibatches)
        self.mask = batch.allowed + torch.eye(self.d, dtype=X.dtype, device=X.device)  # self-loops are penalised
        # The last minibatch is filled up with rows of no weight, so that all have one shape.
        real_rows = np.minimum(size, n - size * np.arange(minibatches))  # in each minibatch
        row_weight = np.where(np.arange(minibatches * size) < n, 1 / (2 * real_rows.repeat(size)), 0)
        self.row_weight = X.new_tensor(row_weight.reshape(minibatches, size)).repeat(B, 1, 1)
        # f and g act on each value alone, so a minibatch's values are kept sorted, with the way back.
        padded = torch.nn.functional.pad(X, (0, 0, 0, minibatches * size - n))
        self.sorted_x, order = padded.view(B, minibatches, -1).sort(2)
        self.unsort, self.value_weight = order.argsort(2), self.row_weight.gather(2, order // self.d)

    def minibatches(self) -> list[tuple[Tensor, ...]]:
        """Return each minibatch's sorted values, their way back to rows, and the weights of its rows and values."""
        parts = self.sorted_x, self.unsort, self.row_weight, self.value_weight
        return list(zip(*(part.transpose(0, 1).contiguous() for part in parts)))

    def model(self, *minibatch_and_parameters: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (B,) loss on a minibatch, and the (B, d, d) squared edge weights S = A^2.

        The loss is the rows' mean of (|x - g(f(x))|^2 + |z|^2) / 2, plus a penalty on self-loops. f and g are the
        encoder's and the decoder's networks, and the latent z is (f(x) + b)(I - A) - b.
        """
        sorted_x, unsort, row_weight, value_weight, a, b, *layers = minibatch_and_parameters
        encoded = relu_network(sorted_x, *layers[:4])  # (B, rows d): all the minibatch's values, in sorted order
        error = relu_network(encoded, *layers[4:]) - sorted_x
        encoded_rows = materialized(encoded.gather(1, unsort)).unflatten(1, (-1, self.d))  # (B, rows, d)
        A = torch.sinh(3 * a) * self.mask
        z, S = torch.baddbmm(encoded_rows, encoded_rows + b, A, alpha=-1), A * A
        loss = (error.square() * value_weight).sum(1) + (z.square().sum(2) * row_weight).sum(1)
        return loss.add(acyclicity.trace(S), alpha=SELF_LOOP_PENALTY), S

    def rate(self) -> Tensor:
        """Return the authors' learning rate, which falls with log10 of the multiplier c."""
        return (self.settings.learning_rate / (self.c.log10() + 1e-10)).clamp(1e-4, 1e-2)

    def weights(self, b: int) -> Tensor:
        """Return fit b's (d, d) edge weights A, without self-loops."""
        return torch.sinh(3 * self.parameters.views[0][b].detach()).fill_diagonal_(0)
