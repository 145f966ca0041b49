"""Leaving nodes out of a graph."""

import networkx as nx
import numpy as np
import pytest
from helpers import random_dag
from test_graph_files import edges

from dagbench.graphs.graph import Graph, numbered


@pytest.mark.parametrize("seed", range(10))
def test_projection_joins_the_ends_of_paths_through_the_rest(seed):
    rng = np.random.default_rng(seed)
    graph = Graph(numbered(9), random_dag(rng, 9, 0.35))
    kept, network = [str(name) for name in rng.permutation(graph.names)[:4]], graph.to_networkx()
    pairs = [(a, b, network.subgraph({a, b} | (set(network) - set(kept)))) for a in kept for b in kept if a != b]
    assert edges(graph.projected(kept)) == {f"{a} --> {b}" for a, b, part in pairs if nx.has_path(part, a, b)}


@pytest.mark.parametrize("seed", range(10))
def test_projection_joins_nodes_with_a_hidden_common_cause(seed):
    rng = np.random.default_rng(seed)
    graph = Graph(numbered(10), random_dag(rng, 10, 0.3))
    kept, network = sorted(map(str, rng.permutation(graph.names)[:5])), graph.to_networkx()
    hidden = set(network) - set(kept)
    causes = {name: nx.ancestors(network.subgraph(hidden | {name}), name) for name in kept}
    directed = graph.projected(kept)
    unjoined = [(kept[i], kept[j]) for i, j in np.argwhere(np.triu(directed.marks == 0, 1))]
    expected = edges(directed) | {f"{a} <-> {b}" for a, b in unjoined if causes[a] & causes[b]}
    assert edges(graph.projected(kept, confounders=True)) == expected
