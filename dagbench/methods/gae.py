"""The graph autoencoder (Ng et al., 2019): x = g(W' f(x)), with f and g shared by all variables."""

from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn.functional import leaky_relu_

from dagbench.fitting.method import Estimate
from dagbench.training.batch import Batch, to_numpy
from dagbench.training.descent import Descent, DescentProblem
from dagbench.training.lagrangian import solve
from dagbench.training.operations import glorot_layers, mlp, uniform_layers
from dagbench.training.state import Parameters

SLOPE = 0.05


class GAE(Descent):
    slowest: ClassVar[float] = 4

    hidden_layers: PositiveInt
    hidden_units: PositiveInt
    latent_units: PositiveInt
    glorot: bool  # Glorot's initial weights instead of torch's
    l1: NonNegativeFloat
    error_growth: PositiveFloat | None  # once h <= 1e-7, a round that grows the error this much is undone

    def footprint(self, n: int, d: int) -> int:
        """Return about how many numbers a training step of one fit works on."""
        return 6 * n * d * self.hidden_layers * self.hidden_units

    def usual_steps(self, n: int) -> int:
        """Return about how many training steps a fit takes, which is those of four full subproblems."""
        return 4 * self.epochs

    def train(self, batch: Batch) -> list[Estimate]:
        return solve(GraphAutoencoder(batch, self), self)


class GraphAutoencoder(DescentProblem):
    """A batch of graph autoencoders. The parameters are W (B, d, d), then the layers of f and of g."""

    settings: GAE
    per_fit = (*DescentProblem.per_fit, "X", "mask", "last_round", "undone")

    def __init__(self, batch: Batch, settings: GAE) -> None:
        X, allowed, rngs, _ = batch
        d = X.shape[2]
        layers = glorot_layers if settings.glorot else uniform_layers
        widths = [1, *[settings.hidden_units] * settings.hidden_layers, settings.latent_units]
        initial = [[rng.uniform(-0.1, 0.1, (d, d)), *layers(rng, widths), *layers(rng, widths[::-1])] for rng in rngs]
        super().__init__(Parameters(initial, X), batch, settings, minibatches=1)
        self.X, self.mask = X.mT.contiguous(), allowed
        self.last_round: list[tuple[float, np.ndarray] | None] = [None] * len(X)  # its error and weights
        self.undone = [False] * len(X)

    def model(self, *parameters: Tensor) -> tuple[Tensor, Tensor]:
        """Return the loss |X - g(f(X) W)|^2 / 2n + l1 |W|, and the squared edge weights W^2.

        The encoder f's last layer and the decoder g's first are linear, so they are merged and applied before W.
        """
        B, d, n = self.X.shape
        W, half = parameters[0] * self.mask, len(parameters) // 2
        *encoder, to_latent, latent_bias = parameters[1 : half + 1]
        from_latent, bias, *decoder = parameters[half + 1 :]
        x = self.X.view(B * d, 1, n)

        def apply_network(x: Tensor, *layers: Tensor) -> Tensor:
            """Apply one network to each of the d variables, from (B d, in, n) to (B d, out, n)."""
            return mlp(x, [layer[:, None].expand(B, d, -1, -1) for layer in layers], SLOPE)

        H = apply_network(x, *encoder, from_latent @ to_latent, from_latent @ latent_bias)  # (B d, k, n)
        H = W.mT.bmm(H.view(B, d, -1)).view(B, d, -1, n) + bias[:, None]
        error = apply_network(leaky_relu_(H, SLOPE).flatten(0, 1), *decoder) - x
        loss = error.square().sum(2).view(B, d).sum(1) / (2 * n)
        return loss.add(W.abs().sum((1, 2)), alpha=self.settings.l1), W * W

    def weights(self, b: int) -> Tensor:
        """Return fit b's (d, d) edge weights W, scaled so that the largest magnitude is 1."""
        W = self.parameters.views[0][b] * self.mask[b]
        return W / W.abs().max()

    def halts(self, b: int, loss: float, h: float, round_over: bool) -> bool:
        """Return whether fit b ends, as h is tiny and this round grew the error too much. The round is then undone."""
        if round_over and self.settings.error_growth:
            error = loss - self.settings.l1 * (self.parameters.views[0] * self.mask)[b].abs().sum().item()
            last_error, _ = self.last_round[b] or (np.inf, None)
            self.undone[b] = h <= 1e-7 and error > self.settings.error_growth * last_error
            if not self.undone[b]:
                self.last_round[b] = error, to_numpy(self.weights(b))
        return self.undone[b]

    def estimate(self, b: int) -> Estimate:
        """Return fit b's weights, or those of the round before if its last round was undone."""
        last = self.last_round[b]
        return Estimate(weights=last[1]) if last and self.undone[b] else super().estimate(b)
