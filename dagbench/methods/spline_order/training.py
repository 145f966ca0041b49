"""Training the network on tables from the prior: `make weights` runs this module."""

import argparse
import warnings

import joblib
import numpy as np
import torch

from dagbench.methods.spline_order import network
from dagbench.methods.spline_order.method import examine
from dagbench.methods.spline_order.network import Batch
from dagbench.methods.spline_order.prior import Simulation
from dagbench.methods.spline_order.search import Search

Example = tuple[Batch, np.ndarray]  # a table's evidence, and whether each of its candidate pairs is a true edge
PRIOR_STREAM = 9  # keeps the prior's random numbers apart from the benchmark's
TABLES_A_STEP, LEARNING_RATE, WEIGHT_DECAY = 32, 3e-3, 0.15


def example(seed: int) -> Example:
    rng = np.random.default_rng([PRIOR_STREAM, seed])
    samples, graph = Simulation(rng).table()
    with warnings.catch_warnings(action="ignore"):
        _, found, evidence = examine(Search(), samples, rng)
    places = found.table.places
    return Batch.of(evidence), graph[places[evidence.source], places[evidence.target]]


def joined(examples: list[Example]) -> tuple[Batch, torch.Tensor]:
    """Return the examples as one batch of tensors, in which each table's indices follow the last one's."""
    parts, nodes, pairs = [], 0, 0
    for k, (batch, truth) in enumerate(examples):
        shifted = batch.source + nodes, batch.target + nodes, batch.pairs, batch.nodes, batch.table + k
        parts.append((*shifted, batch.triangles.T + pairs, truth))
        nodes, pairs = nodes + len(batch.nodes), pairs + len(truth)
    *fields, triangles, truths = (torch.from_numpy(np.concatenate(field)) for field in zip(*parts))
    return Batch._make([*fields, triangles.T.contiguous()]), truths


def summed(rows: torch.Tensor, index: torch.Tensor, size: int) -> torch.Tensor:
    return rows.new_zeros(size, rows.shape[1]).index_add(0, index, rows)


def loss(weights: dict[str, torch.Tensor], examples: list[Example]) -> torch.Tensor:
    """Return the cross-entropy of the pairs' states. A table counts as the root of its number of pairs."""
    batch, truth = joined(examples)
    edge, none = network.logits(weights, batch, summed)
    states = torch.column_stack([none[::2], edge[::2], edge[1::2]])
    losses = torch.nn.functional.cross_entropy(states, truth[::2] + 2 * truth[1::2], reduction="none")
    return (losses * batch.table.bincount()[batch.table[::2]] ** -0.5).sum() / len(examples)


def train(examples: list[Example], epochs: int) -> dict[str, np.ndarray]:
    """Return the weights after AdamW with a linear warm-up and decay. The first fiftieth of the tables is held out."""
    torch.manual_seed(0)
    rng, examples = np.random.default_rng(0), [each for each in examples if len(each[1])]
    held_out, examples = examples[: len(examples) // 50], examples[len(examples) // 50 :]
    shapes = network.shapes(examples[0][0].pairs.shape[1], examples[0][0].nodes.shape[1])
    weights = {name: (torch.randn(shape) / (3 * shape[0]) ** 0.5).requires_grad_() for name, shape in shapes.items()}
    optimiser = torch.optim.AdamW(weights.values(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    steps = len(examples) // TABLES_A_STEP
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 100, 1 - step / steps / epochs))
    for epoch in range(epochs):
        total = 0.0
        for chosen in np.array_split(rng.permutation(len(examples)), steps):
            optimiser.zero_grad()
            (value := loss(weights, [examples[k] for k in chosen])).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1)
            optimiser.step()
            schedule.step()
            total += value.item() / steps
        with torch.no_grad():
            print(f"epoch {epoch + 1}: loss {total:.4f}, held out {loss(weights, held_out):.4f}", flush=True)
    return {name: matrix.detach().numpy().astype(np.float16) for name, matrix in weights.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=30_000)
    parser.add_argument("--epochs", type=int, default=12)
    given = parser.parse_args()
    tables = joblib.Parallel(n_jobs=-1, verbose=1)(map(joblib.delayed(example), range(given.tables)))
    np.savez(network.WEIGHTS_FILE, **train(tables, given.epochs))
