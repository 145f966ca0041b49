"""L-BFGS for a smooth function plus an L1 term (Andrew and Gao, 2007), in its compact matrix form."""

from collections.abc import Callable

import torch
from torch import Tensor

from dagbench.training.state import State

Smooth = Callable[[Tensor], tuple[Tensor, Tensor]]  # from (B, P) parameters to the value (B,) and its gradient


class OrthantLBFGS(State):
    """Orthant-wise L-BFGS for a batch of fits.

    A step evaluates the function once. A fit whose trial point is no better stays where it is, and shortens its next
    step.
    """

    per_fit = ("S", "Y", "R_inverse", "sy", "length", "H0_scale", "H0", "value", "gradient")
    shared = ("l1", "negative_l1", "floor", "slot")

    def __init__(self, theta: Tensor, l1: Tensor, memory: int) -> None:
        """Start with no history. `l1` (1, P) is the penalty on each parameter's magnitude."""
        B, P = theta.shape
        self.l1, self.negative_l1 = l1, -l1
        self.floor = torch.zeros_like(l1).masked_fill(l1 == 0, -torch.inf)  # penalised ones stop at zero
        self.S, self.Y = theta.new_zeros(B, memory, P), theta.new_zeros(B, memory, P)  # steps; changes in gradient
        self.slot = theta.new_zeros(1, dtype=torch.long)  # of the oldest pair in those rings
        self.R_inverse = theta.new_zeros(B, memory, memory)  # of S Y', less the pairs where y is the older
        self.sy = theta.new_zeros(B, 1, memory)
        self.length, self.H0_scale, self.value = (theta.new_ones(B, 1) for _ in range(3))
        self.H0, self.gradient = torch.ones_like(theta), torch.zeros_like(theta)

    def restart(self, b: int) -> None:
        """Make fit b forget its history."""
        self.R_inverse[b] = 0
        self.length[b] = self.H0_scale[b] = 1

    def objective(self, theta: Tensor, function: Smooth) -> tuple[Tensor, Tensor]:
        """Return the value with the L1 term, (B, 1), and the gradient of the smooth part alone, (B, P)."""
        value, gradient = function(theta)
        return torch.addmm(value[:, None], theta.abs(), self.l1.T), gradient

    def begin(self, theta: Tensor, function: Smooth, curvature: Tensor) -> None:
        """Store the value and gradient of a new objective, and invert `curvature`, its Hessian's guessed diagonal."""
        value, gradient = self.objective(theta, function)
        self.value.copy_(value)
        self.gradient.copy_(gradient)
        self.H0.copy_(curvature.reciprocal())

    def step(self, theta: Tensor, function: Smooth) -> None:
        """Try one quasi-Newton step within the current orthant, and move `theta` there if the value falls."""
        sign = theta.sign()
        at_zero = 1 - sign.abs()
        # The objective's least steep slope: at zero, the L1 term takes up as much of the gradient as it can.
        slope = torch.addcmul(self.gradient, sign, self.l1)
        slope.addcmul_(at_zero, self.gradient.clamp(self.negative_l1, self.l1), value=-1)
        orthant = sign.addcmul_(at_zero, slope.sign(), value=-1)
        free = orthant.abs()  # 0 for the parameters that stay at zero
        trial = torch.addcmul(theta, self.direction(slope, self.H0 * self.H0_scale * free), self.length, value=-1)
        trial = trial.mul_(orthant).clamp_min_(self.floor).mul_(orthant)  # penalised ones cannot cross zero
        value, gradient = self.objective(trial, function)
        better = value < self.value
        self.remember(trial - theta, (gradient - self.gradient).mul_(free), better)
        for current, tried in [(theta, trial), (self.gradient, gradient), (self.value, value)]:
            torch.where(better, tried, current, out=current)
        self.length.mul_(0.25).masked_fill_(better, 1)  # backtrack, or go back to a full step

    def direction(self, slope: Tensor, H0: Tensor) -> Tensor:
        """Return the estimated inverse Hessian times `slope`, starting from the diagonal guess H0.

        This is L-BFGS's two-loop recursion over the stored steps S and changes of gradient Y, written as products.
        """
        slope, H0 = slope[:, None], H0[:, None]
        a = slope.bmm(self.S.mT).bmm(self.R_inverse.mT)
        r = torch.baddbmm(slope, a, self.Y, alpha=-1).mul_(H0)
        b = torch.baddbmm(a * self.sy, r, self.Y.mT, alpha=-1).bmm(self.R_inverse)
        return r.baddbmm_(b, self.S)[:, 0]

    def remember(self, s: Tensor, y: Tensor, usable: Tensor) -> None:
        """Add the (B, P) step s and change of gradient y to L-BFGS's history, in place of the oldest pair.

        A pair that is not `usable`, or shows no positive curvature, is stored so that it has no effect.
        """
        sy, slot = (s * y).sum(1, keepdim=True), self.slot
        usable = usable & (sy > 1e-30)
        y = y.where(usable, 0)
        new_scale = sy / (y * y).mul_(self.H0).sum(1, keepdim=True)  # of the first guess at the inverse Hessian
        torch.where(usable, new_scale, self.H0_scale, out=self.H0_scale)
        self.S.index_copy_(1, slot, s[:, None])
        self.Y.index_copy_(1, slot, y[:, None])
        self.sy.index_copy_(2, slot, sy.where(usable, 0)[:, None])
        # R[i, j] is s_i . y_j if pair i is no newer than pair j, and else 0. In its inverse, clearing the oldest pair's
        # row removes that pair. The new pair's column is -R^-1 S y / (s . y), with 1 / (s . y) on the diagonal.
        self.R_inverse.index_fill_(1, slot, 0)
        column = y[:, None].bmm(self.S.mT).bmm(self.R_inverse.mT)[:, 0].index_fill_(1, slot, -1)
        self.R_inverse.index_copy_(2, slot, column.div_(sy).neg_().where(usable, 0)[:, :, None])
        slot.add_(1).remainder_(self.S.shape[1])  # the history is a ring buffer
