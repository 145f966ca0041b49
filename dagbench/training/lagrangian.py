"""The augmented Lagrangian: minimise loss + lambda h + c h^2 / 2 for rising multipliers, until h vanishes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

import torch
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor

from dagbench.fitting.method import Estimate
from dagbench.training import acyclicity
from dagbench.training.batch import Batch, TorchMethod, to_numpy
from dagbench.training.driver import Driver
from dagbench.training.operations import differentiate
from dagbench.training.state import Parameters, State, flatten


class Constrained(TorchMethod):
    """The settings of the multipliers' schedule, in the DAG-Diffusion paper's notation."""

    c_start: PositiveFloat
    c_max: PositiveFloat
    eta: float = Field(gt=1)  # c grows by this factor...
    omega: float = Field(gt=0, lt=1)  # ...unless h fell below this share of its previous value
    on_slow_progress: Literal["retry", "update"]  # whether lambda waits for a solve that makes h fall
    h_tolerance: PositiveFloat
    rounds: PositiveInt  # the most updates of lambda
    min_rounds: NonNegativeInt = 0
    max_steps: PositiveInt | None = None


class Stretch(NamedTuple):
    """Where a stretch, which is the steps between two tests of convergence, has left each fit. All are (B,)."""

    loss: Tensor
    h: Tensor
    solved: Tensor  # the subproblem is over


class Problem(State, ABC):
    """A batch of fits under an acyclicity constraint, with each fit's multipliers `lam` and `c`."""

    per_fit: ClassVar[tuple[str, ...]] = ("parameters", "lam", "c")
    steps: int  # in one stretch
    constraint: Callable[[Tensor], tuple[Tensor, Tensor]] = staticmethod(acyclicity.exponential)

    def __init__(self, parameters: Parameters, batch: Batch) -> None:
        self.parameters, self.driver = parameters, Driver(batch.plan)
        self.lam, self.c = (batch.X.new_zeros(len(batch.X)) for _ in range(2))

    @abstractmethod
    def advance(self) -> Stretch:
        """Take the training steps up to the next test of convergence, and return where they leave each fit."""

    @abstractmethod
    def weights(self, b: int) -> Tensor:
        """Return fit b's (d, d) edge weights."""

    def restart(self, b: int, retry: bool) -> None:
        """Make fit b ready for its next subproblem. With `retry`, the last one is to be solved again."""

    def halts(self, b: int, loss: float, h: float, round_over: bool) -> bool:
        """Return whether a method's extra stopping rule ends fit b. `round_over` says that lambda was just updated."""
        return False

    def trace_entry(self, b: int) -> dict[str, Any]:
        """Return what the method adds to fit b's trace after a subproblem."""
        return {}

    def estimate(self, b: int) -> Estimate:
        """Return the result of fit b, which has ended."""
        return Estimate(weights=to_numpy(self.weights(b)))

    def penalty_slope(self, h: Tensor) -> Tensor:
        """Return lambda + c h, the penalty's derivative in h."""
        return torch.addcmul(self.lam, self.c, h)

    def penalty(self, h: Tensor) -> Tensor:
        """Return the penalty lambda h + c h^2 / 2."""
        return h * torch.addcmul(self.lam, self.c, h, value=0.5)

    def gradient(self, model: Callable[..., tuple[Tensor, Tensor]], *minibatch: Tensor) -> tuple[Tensor, ...]:
        """Return the Lagrangian's (B, P) gradient, the loss, the squared edge weights S and the acyclicity measure h.

        `model` takes the minibatch and the parameters, and returns the loss and S.
        """
        (loss, S), pull_back = differentiate(lambda *views: model(*minibatch, *views), self.parameters.views)
        h, dh = self.constraint(S)  # which is never differentiated, as its derivative in S is known
        return flatten(pull_back(dh * self.penalty_slope(h)[:, None, None])), loss, S, h


@dataclass
class Progress:
    """One fit's multipliers and history."""

    index: int
    c: float
    lam: float = 0
    previous_h: float = math.inf
    rounds: int = 0
    trace: list[dict[str, Any]] = field(default_factory=list)

    def update(self, h: float, schedule: Constrained) -> bool:
        """Set the multipliers after a subproblem. Return True if h fell too little, and it has to be solved again."""
        slow = h > schedule.omega * self.previous_h
        retry = slow and schedule.on_slow_progress == "retry" and self.c * schedule.eta < schedule.c_max
        if not retry:
            self.lam, self.previous_h, self.rounds = self.lam + self.c * h, h, self.rounds + 1
        if slow:
            self.c *= schedule.eta
        return retry

    def stop(self, h: float, schedule: Constrained) -> str | None:
        """Return why the fit ends after this round, or None if it goes on."""
        if h <= schedule.h_tolerance and self.rounds >= schedule.min_rounds:
            return "converged"
        if self.c >= schedule.c_max:
            return "penalty cap"
        return "round cap" if self.rounds >= schedule.rounds else None


def solve(problem: Problem, schedule: Constrained) -> list[Estimate]:
    """Run every fit to its own end. One that ends leaves the batch, so it costs the others nothing."""
    with problem.driver:
        return run_to_end(problem, schedule)


def run_to_end(problem: Problem, schedule: Constrained) -> list[Estimate]:
    """Alternate stretches of steps with updates of the multipliers, and return each fit's estimate in order."""
    fits = [Progress(index, schedule.c_start) for index in range(len(problem.parameters.flat))]
    estimates: dict[int, Estimate] = {}
    problem = problem.only([fit.index for fit in fits])  # a copy, laid out in memory as the compiled step expects
    steps = 0
    while fits:
        problem.lam.copy_(problem.lam.new_tensor([fit.lam for fit in fits]))
        problem.c.copy_(problem.c.new_tensor([fit.c for fit in fits]))
        outcomes = torch.stack(problem.advance(), 1).tolist()
        steps += problem.steps
        for b, (fit, (loss, h, solved)) in enumerate(zip(fits, outcomes)):
            stop, retry = None, False
            if not math.isfinite(loss + h):
                stop = "diverged"
            elif solved:
                fit.trace.append({"step": steps, "loss": loss, "h": h, "lambda": fit.lam, "c": fit.c})
                fit.trace[-1] |= problem.trace_entry(b)
                retry = fit.update(h, schedule)
                stop = None if retry else fit.stop(h, schedule)
            if not stop and problem.halts(b, loss, h, bool(solved) and not retry):
                stop = "converged"
            if not stop and steps >= (schedule.max_steps or math.inf):
                stop = "step cap"
            if stop:
                estimate = estimates[fit.index] = Estimate() if stop == "diverged" else problem.estimate(b)
                estimate.trace, estimate.notes = fit.trace, {"stop": stop, "steps": steps, **problem.driver.notes}
            elif solved:
                problem.restart(b, retry)
        running = [b for b, fit in enumerate(fits) if fit.index not in estimates]
        if 0 < len(running) < len(fits):
            problem = problem.only(running)
        fits = [fits[b] for b in running]
    return [estimates[index] for index in sorted(estimates)]
