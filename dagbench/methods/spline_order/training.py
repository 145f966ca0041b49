"""Training the network on tables from the prior. `make weights` runs this module."""

import warnings
from typing import NamedTuple

import joblib
import numpy as np
import torch
from torch.nn import functional

from dagbench.methods.spline_order import network
from dagbench.methods.spline_order.method import examine
from dagbench.methods.spline_order.network import Batch
from dagbench.methods.spline_order.prior import Family, Simulation
from dagbench.methods.spline_order.search import Search

TABLES: dict[Family, int] = {"mixed": 14_000, "one flaw": 1800, "sparse": 6000}
FIRST_STREAM = 9  # each family has a stream of random numbers, apart from the benchmark's
EPOCHS = 10
TABLES_A_STEP, LEARNING_RATE, WEIGHT_DECAY = 32, 3e-3, 0.15
NETWORKS = 4  # their mean is steadier than any one, on tables unlike the prior's
MEASURED_WEIGHT = 0.1  # in the loss, of telling which tables imitate measured ones


class Example(NamedTuple):
    batch: Batch
    state: np.ndarray  # of each unordered pair: 0 for no edge, 1 for its first direction and 2 for the other
    is_measured: np.ndarray  # for each too: whether its table imitates a measured one


def example(seed: int, family: Family) -> Example:
    """Return the evidence and the truth of one table of the prior."""
    rng = np.random.default_rng([FIRST_STREAM + list(TABLES).index(family), seed])
    simulation = Simulation(rng, family)
    samples, graph = simulation.table()
    with warnings.catch_warnings(action="ignore"):
        _, found, evidence = examine(Search(), samples, rng)
    is_edge = graph[found.table.places[evidence.source], found.table.places[evidence.target]]
    state = is_edge[::2] + 2 * is_edge[1::2]
    return Example(Batch.of(evidence), state, np.full(len(state), simulation.is_measured, np.float32))


def loss(weights: dict[str, torch.Tensor], examples: list[Example]) -> torch.Tensor:
    """Return the cross-entropy of the pairs' states. A table counts as the root of its number of pairs."""
    parts, nodes, pairs = [], 0, 0
    for k, (own, *truths) in enumerate(examples):  # one batch, in which each table's indices follow the last one's
        shifted = own.source + nodes, own.target + nodes, own.pairs, own.nodes, own.table + k, own.triangles + pairs
        parts.append([*shifted, *truths])
        nodes, pairs = nodes + len(own.nodes), pairs + len(own.pairs)
    *fields, state, is_measured = (torch.from_numpy(np.concatenate(field)) for field in zip(*parts))
    batch = Batch._make(fields)

    def summed(rows: torch.Tensor, index: torch.Tensor, size: int) -> torch.Tensor:
        return rows.new_zeros(size, rows.shape[1]).index_add(0, index, rows)

    *states, measured = network.logits(weights, batch, summed)
    losses = functional.cross_entropy(torch.column_stack(states), state, reduction="none")
    losses = losses + MEASURED_WEIGHT * functional.binary_cross_entropy_with_logits(
        measured, is_measured, reduction="none"
    )
    return (losses * batch.table.bincount()[batch.table[::2]] ** -0.5).sum() / len(examples)


def train(examples: list[Example], epochs: int, seed: int) -> dict[str, np.ndarray]:
    """Return the weights after AdamW with a linear warm-up and decay. The first 2% of the tables are held out."""
    torch.manual_seed(seed)
    rng, examples = np.random.default_rng(seed), [each for each in examples if len(each.state)]
    held_out, examples = examples[: len(examples) // 50], examples[len(examples) // 50 :]
    shapes = network.shapes(examples[0].batch.pairs.shape[1], examples[0].batch.nodes.shape[1])
    weights = {name: (torch.randn(shape) / (3 * shape[0]) ** 0.5).requires_grad_() for name, shape in shapes.items()}
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=WEIGHT_DECAY, fused=True)
    steps = len(examples) // TABLES_A_STEP
    for epoch in range(epochs):
        total = 0.0
        for step, chosen in enumerate(np.array_split(rng.permutation(len(examples)), steps), epoch * steps):
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min((step + 1) / 100, 1 - step / steps / epochs)
            optimiser.zero_grad()
            (value := loss(weights, [examples[k] for k in chosen])).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1)
            optimiser.step()
            total += value.item() / steps
        with torch.no_grad():
            print(f"epoch {epoch + 1}: loss {total:.4f}, held out {loss(weights, held_out):.4f}", flush=True)
    return {name: values.detach().numpy().astype(np.float16) for name, values in weights.items()}


if __name__ == "__main__":
    jobs = (joblib.delayed(example)(seed, family) for family, count in TABLES.items() for seed in range(count))
    tables = joblib.Parallel(n_jobs=-1, verbose=1)(jobs)
    jobs = (joblib.delayed(train)(tables, EPOCHS, seed) for seed in range(NETWORKS))
    networks = joblib.Parallel(n_jobs=-1, max_nbytes=None)(jobs)
    np.savez(network.WEIGHTS_FILE, **{name: np.stack([each[name] for each in networks]) for name in networks[0]})
