"""Training GraN-DAG's networks under the acyclicity constraint, and reading a DAG from them."""

from bisect import bisect_left
from functools import partial
from typing import Literal

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor

from dagbench.fitting.method import Estimate
from dagbench.graphs.dag import is_dag
from dagbench.methods.gran_dag import networks
from dagbench.regression.forest import by_extra_trees
from dagbench.training.batch import Batch, by_step, subsets, to_numpy
from dagbench.training.lagrangian import Constrained, Problem, Stretch, solve
from dagbench.training.operations import glorot_layers, take_rows
from dagbench.training.optimisers import RMSprop
from dagbench.training.state import Parameters, flatten, materialized


class GranDag(Constrained):
    """GraN-DAG's settings."""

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
        """Add the held-out objective and the final Jacobian, which each take all their rows at once."""
        return super().peak(n, d) + 3 * n * d * self.hidden_units * self.hidden_layers

    def usual_steps(self, n: int) -> int:
        return min(30_000, self.max_steps or 30_000)

    def train(self, batch: Batch) -> list[Estimate]:
        return solve(Likelihood(batch, self), self)


class Likelihood(Problem):
    """A batch of GraN-DAG's networks, trained by maximum likelihood.

    The parameters are log sigma (B, d, 1), then each layer's weights (B, d, out, in) and biases.
    """

    per_fit = (*Problem.per_fit, "optimiser", "rngs", "rate", "mask", "training", "held_out", "held_out_loss", "h")

    def __init__(self, batch: Batch, settings: GranDag) -> None:
        X, allowed, rngs, _ = batch
        B, n, d = X.shape
        self.settings, self.rngs, self.steps = settings, rngs, 2 * settings.window
        outputs = 1 if settings.likelihood == "anm" else 2
        widths = [d, *[settings.hidden_units] * settings.hidden_layers, outputs]
        gain = np.sqrt(2 / (1 + networks.SLOPE**2))
        initial = [[np.zeros((d, 1)), *glorot_layers(rng, widths, (d,), gain)] for rng in rngs]
        super().__init__(Parameters(initial, X), batch)
        self.optimiser = RMSprop(self.parameters.flat)
        self.rate = X.new_full((B, 1), settings.first_learning_rate)
        self.mask = allowed.mT.contiguous()  # (B, child, parent)
        if d >= settings.neighbours_from:
            select = partial(by_extra_trees, trees=settings.trees, threshold=settings.neighbour_threshold)
            self.mask *= X.new_tensor(np.stack(batch.plan.runtime.for_each_fit(select, to_numpy(X), rngs))).mT
        shuffled = torch.stack([rows[rng.permutation(n)] for rows, rng in zip(X, rngs)])
        split = min(max(1, int(n * settings.training_share)), n - 1)
        self.training, self.held_out = shuffled[:, :split].contiguous(), shuffled[:, split:].contiguous()
        self.held_out_loss, self.h = self.evaluate()

    def unpacked(self) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """Return log sigma, each layer's weights and each layer's biases. The first layer's weights are masked."""
        log_sigma, W1, *rest = self.parameters.views
        return log_sigma, [materialized(W1 * self.mask[:, :, None]), *rest[1::2]], rest[::2]

    def evaluate(self) -> tuple[Tensor, Tensor]:
        """Return the negative log-likelihood of the held-out rows, and h."""
        x, (log_sigma, W, b) = self.held_out.mT, self.unpacked()
        z, log_sigma = networks.residuals(x, networks.activations(x, W, b)[-1], log_sigma)
        return networks.negative_log_likelihood(z, log_sigma), self.constraint(networks.path_sums(W)[0])[0]

    def lagrangian_gradient(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (B, P) gradient of the Lagrangian on (B, m, d) rows, and the adjacency A'."""
        x, (log_sigma, W, b) = materialized(rows.mT), self.unpacked()
        layers = networks.activations(x, W, b)
        at_output, at_log_sigma = networks.likelihood_gradients(x, layers[-1], log_sigma)
        share = 1 / (x.shape[1] * x.shape[2])  # the loss is a mean over nodes and rows
        deltas = networks.backpropagated(share * at_output, layers, W)
        at_W = [networks.outer_sum(delta, inputs) for delta, inputs in zip(deltas, layers)]
        at_W[0] = at_W[0] * self.mask[:, :, None]
        sums = networks.path_sums(W)
        h, dh = self.constraint(sums[0])
        penalty_at_W = networks.path_gradients(W, sums, dh * self.penalty_slope(h)[:, None, None])
        gradients = [share * at_log_sigma.sum(2)]
        for likelihood, penalty, delta in zip(at_W, penalty_at_W, deltas):
            gradients += [likelihood + penalty, delta.sum(3)]  # in the layer's weights, and in its biases
        return flatten(gradients), sums[0]

    def step(self, picks: Tensor) -> None:
        """Take one step of RMSprop on the picked rows, and mask for good each edge that has become too weak."""
        gradient, A = self.lagrangian_gradient(take_rows(self.training, picks))
        self.optimiser.step(self.parameters.flat, gradient, self.rate)
        self.mask.mul_(self.settings.clamp < A)

    def advance(self) -> Stretch:
        """Take two windows of steps, and evaluate the held-out objective after each.

        A subproblem is solved once the objective moves the same way in both windows, and falls by less than the
        tolerance.
        """
        B, n, _ = self.training.shape
        size = min(n, self.settings.batch_size)
        objectives = [self.held_out_loss + self.penalty(self.h)]
        minibatches = subsets(self.rngs, n, size, self.steps) + n * np.arange(B)[:, None]
        for picks in np.split(minibatches, 2):  # a stretch is two windows
            self.driver.repeat(self.step, by_step([picks], self.c))
            for kept, value in zip((self.held_out_loss, self.h), self.evaluate()):
                kept.copy_(value)
            objectives.append(self.held_out_loss + self.penalty(self.h))
        first, middle, last = objectives
        steady = (first - middle).sign() * (middle - last).sign() > 0
        level = (last - first) / self.settings.window > -self.settings.tolerance
        return Stretch(self.held_out_loss, self.h, steady & level)

    def restart(self, b: int, retry: bool) -> None:
        self.optimiser.square[b], self.rate[b] = 0, self.settings.learning_rate

    def halts(self, b: int, loss: float, h: float, round_over: bool) -> bool:
        return h <= self.settings.h_tolerance

    def weights(self, b: int) -> Tensor:
        """Return J, where J[i, j] is the mean of |d log p_j / d x_i| over the training rows."""
        fit = self.only([b])
        x, (log_sigma, W, biases) = fit.training.mT, fit.unpacked()
        layers = networks.activations(x, W, biases)
        at_output, _ = networks.likelihood_gradients(x, layers[-1], log_sigma)
        first = networks.backpropagated(at_output, layers, W)[0]
        return torch.stack([(own.T @ delta).abs().mean(1) for own, delta in zip(W[0][0], first[0])], 1)

    def estimate(self, b: int) -> Estimate:
        """Return J without its weakest entries, of which just enough are removed to leave no cycle."""
        weights = to_numpy(self.weights(b))
        levels = np.unique(weights)  # the first is the diagonal's 0
        level = levels[bisect_left(levels, True, key=lambda level: is_dag(weights > level))]
        return Estimate(weights=weights * (weights > level))
