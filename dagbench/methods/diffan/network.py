"""DiffAN's noise predictor and its derivatives in the input, for a batch of B networks.

The layers are Linear, LeakyReLU, LayerNorm, twice, then a leaky-ReLU network. Only the two LayerNorms curve,
so the second derivatives have a closed form that costs little more than the Jacobian.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import layer_norm, leaky_relu

from dagbench.training.operations import uniform_layers

SLOPE = 0.01
DROPOUT = 0.2
NORM_EPSILON = 1e-5
VALUES_AT_ONCE = {"cpu": 1 << 20, "cuda": 1 << 23}  # in a (rows, nodes, width) block of derivatives


def initial(rng: Generator, widths: list[int]) -> list[np.ndarray]:
    """Five weights (in, out), four biases (the first layer has none), and each LayerNorm's gain and shift."""
    layers = uniform_layers(rng, widths)
    norms = [fill((1, width)) for width in widths[1:3] for fill in (np.ones, np.zeros)]
    return [*(layer.T for layer in layers[::2] + layers[3::2]), *norms]


def activations(inputs: Tensor, weights: list[Tensor], products: torch.dtype, kept: Tensor | None) -> list[Tensor]:
    """Each layer's (B, rows, width) output, before any LayerNorm. The last is the predicted noise."""
    W, biases, norms = weights[:5], weights[5:9], weights[9:]
    outputs = [leaky_relu(inputs.bmm(W[0]), SLOPE)]
    for depth in range(1, 5):
        x = outputs[-1]
        if depth <= 2:
            gain, shift = (part.to(x.dtype) for part in norms[2 * depth - 2 : 2 * depth])
            x = torch.addcmul(shift, gain, layer_norm(x, x.shape[-1:], eps=NORM_EPSILON))
        if depth == 1 and kept is not None:
            x = x * kept / (1 - DROPOUT)
        dtype = products if depth < 4 else inputs.dtype
        x = x.to(dtype).bmm(W[depth].to(dtype)).add_(biases[depth - 1].to(dtype))
        outputs.append(leaky_relu(x, SLOPE, inplace=True) if depth < 4 else x)
    return outputs


def predict(inputs: Tensor, weights: list[Tensor], products: torch.dtype, kept: Tensor | None = None) -> Tensor:
    """`kept` is the dropout mask; `products` is the type in which the wide layers multiply."""
    return activations(inputs, weights, products, kept)[-1]


class Norm(NamedTuple):
    """A LayerNorm at the given rows: y = (a - mean a) / sigma."""

    y: Tensor  # (B, rows, 1, width)
    sigma: Tensor  # (B, rows, 1, 1)

    @classmethod
    def at(cls, a: Tensor) -> "Norm":
        variance, mean = torch.var_mean(a[:, :, None], 3, correction=0, keepdim=True)
        sigma = (variance + NORM_EPSILON).sqrt()
        return cls((a[:, :, None] - mean) / sigma, sigma)

    def jacobian_times(self, V: Tensor) -> Tensor:
        """For (B, rows, k, width) vectors. The Jacobian is symmetric."""
        basis = torch.cat([torch.ones_like(self.y), self.y], 2).to(V.dtype)
        return (V - (V @ basis.mT / V.shape[-1]) @ basis).div_(self.sigma.to(V.dtype))

    def curvatures(self, G: Tensor, T: Tensor, r: int) -> tuple[Tensor, Tensor]:
        """The second derivatives of G_l . y along (T_j, T_j) and (T_l, T_j), each (B, rows, l, j).

        G holds the gradients of r outputs; T holds the tangents of those r inputs, then of the others, j.
        """
        m = T.shape[-1]
        G, T = G.to(self.y.dtype), T.to(self.y.dtype)
        T = T - T.mean(3, keepdim=True)
        gy, yt, gt, tt = G @ self.y.mT, self.y @ T.mT, G @ T.mT, T @ T.mT
        y_j, y_l = yt[..., r:], yt[..., :r].mT
        g_j, g_l = gt[..., r:], gt.diagonal(0, 2, 3)[..., None]
        jj = 2 * g_j * y_j + gy * (tt.diagonal(0, 2, 3)[:, :, None, r:] - 3 * y_j * y_j / m)
        lj = g_l * y_j + g_j * y_l + gy * (tt[:, :, :r, r:] - 3 * y_l * y_j / m)
        return -jj / (m * self.sigma**2), -lj / (m * self.sigma**2)


def times(V: Tensor, W: Tensor) -> Tensor:
    """(B, rows, k, in) @ (B, in, out), in W's type."""
    return V.flatten(1, 2).to(W.dtype).bmm(W).unflatten(1, V.shape[1:3])


class Hessian:
    """The diagonal of the Hessian of the log density, at the rows of `inputs`, once the `removed` nodes have gone."""

    def __init__(
        self, inputs: Tensor, weights: list[Tensor], products: torch.dtype, removed: Tensor, sign: int
    ) -> None:
        W1, W2, W3, W4, W5 = weights[:5]
        self.ends, self.removed, self.sign = (W1, W5.mT), removed, sign
        self.middle = [W.to(products).mT.contiguous() for W in (W2 * weights[9].mT, W3 * weights[11].mT, W4)]
        *self.hidden, eps = activations(inputs, weights, products, None)
        self.eps = eps.take_along_dim(removed[:, None], 2)[..., None]

    def rows_at_once(self, nodes: int) -> int:
        values = (nodes + self.removed.shape[1]) * self.middle[1].shape[1]
        return max(1, VALUES_AT_ONCE[self.removed.device.type] // values)

    def diagonal(self, rows: slice, active: Tensor) -> Tensor:
        """(B, rows, j): d/dx_j of eps_j + sign x sum over removed l of eps_l (d eps_l / dx_j) / (d eps_l / dx_l)."""
        nodes, r, dtype = torch.cat([self.removed, active], 1), self.removed.shape[1], self.eps.dtype
        W1, W5 = (W.take_along_dim(nodes[:, :, None], 1)[:, None] for W in self.ends)  # (B, 1, node, narrow)
        (W2, W3, W4), outputs = self.middle, [a[:, rows] for a in self.hidden]
        s1, s2, s3, s4 = (a.sign().clamp_min_(SLOPE)[:, :, None] for a in outputs)  # the activations' slopes
        first, second = (Norm.at(a.to(dtype)) for a in outputs[:2])
        G2 = times(times(W5 * s4, W4).mul_(s3), W3)  # each output's gradient at the second LayerNorm's y
        G1 = times(second.jacobian_times(G2).mul_(s2), W2).to(dtype)
        T1 = W1 * s1  # each input's tangent at the first LayerNorm's a
        pushed = first.jacobian_times(T1)
        diagonal = (G1[:, :, r:] * pushed[:, :, r:]).sum(3)
        if r:
            J = G1[:, :, :r] @ pushed.mT
            J_lj, J_ll = J[..., r:], J.diagonal(0, 2, 3)[..., None]
            T2 = times(pushed, W2.mT).mul_(s2)
            H_jj, H_lj = map(torch.add, first.curvatures(G1[:, :, :r], T1, r), second.curvatures(G2[:, :, :r], T2, r))
            diagonal += self.sign * ((J_lj**2 + self.eps[:, rows] * (H_jj - J_lj * H_lj / J_ll)) / J_ll).sum(2)
        return diagonal
