import dataclasses

import numpy as np
import pytest
import torch
from helpers import batch_of, dataset, learn, method, score
from scipy import stats

from dagbench.methods.diffusion.layer import common_unit
from dagbench.methods.diffusion.model import FittedDiffusion
from dagbench.methods.diffusion.training import Elbo

W = np.array([[0, 1.5, 0], [0, 0, -1.0], [0, 0, 0]])
NOISE = np.random.default_rng(1000).gumbel(size=(3000, 3)) * [1, 1.3, 1.6]
X = NOISE @ np.linalg.inv(np.eye(3) - W)


@pytest.fixture(scope="module")
def model() -> FittedDiffusion:
    return learn("diffusion", X, "batch_size=500").estimate.model  # skew lies in rare rows


def errors(model):
    """The worst relative error of the samples' covariances, and of the skew of their noise."""
    drawn = model.sample(20000)
    skews = stats.skew(drawn @ (np.eye(3) - W)) / stats.skew(NOISE)
    return np.abs(np.cov(drawn.T) / np.cov(X.T) - 1).max(), np.abs(skews - 1).max()


@pytest.mark.slow
def test_ddim_samples_recover_the_covariances_and_the_noises_skew(model):
    covariance_error, skew_error = errors(model)
    assert covariance_error < 0.2
    assert skew_error < 0.3


@pytest.mark.slow
def test_untrained_denoisers_do_not(model):
    untrained = Elbo(batch_of(X[None]), method("diffusion")).parameters.views[1:]
    covariance_error, skew_error = errors(dataclasses.replace(model, denoisers=list(untrained)))
    assert covariance_error > 0.4
    assert skew_error > 0.9


def test_reconstruction(model):
    assert np.sqrt(np.mean((model.reconstruct(X) - X) ** 2)) < 0.05 * X.std()


@pytest.mark.slow
def test_the_nonlinear_layer_is_inverted_in_causal_order():
    cause, noise = np.random.default_rng(0).standard_normal((2, 1000))
    effect, drawn_cause = (
        learn("diffusion", np.column_stack([2 * np.cos(2 * cause) + noise, cause])).estimate.model.sample(2000).T
    )
    assert np.corrcoef(effect, np.cos(2 * drawn_cause))[0, 1] > 0.7


@pytest.mark.slow
@pytest.mark.parametrize("name", ["diffusion", "diffusion_paper"])
def test_the_loss_is_the_elbo_with_its_own_weights(name):
    """Against a simulation of the whole chain, with each term written as the divergence in equation 5."""
    settings, rng = (
        method(
            name,
            "dtype=float64",
            "features=1",
            "forward_steps=6",
            "schedule=linear",
            "gamma_min=0.1",
            "batch_size=200000",
            "steps=1",
            "hidden_units=4",
        ),
        np.random.default_rng(0),
    )
    gamma = np.linspace(0.1, 0.2, 6)
    ours, literal = [], []
    for size in (0.0, 0.4):  # the loss leaves out a constant, so compare two sets of parameters
        elbo = Elbo(batch_of(X[None] / 2), settings)
        elbo.parameters.flat += size * torch.tensor(rng.standard_normal(elbo.parameters.flat.shape))
        A = elbo.parameters.views[0].copy_(torch.tensor(2 * size * W.T)[None, :, None])[0, :, 0].numpy().T.copy()
        fitted, total = elbo.estimate(0).model, 0
        y = np.tile(fitted.x, (60, 1))
        for late, variances in enumerate(np.split(gamma, 2)):
            start, kept = y @ (np.eye(3) - A) if late else y, 1.0
            y = start
            for variance in variances:
                y = np.sqrt(1 - variance) * y + np.sqrt(variance) * rng.standard_normal(y.shape)
                before, kept = kept, kept * (1 - variance)
                posterior = (np.sqrt(before) * variance * start + np.sqrt(1 - variance) * (1 - before) * y) / (1 - kept)
                mean = (y - variance / np.sqrt(1 - kept) * fitted.predicted_noise(y, kept, late)) / np.sqrt(
                    1 - variance
                )
                total += np.mean((posterior - mean) ** 2, 0).sum() / (2 * variance)
        literal.append(total + np.mean(y**2, 0).sum() / 2)
        elbo.step(*elbo.draw()[0])
        ours.append(elbo.cost.item())
    assert ours[1] - ours[0] == pytest.approx(literal[1] - literal[0], rel=0.03, abs=0.03)


def test_the_common_unit_of_a_linear_model_is_its_noises():
    assert common_unit(X) == pytest.approx(stats.gmean(NOISE.std(0)), rel=0.01)


@pytest.mark.slow
def test_the_graph_is_accurate_traced_and_free_of_the_common_unit():
    data = dataset("linear_gumbel", 1001)
    estimate, found, _ = learn("diffusion", data.X)
    assert score(data.truth, found)["shd"] <= 1
    assert estimate.trace[-1].keys() >= {"loss", "elbo", "h", "edges"}
    assert estimate.trace[-1]["h"] <= 1e-6 < estimate.trace[0]["h"]
    assert (learn("diffusion", data.X * 1024).graph == found).all()
