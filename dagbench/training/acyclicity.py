"""Smooth measures of how cyclic non-negative (B, d, d) matrices S are. Each returns h (B,) and dh/dS.

Powers are carried less their identity, so that every sum is of non-negative terms and float32 resolves
h = 1e-12 as well as h = 1. The operations are fixed in advance, so nothing waits for a GPU.
"""

import torch
from torch import Tensor

from dagbench.training.state import materialized

TAYLOR_DEGREE = 4
SQUARINGS = 5
FUSED_NODES = 16  # up to which a product is faster inside a compiled loop than as a call of BLAS


def exponential(S: Tensor) -> tuple[Tensor, Tensor]:
    """Return h = tr exp(S) - d (Zheng et al., 2018) and dh/dS, by scaling and squaring."""
    F = S = materialized(S * 0.5**SQUARINGS)  # F becomes exp(S) - I: by a Taylor series, and then by squaring
    for k in range(TAYLOR_DEGREE, 1, -1):
        F = plus_product(S, S, F, alpha=1 / k)
    for _ in range(SQUARINGS):
        F = squared(F)
    return trace(F), materialized(plus_identity(F).mT)


def polynomial(S: Tensor) -> tuple[Tensor, Tensor]:
    """Return h = tr (I + S / d)^d - d (Yu et al., 2019) and dh/dS, by repeated squaring."""
    d = S.shape[-1]
    F = A = materialized(S / d)  # F becomes (I + A)^(d - 1) - I, one binary digit of the exponent at a time
    for bit in f"{d - 1:b}"[1:]:
        F = squared(F)
        if bit == "1":
            F = plus_product(F + A, F, A)
    return trace(plus_product(F + A, F, A)), materialized(plus_identity(F).mT)


def squared(F: Tensor) -> Tensor:
    """Return (I + F)^2 - I."""
    return plus_product(F, F, F, beta=2)


def plus_product(C: Tensor, A: Tensor, B: Tensor, beta: float = 1, alpha: float = 1) -> Tensor:
    """Return beta C + alpha A B."""
    if torch.compiler.is_compiling() and A.shape[-1] <= FUSED_NODES:
        return materialized(beta * C + alpha * (A[..., None] * B[:, None]).sum(2))
    return torch.baddbmm(C, A, B, beta=beta, alpha=alpha)


def trace(F: Tensor) -> Tensor:
    return F.diagonal(0, 1, 2).sum(1)


def plus_identity(F: Tensor) -> Tensor:
    """Add the identity to F in place, and return it."""
    F.diagonal(0, 1, 2).add_(1)
    return F
