"""A 1 -> k -> 1 ReLU network is piecewise linear, so it can be looked up instead of multiplied out."""

import torch
from torch import Tensor


def relu_network(x: Tensor, w1: Tensor, b1: Tensor, w2: Tensor, b2: Tensor) -> Tensor:
    """Return w2 relu(w1 x + b1) + b2 for (B, m) inputs, exactly, in O(k^2 + m log k). It is fastest on sorted x.

    w1 and b1 are (B, k, 1), w2 is (B, 1, k) and b2 is (B, 1, 1).
    """
    with torch.no_grad():
        knots, unit_of_knot = (-b1 / w1)[:, :, 0].sort(1)
        piece = torch.searchsorted(knots, x.detach())
        rank = torch.empty_like(knots).scatter_(1, unit_of_knot, positions(knots)[:-1].expand_as(knots))
        # A rising unit is on in the pieces past its knot, a falling one in the others: (B, k, k + 1).
        is_on = (positions(knots) - 0.5 - rank[:, :, None]).mul_(w1.sign()).sign_().relu_()
    slope, intercept = (torch.cat([w1, b1], 2).mT * w2).bmm(is_on).unbind(1)
    return torch.addcmul((intercept + b2[:, 0]).gather(1, piece), slope.gather(1, piece), x)


def positions(knots: Tensor) -> Tensor:
    """Return 0, 1, ..., k, which number the linear pieces between and beside the (B, k) knots."""
    return torch.arange(knots.shape[1] + 1, dtype=knots.dtype, device=knots.device)
