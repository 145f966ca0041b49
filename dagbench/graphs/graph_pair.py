"""A true and an estimated graph, with the quantities that several metrics share. Each is worked out once."""

import os
import pickle
import subprocess
import sys
from functools import cache, cached_property

import gadjid
import numpy as np

from dagbench.graphs.dag import cpdag, extension
from dagbench.graphs.graph import Graph, Mark
from dagbench.graphs.partial_graph import PartialGraph

first_caller_pid = cache(os.getpid)  # a forked child inherits its parent's answer


class Undefined(Exception):
    """A metric has no value for these graphs, and the message says why."""


def pair_count(matrix: np.ndarray) -> int:
    """Return the number of pairs of nodes that a Boolean matrix joins, in either direction."""
    return int(np.triu(matrix | matrix.T).sum())


class GraphPair:
    """The truth and an estimate, on the same nodes in the same order.

    A bidirected edge of the truth stands for a hidden common cause, which is no edge to be found. So it is taken out
    of the truth, and out of the estimate if that has it too. Only a PAG (a truth with circles) is compared as it is.
    """

    def __init__(self, truth: Graph, estimate: Graph) -> None:
        """Set aside the truth's bidirected edges, and count the pairs of nodes on which the graphs agree and differ."""
        self.whole_estimate, self.probability = estimate, estimate.probability
        self.is_partial = isinstance(truth, PartialGraph)
        if (confounded := truth.bidirected).any() and not (truth.marks == Mark.CIRCLE).any():
            found_confounded = confounded & estimate.bidirected
            truth = Graph.from_marks(truth.names, truth.marks * ~confounded)
            estimate = Graph.from_marks(estimate.names, estimate.marks * ~found_confounded, weights=estimate.weights)
        self.truth, self.estimate = truth, estimate
        true, estimated = truth.adjacency, estimate.adjacency
        self.true_edges, self.estimated_edges = pair_count(true), pair_count(estimated)
        self.undirected = estimated & estimated.T

        shared = (true | true.T) & (estimated | estimated.T)
        differs = (true != estimated) | (truth.bidirected != estimate.bidirected)
        differs |= differs.T
        share_a_direction = true & ~truth.bidirected & estimated & ~estimate.bidirected
        self.shared_pairs, self.differing_pairs = pair_count(shared), pair_count(differs)
        # An undirected edge over a directed one is half a hit.
        self.hits = pair_count(shared & ~differs) + pair_count(share_a_direction & differs) / 2

    @cached_property
    def absent(self) -> np.ndarray:
        """The matrix of the edges i -> j that the truth rules out. A full truth rules out all that it lacks."""
        if isinstance(self.truth, PartialGraph):
            return self.truth.absent
        return ~self.truth.adjacency & ~np.eye(len(self.truth.names), dtype=bool)

    @cached_property
    def known(self) -> np.ndarray:
        """The matrix of the ordered pairs of which the truth says whether they are an edge i -> j."""
        return self.truth.directed | self.absent

    @cached_property
    def ordered(self) -> np.ndarray:
        """The matrix of the pairs in which j -> i is ruled out and i -> j is not: a true edge, or an earlier tier."""
        return self.absent.T & ~self.absent

    def listed_edges(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the probability of each listed edge that the truth speaks of, and whether it is a true edge.

        These are the rows of the estimate's edge list whose pair is more likely joined than not. An undirected edge
        has a row for each direction. Tiers alone give none, as they can only ever say that an edge is false.
        """
        P = self.probability
        if P is None or (self.is_partial and not self.true_edges):
            return np.empty(0), np.empty(0, dtype=bool)
        rows = self.whole_estimate.adjacency & (P + P.T > 0.5) & self.known
        return P[rows], self.truth.directed[rows]

    @cached_property
    def true_dag(self) -> np.ndarray:
        """The truth's adjacency matrix, for the metrics that need a DAG."""
        if self.truth.kind == "cyclic" or (self.truth.adjacency & self.truth.adjacency.T).any():
            raise Undefined("the truth has a cycle or an undirected edge")
        return self.truth.adjacency

    @cached_property
    def estimated_class(self) -> np.ndarray | None:
        """The CPDAG of a DAG that extends the estimate, or None if no DAG does."""
        if self.estimate.kind == "cyclic":
            raise Undefined("the estimate has a cycle")
        if self.estimate.bidirected.any():
            raise Undefined("the estimate has a bidirected edge")
        member = extension(self.estimate.adjacency)
        return None if member is None else cpdag(member)

    @cached_property
    def parent_aid(self) -> int:
        """The parent adjustment identification distance, as gadjid counts it."""
        truth, estimate, estimated_class = self.true_dag, self.estimate.adjacency, self.estimated_class
        if self.undirected.any() and (estimated_class is None or (estimated_class != estimate).any()):
            raise Undefined("the estimate is neither a DAG nor a CPDAG")
        coded = np.where(self.undirected, 2 * np.triu(estimate), estimate)  # 2 is gadjid's undirected edge
        arguments = (truth.astype(np.int8), coded.astype(np.int8), "from row to column")
        if first_caller_pid() == os.getpid():  # this process was not forked from one that used gadjid
            return gadjid.parent_aid(*arguments)[1]  # the count, which follows the share
        # gadjid's threads do not survive a fork, and it would wait for them for ever. A new process has its own.
        program = "import gadjid, pickle, sys; print(gadjid.parent_aid(*pickle.load(sys.stdin.buffer))[1])"
        return int(subprocess.check_output([sys.executable, "-P", "-c", program], input=pickle.dumps(arguments)))
