"""Subproblems solved by Adam, which end when the graph stops moving or after their published length."""

from abc import abstractmethod
from itertools import cycle
from typing import ClassVar

import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor

from dagbench.training.batch import Batch
from dagbench.training.lagrangian import Constrained, Problem, Stretch
from dagbench.training.optimisers import Adam
from dagbench.training.state import Parameters


class Descent(Constrained):
    """The settings of a constrained method whose subproblems are solved by Adam."""

    learning_rate: PositiveFloat
    epochs: PositiveInt  # the most passes over the data in a subproblem
    stretch: PositiveInt  # epochs between tests of convergence
    tolerance: NonNegativeFloat  # a subproblem ends when no edge's parameter moves this far in a stretch


class DescentProblem(Problem):
    """A batch of fits that Adam trains. A subclass gives `model`, whose first parameter is the (B, d, d) graph."""

    per_fit: ClassVar[tuple[str, ...]] = (*Problem.per_fit, "optimiser", "epochs_done")
    per_fit += ("previous", "average", "loss", "h")

    def __init__(self, parameters: Parameters, batch: Batch, settings: Descent, minibatches: int) -> None:
        super().__init__(parameters, batch)
        self.settings, self.epochs = settings, min(settings.stretch, settings.epochs)
        self.steps = self.epochs * minibatches
        self.optimiser = Adam(parameters.flat)
        self.epochs_done = torch.zeros_like(self.c)  # in the present subproblem
        self.loss, self.h = torch.zeros_like(self.c), torch.zeros_like(self.c)
        self.average = torch.zeros_like(batch.allowed)  # of the graph over a stretch, which cancels Adam's jitter
        self.previous = torch.full_like(batch.allowed, torch.inf)

    @abstractmethod
    def model(self, *minibatch_and_parameters: Tensor) -> tuple[Tensor, Tensor]:
        """Return the (B,) loss and the (B, d, d) squared edge weights."""

    def minibatches(self) -> list[tuple[Tensor, ...]]:
        """Return the inputs of each step of one epoch. By default an epoch is one step on all rows."""
        return [()]

    def rate(self) -> Tensor:
        """Return each fit's learning rate, (B,)."""
        return torch.full_like(self.c, self.settings.learning_rate)

    def step(self, rate: Tensor, *minibatch: Tensor) -> None:
        """Take one step of Adam, and add to the running sums of the graph and the loss."""
        gradient, loss, _, h = self.gradient(self.model, *minibatch)
        self.optimiser.step(self.parameters.flat, gradient, rate)
        self.average.add_(self.parameters.views[0], alpha=1 / self.steps)
        self.loss.add_(loss)
        self.h.copy_(h)

    def advance(self) -> Stretch:
        """Train for some epochs. A subproblem is solved once the graph's average stops moving, or at its last epoch."""
        epoch = self.minibatches()
        rates = self.c.new_tensor(self.optimiser.corrections(self.steps)) * self.rate()[:, None]
        inputs = [(rate, *minibatch) for rate, minibatch in zip(rates, cycle(epoch))]
        self.average.zero_()
        self.driver.repeat(self.step, inputs[: -len(epoch)])
        self.loss.zero_()  # which then sums over the last epoch
        self.driver.repeat(self.step, inputs[-len(epoch) :])
        converged = (self.average - self.previous).abs().amax((1, 2)) < self.settings.tolerance
        self.previous.copy_(self.average)
        self.epochs_done += self.epochs
        return Stretch(self.loss / len(epoch), self.h, converged | (self.epochs_done >= self.settings.epochs))

    def restart(self, b: int, retry: bool) -> None:
        """Start fit b's next subproblem, with no epochs done and no earlier graph to compare with."""
        self.epochs_done[b], self.previous[b] = 0, torch.inf
