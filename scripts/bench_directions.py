"""How often spline_order's decided directions are right, and a chain is left undecided, on linear Gaussian data."""

import numpy as np

from dagbench.data.parts import ErdosRenyi, Gaussian, Linear
from dagbench.data.samples import Samples
from dagbench.data.simulator import Simulator
from dagbench.discovery.search import choose_method

SEEDS = range(1100, 1120)

if __name__ == "__main__":
    method = choose_method(["method=spline_order", "method.full_dag=false"], None).build("method")
    mechanism, noise = Linear(low=0.5, high=2), Gaussian(scale=1)
    simulator = Simulator(nodes=15, samples=1000, degree=3, graph=ErdosRenyi(), mechanism=mechanism, noise=noise)
    right = wrong = left_open = chains = 0
    for seed in SEEDS:
        data = simulator(seed, "standardized")
        estimate, truth = method.fit(data.samples, 0), data.truth.adjacency
        decided = (estimate.weights > 0) & ~estimate.undecided
        right, wrong = right + (decided & truth).sum(), wrong + (decided & truth.T).sum()
        left_open += (estimate.undecided & truth).sum()
        chain = np.random.default_rng(seed).standard_normal((1000, 3)).cumsum(1)
        undecided = method.fit(Samples.of(chain).standardized(), 0).undecided
        chains += np.argwhere(np.triu(undecided)).tolist() == [[0, 1], [1, 2]]
    print(f"True pairs: {right} directed rightly, {wrong} wrongly, and {left_open} undecided.")
    print(f"Chains of three that came out undirected: {chains} of {len(SEEDS)}.")
