"""DiffAN's noise predictor and its derivatives in the input, for a batch of B networks.

The layers are Linear, LeakyReLU, LayerNorm, twice, then a leaky-ReLU network. Only the two LayerNorms curve,
so the second derivatives have a closed form that costs little more than the Jacobian.
"""

import math
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import layer_norm, leaky_relu

from dagbench.training.operations import uniform_layers

SLOPE = 0.01
DROPOUT = 0.2
NORM_EPSILON = 1e-5
VALUES_AT_ONCE = {"cpu": 1 << 19, "cuda": 1 << 23}  # in a (rows, nodes, width) block of derivatives


def initial(rng: Generator, widths: list[int]) -> list[np.ndarray]:
    """Draw five weights (in, out), four biases (the first layer has none), and each LayerNorm's gain and shift."""
    layers = uniform_layers(rng, widths)
    norms = [fill((1, width)) for width in widths[1:3] for fill in (np.ones, np.zeros)]
    return [*(layer.T for layer in layers[::2] + layers[3::2]), *norms]


def activations(
    inputs: Tensor, weights: list[Tensor], product_dtype: torch.dtype, dropout: Tensor | None
) -> list[Tensor]:
    """Return each layer's (B, rows, width) output, before any LayerNorm. The last is the predicted noise."""
    W, biases, norms = weights[:5], weights[5:9], weights[9:]
    outputs = [leaky_relu(inputs.bmm(W[0]), SLOPE)]
    for depth in range(1, 5):
        x = outputs[-1]
        if depth <= 2:
            gain, shift = (part.to(x.dtype) for part in norms[2 * depth - 2 : 2 * depth])
            x = torch.addcmul(shift, gain, layer_norm(x, x.shape[-1:], eps=NORM_EPSILON))
        if depth == 1 and dropout is not None:
            x = x * dropout / (1 - DROPOUT)  # the mask is 1 for the units that are kept
        dtype = product_dtype if depth < 4 else inputs.dtype
        x = x.to(dtype).bmm(W[depth].to(dtype)).add_(biases[depth - 1].to(dtype))
        outputs.append(leaky_relu(x, SLOPE, inplace=True) if depth < 4 else x)
    return outputs


def predict(inputs: Tensor, weights: list[Tensor], product_dtype: torch.dtype, mask: Tensor | None = None) -> Tensor:
    """Return the predicted noise. `mask` is that of dropout, and the wide layers multiply in `product_dtype`."""
    return activations(inputs, weights, product_dtype, mask)[-1]


class Norm(NamedTuple):
    """A LayerNorm at some rows: y = (a - mean a) / sigma."""

    y: Tensor  # (B, rows, 1, width)
    sigma: Tensor  # (B, rows, 1, 1)

    @classmethod
    def of(cls, a: Tensor) -> Self:
        """Normalise the (B, rows, width) activations a."""
        centred = (a - a.mean(2, keepdim=True))[:, :, None]
        sigma = (centred.square().mean(3, keepdim=True) + NORM_EPSILON).sqrt()
        return cls(centred.div_(sigma), sigma)

    def at(self, rows: Tensor) -> Self:
        """Return this LayerNorm's values at the chosen (B, m) rows."""
        return type(self)(pick(self.y, rows), pick(self.sigma, rows))

    def jacobian_times(self, V: Tensor) -> Tensor:
        """Multiply (B, rows, k, width) vectors by the Jacobian of y in a, which is symmetric."""
        along_y = (V * self.y).mean(3, keepdim=True)
        return (V - V.mean(3, keepdim=True)).addcmul_(along_y, self.y, value=-1).div_(self.sigma)

    def curvatures(self, G: Tensor, T: Tensor) -> tuple[Tensor, Tensor]:
        """Return the second derivatives of G_l . y along (T_j, T_j) and (T_l, T_j), each (B, rows, l, j).

        G holds the gradients of r outputs, l. T holds the tangents of those r inputs, and then of the others, j.
        """
        r, m = G.shape[2:]
        T = T - T.mean(3, keepdim=True)
        gy, yt, gt, tt = G @ self.y.mT, self.y @ T.mT, G @ T.mT, T @ T.mT  # inner products over the m units
        y_j, y_l = yt[..., r:], yt[..., :r].mT
        g_j, g_l = gt[..., r:], gt.diagonal(0, 2, 3)[..., None]
        jj = 2 * g_j * y_j + gy * (tt.diagonal(0, 2, 3)[:, :, None, r:] - 3 * y_j * y_j / m)
        lj = g_l * y_j + g_j * y_l + gy * (tt[:, :, :r, r:] - 3 * y_l * y_j / m)
        return -jj / (m * self.sigma**2), -lj / (m * self.sigma**2)


def pick(A: Tensor, index: Tensor) -> Tensor:
    """Return A[b, index[b]] for each fit b, where A is (B, n, ...) and `index` is (B, m)."""
    B, n = A.shape[:2]
    flat = index + n * torch.arange(B, device=index.device)[:, None]
    return A.flatten(0, 1).index_select(0, flat.flatten()).unflatten(0, index.shape)


def times(V: Tensor, W: Tensor) -> Tensor:
    """Multiply (B, rows, k, in) vectors by (B, in, out) weights."""
    return V.flatten(1, 2).bmm(W).unflatten(1, V.shape[1:3])


class Derivatives:
    """The derivatives of the predicted noise eps in x, at the (B, n, d + 1) `inputs`.

    eps is proportional to the score, so d eps_j / d x_j stands for the diagonal of the log density's Hessian.
    They are never worked out in bfloat16, whose rounding changes which node varies least.
    """

    def __init__(self, inputs: Tensor, weights: list[Tensor]) -> None:
        """Run the networks forward, and keep what the derivatives need. LayerNorm gains join the next weights."""
        W1, W2, W3, W4, W5 = weights[:5]
        gain1, gain2 = weights[9], weights[11]
        self.W1, self.W2, self.W3, self.W4, self.W5 = W1, W2 * gain1.mT, W3 * gain2.mT, W4, W5
        *hidden, self.eps = activations(inputs, weights, inputs.dtype, None)
        self.slopes = [a.sign().clamp_min_(SLOPE)[:, :, None] for a in hidden]  # of the four leaky ReLUs
        self.norms = [Norm.of(a) for a in hidden[:2]]
        self.vectors_at_once = max(1, VALUES_AT_ONCE[inputs.device.type] // W3.shape[2])

    def gradients(self, output_weights: Tensor, slopes: list[Tensor], second_norm: Norm) -> tuple[Tensor, Tensor]:
        """Backpropagate k outputs, and return their gradients in the first and the second LayerNorm's output.

        `output_weights` is their (B, rows, k, narrow) last-layer weights, and `slopes` those of the four leaky ReLUs.
        """
        _, slope2, slope3, slope4 = slopes
        G2 = times(times(output_weights * slope4, self.W4.mT).mul_(slope3), self.W3.mT)
        G1 = times(second_norm.jacobian_times(G2).mul_(slope2), self.W2.mT)
        return G1, G2

    def diagonal(self, rows: Tensor, nodes: Tensor) -> Tensor:
        """Return the (B, m) derivatives of output j in input j, d eps_j / d x_j, for m pairs of a row and a node j.

        The chain rule is split at the first LayerNorm: eps_j is differentiated back to it, and x_j forward to it.
        """
        blocks = []
        for block_rows, block_nodes in zip(rows.split(self.vectors_at_once, 1), nodes.split(self.vectors_at_once, 1)):
            slopes = [pick(slope, block_rows) for slope in self.slopes]
            first_norm, second_norm = (norm.at(block_rows) for norm in self.norms)
            gradient, _ = self.gradients(pick(self.W5.mT, block_nodes)[:, :, None], slopes, second_norm)
            tangent = pick(self.W1, block_nodes)[:, :, None] * slopes[0]  # of the first LayerNorm's input, in x_j
            blocks.append((gradient * first_norm.jacobian_times(tangent)).sum((2, 3)))
        return torch.cat(blocks, 1)

    def residue(self, removed: Tensor, active: Tensor) -> Tensor:
        """Return how removing the leaves l changes the Hessian's diagonal at each active node j, (B, active, n).

        That is d / d x_j of the sum over l of eps_l (d eps_l / d x_j) / (d eps_l / d x_l).
        """
        (B, n, _), r, blocks = self.eps.shape, removed.shape[1], []
        nodes = torch.cat([removed, active], 1)
        W_in, W_out = pick(self.W1, nodes)[:, None], pick(self.W5.mT, removed)[:, None]  # (B, 1, node, narrow)
        eps = self.eps.take_along_dim(removed[:, None], 2)[..., None]
        rows_at_once = math.ceil(self.vectors_at_once / nodes.shape[1])
        for rows in torch.arange(n, device=eps.device).expand(B, n).split(rows_at_once, 1):
            slopes = [pick(slope, rows) for slope in self.slopes]
            first_norm, second_norm = (norm.at(rows) for norm in self.norms)
            G1, G2 = self.gradients(W_out, slopes, second_norm)  # of each eps_l, in the two LayerNorms' outputs
            T1 = W_in * slopes[0]  # the tangent of the first LayerNorm's input, in each node
            pushed = first_norm.jacobian_times(T1)
            T2 = times(pushed, self.W2).mul_(slopes[1])  # and that of the second's
            J = G1 @ pushed.mT  # the Jacobian of the eps_l, whose second derivatives are H
            J_lj, J_ll = J[..., r:], J.diagonal(0, 2, 3)[..., None]
            H_jj, H_lj = map(torch.add, first_norm.curvatures(G1, T1), second_norm.curvatures(G2, T2))
            blocks.append(((J_lj**2 + pick(eps, rows) * (H_jj - J_lj * H_lj / J_ll)) / J_ll).sum(2))
        return torch.cat(blocks, 1).mT
