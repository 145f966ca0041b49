"""The note on what knowledge would direct the undirected edges."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from helpers import graph, random_dag
from pasting import offers

from dagbench.data.samples import Samples
from dagbench.discovery.suggestions import candidate_facts, suggest_knowledge
from dagbench.files.table_reader import TableReader
from dagbench.graphs.dag import cpdag, is_dag
from dagbench.graphs.graph import Graph, numbered
from dagbench.sweep.overrides import only_value, parse

CHAIN = graph("AB", "BA", "BC", "CB")


def note(adjacency, names="ABC", probability=None, style="command"):
    samples = Samples.of(np.zeros((1, len(names))), list(names))
    return suggest_knowledge(Graph(list(names), adjacency, probability=probability), samples, style)


def samples_with(names, **knowledge):
    reader = TableReader(**knowledge)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, len(names))), columns=names)
    return reader.samples(reader.table(frame))


def test_the_note_is_a_condition_on_the_likeliest_cause():
    probability = 0.8 * graph("CB") + 0.2 * graph("BC") + 0.6 * graph("BA") + 0.4 * graph("AB")
    assert note(CHAIN, probability=probability) == (
        "the graph has 2 undirected edges. "
        "If you know that nothing here causes C, give 'forbid=[[\"*\",C]]' to direct up to 2 of them"
    )
    assert "causes A, give forbid=[['*', 'A']] to" in note(CHAIN, probability=probability[::-1, ::-1], style="python")


def test_there_is_no_note_without_undirected_edges():
    assert note(graph("AB", "BC")) is None
    circles = Graph.from_causal_learn(np.array([[0, 2], [2, 0]]))
    assert suggest_knowledge(circles, Samples.of(np.zeros((1, 2))), "command") is None


def test_a_second_fact_is_for_other_edges_and_none_goes_against_an_arrow():
    adjacency = graph("AB", "BA", "BC", "CB", "DE", "DF", "EF", "FE", nodes="ABCDEF")
    assert re.findall("know that (.*?),", note(adjacency, "ABCDEF")) == [
        "nothing here causes B",
        "E is not caused by F",
    ]
    assert "causes A" in note(graph("AB", "BC", "AC", "CA"), probability=0.9 * graph("CA"))


def test_a_fact_is_not_followed_through_a_node_that_may_be_a_collider():
    facts = candidate_facts(Graph(list("ABCD"), graph("AB", "BA", "BC", "CB", "DB", nodes="ABCD")))
    assert [fact.settled for fact in facts if fact.column == 0] == [{frozenset((0, 1))}]


def colliders(dag):
    apart = ~(dag | dag.T)
    return {(a, b, c) for a, b, c in itertools.permutations(range(len(dag)), 3) if dag[a, c] & dag[b, c] & apart[a, b]}


@pytest.mark.parametrize("seed", range(12))
def test_a_root_settles_the_edges_on_which_all_equivalent_dags_with_that_root_agree(seed):
    dag = random_dag(np.random.default_rng(seed), 5, 0.5)
    orders = map(np.array, itertools.permutations(range(5)))
    members = [other for rank in orders if colliders(other := (dag | dag.T) & (rank[:, None] < rank)) == colliders(dag)]
    assert all(map(is_dag, members))
    always = np.all(members, axis=0)
    for fact in candidate_facts(Graph(numbered(5), cpdag(dag))):
        if fact.others is None:
            now = np.all([member for member in members if not member[:, fact.column].any()], axis=0)
            assert fact.settled == set(map(frozenset, np.argwhere(now & ~always).tolist()))


@pytest.mark.parametrize("name", ["age", "dose (mg)", "it's", 'a"b', "*", "x*", "007", "true", "a,b", "größe", "a\\"])
@pytest.mark.parametrize(
    "known", [{}, {"tiers": [["x1"], ["x2", "x3"]]}, {"tiers": [["x1"], ["x2"]], "forbid": [["x3", "y"], ["**", "x1"]]}]
)
def test_the_advice_adds_its_fact_and_keeps_what_was_known(name, known):
    before = samples_with(names := [name, "y", "x1", "x2", "x3"], **known)
    adjacency = graph("AB", "BA", nodes="ABCDE")
    [[setting]] = offers(suggest_knowledge(Graph(names, adjacency), before, "command"))
    after = samples_with(names, **known | {"forbid": only_value(parse([setting])["forbid"])})
    expected = before.allowed.copy()
    expected[:, 0] = False
    assert (after.allowed == expected).all()


def test_a_long_list_of_rules_is_not_repeated():
    samples = samples_with(
        names := numbered(100), forbid=[["x5*", "x6*"], ["x*1", "x2*"], ["x*", "x9"], ["x7*", "x*3"]]
    )
    adjacency = np.zeros((100, 100), dtype=bool)
    adjacency[[0, 1], [1, 0]] = True
    assert "add ['*', 'x0'] to what you forbid" in suggest_knowledge(Graph(names, adjacency), samples, "command")


def test_a_fact_is_followed_through_a_thousand_nodes():
    assert note(np.eye(1000, k=1) + np.eye(1000, k=-1), numbered(1000)).endswith("to direct up to 999 of them")
