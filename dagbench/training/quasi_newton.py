"""Subproblems solved by L-BFGS, for models whose S sums squares of their first parameters."""

from abc import abstractmethod
from typing import ClassVar

import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor

from dagbench.training.batch import Batch
from dagbench.training.lagrangian import Constrained, Problem, Stretch
from dagbench.training.lbfgs import OrthantLBFGS
from dagbench.training.state import Parameters, flatten


class QuasiNewton(Constrained):
    """The settings of a constrained method whose subproblems are solved by L-BFGS."""

    l1: NonNegativeFloat
    tolerance: PositiveFloat  # a subproblem ends when a stretch gains less than this share of the objective
    stretch: PositiveInt
    memory: PositiveInt

    def usual_steps(self, n: int) -> int:
        """Return about how many L-BFGS steps a fit takes."""
        return min(800, self.max_steps or 800)


class QuasiNewtonProblem(Problem):
    """A batch of fits that L-BFGS trains. A subclass gives `loss` and `curvature`.

    The first parameter is W (B, child, unit, parent), and S[i, j] is the sum of W[j, :, i]^2. A rising penalty adds
    curvature to the edges that would close a cycle and to no others, which makes plain L-BFGS slow. That curvature is
    nearly diagonal and known, so it preconditions the solver.
    """

    per_fit: ClassVar[tuple[str, ...]] = (*Problem.per_fit, "optimiser", "mask")

    def __init__(self, parameters: Parameters, batch: Batch, settings: QuasiNewton) -> None:
        """Zero the forbidden edges of the first parameter W, and set up L-BFGS with an L1 penalty on W alone."""
        super().__init__(parameters, batch)
        self.tolerance, self.steps = settings.tolerance, settings.stretch
        W = parameters.views[0]
        self.mask = batch.allowed.mT.contiguous()[:, :, None]
        W *= self.mask
        l1 = torch.zeros_like(parameters.flat[:1])
        parameters.split(l1)[0].fill_(settings.l1)
        self.optimiser = OrthantLBFGS(parameters.flat, l1, settings.memory)

    @abstractmethod
    def loss(self, *parameters: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Return the smooth loss (B,) and its gradient in each parameter."""

    @abstractmethod
    def curvature(self, *parameters: Tensor) -> list[Tensor]:
        """Return a guess at the diagonal of the loss's Hessian, for each parameter."""

    def acyclicity(self, W: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the acyclicity measure h, its derivative in the squared edge weights, and the penalty's in h.

        The last two broadcast against W (B, child, unit, parent).
        """
        h, dh = self.constraint((W * W).sum(2))  # of the transposed graph, which has the same cycles
        return h, dh[:, :, None], self.penalty_slope(h).view(-1, 1, 1, 1)

    def lagrangian(self, theta: Tensor) -> tuple[Tensor, Tensor]:
        """Return the Lagrangian without its L1 term, (B,), and its gradient at the (B, P) parameters."""
        views = self.parameters.split(theta)
        loss, gradients = self.loss(*views)
        h, dh, slope = self.acyclicity(views[0])
        gradients[0].addcmul_(views[0], dh * slope, value=2).mul_(self.mask)
        return loss + self.penalty(h), flatten(gradients)

    def begin(self) -> None:
        """Give L-BFGS the Lagrangian with the present multipliers, and a guess at its Hessian's diagonal."""
        W = self.parameters.views[0]
        _, dh, slope = self.acyclicity(W)
        curvature = self.curvature(*self.parameters.views)
        # The acyclicity penalty adds 2 slope dh + c (2 W dh)^2 to the curvature in W.
        curvature[0] = curvature[0] + 2 * slope * dh + self.c.view(-1, 1, 1, 1) * (2 * W * dh).square()
        self.optimiser.begin(self.parameters.flat, self.lagrangian, flatten(curvature))

    def step(self) -> None:
        self.optimiser.step(self.parameters.flat, self.lagrangian)

    def advance(self) -> Stretch:
        """Take some L-BFGS steps. A subproblem is solved once they gain little, unless a line search is not over."""
        self.driver.repeat(self.begin, [()])
        before = self.optimiser.value[:, 0].clone()
        self.driver.repeat(self.step, [()] * self.steps)
        after, h = self.optimiser.value[:, 0], self.acyclicity(self.parameters.views[0])[0]
        backtracking = (self.optimiser.length[:, 0] > 1e-9) & (after == before)
        return Stretch(after - self.penalty(h), h, (before - after <= self.tolerance * after) & ~backtracking)

    def restart(self, b: int, retry: bool) -> None:
        self.optimiser.restart(b)
