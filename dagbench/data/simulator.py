"""Additive-noise data, in stages: draw a model, intervene on it, violate an assumption, shuffle and scale."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from numpy.random import Generator
from pydantic import Field, NonNegativeInt, model_validator

from dagbench.data.causal_model import Equation, Model
from dagbench.data.dataset import MAX_NODES, MAX_SAMPLES, MAX_VALUES, Dataset, Scale, data_rng
from dagbench.data.samples import Samples
from dagbench.data.violations import Violation
from dagbench.graphs.graph import Graph, numbered
from dagbench.settings import Settings

Part = Callable[..., np.ndarray]
SHIFT = 1  # of an intervention, in observational deviations
SOFT_SPREAD = 2  # the factor on the deviation of a soft intervention's noise


class Simulator(Settings):
    nodes: int = Field(ge=2, le=MAX_NODES)
    samples: int = Field(ge=3, le=MAX_SAMPLES)
    degree: float = Field(ge=0)
    graph: Part
    mechanism: Part
    noise: Part
    root_noise: Part | None = None  # for nodes with no parent, if theirs differs
    distortion: Part | None = None  # applied after the noise, in a post-nonlinear model
    interventions: NonNegativeInt = 0
    intervention_kind: Literal["hard", "soft"] = "hard"
    intervention_samples: int | None = Field(None, ge=3, le=MAX_SAMPLES)
    violation: Violation | None = None

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.degree > self.nodes - 1:
            raise ValueError(f"degree {self.degree:g} is above nodes - 1 = {self.nodes - 1}")
        if self.interventions > self.nodes:
            raise ValueError(f"{self.interventions} interventions need a target each, and there are {self.nodes} nodes")
        if self.nodes * sum(self.sizes) > MAX_VALUES:
            raise ValueError(f"nodes x samples is above the limit of {MAX_VALUES:,}")
        return self

    @property
    def sizes(self) -> list[int]:
        """Return the number of rows in each environment. The first is observational."""
        return [self.samples] + [self.intervention_samples or self.samples] * self.interventions

    def __call__(self, seed: int, scale: Scale = "raw") -> Dataset:
        """Simulate a data set. Each stage has its own random stream, so changing one leaves the others' draws alone."""
        graph_rng, mechanism_rng, noise_rng, intervention_rng, violation_rng = data_rng(seed).spawn(5)
        graph = self.graph(graph_rng, self.nodes, self.degree)
        noise = self.draw_noise(noise_rng, graph)
        equations: list[Equation] = [self.equation] * self.nodes
        model = Model(graph, equations, noise, self.samples, mechanism_rng, self.distortion, scale == "iscm")
        model, targets = self.intervened(model, intervention_rng)
        violation = self.violation if self.violation and self.violation.strength else Violation(strength=0)
        samples = replace(
            Samples.of(violation.rewrite(model, violation_rng).solve()),
            environment=np.repeat(np.arange(len(self.sizes)), self.sizes),
            targets=[[], *([j] for j in targets)],
        )
        shuffle, names = graph_rng.permutation(self.nodes), numbered(self.nodes)
        samples = violation.corrupt(samples, violation_rng).columns(shuffle)
        samples = replace(samples, X=np.ascontiguousarray(samples.X), names=names)
        dataset = Dataset(samples, Graph(names, graph[shuffle][:, shuffle]), is_shuffled=True)
        return dataset if scale == "iscm" else dataset.scaled(scale)

    def equation(self, rng: Generator, parents: np.ndarray, noise: np.ndarray) -> np.ndarray:
        """Return a node's values: a newly drawn mechanism of its parents, plus its noise."""
        return self.mechanism(rng, parents, self.nodes) + noise if parents.size else noise

    def draw_noise(self, rng: Generator, graph: np.ndarray) -> np.ndarray:
        """Return the (N, d) noise of all environments. A noise with `for_node` first draws each node's distribution."""
        streams, noise = [rng, *rng.spawn(self.interventions)], np.empty((sum(self.sizes), self.nodes), order="F")
        for j, parents in enumerate(graph.T):
            family = self.noise if parents.any() else self.root_noise or self.noise
            draw = family.for_node(rng) if hasattr(family, "for_node") else family
            noise[:, j] = np.concatenate([draw(stream, size) for stream, size in zip(streams, self.sizes)])
        return noise

    def intervened(self, model: Model, rng: Generator) -> tuple[Model, list[int]]:
        """Return the model in which each environment after the first intervenes on one node, and those nodes."""
        targets, ends = rng.permutation(self.nodes)[: self.interventions].tolist(), np.cumsum(self.sizes)
        for j, start, end in zip(targets, ends, ends[1:]):
            rows, noise = slice(start, end), model.noise[:, j]
            if self.intervention_kind == "hard":
                model = model.do(j, rows, rng.normal(SHIFT, 1, end - start))
            else:  # shift and widen the node's noise, in place
                mean, deviation = noise[: model.n].mean(), noise[: model.n].std()
                noise[rows] = mean + SHIFT * deviation + SOFT_SPREAD * (noise[rows] - mean)
        return model, targets
