"""spline_order's likelihoods, against a general optimiser and against the models that made the data."""

import numpy as np
import pytest
from scipy import optimize, special

from dagbench.methods.spline_order.columns import standardized
from dagbench.methods.spline_order.continuous import Continuous
from dagbench.methods.spline_order.levels import PRECISION, categorical_cost, ordered_cost
from dagbench.methods.spline_order.newton import TOLERANCE


@pytest.fixture
def B():
    return standardized(np.random.default_rng(1000).standard_normal((2, 1000)))


def levels_of(B, count):
    latent = B[0] - B[1] / 2 + np.random.default_rng(1001).logistic(size=B.shape[1])
    return np.searchsorted(np.linspace(-1, 1, count - 1), latent)


@pytest.mark.parametrize("count", [2, 4])
def test_the_cumulative_logit_is_at_its_optimum(B, count):
    levels = levels_of(B, count)

    def cost(theta):
        beta, cuts = theta[:2], np.array([-np.inf, *np.sort(theta[2:]), np.inf])
        mass = special.expit(cuts[levels + 1] - beta @ B) - special.expit(cuts[levels] - beta @ B)
        return PRECISION * beta @ beta / 2 - np.log(mass).sum()

    best = optimize.minimize(cost, [0, 0, *range(count - 1)]).fun
    assert ordered_cost(levels, B) == pytest.approx(best, abs=2 * TOLERANCE)


def test_the_multinomial_logit_is_at_its_optimum(B):
    levels = levels_of(B, 3)

    def cost(w):
        intercepts, slopes = w[:2, None], w[2:].reshape(2, 2)
        logs = special.log_softmax(np.vstack([np.zeros(1000), intercepts + slopes @ B]), axis=0)
        return PRECISION * np.sum(slopes**2) / 2 - logs[levels, np.arange(1000)].sum()

    assert categorical_cost(levels, B) == pytest.approx(optimize.minimize(cost, np.zeros(6)).fun, abs=2 * TOLERANCE)


def test_a_transformation_and_a_varying_scale_are_fitted_only_where_they_are(B):
    noise = np.random.default_rng(1001).standard_normal(1000) / 2
    latent = B[0] + noise
    plain, transformed, uneven = (
        Continuous(standardized(x)).best(B, B) for x in (latent, np.exp(latent), B[0] + noise * np.exp(B[1] / 2))
    )
    assert [(len(found.slopes) > 1, found.is_heteroscedastic) for found in (plain, transformed, uneven)] == [
        (0, 0),
        (1, 0),
        (0, 1),
    ]
    assert np.corrcoef(transformed.mean + transformed.residual, latent)[0, 1] > 0.995


def test_a_transformations_cost_counts_its_jacobian(B):
    """x = exp(latent) / s has the density of the latent, divided by dx / dlatent = x."""
    noise = np.random.default_rng(1001).standard_normal(1000) / 2
    x = np.exp(B[0] + noise)
    expected = 1000 * np.log(noise.std()) + np.log(x / x.std()).sum()
    assert Continuous(standardized(x)).best(B, B).cost == pytest.approx(
        expected, abs=30
    )  # penalties, and straight pieces
