"""pc beside causal-learn's, which it has to repeat."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from causallearn.graph.GeneralGraph import GeneralGraph
from causallearn.search.ConstraintBased.PC import pc
from helpers import dataset, learn, method

from dagbench.data.samples import Samples
from dagbench.errors import Declined
from dagbench.graphs.dag import is_dag
from dagbench.methods.pc import search


def theirs(X, **settings):
    return pc(X, **{"alpha": 0.01, "uc_rule": 1, "uc_priority": 4, "show_progress": False} | settings).G.graph == -1


def is_ancestor_of(self, a, b):
    edges = nx.from_numpy_array((self.graph == -1) & (self.graph.T == 1), create_using=nx.DiGraph)
    return nx.has_path(edges, self.node_map[a], self.node_map[b])


@pytest.mark.parametrize("data", ["linear_gauss", "gp"])
def test_it_is_causal_learns_graph_once_that_knows_all_ancestors(data, monkeypatch):
    monkeypatch.setattr(GeneralGraph, "is_ancestor_of", is_ancestor_of)
    monkeypatch.setattr(search, "SETS_AT_ONCE", 4)
    for seed in range(1000, 1025):
        X = dataset(data, seed, "nodes=12", "degree=4", "samples=300").X
        assert (learn("pc", X).graph == theirs(X)).all()


def test_its_rules_close_no_cycle_where_causal_learns_do():
    cycles = np.zeros(2)
    for seed in range(1000, 1012):
        X = dataset("gp", seed, "nodes=20", "degree=4").X
        cycles += [not is_dag(found & ~found.T) for found in (learn("pc", X).graph, theirs(X))]
    assert cycles[0] < cycles[1]


@pytest.mark.parametrize(
    "settings", [{"indep_test": "chisq"}, {"alpha": 0.2}, {"uc_rule": 0, "alpha": 0.2}, {"stable": False}]
)
def test_causal_learns_settings_keep_their_meaning(settings):
    for seed in range(1000, 1004):
        X = 1.0 * (dataset("linear_gauss", seed, "nodes=6").X > 0)
        found = learn("pc", X, *(f"{key}={value}" for key, value in settings.items())).graph
        assert (found == theirs(X, **settings)).all()


def test_another_variant_declines_knowledge():
    samples = replace(Samples.of(dataset("linear_gauss", 0, "nodes=3").X), required=np.eye(3, k=1, dtype=bool))
    with pytest.raises(Declined, match="knowledge"):
        method("pc", "uc_rule=0").fit(samples, 0)
