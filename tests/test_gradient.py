"""The torch methods' shared parts and exact reformulations, against literal versions."""

import numpy as np
import pytest
import torch
from helpers import batch_of, dataset, method
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Lasso
from test_driver import samples
from torch.nn.functional import leaky_relu

from dagbench.methods import dag_gnn, gae, notears_mlp
from dagbench.methods.diffan import network
from dagbench.methods.gran_dag.method import Likelihood
from dagbench.regression import forest
from dagbench.training import acyclicity
from dagbench.training.lagrangian import Progress
from dagbench.training.lbfgs import OrthantLBFGS
from dagbench.training.optimisers import Adam, RMSprop
from dagbench.training.piecewise import relu_network


def normal(*shape):
    return torch.tensor(np.random.default_rng(sum(shape)).standard_normal(shape))


@pytest.mark.parametrize("d", [2, 3, 10, 13])
def test_acyclicity_matches_its_definitions(d):
    S = (normal(2, d, d).square() / d).requires_grad_()
    literal = {
        acyclicity.exponential: torch.matrix_exp(S),
        acyclicity.polynomial: torch.matrix_power(torch.eye(d) + S / d, d),
    }
    for function, power in literal.items():
        h, gradient = function(S.detach())
        expected = power.diagonal(0, 1, 2).sum(1) - d
        assert torch.allclose(h, expected, rtol=1e-4)
        assert torch.allclose(gradient, torch.autograd.grad(expected.sum(), S)[0], rtol=1e-4)
        assert function(S.detach().triu(1))[0].tolist() == [0, 0]


def test_float32_resolves_a_tiny_cycle():
    assert acyclicity.exponential(torch.tensor([[[0, 4], [1e-12, 0]]]))[0].item() == pytest.approx(4e-12, rel=1e-4)


def test_the_multipliers_follow_their_published_rules():
    standard, algorithm_1 = Progress(0, c=1), Progress(0, c=1)
    assert [standard.update(h, method("notears")) for h in (1, 0.5, 0.1)] == [False, True, False]
    assert (standard.lam, standard.c) == (1 + 10 * 0.1, 10)
    assert [algorithm_1.update(h, method("diffusion")) for h in (1, 0.5, 0.01)] == [False] * 3
    assert (algorithm_1.lam, algorithm_1.c) == (1 + 0.5 + 5 * 0.01, 5)


@pytest.mark.parametrize(("ours", "theirs"), [(Adam, torch.optim.Adam), (RMSprop, torch.optim.RMSprop)])
def test_optimisers_match_torchs(ours, theirs):
    theta, reference = normal(2, 5), normal(2, 5)
    optimiser, torchs = ours(theta), theirs([reference], lr=0.01)
    for _ in range(20):
        reference.grad = reference.cos()
        torchs.step()
        correction = torch.tensor(optimiser.corrections(1)[0]) if ours is Adam else 1
        optimiser.step(theta, theta.cos(), 0.01 * correction)
    assert torch.allclose(theta, reference, atol=1e-6)


def test_lbfgs_solves_the_lasso():
    X, y, theta = normal(40, 12) @ normal(12, 12), normal(40), torch.zeros(1, 12, dtype=torch.float64)

    def least_squares(w):
        return (w @ X.T - y).square().mean(1) / 2, (w @ X.T - y) @ X / 40

    optimiser = OrthantLBFGS(theta, theta + 0.1, 5)
    optimiser.begin(theta, least_squares, X.square().mean(0, keepdim=True))
    for _ in range(200):
        optimiser.step(theta, least_squares)
    expected = Lasso(0.1, fit_intercept=False, tol=1e-12, max_iter=100_000).fit(X, y).coef_
    assert theta[0].numpy() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("bias", [0, 1])
def test_the_looked_up_network_is_the_relu_network(bias):
    inputs = [
        t.requires_grad_()
        for t in (normal(2, 50), normal(2, 8, 1), normal(2, 8, 1).cos() * bias, normal(2, 1, 8), normal(2, 1, 1))
    ]
    x, w1, b1, w2, b2 = inputs
    ours, literal = relu_network(*inputs), (w2 @ (w1 * x[:, None] + b1).relu() + b2)[:, 0]
    assert torch.allclose(ours, literal)
    assert all(map(torch.allclose, *(torch.autograd.grad(y.sin().sum(), inputs) for y in (ours, literal))))


def problem(cls, name):
    made = cls(batch_of(samples(1)), method(name, "dtype=float64"))
    made.parameters.flat += normal(*made.parameters.flat.shape) / 20
    return made, torch.tensor(samples(1)[0]), [view[0] for view in made.parameters.views]


def test_dag_gnns_loss_is_that_of_the_full_autoencoder():
    made, X, (a, b, *nets) = problem(dag_gnn.Autoencoder, "dag_gnn")
    x, A = X[100:], torch.sinh(3 * a)  # the second minibatch, which is short

    def net(values, w1, b1, w2, b2):
        return (values[..., None] * w1[:, 0] + b1[:, 0]).relu() @ w2[0] + b2

    z = (net(x, *nets[:4]) + b) @ (torch.eye(4) - A) - b
    reconstructed = net((z + b) @ torch.linalg.inv(torch.eye(4) - A) - b, *nets[4:])
    expected = ((x - reconstructed).square().sum() + z.square().sum()) / 60 + 100 * (A * A).trace()
    assert made.model(*made.minibatches()[1], *made.parameters.views)[0].item() == pytest.approx(expected.item())


@pytest.mark.parametrize("name", ["gae", "gae_authors"])
def test_gaes_merged_layers_are_the_graph_autoencoder(name):
    made, X, (W, *layers) = problem(gae.GraphAutoencoder, name)
    W = W * (1 - torch.eye(4))

    def net(h, own):
        for depth in range(0, len(own), 2):
            h = (leaky_relu(h, 0.05) if depth else h) @ own[depth].T + own[depth + 1].T
        return h

    mixed = torch.einsum("nik,ij->njk", net(X[..., None], layers[: len(layers) // 2]), W)
    error = (net(mixed, layers[len(layers) // 2 :])[..., 0] - X).square().sum() / 260
    assert made.model(*made.parameters.views)[0].item() == pytest.approx(error + made.settings.l1 * W.abs().sum())


def test_gran_dags_likelihood_adjacency_and_jacobian_are_those_of_a_loop_over_nodes():
    made, _, (log_sigma, W1, b1, W2, b2, W3, b3) = problem(Likelihood, "gran_dag")
    rows = made.training[0].clone().requires_grad_()
    made.held_out = made.training
    loss, A = made.evaluate()[0], made.lagrangian_gradient(made.training)[1]
    expected = 0
    for j, mask in enumerate(1 - torch.eye(4)):
        mean = W3[j] @ leaky_relu(W2[j] @ leaky_relu(W1[j] @ (rows * mask).T + b1[j]) + b2[j]) + b3[j]
        log_p = torch.distributions.Normal(mean[0], log_sigma[j].exp()).log_prob(rows[:, j].detach())
        expected -= log_p.mean().item() / 4
        assert torch.allclose(A[0, j], (W3[j].abs() @ W2[j].abs() @ W1[j].abs())[0] * mask / 100)
        assert torch.allclose(made.weights(0)[:, j], torch.autograd.grad(log_p.sum(), rows)[0].abs().mean(0))
    assert loss.item() == pytest.approx(expected)


@pytest.mark.parametrize("likelihood", ["anm", "plus_plus"])
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_gran_dags_gradient_is_autograds(likelihood, depth):
    settings = method("gran_dag", "dtype=float64", f"likelihood={likelihood}", f"hidden_layers={depth}")
    made = Likelihood(batch_of(samples(1)), settings)
    made.parameters.flat += normal(*made.parameters.flat.shape) / 20
    made.lam += 2
    made.c += 30
    theta, rows = made.parameters.flat.clone().requires_grad_(), made.training[0]
    free_log_sigma, *layers = (view[0] for view in made.parameters.split(theta))
    loss, A = 0, []
    for j, mask in enumerate(1 - torch.eye(4)):
        x, paths = (rows * mask).T, torch.diag(mask).double()
        for k, (W, b) in enumerate(zip(layers[::2], layers[1::2])):
            x, paths = W[j] @ (leaky_relu(x) if k else x) + b[j], W[j].abs() @ paths / len(W[j])
        log_sigma = free_log_sigma[j] if likelihood == "anm" else x[1]
        loss -= torch.distributions.Normal(x[0], log_sigma.exp()).log_prob(rows[:, j]).mean() / 4
        A.append(paths.sum(0))
    h = torch.matrix_exp(torch.stack(A)).trace() - 4
    [expected] = torch.autograd.grad(loss + 2 * h + 30 * h * h / 2, theta)
    assert torch.allclose(made.lagrangian_gradient(made.training)[0], expected)


def test_notears_mlps_gradient_is_autograds():
    made, X, _ = problem(notears_mlp.Networks, "notears_mlp")
    loss, gradients = made.loss(*made.parameters.views)
    W1, b1, w2, b2 = leaves = [view[0].clone().requires_grad_() for view in made.parameters.views]
    x = (X - X.mean(0)).T
    expected = ((w2 @ (W1 @ x + b1).sigmoid() + b2)[:, 0] - x).square().sum() / 260 + 0.005 * (
        W1.square().sum() + w2.square().sum()
    )
    assert loss.item() == pytest.approx(expected.item())
    assert all(map(torch.allclose, gradients, torch.autograd.grad(expected, leaves)))


@pytest.mark.parametrize("removed", [[], [3, 1]])
def test_diffans_closed_form_is_autograds_derivative_of_the_deciduous_score(removed):
    weights = [torch.tensor(w)[None] for w in network.initial(np.random.default_rng(0), [5, 8, 16, 16, 8, 4])]
    weights = [w + normal(*w.shape) / 5 for w in weights]
    inputs, active = normal(1, 7, 5).requires_grad_(), [j for j in range(4) if j not in removed]

    def derivative(values):
        return torch.autograd.grad(values.sum(), inputs, create_graph=True)[0]

    eps = score = network.predict(inputs, weights, torch.float64)
    for leaf in removed:
        J = derivative(eps[..., leaf])
        score = score - eps[..., [leaf]] * J[..., :4] / J[..., [leaf]]
    expected = torch.stack([derivative(score[..., j])[..., j] for j in active], 2)
    derivatives = network.Derivatives(inputs.detach(), weights)
    rows, nodes = torch.cartesian_prod(torch.arange(7), torch.tensor(active)).T[:, None]
    found = derivatives.diagonal(rows, nodes).view(1, 7, -1)
    if removed:
        found -= derivatives.residue(torch.tensor([removed]), torch.tensor([active])).mT
    assert torch.allclose(found, expected)


def test_subtracting_the_residue_marginalises_a_leaf():
    x = normal(9, 2).requires_grad_()  # x0 is standard normal, and x1 is sin(x0) plus noise
    score = torch.autograd.grad((-(x[:, 0] ** 2) / 2 - 2 * (x[:, 1] - x[:, 0].sin()) ** 2).sum(), x, create_graph=True)[
        0
    ]
    J = torch.autograd.grad(score[:, 1].sum(), x)[0]
    assert torch.allclose(score[:, 0] + method("diffan").residue_sign * score[:, 1] * J[:, 0] / J[:, 1], -x[:, 0])


def test_the_trees_importances_are_scikit_learns():
    X = dataset("nonlinear_gauss", 1000, "nodes=6", "degree=3", "samples=150").X.round(1)  # with ties
    for j in (0, 3):
        trees = ExtraTreesRegressor(400, random_state=0).fit(X * (np.arange(6) != j), X[:, j]).estimators_
        theirs = np.array([tree.feature_importances_ for tree in trees])
        ours = forest.importances(X, np.full(400, j), np.random.default_rng(0))
        assert (np.abs(ours.mean(0) - theirs.mean(0)) <= 4 * np.sqrt((ours.var(0) + theirs.var(0)) / 400)).all()
        assert ours.std(0) == pytest.approx(theirs.std(0), rel=0.25)
