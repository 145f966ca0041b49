"""The note on what background knowledge would direct the most undirected edges."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np

from dagbench.data.samples import Samples
from dagbench.errors import counted
from dagbench.files.advice import Style, advice
from dagbench.graphs.graph import Graph

MAX_WORK = 100_000  # bounds the number of columns that are tried, times the size of the graph
MAX_NAMED = 3  # the most columns that one fact names as no causes
MAX_ADVICE = 300  # characters; a longer `forbid` is not spelt out


class Fact(NamedTuple):
    """The claim that `column` has no cause among `others` or, if they are None, no cause at all."""

    column: int
    others: list[int] | None
    settled: set[frozenset[int]]  # the undirected edges that it would direct
    support: float  # the mean probability that its own edges, if they are there, run as it says


def suggest_knowledge(graph: Graph, samples: Samples, style: Style) -> str | None:
    """Return a note on the one or two facts that would direct the most edges, or None if there are none.

    The advice is a `forbid` setting, so it suits only a method that can use one.
    """

    if graph.kind != "cpdag" or not (facts := candidate_facts(graph.over(samples.names))):
        return None
    open_edges = int(np.triu(graph.adjacency & graph.adjacency.T).sum())
    sentences = [f"the graph has {counted(open_edges, 'undirected edge')}"]
    settled: set[frozenset[int]] = set()
    for _ in range(2):  # the second fact is the best for the edges that the first leaves
        fact = max(facts, key=lambda fact: (len(fact.settled - settled) * fact.support, fact.others is None))
        if not fact.settled <= settled:
            sentences.append(sentence(fact, samples, style))
        settled |= fact.settled
    return ". ".join(sentences)


def candidate_facts(graph: Graph) -> list[Fact]:
    """Return the facts that put a column before its undirected neighbours, and go against no arrow."""
    undirected = graph.adjacency & graph.adjacency.T
    probability = (np.zeros(undirected.shape) if graph.probability is None else graph.probability) + 1e-9
    share = undirected * probability / (probability + probability.T)  # of i -> j, given that i and j are joined
    parents, children, neighbours = (
        [set(np.flatnonzero(row).tolist()) for row in matrix]
        for matrix in (graph.directed.T, graph.directed, undirected)
    )
    facts, tries = [], max(2, MAX_WORK // max(undirected.sum(), len(undirected)))
    for j in np.argsort(-share.sum(1), kind="stable")[:tries].tolist():
        others = sorted(neighbours[j] - ancestors(j, parents), key=lambda k: (-share[j, k], k))
        others = others[:MAX_NAMED] if parents[j] else others
        if others:
            settled = consequences([(j, k) for k in others], parents, children, neighbours)
            facts.append(Fact(j, others if parents[j] else None, settled, share[j, others].mean()))
    return facts


def ancestors(node: int, parents: list[set[int]]) -> set[int]:
    """Return the nodes that have a directed path to this one."""
    found, newest = set[int](), parents[node]
    while newest:
        found |= newest
        newest = set[int]().union(*(parents[k] for k in newest)) - found
    return found


def consequences(
    arrows: list[tuple[int, int]], parents: list[set[int]], children: list[set[int]], neighbours: list[set[int]]
) -> set[frozenset[int]]:
    """Return the undirected edges that these arrows direct, with what follows by Meek's (1995) first two rules.

    A method may leave b - c undirected beside an arrow into b that the first rule would apply to. It then doubts
    whether b is a collider, so a new arrow into b is not taken to direct that edge either.
    """
    old_parents = parents
    parents, children, neighbours = ([set(nodes) for nodes in sets] for sets in (parents, children, neighbours))
    queue, settled = deque(arrows), set()
    while queue:
        a, b = queue.popleft()
        if b not in neighbours[a]:
            continue
        settled.add(frozenset((a, b)))
        neighbours[a].remove(b)
        neighbours[b].remove(a)
        children[a].add(b)
        parents[b].add(a)
        for c in sorted(neighbours[b] - neighbours[a] - parents[a] - children[a]):  # no new collider
            if all(c in neighbours[k] or c in children[k] or c in parents[k] for k in old_parents[b]):
                queue.append((b, c))
        queue += [(a, c) for c in sorted(neighbours[a] & children[b])]  # and no cycle
        queue += [(c, b) for c in sorted(neighbours[b] & parents[a])]
    return settled


def sentence(fact: Fact, samples: Samples, style: Style) -> str:
    """Return a fact as a condition, with the setting that states it and keeps what is already forbidden."""
    column = samples.names[fact.column]
    rule: list[Any]
    if fact.others is None:
        condition, rule = f"nothing here causes {column}", [wildcard(samples), column]
    else:
        others = [samples.names[k] for k in fact.others]
        condition, rule = f"{column} is not caused by {' or '.join(others)}", [one_or_all(others), column]
    earlier = forbid_rules(samples)
    remedy = f"give {advice(style, forbid=[*earlier, rule])}"
    if earlier and len(remedy) > MAX_ADVICE:
        remedy = f"add {rule} to what you forbid"
    gain = f"up to {len(fact.settled):,} of them" if len(fact.settled) > 1 else "one"
    return f"If you know that {condition}, {remedy} to direct {gain}"


def forbid_rules(samples: Samples) -> list[list[Any]]:
    """Return a value of `forbid` that rules out the edges that the knowledge does, apart from those against tiers."""
    names, forbidden = np.array(samples.names), samples.forbidden
    tier = np.full(len(names), np.nan)
    for number, members in enumerate(getattr(samples, "tiers", [])):
        tier[np.isin(names, members)] = number
    unexplained = forbidden & ~(tier[:, None] > tier)
    effects: dict[tuple[str, ...], list[str]] = {}  # for each list of causes
    for j in np.flatnonzero(unexplained.any(0)):
        is_root = forbidden[:, j].sum() == len(names) - 1
        causes = [wildcard(samples)] if is_root else names[unexplained[:, j]].tolist()
        effects.setdefault(tuple(causes), []).append(samples.names[j])
    return [[one_or_all(list(causes)), one_or_all(targets)] for causes, targets in effects.items()]


def wildcard(samples: Samples) -> str:
    """Return the pattern for all columns: a star, or more of them if a column has that name."""
    pattern = "*"
    while pattern in samples.names:
        pattern += "*"
    return pattern


def one_or_all(names: list[str]) -> str | list[str]:
    """Return the only name, or else the list."""
    return names[0] if len(names) == 1 else names
