"""Controls that ignore the data: the empty graph, which has only the required edges, and a random DAG."""

import numpy as np
from pydantic import NonNegativeFloat

from dagbench.data.samples import Samples
from dagbench.fitting.method import Estimate, Method
from dagbench.graphs.dag import complete_dag


class Empty(Method):
    def fit(self, samples: Samples, seed: int) -> Estimate:
        return Estimate(samples.required)


class Random(Method):
    degree: NonNegativeFloat  # the expected number of edges at a node

    def fit(self, samples: Samples, seed: int) -> Estimate:
        rng, d = np.random.default_rng(seed), len(samples.names)
        dag = complete_dag(rng.permutation(d)) & (rng.random((d, d)) < self.degree / (d - 1))
        return Estimate(dag & samples.allowed)
