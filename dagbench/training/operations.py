"""Operations that the steps share, each in the form that is fastest where it runs: compiled, or not."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import leaky_relu

FUSED_BELOW = 5  # a product over fewer terms is cheaper inside a compiled loop than as a call of BLAS
Outputs = tuple[Tensor, ...]


def differentiate(function: Callable[..., Outputs], inputs: Sequence[Tensor]) -> tuple[Outputs, Callable[..., Outputs]]:
    """Call the function, and return its outputs and a second function that gives the gradients of the inputs.

    The outputs are a loss (B,) and perhaps others. The gradients are those of the loss plus each other output times the
    weights that the second function is passed for it. Only torch.func can be compiled, and uncompiled it is slower than
    autograd.
    """
    if torch.compiler.is_compiling():
        outputs, vjp = torch.func.vjp(function, *inputs)[:2]
        return outputs, lambda *weights: vjp((torch.ones_like(outputs[0]), *weights))
    leaves = [tensor.detach().requires_grad_() for tensor in inputs]
    loss, *others = outputs = function(*leaves)

    def pull_back(*weights: Tensor) -> Outputs:
        """Return the inputs' gradients of the summed loss, plus each other output times its weights."""
        return torch.autograd.grad([loss.sum(), *others], leaves, [None, *weights], materialize_grads=True)

    return tuple(output.detach() for output in outputs), pull_back


def take_rows(X: Tensor, picks: Tensor) -> Tensor:
    """Return the (B, m, d) rows of the (B, n, d) X at the (B, m) `picks`, in which row i of fit b is b n + i."""
    return X.flatten(0, 1).index_select(0, picks.flatten()).view(-1, picks.shape[1], X.shape[2])


def mlp(x: Tensor, layers: Sequence[Tensor], slope: float) -> Tensor:
    """Apply N leaky-ReLU networks at once, from (N, in, rows) to (N, out, rows). The last layer is linear."""
    weights, biases = ([part.flatten(0, -3) for part in layers[start::2]] for start in (0, 1))
    if torch.compiler.is_compiling() and max(max(W.shape[1:]) for W in weights) < FUSED_BELOW:
        units = x.unbind(1)  # apart, they all fuse into one loop over the rows
        for depth, (W, bias) in enumerate(zip(weights, biases)):
            inputs = [leaky_relu(unit, slope) for unit in units] if depth else units
            by_output = zip(W.unbind(1), bias.unbind(1))
            units = tuple(sum(map(torch.mul, w.split(1, 1), inputs), b) for w, b in by_output)
        return torch.stack(units, 1)
    for depth, (W, bias) in enumerate(zip(weights, biases)):
        x = affine(W, leaky_relu(x, slope, inplace=True) if depth else x, bias)
    return x


def affine(W: Tensor, x: Tensor, bias: Tensor) -> Tensor:
    """Return W x + bias, for (N, out, in) weights and (N, in, rows) inputs."""
    if torch.compiler.is_compiling() and min(W.shape[1], W.shape[2], x.shape[2]) < FUSED_BELOW:
        return (W[..., None] * x[:, None]).sum(2) + bias
    return torch.baddbmm(bias, W, x)


def uniform_layers(rng: Generator, widths: Sequence[int], copies: tuple[int, ...] = ()) -> list[np.ndarray]:
    """Draw the weights (out, in) and biases (out, 1) of each layer in turn, as torch.nn.Linear draws them."""
    return [
        rng.uniform(-1, 1, (*copies, fan_out, columns)) / np.sqrt(fan_in)
        for fan_in, fan_out in pairwise(widths)
        for columns in (fan_in, 1)
    ]


def glorot_layers(
    rng: Generator, widths: Sequence[int], copies: tuple[int, ...] = (), gain: float = 1
) -> list[np.ndarray]:
    """Draw each layer's weights (out, in) from Glorot's uniform distribution, with zero biases (out, 1)."""
    layers = []
    for fan_in, fan_out in pairwise(widths):
        bound = gain * np.sqrt(6 / (fan_in + fan_out))
        layers += [rng.uniform(-bound, bound, (*copies, fan_out, fan_in)), np.zeros((*copies, fan_out, 1))]
    return layers
