"""Fitting the causal layer and the denoisers: the ELBO under the augmented Lagrangian of Algorithm 1."""

from typing import Any, Literal

import numpy as np
import torch
from numpy.random import Generator
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor

from dagbench.fitting.method import Estimate
from dagbench.graphs.dag import break_cycles
from dagbench.methods.diffusion.chain import Chain, learned_score
from dagbench.methods.diffusion.layer import ProximalAdam, common_unit, features, group_squares
from dagbench.methods.diffusion.model import FittedDiffusion
from dagbench.training.batch import Batch, to_numpy, uploaded
from dagbench.training.lagrangian import Constrained, Problem, Stretch, solve
from dagbench.training.operations import differentiate, take_rows, uniform_layers
from dagbench.training.optimisers import Adam
from dagbench.training.state import Parameters, flatten

UNTIE_BELOW = 1e-3  # the h at which the order is settled, and tied denoisers go their own ways


class Diffusion(Constrained):
    forward_steps: int = Field(ge=2)
    reverse_steps: int = Field(ge=2)
    schedule: Literal["linear", "geometric"]
    gamma_min: float = Field(gt=0, lt=1)
    gamma_max: float = Field(gt=0, lt=1)
    hidden_layers: PositiveInt
    hidden_units: PositiveInt
    denoisers: Literal["separate", "tied", "gaussian"]
    features: PositiveInt  # K, the dimension of g; 1 is the scalar causal layer
    rescale: bool
    l1: NonNegativeFloat  # on each edge's line, times sqrt(n)
    group_l1: NonNegativeFloat  # on the norm of each edge's curves, times sqrt(n)
    min_weight: NonNegativeFloat
    learning_rate: PositiveFloat
    denoiser_rate: PositiveFloat
    final_rate_share: float = Field(gt=0, le=1)
    batch_size: PositiveInt
    steps: PositiveInt  # in a subproblem

    def chain(self) -> Chain:
        spacing = np.linspace if self.schedule == "linear" else np.geomspace
        return Chain(spacing(self.gamma_min, self.gamma_max, self.forward_steps))

    def footprint(self, n: int, d: int) -> int:
        """Return about how many numbers a training step of one fit works on."""
        denoisers = d * self.hidden_layers * self.hidden_units * (3 * self.batch_size + 4 * self.hidden_units)
        return self.features * d * d * (self.features + 10) + denoisers

    def peak(self, n: int, d: int) -> int:
        """Return about how many numbers a fit holds at its peak, with all rows' features and a subproblem's noise."""
        return super().peak(n, d) + 6 * n * d * self.features + 4 * self.steps * d * self.batch_size

    def usual_steps(self, n: int) -> int:
        """Return about how many training steps a fit takes, which is those of at most 20 subproblems."""
        return self.steps * min(self.rounds, 20)

    def train(self, batch: Batch) -> list[Estimate]:
        return solve(Elbo(batch, self), self)


class Elbo(Problem):
    """A batch of DAG-Diffusion models, trained on the evidence lower bound.

    The parameters are the layer's coefficients A (B, child, K, parent), then the denoisers' layers.
    """

    per_fit = (*Problem.per_fit, "layer_optimiser", "denoiser_optimiser", "rngs", "mean", "unit", "g", "variance")
    per_fit += ("gram", "squares", "recent_h", "tied", "cost")
    shared = ("selector",)

    def __init__(self, batch: Batch, settings: Diffusion) -> None:
        """Centre and scale each fit's samples, work out their features g, and start with no edges."""
        X, allowed, rngs, _ = batch
        B, n, d = X.shape
        K = settings.features
        self.settings, self.rngs, self.steps, self.chain = settings, rngs, settings.steps, settings.chain()
        samples = to_numpy(X)
        self.mean = list(samples.mean(1))
        self.unit = [common_unit(rows) if settings.rescale else 1.0 for rows in samples]
        scaled = [(rows - m) / unit for rows, m, unit in zip(samples, self.mean, self.unit)]
        g = np.stack(batch.plan.runtime.for_each_fit(lambda x: features(x, K), scaled)).reshape(B, n, K * d)
        self.g, self.variance = X.new_tensor(g), X.new_tensor(g[:, :, :d].var(1)[:, :, None])
        alpha_bar = self.chain.alpha_bar_middle
        noised_gram = alpha_bar * (g.transpose(0, 2, 1) @ g) / n + (1 - alpha_bar) * np.eye(K * d)
        self.gram = X.new_tensor(noised_gram)  # of g, after the first half of the chain
        self.selector = X.new_tensor(np.eye(d, K * d)[None])  # picks x out of g(x)

        def initial(rng: Generator) -> list[np.ndarray]:
            """Return parameters with no edges, and for every variable the denoiser that is exact for a Gaussian."""
            *hidden, W, b = uniform_layers(rng, [3, *[settings.hidden_units] * settings.hidden_layers, 1])
            return [np.zeros((d, K, d)), *(np.tile(layer, (d, 1, 1)) for layer in [*hidden, 0 * W, 0 * b])]

        super().__init__(Parameters([initial(rng) for rng in rngs], X), batch)
        self.layer_optimiser = ProximalAdam(
            self.parameters.views[0], allowed, settings.l1 / n**0.5, settings.group_l1 / n**0.5
        )
        self.denoiser_optimiser = Adam(self.denoisers)
        self.squares = group_squares(self.parameters.views[0])
        self.recent_h, self.cost = X.new_zeros(B), X.new_zeros(B)
        self.tied = X.new_full((B, 1, 1, 1), float(settings.denoisers == "tied"))

    @property
    def denoisers(self) -> Tensor:
        """The denoisers' part of the (B, P) parameters."""
        return self.parameters.flat[:, self.parameters.sizes[0] :]

    def draw(self) -> list[tuple[Tensor, ...]]:
        """Draw the inputs of each step of a subproblem: its rates, its rows, and what `learned_terms` needs.

        Each sampled row gets a random diffusion time t, and noise. In the chain's late half, the value that is noised
        is the layer's output u, and otherwise it is x.
        """
        (B, n, _), d, m = self.g.shape, self.selector.shape[1], self.settings.batch_size
        chain, shape, decay = self.chain, (self.steps, m), np.geomspace(1, self.settings.final_rate_share, self.steps)
        denoiser_rate = self.settings.denoiser_rate * decay * self.denoiser_optimiser.corrections(self.steps)[:, 0, 0]
        schedule = [denoiser_rate, self.settings.learning_rate * decay, self.layer_optimiser.corrections(self.steps)]
        rows = np.stack([rng.integers(n, size=shape) for rng in self.rngs], 1)
        t = np.stack([rng.integers(len(chain.alpha_bar), size=shape) for rng in self.rngs], 1)
        noise = np.stack([rng.standard_normal((self.steps, 2, d, m), np.float32) for rng in self.rngs], 1)
        time_weight = chain.elbo_weight * len(chain.alpha_bar) / m  # makes the draws an unbiased sum over t
        by_time = [chain.alpha_bar[t] ** 0.5, (1 - chain.alpha_bar[t]) ** 0.5, t >= chain.middle, time_weight[t]]
        signal, sigma, late, weights = uploaded([values[:, :, None] for values in by_time], self.g)
        rates, picks, noises = uploaded(
            [np.column_stack(schedule)[:, None].repeat(B, 1), rows + n * np.arange(B)[:, None], noise], self.g
        )
        layer_noise, eps = noises.unbind(2)
        x = take_rows(self.g[:, :, :d], picks.flatten(0, 1)).mT.unflatten(0, (self.steps, B))
        spread = (signal**2 * (late + (1 - late) * self.variance) + sigma**2).sqrt()
        # The noised value is y = (sigma eps + signal (u if late else x)) / spread = y_0 + y_u u.
        y_0, y_u = (sigma * eps + signal * (1 - late) * x) / spread, signal * late / spread
        gain = sigma / spread
        parts = [layer_noise, sigma, late, y_0, y_u, weights * gain**2, -2 * weights * gain * eps]
        return list(zip(rates, picks, *(part.contiguous() for part in parts)))

    def learned_terms(self, draws: tuple[Tensor, ...], C: Tensor, *layers: Tensor) -> Tensor:
        """Return the ELBO's (B,) denoising terms, less what they would be with a Gaussian's exact denoiser.

        The causal layer is u = C g(x), y is the noised value, and s is the networks' output. With the predicted noise
        eps_hat = gain (y + s), the terms are weight ((eps_hat - eps)^2 - (gain y - eps)^2) = s (a (s + 2 y) + b).
        """
        picks, layer_noise, sigma, late, y_0, y_u, a, b = draws
        # The noise that the first half puts on g reaches each u_j as one Gaussian.
        g, alpha_bar = take_rows(self.g, picks).mT, self.chain.alpha_bar_middle
        noise_scale = C.norm(dim=2, keepdim=True)
        u = torch.baddbmm(layer_noise * noise_scale, C, g, beta=(1 - alpha_bar) ** 0.5, alpha=alpha_bar**0.5)
        y = torch.addcmul(y_0, y_u, u)
        s = learned_score(y, sigma, late, layers)
        return (s * torch.addcmul(b, a, s.add(y, alpha=2))).sum((1, 2))

    def step(self, rates: Tensor, *draws: Tensor) -> None:
        """Update the layer and the denoisers once. `cost` gains minus the ELBO, up to a constant."""
        A, *layers = self.parameters.views
        denoiser_rate, layer_rate, *corrections = rates.view(-1, 4, 1, 1, 1).unbind(1)
        C = self.selector - A.flatten(2)  # u = C g(x)
        # With a Gaussian's exact denoiser, the prior and denoising terms add up to E|u|^2 / 2.
        d_C = C.bmm(self.gram)
        self.cost.add_((d_C * C).sum((1, 2)), alpha=0.5)
        if self.settings.denoisers != "gaussian":
            (learned,), pull_back = differentiate(lambda *leaves: (self.learned_terms(draws, *leaves),), [C, *layers])
            learned_d_C, *d_layers = pull_back()
            self.cost.add_(learned)
            d_C = d_C + learned_d_C
            # While the variables' denoisers are tied, each gets the mean of their gradients.
            gradient = flatten([d_layer.lerp(d_layer.mean(1, keepdim=True), self.tied) for d_layer in d_layers])
            self.denoiser_optimiser.step(self.denoisers, gradient, denoiser_rate.flatten(1))
        h, dh = self.constraint(self.squares.sum(2))
        self.recent_h.lerp_(h, 0.1)  # the latest h alone would make the implicit step oscillate
        penalty_gradient = dh * self.penalty_slope(self.recent_h)[:, None, None]
        self.squares.copy_(self.layer_optimiser.step(A, d_C.view_as(A), penalty_gradient, layer_rate, corrections))

    def advance(self) -> Stretch:
        """Take all the steps of one subproblem. The ELBO is averaged over the second half of them."""
        draws, half = self.draw(), self.steps // 2
        self.driver.repeat(self.step, draws[:half])
        self.cost.zero_()
        self.driver.repeat(self.step, draws[half:])
        self.elbo = -self.cost / (self.steps - half)
        sparsity = (self.squares.sqrt() * self.layer_optimiser.penalties).sum((1, 2, 3))
        h = self.constraint(self.squares.sum(2))[0]
        order_is_settled = (h < UNTIE_BELOW) & (self.c > self.settings.c_start)
        self.tied *= ~order_is_settled.view(-1, 1, 1, 1)  # from then on, each variable's denoiser learns alone
        return Stretch(sparsity - self.elbo, h, torch.ones_like(h))

    def weights(self, b: int) -> Tensor:
        """Return fit b's (d, d) weights: each edge's norm, signed as its linear term, or 0 up to `min_weight`."""
        is_negative = self.parameters.views[0][b, :, 0] < 0
        weights = (self.squares[b].sum(1).sqrt() * (1 - 2 * is_negative)).T
        return weights * (weights.abs() > self.settings.min_weight)

    def trace_entry(self, b: int) -> dict[str, Any]:
        """Return fit b's ELBO and its edges, as [source, target, weight], for the history of its training."""
        weights = to_numpy(self.weights(b))
        edges = [[i, j, round(weights[i, j], 3)] for i, j in np.argwhere(weights).tolist()]
        return {"elbo": self.elbo[b].item(), "edges": edges}

    def estimate(self, b: int) -> Estimate:
        """Return fit b's weights, and a generative model of the DAG that is left when its cycles are broken."""
        weights = to_numpy(self.weights(b))
        A, *layers = (view[b : b + 1].detach().cpu().clone() for view in self.parameters.views)
        acyclic = to_numpy(A[0]) * break_cycles(weights).T[:, None]
        g = to_numpy(self.g[b]).reshape(-1, *acyclic.shape[1:])
        x, reverse_steps = g[:, 0], self.settings.reverse_steps
        model = FittedDiffusion(self.chain, reverse_steps, self.mean[b], self.unit[b], x, g, acyclic, layers)
        return Estimate(weights=weights, model=model)
