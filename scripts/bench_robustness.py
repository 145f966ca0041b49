"""A method's mean SHD on each case of measured_like.py, and its mean number of edges where there are none."""

import argparse
import re
import time
from itertools import cycle

import numpy as np
from measured_like import CASES, MECHANISMS, Model, simulated

from dagbench.fitting.learner import Learner
from dagbench.graphs import metrics
from dagbench.graphs.graph import Graph
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import method_spec


def measure(learner: Learner, case: str, seeds: range, degree: float) -> np.ndarray:
    """Return the means of the true edges, the SHD and the processor seconds. The mechanisms take turns."""
    results = []
    for seed, mechanism in zip(seeds, cycle(MECHANISMS)):
        model = Model(seed, mechanism, degree=degree)
        samples, start = simulated(case, model), time.process_time()
        [(_, graph, error)] = learner([samples], [0])
        if graph is None:
            raise SystemExit(f"{case}: {error}")
        seconds = time.process_time() - start
        results.append(
            [model.truth.sum(), metrics.score(Graph(samples.names, model.truth), graph, ["shd"])["shd"], seconds]
        )
    return np.mean(results, 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="spline_order")
    parser.add_argument("--cases", default="", help="a regular expression")
    parser.add_argument("--first-seed", type=int, default=1100)
    parser.add_argument("--seeds", type=int, default=9)
    given = parser.parse_args()
    learner = Learner(method_spec(Configs(), [f"method={given.method}"]))
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    print("| Case | True edges | SHD | Edges in noise | Processor seconds |\n|---|---|---|---|---|")
    for case in filter(re.compile(given.cases).search, CASES):
        (edges, shd, seconds), (_, false_edges, _) = (measure(learner, case, seeds, degree) for degree in (3, 0))
        print(f"| {case} | {edges:.1f} | {shd:.1f} | {false_edges:.1f} | {seconds:.1f} |", flush=True)
