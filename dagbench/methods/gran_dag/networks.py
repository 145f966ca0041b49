"""GraN-DAG's d networks and their gradients. These are written out, as autograd's gradients compile to slower loops.

Layer l has weights W[l] (B, d, out, in) and biases b[l] (B, d, out, 1). The samples x are (B, d, rows), and every
network's first layer reads all of them.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from dagbench.training.state import materialized

SLOPE = 0.01
FUSED_UP_TO = 256  # weights in a layer, up to which a compiled loop is faster than a call of BLAS


def is_fused(weight_count: int) -> bool:
    """Return whether a layer of this many weights is multiplied out inside a compiled loop."""
    return torch.compiler.is_compiling() and weight_count <= FUSED_UP_TO


def layer_product(W: Tensor, h: Tensor) -> Tensor:
    """Multiply (B, d, out, in) weights by (B, d, in, rows) values, or by (B, 1, in, rows) that all networks share."""
    if is_fused(W.shape[2] * W.shape[3]):
        first, *others = map(torch.mul, W.split(1, 3), h.split(1, 2))  # a term for each input
        return sum(others, first)
    return blas_product(W, h)


def blas_product(A: Tensor, h: Tensor) -> Tensor:
    """Return A @ h for (B, d, out, in) A. If all d networks share h, they are stacked into one product a fit."""
    return A.flatten(1, 2).bmm(h[:, 0]).unflatten(1, A.shape[1:3]) if h.shape[1] == 1 else A @ h


def outer_sum(delta: Tensor, h: Tensor) -> Tensor:
    """Return the (B, d, out, in) sum over rows of the outer products of `delta` (B, d, out, rows) and values h."""
    if is_fused(delta.shape[2] * h.shape[2]):
        return materialized((delta[:, :, :, None] * h[:, :, None]).sum(4))
    return blas_product(delta, h.mT)


def activations(x: Tensor, W: Sequence[Tensor], b: Sequence[Tensor]) -> list[Tensor]:
    """Return the input, and then each layer's (B, d, out, rows) output. The last layer is linear."""
    layers = [x[:, None]]
    for weights, bias in zip(W[:-1], b):
        layers.append(materialized(leaky_relu(layer_product(weights, layers[-1]) + bias, SLOPE)))
    return [*layers, materialized(layer_product(W[-1], layers[-1]) + b[-1])]


def backpropagated(delta: Tensor, layers: Sequence[Tensor], W: Sequence[Tensor]) -> list[Tensor]:
    """Return the gradient at each layer's output before its activation, from the gradient `delta` at the last one's."""
    deltas = [materialized(delta)]
    for weights, h in zip(W[:0:-1], layers[-2::-1]):
        d_h = layer_product(weights.mT, deltas[0])
        deltas.insert(0, materialized(torch.ops.aten.leaky_relu_backward(d_h, h, SLOPE, True)))
    return deltas


def residuals(x: Tensor, output: Tensor, log_sigma: Tensor) -> tuple[Tensor, Tensor]:
    """Return z = (x - mean) / sigma and log sigma. A network with a second output gives its own log sigma."""
    log_sigma = log_sigma if output.shape[2] == 1 else output[:, :, 1]
    return materialized((x - output[:, :, 0]) * materialized(torch.exp(-log_sigma))), log_sigma


def negative_log_likelihood(z: Tensor, log_sigma: Tensor) -> Tensor:
    """Return the (B,) Gaussian negative log-likelihood of the residuals z, as a mean over nodes and rows."""
    return torch.addcmul(log_sigma, z, z, value=0.5).mean((1, 2)) + math.log(2 * math.pi) / 2


def likelihood_gradients(x: Tensor, output: Tensor, log_sigma: Tensor) -> tuple[Tensor, Tensor]:
    """Return the derivatives of each -log p(x_j | x) in the networks' `output`, and in the free `log_sigma`."""
    z, log_sigma = residuals(x, output, log_sigma)
    d_mean, d_log_sigma = -z * materialized(torch.exp(-log_sigma)), 1 - z * z
    if output.shape[2] == 1:
        return d_mean[:, :, None], d_log_sigma
    return torch.stack([d_mean, d_log_sigma], 2), torch.zeros_like(z)


def path_sums(W: Sequence[Tensor]) -> list[Tensor]:
    """Return, for each layer, the (B, d, in) sum of |products of weights| over all paths from an input to the outputs.

    Each is divided by the number of paths through a network. The first is the weighted adjacency A' (B, child, parent),
    and one more at the end stands for the outputs themselves.
    """
    paths = math.prod([weights.shape[2] for weights in W])
    sums = [torch.full_like(W[-1][..., 0], 1 / paths)]
    for weights in W[::-1]:
        sums.insert(0, materialized((sums[0][..., None] * weights.abs()).sum(2)))
    return sums


def path_gradients(W: Sequence[Tensor], sums: Sequence[Tensor], d_adjacency: Tensor) -> list[Tensor]:
    """Return each layer's gradient in W, given `path_sums(W)` and the (B, child, parent) gradient in the adjacency."""
    gradients, d_inputs = [], d_adjacency
    for weights, sums_to_outputs in zip(W, sums[1:]):
        d_inputs = materialized(d_inputs)[:, :, None]
        gradients.append(weights.sign() * sums_to_outputs[..., None] * d_inputs)
        d_inputs = (weights.abs() * d_inputs).sum(3)
    return gradients
