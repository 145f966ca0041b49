"""dagbench's PC, beside causal-learn's and under background knowledge."""

from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import dataset, graph, learn, method, random_dag

import dagbench
from dagbench.data.samples import Samples
from dagbench.errors import Declined, UsageError
from dagbench.graphs.dag import is_dag


def theirs(X, **settings):
    from causallearn.search.ConstraintBased.PC import pc

    return pc(X, **{"alpha": 0.01, "uc_rule": 1, "uc_priority": 4, "show_progress": False} | settings).G.graph == -1


def is_ancestor_of(self, a, b):
    edges = nx.from_numpy_array((self.graph == -1) & (self.graph.T == 1), create_using=nx.DiGraph)
    return nx.has_path(edges, self.node_map[a], self.node_map[b])


@pytest.mark.slow
@pytest.mark.parametrize("data", ["linear_gauss", "gp"])
def test_it_is_causal_learns_graph_once_that_knows_all_ancestors(data, monkeypatch):
    monkeypatch.setattr("causallearn.graph.GeneralGraph.GeneralGraph.is_ancestor_of", is_ancestor_of)
    monkeypatch.setattr("dagbench.methods.pc.SETS_AT_ONCE", 4)
    for seed in range(1000, 1025):
        X = dataset(data, seed, "nodes=12", "degree=4", "samples=300").X
        assert (learn("pc", X).graph == theirs(X)).all()


@pytest.mark.slow
def test_its_rules_close_no_cycle_where_causal_learns_do():
    cycles = np.zeros(2)
    for seed in range(1000, 1012):
        X = dataset("gp", seed, "nodes=20", "degree=4").X
        cycles += [not is_dag(found & ~found.T) for found in (learn("pc", X).graph, theirs(X))]
    assert cycles[0] < cycles[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("pc", {"indep_test": "chisq"}),
        ("pc", {"alpha": 0.2}),
        ("causallearn_pc", {}),
        ("causallearn_pc", {"uc_rule": 0, "alpha": 0.2}),
        ("causallearn_pc", {"stable": False}),
    ],
)
def test_causal_learns_settings_keep_their_meaning(name, settings):
    for seed in range(1000, 1004):
        X = 1.0 * (dataset("linear_gauss", seed, "nodes=6").X > 0)
        found = learn(name, X, *(f"{key}={value}" for key, value in settings.items())).graph
        assert (found == theirs(X, **settings)).all()


@pytest.mark.slow
def test_causal_learns_pc_declines_knowledge():
    samples = replace(Samples.of(dataset("linear_gauss", 0, "nodes=3").X), required=np.eye(3, k=1, dtype=bool))
    with pytest.raises(Declined, match="required"):
        learn("causallearn_pc", samples)


@pytest.mark.parametrize("setting", ["background_knowledge=x", "verbose=false"])
def test_an_unknown_setting_is_refused(cli, setting):
    status, _, errors = cli("run", "method=pc", f"+method.{setting}")
    assert status == 2
    assert f"unknown setting 'method.{setting.partition('=')[0]}'" in errors


@pytest.mark.parametrize("setting", ["stable=false", "uc_rule=0", "uc_priority=2", "show_progress=true"])
def test_another_variant_is_refused_with_the_method_that_has_it(setting):
    with pytest.raises(UsageError, match="give method=causallearn_pc"):
        method("pc", setting)


def test_a_collider_does_not_close_a_cycle_with_required_edges():
    table = pd.read_csv(Path(__file__).with_name("fixtures") / "require_cycle.csv")
    required = [["x0", "x5"], ["x1", "x2"], ["x1", "x4"], ["x3", "x0"], ["x4", "x3"]]
    found = dagbench.discover(table, "pc", require=required)
    directed = found.adjacency & ~found.adjacency.T
    assert nx.is_directed_acyclic_graph(nx.DiGraph(directed))
    assert all(directed[found.names.index(a), found.names.index(b)] for a, b in required)


def test_where_forbidden_directions_leave_only_a_cycle_its_weakest_edge_goes():
    covariance = [[1, 0.6, 0.15], [0.6, 1, 0.6], [0.15, 0.6, 1]]
    X = np.random.default_rng(1000).multivariate_normal(np.zeros(3), covariance, 2000)
    assert learn("pc", X).graph.sum() == 6
    assert (learn("pc", replace(Samples.of(X), allowed=graph("AB", "BC", "CA"))).graph == graph("AB", "BC")).all()


@pytest.mark.parametrize(("required_share", "forbidden_share"), [(0.5, 0), (0, 0.5), (0.3, 0.3)])
@pytest.mark.slow
def test_no_true_knowledge_gives_a_cycle(required_share, forbidden_share):
    rng, pc = np.random.default_rng(1000), method("pc", "alpha=0.2")  # a high level makes the tests contradict often
    for _ in range(100):
        truth = random_dag(rng, 7, 0.6)
        X = rng.standard_normal((100, 7)) @ np.linalg.inv(np.eye(7) - truth * rng.uniform(-1.5, 1.5, (7, 7)))
        required = truth & (rng.random((7, 7)) < required_share)
        allowed = truth | (rng.random((7, 7)) >= forbidden_share) & ~np.eye(7, dtype=bool)
        found = pc.fit(replace(Samples.of(X), allowed=allowed, required=required), 0).graph
        assert nx.is_directed_acyclic_graph(nx.DiGraph(found & ~found.T))
        assert (found & ~found.T)[required].all()
        assert not found[~allowed].any()
