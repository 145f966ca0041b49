"""Evidence from two columns alone: how they depend on each other, and which direction's model fits better."""

import numpy as np

from dagbench.methods.spline_order.columns import standardized
from dagbench.methods.spline_order.subsample import Statistics, Subsample, entropies, information, squashed


def pairwise(sample: Subsample, source: np.ndarray, target: np.ndarray) -> Statistics:
    """Return the statistics of each pair, whose reverse is its neighbour, for the raw and the transformed target."""
    statistics: Statistics = {}
    gains: dict[str, np.ndarray] = {}
    reverse = np.arange(len(source)) ^ 1
    for scale, values in {"raw": sample.raw, "transformed": sample.values}.items():
        measures = np.empty((7, len(source)))
        for i in np.unique(source):
            measures[:, source == i] = regressions(values[target[source == i]], sample.bases[i])
        for name, nats in zip(["line", "curves", "mean", "spread"], measures):
            statistics[f"{scale} {name}, a row"] = squashed(30 * nats)
            statistics[f"{scale} {name}"] = squashed(sample.m / 10 * nats)
        gains |= dict(zip([f"{scale} linear", f"{scale} additive", f"{scale} location-scale"], measures[4:]))
    # The difference between the gains of the two directions is their log-likelihood ratio.
    statistics |= {f"{name} ratio": squashed(20 * (gain - gain[reverse])) for name, gain in gains.items()}
    statistics |= {f"{name} z": squashed(np.sqrt(sample.m) * (gain - gain[reverse])) for name, gain in gains.items()}
    return statistics | {f"{name} gain": squashed(5 * gain) for name, gain in gains.items()}


def regressions(Y: np.ndarray, basis: np.ndarray) -> list[np.ndarray]:
    """Return seven measures, in nats a row, of the regression of each row of Y on a cause's orthonormal basis.

    Four say what the line, the curves and both explain of Y, and what both explain of the residual's size.
    Three are the gains over Y's own distribution of a linear, an additive-noise and a location-scale model.
    """
    m = Y.shape[1]
    coefficients = Y @ basis.T / m
    line, curves, both = (information(np.square(part).sum(1)) for part in [*np.hsplit(coefficients, [1]), coefficients])
    residuals = standardized(Y - coefficients @ basis)
    sizes = np.abs(residuals)
    scale = np.maximum(sizes.mean(1, keepdims=True) + sizes @ basis.T / m @ basis, 0.15)
    spread = information(np.square(standardized(sizes) @ basis.T / m).sum(1))
    noises, own = residuals / scale, entropies(Y)
    linear = own + line - entropies(Y - coefficients[:, :1] * basis[0])
    additive = own + both - entropies(residuals)
    location_scale = own + both - entropies(noises) - np.log(scale).mean(1) - np.log(noises.std(1) + 1e-9)
    return [line, curves, both, spread, linear, additive, location_scale]
