"""Training GraN-DAG's networks under the acyclicity constraint, and reading a DAG from them."""

from functools import partial
from typing import Literal

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor

from dagbench.fitting.method import Estimate
from dagbench.graphs.dag import above_acyclic_threshold
from dagbench.methods.gran_dag import networks
from dagbench.regression.forest import by_extra_trees
from dagbench.training.batch import Batch, by_step, subsets, to_numpy
from dagbench.training.lagrangian import Constrained, Problem, Stretch, solve
from dagbench.training.operations import glorot_layers, take_rows
from dagbench.training.optimisers import RMSprop
from dagbench.training.state import Parameters, flatten, materialized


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
        """Return about how many numbers a training step of one fit works on."""
        return d * self.hidden_units * (3 * self.batch_size * self.hidden_layers + 6 * d)

    def peak(self, n: int, d: int) -> int:
        """Return about how many numbers a fit holds at its peak. Its evaluation and Jacobian take all rows at once."""
        return super().peak(n, d) + 3 * n * d * self.hidden_units * self.hidden_layers

    def usual_steps(self, n: int) -> int:
        """Return about how many training steps a fit takes."""
        return min(30_000, self.max_steps or 30_000)

    def train(self, batch: Batch) -> list[Estimate]:
        return solve(Likelihood(batch, self), self)


class Likelihood(Problem):
    """A batch of GraN-DAG's networks, trained by maximum likelihood.

    The parameters are log sigma (B, d, 1), then each layer's weights (B, d, out, in) and biases.
    """

    per_fit = (*Problem.per_fit, "optimiser", "rngs", "rate", "mask", "training", "held_out", "held_out_loss", "h")

    def __init__(self, batch: Batch, settings: GranDag) -> None:
        """Draw each fit's networks, choose each node's candidate parents, and split off the held-out rows."""
        X, allowed, rngs, _ = batch
        B, n, d = X.shape
        self.settings, self.rngs = settings, rngs
        self.steps = 2 * settings.window  # between two tests of convergence
        outputs = 1 if settings.likelihood == "anm" else 2  # a node's mean, and perhaps its log sigma
        widths = [d, *[settings.hidden_units] * settings.hidden_layers, outputs]
        leaky_relu_gain, log_sigma = np.sqrt(2 / (1 + networks.SLOPE**2)), np.zeros((d, 1))
        initial = [[log_sigma, *glorot_layers(rng, widths, (d,), leaky_relu_gain)] for rng in rngs]
        super().__init__(Parameters(initial, X), batch)
        self.optimiser = RMSprop(self.parameters.flat)
        self.rate = X.new_full((B, 1), settings.first_learning_rate)
        self.mask = allowed.mT.contiguous()  # (B, child, parent)
        if d >= settings.neighbours_from:  # keep only the parents that matter in a forest that predicts the child
            select = partial(by_extra_trees, trees=settings.trees, threshold=settings.neighbour_threshold)
            selected = batch.plan.runtime.for_each_fit(select, to_numpy(X), rngs)
            self.mask *= X.new_tensor(np.stack(selected)).mT
        shuffled = torch.stack([rows[rng.permutation(n)] for rows, rng in zip(X, rngs)])
        n_training = min(max(1, int(n * settings.training_share)), n - 1)
        self.training, self.held_out = shuffled[:, :n_training].contiguous(), shuffled[:, n_training:].contiguous()
        self.held_out_loss, self.h = self.evaluate()

    def unpacked(self) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """Return log sigma, each layer's weights and each layer's biases. The first layer's weights are masked."""
        log_sigma, W1, *rest = self.parameters.views
        return log_sigma, [materialized(W1 * self.mask[:, :, None]), *rest[1::2]], rest[::2]

    def evaluate(self) -> tuple[Tensor, Tensor]:
        """Return the (B,) negative log-likelihood of the held-out rows, and the (B,) acyclicity measure h."""
        x, (log_sigma, W, b) = self.held_out.mT, self.unpacked()
        z, log_sigma = networks.residuals(x, networks.activations(x, W, b)[-1], log_sigma)
        loss = networks.negative_log_likelihood(z, log_sigma)
        h, _ = self.constraint(networks.path_sums(W)[0])
        return loss, h

    def lagrangian_gradient(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (B, P) gradient of the Lagrangian on (B, m, d) rows, and the (B, child, parent) adjacency."""
        x, (log_sigma, W, b) = materialized(rows.mT), self.unpacked()
        layers = networks.activations(x, W, b)
        d_output, d_log_sigma = networks.likelihood_gradients(x, layers[-1], log_sigma)
        share = 1 / (x.shape[1] * x.shape[2])  # the loss is a mean over nodes and rows
        deltas = networks.backpropagated(share * d_output, layers, W)
        likelihood_d_W = [networks.outer_sum(delta, inputs) for delta, inputs in zip(deltas, layers)]
        likelihood_d_W[0] = likelihood_d_W[0] * self.mask[:, :, None]
        path_sums = networks.path_sums(W)
        h, dh = self.constraint(path_sums[0])
        penalty_d_W = networks.path_gradients(W, path_sums, dh * self.penalty_slope(h)[:, None, None])
        gradients = [share * d_log_sigma.sum(2)]
        for likelihood, penalty, delta in zip(likelihood_d_W, penalty_d_W, deltas):
            gradients += [likelihood + penalty, delta.sum(3)]  # in the layer's weights, and in its biases
        return flatten(gradients), path_sums[0]

    def step(self, picks: Tensor) -> None:
        """Take one step of RMSprop on the picked rows, and mask for good each edge that has become too weak."""
        gradient, adjacency = self.lagrangian_gradient(take_rows(self.training, picks))
        self.optimiser.step(self.parameters.flat, gradient, self.rate)
        self.mask.mul_(self.settings.clamp < adjacency)

    def advance(self) -> Stretch:
        """Take two windows of steps, and evaluate the held-out objective after each.

        A subproblem is solved once the objective moves the same way in both windows, and falls by less than the
        tolerance.
        """
        B, n, _ = self.training.shape
        size = min(n, self.settings.batch_size)
        objectives = [self.held_out_loss + self.penalty(self.h)]
        minibatches = subsets(self.rngs, n, size, self.steps) + n * np.arange(B)[:, None]
        for picks in np.split(minibatches, 2):  # the rows of each step of a window
            self.driver.repeat(self.step, by_step([picks], self.c))
            for stored, value in zip((self.held_out_loss, self.h), self.evaluate()):
                stored.copy_(value)
            objectives.append(self.held_out_loss + self.penalty(self.h))
        first, middle, last = objectives
        same_direction = (first - middle).sign() * (middle - last).sign() > 0
        falls_slowly = (last - first) / self.settings.window > -self.settings.tolerance
        return Stretch(self.held_out_loss, self.h, same_direction & falls_slowly)

    def restart(self, b: int, retry: bool) -> None:
        """Start fit b's next subproblem: reset RMSprop, and change from the first learning rate to the later one."""
        self.optimiser.square[b], self.rate[b] = 0, self.settings.learning_rate

    def halts(self, b: int, loss: float, h: float, round_over: bool) -> bool:
        """Return whether fit b is acyclic enough to end, which it may do in the middle of a subproblem."""
        return h <= self.settings.h_tolerance

    def weights(self, b: int) -> Tensor:
        """Return J, where J[i, j] is the mean of |d log p_j / d x_i| over the training rows."""
        fit = self.only([b])
        x, (log_sigma, W, biases) = fit.training.mT, fit.unpacked()
        layers = networks.activations(x, W, biases)
        d_output, _ = networks.likelihood_gradients(x, layers[-1], log_sigma)
        first_deltas = networks.backpropagated(d_output, layers, W)[0][0]  # (d, hidden, rows), of the only fit
        first_weights = W[0][0]  # (d, hidden, d)
        return torch.stack([(W1.T @ delta).abs().mean(1) for W1, delta in zip(first_weights, first_deltas)], 1)

    def estimate(self, b: int) -> Estimate:
        """Return fit b's edge weights without the weakest, of which just enough are removed to leave no cycle."""
        weights = to_numpy(self.weights(b))
        return Estimate(weights=weights * above_acyclic_threshold(weights))
