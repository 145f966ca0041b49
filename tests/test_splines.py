"""The splines, the additive models and neighbour selection, beside mgcv and plain formulas."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import regression_case
from scipy import stats

from dagbench.regression.additive import AdditiveModels, fractional_rank_test
from dagbench.regression.neighbours import by_boosting, p_spline
from dagbench.regression.splines import leading_eigenpairs, thin_plate

MGCV = json.loads((Path(__file__).parent / "fixtures/mgcv.json").read_text())


def fit(X):
    return AdditiveModels(X).fit(0, list(range(1, X.shape[1])))


def test_fits_and_p_values_match_mgcv():
    close = []
    for seed, expected in enumerate(MGCV):
        X = regression_case(seed)
        ours, theirs = fit(X), np.array(expected["p_values"])
        gcv = ours.unexplained * X[:, 0].var() / ours.residual_df**2
        assert gcv == pytest.approx(expected["mean_squared_error"] / (len(X) - expected["edf"]) ** 2, rel=1e-2)
        assert ((ours.p_values() < 0.001) == (theirs < 0.001)).all()
        # mgcv's tail probabilities are good to about 1e-5, and GCV can have several minima.
        close.append(np.allclose(ours.p_values(), theirs, rtol=0.1, atol=2e-5))
    assert sum(close) >= 20  # of 24


def test_eigenpairs_match_a_dense_solver():
    x = np.sort(np.random.default_rng(0).exponential(size=300))
    dense = np.linalg.eigvalsh(np.abs(x[:, None] - x) ** 3)
    assert leading_eigenpairs(x, 10)[0] == pytest.approx(dense[np.argsort(-np.abs(dense))[:10]], rel=1e-3)


@pytest.mark.parametrize(("values", "columns"), [(2, 1), (3, 2), (5, 4), (1000, 9)])
def test_basis_is_orthonormal_however_few_the_values(values, columns):
    B = thin_plate(np.random.default_rng(0).integers(values, size=500).astype(float), 10).columns
    assert pytest.approx(np.eye(columns + 1)[:, 1:], abs=1e-6) == np.column_stack([np.ones(500), B]).T @ B / 500


def test_gcv_derivatives_match_finite_differences():
    model, rho = fit(regression_case(0)), np.array([-8.0, -6, -7])
    model.smooth(rho)
    gradient, hessian = model.gcv_derivatives()
    for k, step in enumerate(1e-4 * np.eye(3)):
        (up, d_up), (down, d_down) = ((model.smooth(rho + s), model.gcv_derivatives()[0]) for s in (step, -step))
        assert (up - down) / 2e-4 == pytest.approx(gradient[k], rel=1e-4)
        assert (d_up - d_down) / 2e-4 == pytest.approx(hessian[k], rel=1e-3, abs=1e-9)


def test_a_whole_rank_gives_the_f_test():
    z = np.array([2.0, 1, 3, 0.5])
    assert fractional_rank_test(z, 3 - 1e-9, 50) == pytest.approx(stats.f.sf(14 / 3, 3, 50), rel=1e-3)


def test_p_spline_has_four_degrees_of_freedom():
    U, shrink = p_spline(np.random.default_rng(0).standard_normal(400))
    H = U.T * shrink @ U
    assert np.trace(2 * H - H @ H) == pytest.approx(4)


@pytest.mark.slow
def test_neighbour_selection_keeps_the_parents_and_drops_the_noise():
    from dagbench.regression.forest import by_extra_trees

    rng = np.random.default_rng(0)
    X = rng.standard_normal((500, 6))
    X[:, 0] = np.sin(2 * X[:, 1]) + X[:, 2] ** 2 / 2 + 0.1 * X[:, 0]
    for allowed in (by_boosting(X, ~np.eye(X.shape[1], dtype=bool), 10), by_extra_trees(X, rng, 20, 0.75)):
        assert np.flatnonzero(allowed[:, 0]).tolist() == [1, 2]
