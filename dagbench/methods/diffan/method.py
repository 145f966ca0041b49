"""Training the noise predictor, then peeling off leaves and pruning."""

import math
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
import torch
from numpy.random import Generator
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor

from dagbench.data.samples import Samples, standardize
from dagbench.fitting.method import Estimate, require_more_rows
from dagbench.graphs.dag import complete_dag
from dagbench.methods.diffan import network
from dagbench.methods.diffan.ordering import causal_orders
from dagbench.regression.additive import AdditiveModels
from dagbench.regression.significance import significant_edges
from dagbench.runtime import Runtime
from dagbench.training.batch import Batch, TorchMethod, by_step, to_numpy
from dagbench.training.driver import Driver
from dagbench.training.operations import differentiate, take_rows
from dagbench.training.optimisers import Adam
from dagbench.training.state import Parameters, State, flatten

DIFFUSION_STEPS = 100
ALPHA_BAR = np.cumprod(1 - np.linspace(1e-4, 0.02, DIFFUSION_STEPS))
# For each t: sqrt(alpha_bar), sqrt(1 - alpha_bar) and t / T
LEVELS = np.column_stack([ALPHA_BAR**0.5, (1 - ALPHA_BAR) ** 0.5, np.arange(DIFFUSION_STEPS) / DIFFUSION_STEPS])
VALIDATE_EVERY = 10


class DiffAN(TorchMethod):
    fusible: ClassVar[float] = 0.2

    learning_rate: PositiveFloat
    batch_size: PositiveInt
    epochs: PositiveInt
    patience: NonNegativeInt  # epochs before the first validation, and without improvement before stopping
    wide_units: PositiveInt
    narrow_units: PositiveInt
    mixed_precision: bool  # bfloat16 products in training, on hardware that has them
    masking: bool
    residue_up_to: NonNegativeInt  # larger graphs are ordered without the residue
    residue_sign: Literal[-1, 1]  # marginalising a leaf subtracts the residue; the authors' code adds it
    cutoff: float = Field(gt=0, le=1)

    def widths(self, d: int) -> list[int]:
        """Return the number of units in each layer of the network, from its input to its output."""
        narrow, wide = max(self.narrow_units, 3 * d), max(self.wide_units, 5 * d)
        return [d + 1, narrow, wide, wide, narrow, d]

    def footprint(self, n: int, d: int) -> int:
        """Return about how many numbers a training step of one fit works on."""
        wide = self.widths(d)[2]
        return wide * (8 * wide + 8 * min(n, self.batch_size))

    def usual_steps(self, n: int) -> int:
        """Return about how many training steps a fit takes: the likely epochs times the minibatches in one."""
        return min(self.epochs, 2 * self.patience + 100) * max(1, n * 4 // 5 // self.batch_size)

    def fit_batch(self, batch: list[Samples], seeds: list[int], runtime: Runtime) -> list[Estimate]:
        """Fit the batch, standardised before it is rounded to `dtype`, so that units and offsets change nothing."""
        return super().fit_batch([replace(samples, X=standardize(samples.X)) for samples in batch], seeds, runtime)

    def train(self, batch: Batch) -> list[Estimate]:
        """Train the networks, order each fit's nodes, and keep the significant edges that the order allows."""
        X, d = batch.X, batch.X.shape[2]
        require_more_rows(X[0])
        use_bfloat16 = self.mixed_precision and X.dtype == torch.float32 and has_bfloat16(X.device)
        product_dtype = torch.bfloat16 if use_bfloat16 else X.dtype
        with Driver(batch.plan) as driver:
            weights, estimates = train(Training(batch, self, product_dtype), driver)
        with_residue = d <= self.residue_up_to
        orders = causal_orders(X[:, : self.batch_size], weights, self.masking, self.residue_sign * with_residue)

        def pruned(order: list[int], samples: np.ndarray, allowed: np.ndarray) -> np.ndarray:
            return significant_edges(AdditiveModels(samples), complete_dag(order) & allowed, self.cutoff)

        graphs = batch.plan.runtime.for_each_fit(pruned, orders, to_numpy(X), to_numpy(batch.allowed) > 0)
        for estimate, order, graph in zip(estimates, orders, graphs):
            estimate.graph = graph
            estimate.notes |= {"order": order, "residue": with_residue, "products": str(product_dtype)}
        return estimates


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


class Training(State):
    """A batch of networks that learn to predict noise on the first four fifths of the rows. The rest validate."""

    per_fit = ("parameters", "optimiser", "rngs", "training", "validation")

    def __init__(self, batch: Batch, settings: DiffAN, product_dtype: torch.dtype) -> None:
        X, rngs, self.runtime = batch.X, batch.rngs, batch.plan.runtime
        _, n, d = X.shape
        self.rngs, self.settings, self.product_dtype = rngs, settings, product_dtype
        n_validation = max(1, n // 5)
        self.training, self.validation = (part.contiguous() for part in X.split([n - n_validation, n_validation], 1))
        self.parameters = Parameters([network.initial(rng, settings.widths(d)) for rng in rngs], X)
        self.optimiser = Adam(self.parameters.flat)
        if product_dtype == torch.bfloat16:  # Adam's first step is the gradient's sign, and rounding flips 1% of those
            self.agreement_margin = 0.5

    def draw(self, rng: Generator, steps: int, rows: int) -> list[np.ndarray]:
        """Draw one fit's (steps, rows, ...) noise levels, noise and dropout mask."""
        d = self.training.shape[2]
        levels = LEVELS[rng.integers(DIFFUSION_STEPS, size=(steps, rows))]
        eps = rng.standard_normal((steps, rows, d), np.float32)
        dropout_mask = rng.random((steps, rows, self.settings.widths(d)[1]), np.float32) >= network.DROPOUT
        return [levels, eps, dropout_mask]

    def draws(self, steps: int, rows: int) -> list[np.ndarray]:
        """Draw the noise levels, noise and dropout masks of all fits, as (steps, B, rows, ...) arrays."""
        by_fit = self.runtime.for_each_fit(lambda rng: self.draw(rng, steps, rows), self.rngs)
        return [np.stack(arrays, 1) for arrays in zip(*by_fit)]

    def loss(self, x: Tensor, levels: Tensor, eps: Tensor, dropout_mask: Tensor, *weights: Tensor) -> Tensor:
        """Return the (B,) mean squared error with which the network predicts the noise eps that is added to x."""
        signal, sigma, time = levels.split(1, 2)
        inputs = torch.cat([x * signal + eps * sigma, time], 2)
        return (network.predict(inputs, list(weights), self.product_dtype, dropout_mask) - eps).square().mean((1, 2))

    def validation_loss(self) -> Tensor:
        """Return the (B,) loss on the validation rows, with newly drawn noise and dropout."""
        [draws] = by_step(self.draws(1, self.validation.shape[1]), self.validation)
        return self.loss(self.validation, *draws, *self.parameters.views)

    def epoch(self) -> list[tuple[Tensor, ...]]:
        """Return the inputs of each step of the next epoch: its rate, its rows and its random draws."""
        n = self.training.shape[1]
        size = min(n, self.settings.batch_size)
        shuffle = np.stack([rng.permutation(n) + b * n for b, rng in enumerate(self.rngs)])
        minibatches = np.stack(np.split(shuffle[:, : n - n % size], n // size, 1))
        rates = self.settings.learning_rate * self.optimiser.corrections(len(minibatches))
        return by_step([rates, minibatches, *self.draws(len(minibatches), size)], self.training)

    def step(self, rate: Tensor, rows: Tensor, *draws: Tensor) -> None:
        """Take one step of Adam on the chosen training rows, with the noise and dropout in `draws`."""
        x = take_rows(self.training, rows)
        _, pull_back = differentiate(lambda *weights: (self.loss(x, *draws, *weights),), self.parameters.views)
        self.optimiser.step(self.parameters.flat, flatten(pull_back()), rate)


def train(training: Training, driver: Driver) -> tuple[list[Tensor], list[Estimate]]:
    """Train with early stopping. Return each fit's best weights, and an estimate that holds only its history."""
    settings, best = training.settings, training.parameters.flat.clone()
    running = list(range(len(best)))
    estimates = [Estimate(notes={"stop": "step cap"}) for _ in running]  # which stands until a fit stops early
    for epoch in range(1, settings.epochs + 1):
        driver.repeat(training.step, training.epoch())
        if epoch < settings.epochs and (epoch <= settings.patience or epoch % VALIDATE_EVERY):
            continue  # without validating
        losses = training.validation_loss().tolist()
        for b, (fit, loss) in enumerate(zip(running, losses)):
            estimate = estimates[fit]
            estimate.notes |= {"steps": epoch, **driver.notes}
            estimate.trace.append({"step": epoch, "loss": loss})
            best_epoch = min(estimate.trace, key=lambda entry: entry["loss"])["step"]
            if not math.isfinite(loss):
                estimate.notes["stop"] = "diverged"
            elif best_epoch == epoch:
                best[fit] = training.parameters.flat[b]
            elif epoch - best_epoch > settings.patience:
                estimate.notes["stop"] = "converged"
        unfinished = [b for b, fit in enumerate(running) if estimates[fit].notes["stop"] == "step cap"]
        if not unfinished:
            break
        if len(unfinished) < len(running):
            training = training.only(unfinished)
            running = [running[b] for b in unfinished]
    return list(training.parameters.split(best)), estimates
