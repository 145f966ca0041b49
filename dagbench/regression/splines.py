"""Thin-plate regression splines of one variable (Wood, 2003), the default smooth of R's mgcv."""

from typing import NamedTuple

import numpy as np
from scipy import linalg

SPARE_VECTORS = 10  # with these, eigenvalues that fall as k^-4 need only a few iterations
ITERATIONS = 4


class Basis(NamedTuple):
    """Centred, uncorrelated, unit-variance functions of a variable: its line, then ever rougher ones."""

    columns: np.ndarray  # (n, q)
    roughness: np.ndarray  # (q,) the diagonal smoothing penalty; 0 for the line


def thin_plate(x: np.ndarray, k: int) -> Basis:
    """Return the basis of the rank-k spline at (n,) samples. It has k - 1 columns, or fewer if x has few values."""
    x = (x - x.mean()) / x.std()
    knots, knot_of_row = np.unique(x, return_inverse=True)
    if min(k, len(knots)) < 3:
        return Basis(x[:, None], np.zeros(1))
    eigenvalues, U = leading_eigenpairs(knots, k)
    Z = linalg.null_space(np.vander(knots, 2).T @ U)  # the coefficients that give a natural spline
    energy, directions = np.linalg.eigh(Z.T @ (eigenvalues[:, None] * Z))
    usable = energy > 1e-15 * energy[-1]
    at_knots = U @ (eigenvalues[:, None] * Z @ directions[:, usable] / np.sqrt(energy[usable]))  # of unit roughness
    curves = at_knots[knot_of_row]
    curves -= curves.mean(0) + np.outer(x, x @ curves / len(x))  # remove the constant and the line
    columns, singular_values, _ = np.linalg.svd(curves, full_matrices=False)
    columns *= np.sqrt(len(x)) * np.sign(columns[x.argmax()] + 1e-300)  # unit variance, and a fixed sign
    return Basis(np.column_stack([x, columns]), np.append(0, (singular_values[0] / singular_values) ** 2))


def leading_eigenpairs(knots: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the k eigenpairs of the kernel |x - x'|^3 that are largest in magnitude, by subspace iteration."""
    m = len(knots)
    image = np.cos(np.outer((np.arange(m) + 0.5) * np.pi / m, np.arange(min(m, k + SPARE_VECTORS))))  # a smooth start
    for _ in range(ITERATIONS):
        Q = linalg.qr(image, mode="economic", check_finite=False)[0]
        image = kernel_times(knots, Q)
    eigenvalues, vectors = np.linalg.eigh(Q.T @ image)
    top = np.argsort(-np.abs(eigenvalues))[:k]
    return eigenvalues[top], Q @ vectors[:, top]


def kernel_times(x: np.ndarray, V: np.ndarray) -> np.ndarray:
    """Return the matrix |x - x'|^3 times V, for sorted x. The cube expands into four running sums, in linear time."""
    product = np.zeros_like(V.T)
    for power, binomial in enumerate([1, -3, 3, -1]):
        running = np.cumsum(V.T * x**power, axis=1)
        product += binomial * x ** (3 - power) * (2 * running - running[:, -1:])
    return product.T
