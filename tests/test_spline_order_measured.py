"""spline_order on data with the flaws of measurements, with environments and with knowledge."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import dataset, graph, learn
from scipy import signal, special

from dagbench.data.samples import Samples, standardize
from dagbench.graphs.dag import is_dag

N = 1000
NAMES = list("ABCDEF")
TRUTH = graph("AC", "BC", "CD", "DE", nodes="ABCDEF")


@pytest.fixture
def rng():
    return np.random.default_rng(1000)


def solved(noise, c=lambda mean, noise: mean + noise):
    """Samples of TRUTH from (6, n) noise. `c` makes the column C."""
    A, B, F = noise[0], noise[1], noise[5]
    C = c(np.sin(2 * A) + np.tanh(2 * B), noise[2] / 2)
    D = 1.5 * np.tanh(2 * standardize(C)) + noise[3] / 2
    return np.column_stack([A, B, C, D, np.abs(D) + noise[4] / 3, F])


def fitted(X, **known):
    estimate, found, _ = learn("spline_order", replace(Samples.of(X, NAMES[: X.shape[1]]), **known).standardized())
    return estimate, found


def fitted_openly(X, **known):
    """As `fitted`, but an undecided edge is undirected."""
    samples = replace(Samples.of(X, NAMES[: X.shape[1]]), **known).standardized()
    return learn("spline_order", samples, "full_dag=false")[:2]


def chain(rng, n=N):
    """A -> B -> C, linear and Gaussian."""
    return rng.standard_normal((n, 3)).cumsum(1)


def said(estimate, words):
    return any(words in remark for remark in estimate.remarks)


def noise_of(rng):
    return rng.standard_normal((6, N))


FLAWS = {
    "ordered: C": lambda rng: solved(noise_of(rng), lambda mean, _: rng.poisson(np.exp(mean / 2 + 0.5))),
    "binary: C": lambda rng: solved(noise_of(rng), lambda mean, _: 1.0 * (rng.random(N) < special.expit(2 * mean))),
    "on another scale": lambda rng: np.exp(standardize(solved(noise_of(rng)))),
    "varies in size": lambda rng: solved(noise_of(rng), lambda mean, noise: mean + noise * np.exp(mean / 1.5)),
    "a time series": lambda rng: solved(signal.lfilter([0.44], [1, -0.9], noise_of(rng))),
    "a copy of an earlier row": lambda rng: solved(noise_of(rng))[rng.integers(N, size=N)],
    "outlying": lambda rng: solved(noise_of(rng)) + 12 * (rng.random((N, 6)) < 0.01),
}


@pytest.mark.slow
@pytest.mark.parametrize("remark", FLAWS)
def test_a_flaw_is_named_and_the_graph_is_found(rng, remark):
    estimate, found = fitted(FLAWS[remark](rng))
    assert (found == TRUTH).all()
    assert said(estimate, remark)


def test_clean_rows_are_all_kept_even_if_they_are_sorted(rng):
    X = solved(noise_of(rng))
    estimate, found = fitted(X[np.argsort(X[:, 2])])
    assert (found == TRUTH).all()
    assert estimate.remarks == []


def test_bad_rows_are_counted_in_remarks_and_listed_in_notes(rng):
    X = noise_of(rng).T
    _, without_them = fitted(np.delete(X, [4, 700], axis=0))
    X[[4, 700]] = [[6], [-7]]
    estimate, found = fitted(X)
    assert (found == without_them).all()
    assert estimate.notes["set_aside"] == [4, 700]
    assert "Set aside 2 rows as outlying." in estimate.remarks


def test_stray_cells_in_most_rows_become_missing(rng):
    X = rng.standard_normal((300, 60))
    estimate, found, _ = learn("spline_order", X + 20 * (rng.random(X.shape) < 0.015))
    assert said(estimate, "in other rows as missing")
    assert len(estimate.notes["set_aside"]) <= 0.4 * 300
    assert found.sum() <= 1


def test_the_large_effect_of_a_rare_cause_is_not_stray(rng):
    treated, (b, c) = 1.0 * (np.arange(N) % 50 == 0), rng.standard_normal((2, N))
    estimate, found = fitted(np.column_stack([treated, 20 * treated + b, c]))
    assert estimate.notes["set_aside"] == []
    assert ((found | found.T) == graph("AB", "BA")).all()


def test_rows_of_levels_that_repeat_by_chance_are_kept(rng):
    assert fitted(rng.integers(2, size=(N, 3)).astype(float))[0].notes["set_aside"] == []


@pytest.mark.parametrize("codes", [[0, 1, 2, 3], [2, 0, 3, 1]])
def test_the_codes_of_categories_do_not_matter(rng, codes):
    X = solved(noise_of(rng), lambda mean, noise: np.searchsorted([-1, 0, 1], mean + noise))
    X[:, 2] = np.array(codes)[X[:, 2].astype(int)]
    estimate, found = fitted(X, kinds=["categorical" if name == "C" else "continuous" for name in NAMES])
    assert (found == TRUTH).all()
    assert said(estimate, "categorical: C")


def test_a_constant_column_has_no_edges(rng):
    X = solved(noise_of(rng))
    X[:, 5] = 3.3
    estimate, found = fitted(X)
    assert (found == TRUTH).all()
    assert said(estimate, "constant: F")


def test_a_hidden_cause_gives_no_edge(rng):
    a, b, c, d, hidden = rng.standard_normal((5, N))
    X = np.column_stack([a, b, 2 * np.sin(2 * a) + (c + hidden) / 2, b**2 + (d + hidden) / 2])
    assert (fitted(X)[1] == graph("AC", "BD", nodes="ABCD")).all()


def test_readings_of_one_hidden_quantity_get_no_edges(rng):
    _, found, _ = learn("spline_order", standardize(rng.normal(size=(N, 1)) + rng.normal(0, 0.1, (N, 10))))
    assert found.sum() < 9  # a tree over them


def test_measurement_error_does_not_close_a_chains_triangles(rng):
    X = signal.lfilter([0.6], [1, -0.8], rng.standard_normal((N, 12)))
    _, found, _ = learn("spline_order", standardize(X + rng.normal(0, 0.45, X.shape)))
    assert (np.triu(found | found.T) == np.eye(12, k=1)).all()


def test_a_slight_misfit_is_no_edge_in_a_large_sample(rng):
    X = chain(rng, 50_000)
    X[:, 1] += rng.normal(0, 0.15, len(X))  # leaves a partial correlation of 0.02, whose t is above 4
    _, found = fitted(X)
    assert ((found | found.T) == graph("AB", "BA", "BC", "CB")).all()


def test_a_linear_gaussian_chain_is_undecided_and_a_collider_is_not(rng):
    assert (fitted_openly(chain(rng))[1] == graph("AB", "BA", "BC", "CB")).all()
    X = rng.standard_normal((N, 3))
    estimate, found = fitted_openly(X + np.outer(X[:, 0] + X[:, 1], [0, 0, 1]))
    assert (found == graph("AC", "BC")).all()
    assert not estimate.undecided.any()


def test_nonlinear_mechanisms_decide_directions(rng):
    assert not fitted_openly(solved(noise_of(rng)))[0].undecided.any()


@pytest.mark.slow
def test_decided_directions_are_right_on_standardised_linear_gaussian_data():
    right = wrong = 0
    for seed in range(1000, 1005):
        data = dataset("linear_gauss", seed, scale="standardized")
        estimate, found, _ = learn("spline_order", data.X, "full_dag=false")
        decided = found & ~estimate.undecided
        right, wrong = right + (decided & data.truth).sum(), wrong + (decided & data.truth.T).sum()
    assert right > max(9 * wrong, 20)


@pytest.mark.parametrize(
    ("known", "expected"),
    [
        ({"required": graph("AB")}, graph("AB", "BC")),
        ({"required": graph("CB")}, graph("CB", "BA")),
        ({"allowed": graph("CB", "CA", "BA", "AB")}, graph("CB", "BA")),  # C is in the first tier
    ],
)
def test_knowledge_decides_a_chain(rng, known, expected):
    estimate, found = fitted_openly(chain(rng), **known)
    assert (found == expected).all()
    assert not estimate.undecided.any()


@pytest.mark.parametrize("seed", range(3))
def test_knowledge_is_kept_against_the_data(rng, seed):
    required = graph("EA", "FB", "DC", nodes="ABCDEF")
    allowed = required | (np.random.default_rng(seed).random((6, 6)) < 0.6) & ~np.eye(6, dtype=bool)
    _, found = fitted(solved(noise_of(rng)), allowed=allowed, required=required)
    assert is_dag(found)
    assert found[required].all()
    assert not found[~allowed].any()


ACTIONS = {
    "hard": lambda parent, noise: 2 + noise,
    "soft": lambda parent, noise: parent + 2 + 2 * noise,
    "constant": lambda parent, noise: 2 + 0 * noise,
}


@pytest.mark.parametrize("targets", [[[], [1]], [None, None]])
@pytest.mark.parametrize("action", ACTIONS)
def test_an_intervention_decides_a_chain(rng, action, targets):
    (a, b, c), environment = rng.standard_normal((3, 2 * N)), np.repeat([0, 1], N)
    b = np.where(environment, ACTIONS[action](a, b), a + b)
    estimate, found = fitted_openly(np.column_stack([a, b, b + c]), environment=environment, targets=targets)
    assert (found == graph("AB", "BC")).all()
    assert not estimate.undecided.any()


@pytest.mark.parametrize("count", [3, 40])
def test_shifts_between_environments_are_no_edges(rng, count):
    environment = np.arange(N) * count // N
    X = rng.standard_normal((N, 6)) + 2 * rng.standard_normal((count, 1))[environment]
    assert not fitted(X, environment=environment, targets=[None] * count)[1].any()
