"""GraN-DAG (Lachapelle et al., 2020): a network a node, with the graph read from its products of weights."""

import math
from bisect import bisect_left
from typing import Literal

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor

from dagbench.fitting.method import Estimate
from dagbench.graphs.dag import is_dag
from dagbench.regression.forest import by_extra_trees
from dagbench.training.batch import Batch, by_step, subsets, to_numpy
from dagbench.training.lagrangian import Constrained, Problem, Stretch, solve
from dagbench.training.operations import glorot_layers, mlp, take_rows
from dagbench.training.optimisers import RMSprop
from dagbench.training.state import Parameters

SLOPE = 0.01


class GranDag(Constrained):
    likelihood: Literal["anm", "plus_plus"]  # one noise deviation a node, or one that depends on the parents
    hidden_layers: PositiveInt
    hidden_units: PositiveInt
    batch_size: PositiveInt
    first_learning_rate: PositiveFloat
    learning_rate: PositiveFloat  # from the second subproblem on
    training_share: float = Field(gt=0, lt=1)
    window: PositiveInt  # steps between evaluations on the held-out rows
    tolerance: PositiveFloat  # the fall a step of the held-out objective below which a subproblem is over
    clamp: PositiveFloat  # an edge this weak is gone for good
    neighbours_from: PositiveInt  # graphs of this many nodes get preliminary neighbour selection
    neighbour_threshold: PositiveFloat
    trees: PositiveInt

    def footprint(self, n: int, d: int) -> int:
        return d * self.hidden_units * (3 * self.batch_size * self.hidden_layers + 6 * d)

    def peak(self, n: int, d: int) -> int:
        """The held-out objective and the final Jacobian each take all their rows at once."""
        return super().peak(n, d) + 3 * n * d * self.hidden_units * self.hidden_layers

    def usual_steps(self, n: int) -> int:
        return min(30_000, self.max_steps or 30_000)

    def train(self, batch: Batch) -> list[Estimate]:
        return solve(Likelihood(batch, self), self)


class Likelihood(Problem):
    """The parameters are log sigma (B, d, 1), then each layer's weights (B, d, out, in) and biases."""

    per_fit = (*Problem.per_fit, "optimiser", "rngs", "rate", "mask", "training", "held_out", "held_out_loss", "h")

    def __init__(self, batch: Batch, settings: GranDag) -> None:
        X, allowed, rngs, _ = batch
        B, n, d = X.shape
        self.settings, self.rngs, self.steps = settings, rngs, 2 * settings.window
        outputs = 1 if settings.likelihood == "anm" else 2
        self.paths = settings.hidden_units**settings.hidden_layers * outputs
        widths, gain = ([d, *[settings.hidden_units] * settings.hidden_layers, outputs], np.sqrt(2 / (1 + SLOPE**2)))
        initial = [[np.zeros((d, 1)), *glorot_layers(rng, widths, (d,), gain)] for rng in rngs]
        super().__init__(Parameters(initial, X), batch)
        self.optimiser = RMSprop(self.parameters.flat)
        self.rate = X.new_full((B, 1), settings.first_learning_rate)
        self.mask = allowed.mT.contiguous()  # (B, child, parent)
        if d >= settings.neighbours_from:
            for mask, samples, rng in zip(self.mask, to_numpy(X), rngs):
                mask *= X.new_tensor(by_extra_trees(samples, rng, settings.trees, settings.neighbour_threshold).T)
        shuffled = torch.stack([rows[rng.permutation(n)] for rows, rng in zip(X, rngs)])
        split = min(max(1, int(n * settings.training_share)), n - 1)
        self.training, self.held_out = shuffled[:, :split].contiguous(), shuffled[:, split:].contiguous()
        self.held_out_loss, self.h = self.evaluate()

    def log_likelihoods(self, hidden: Tensor, x: Tensor, log_sigma: Tensor, *layers: Tensor) -> Tensor:
        """(B, d, rows) log p_j less a constant, from the first layer's (B, d k, rows) output."""
        B, d, rows = x.shape
        hidden = torch.nn.functional.leaky_relu(hidden, SLOPE).view(B * d, -1, rows)
        output = mlp(hidden, layers, SLOPE).view(B, d, -1, rows)
        mean, log_sigma = (output.squeeze(2), log_sigma) if output.shape[2] == 1 else output.unbind(2)
        z = (x - mean) * torch.exp(-log_sigma)
        return torch.addcmul(-log_sigma, z, z, value=-0.5)

    def model(self, rows: Tensor, *parameters: Tensor) -> tuple[Tensor, Tensor]:
        """The mean negative log-likelihood of (B, rows, d) samples, and the adjacency A' of path products."""
        log_sigma, W1, b1, *layers = parameters
        W1 = W1 * self.mask[:, :, None]
        hidden = torch.baddbmm(b1.flatten(1, 2), W1.flatten(1, 2), rows.mT)
        loss = -self.log_likelihoods(hidden, rows.mT, log_sigma, *layers).mean((1, 2))
        reach = layers[-2].abs().sum(2, keepdim=True) / self.paths  # from each unit to the outputs
        for W in [*layers[:-2:2][::-1], W1]:
            reach = (reach.mT * W.abs()).sum(2, keepdim=True)
        return loss + math.log(2 * math.pi) / 2, reach.squeeze(2)

    @torch.no_grad()
    def evaluate(self) -> tuple[Tensor, Tensor]:
        loss, A = self.model(self.held_out, *self.parameters.views)
        return loss, self.constraint(A)[0]

    def step(self, picks: Tensor) -> None:
        gradient, _, A, _ = self.gradient(self.model, take_rows(self.training, picks))
        self.optimiser.step(self.parameters.flat, gradient, self.rate)
        self.mask.mul_(self.settings.clamp < A)

    def advance(self) -> Stretch:
        B, n, _ = self.training.shape
        size = min(n, self.settings.batch_size)
        records = [self.held_out_loss + self.penalty(self.h)]
        for _ in range(2):
            picks = subsets(self.rngs, n, size, self.settings.window) + n * np.arange(B)[:, None]
            self.driver.repeat(self.step, by_step([picks], self.c))
            for kept, value in zip((self.held_out_loss, self.h), self.evaluate()):
                kept.copy_(value)
            records.append(self.held_out_loss + self.penalty(self.h))
        first, middle, last = records
        steady = (first - middle).sign() * (middle - last).sign() > 0
        level = (last - first) / self.settings.window > -self.settings.tolerance
        return Stretch(self.held_out_loss, self.h, steady & level)

    def restart(self, b: int, retry: bool) -> None:
        self.optimiser.square[b], self.rate[b] = 0, self.settings.learning_rate

    def halts(self, b: int, loss: float, h: float, round_over: bool) -> bool:
        return h <= self.settings.h_tolerance

    def weights(self, b: int) -> Tensor:
        """J[i, j], the mean of |d log p_j / d x_i|."""
        log_sigma, W1, b1, *layers = (view.detach()[b : b + 1] for view in self.parameters.views)
        W1, x = W1 * self.mask[b, :, None], self.training[b : b + 1].mT
        hidden = torch.baddbmm(b1.flatten(1, 2), W1.flatten(1, 2), x).requires_grad_()
        (slopes,) = torch.autograd.grad(self.log_likelihoods(hidden, x, log_sigma, *layers).sum(), hidden)
        return torch.stack([(W.T @ slope).abs().mean(1) for W, slope in zip(W1[0], slopes.view(*W1.shape[1:3], -1))], 1)

    def estimate(self, b: int) -> Estimate:
        """J less its weakest entries, until it is acyclic."""
        weights = to_numpy(self.weights(b))
        levels = np.unique(weights)  # the first is the diagonal's 0
        level = levels[bisect_left(levels, True, key=lambda level: is_dag(weights > level))]
        return Estimate(weights=weights * (weights > level))
