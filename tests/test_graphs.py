import itertools
import json
import subprocess
import sys

import gadjid
import invented
import networkx as nx
import numpy as np
import pytest
from causallearn.graph.Dag import Dag
from causallearn.graph.GraphNode import GraphNode
from causallearn.utils.DAG2CPDAG import dag2cpdag
from helpers import graph, random_dag, score
from scipy import stats
from sklearn.metrics import average_precision_score

from dagbench.data.samples import Samples
from dagbench.fitting.finishing import finish
from dagbench.fitting.method import Estimate
from dagbench.graphs import metrics
from dagbench.graphs.dag import break_cycles, cpdag, extension, is_dag
from dagbench.graphs.graph import ENDS, Graph
from dagbench.graphs.sortability import r_squared, sortability
from dagbench.records.graphs import graph_fields, graph_of
from dagbench.records.record import Record

SEEDS = range(40)


@pytest.mark.parametrize(
    ("truth", "estimate", "expected"),
    [
        (["AB"], ["AB", "BA"], {"nnz": 1, "tpr": 0.5, "shd": 1, "shd_cpdag": 0, "skeleton_f1": 1}),
        (["AC", "BC"], ["AC", "CA", "BC", "CB"], {"shd": 2, "shd_cpdag": 2}),
        (["AB"], ["BA"], {"shd": 1, "tpr": 0, "fdr": 1, "shd_cpdag": 0}),
        (["AB"], [], {"f1": 0, "fdr": 0, "shd": 1}),
        (["AB", "BC"], ["AB"], {"shd": 1, "f1": 2 / 3}),
        ([], [], {"tpr": 1, "f1": 1, "fdr": 0, "shd": 0}),
        (["AB", "BC", "CA"], ["AB"], {"shd": 2, "sid": None, "parent_aid": None, "shd_cpdag": None}),
        (["AB", "BC", "CA"], ["AB", "BC", "CA"], {"shd": 0, "sid": None, "order_errors": None}),
        (["AB"], ["AB", "BC", "CA"], {"shd": 2, "sid": None, "blank_reason": "the estimate has a cycle"}),
        (["AB", "BC"], ["AB", "BC", "CB"], {"parent_aid": None, "shd_cpdag": 0}),
    ],
)
def test_worked_cases(truth, estimate, expected):
    scores = score(graph(*truth), graph(*estimate))
    assert {key: scores[key] for key in expected} == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_distances_match_gadjid(seed):
    rng = np.random.default_rng(seed)
    truth, estimate = (random_dag(rng, 8, rng.random() * 0.7) for _ in range(2))
    ours, coded = score(truth, estimate), (truth.astype(np.int8), estimate.astype(np.int8))
    assert ours["shd"] == gadjid.shd(*coded)[1]
    assert ours["sid"] == gadjid.sid(*coded, edge_direction="from row to column")[1]
    pattern = cpdag(estimate)
    marks = (pattern * (1 + pattern.T)).astype(np.int8)
    ours = score(truth, pattern)
    assert ours["shd"] == gadjid.shd(coded[0], marks)[1]
    assert ours["parent_aid"] == gadjid.parent_aid(coded[0], marks, edge_direction="from row to column")[1]


@pytest.mark.slow
def test_shd_matches_cdt():
    rng = np.random.default_rng(0)
    pairs = [[random_dag(rng, 9, 0.4) for _ in range(2)] for _ in SEEDS]
    program = (  # in a process of its own, as importing cdt changes global state
        "import json, sys, numpy as np; from cdt.metrics import SHD\n"
        "print([int(SHD(*np.array(p, int), double_for_anticausal=False)) for p in json.load(sys.stdin)])"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", program], input=json.dumps(np.array(pairs).tolist()), text=True
    )
    assert json.loads(printed.splitlines()[-1]) == [score(*pair)["shd"] for pair in pairs]


@pytest.mark.parametrize("seed", SEEDS)
def test_any_two_graphs_get_bounded_scores_that_ignore_the_nodes_order(seed):
    rng = np.random.default_rng(seed)
    truth, estimate = (rng.random((2, 6, 6)) < rng.random() / 2) & ~np.eye(6, dtype=bool)
    truth = break_cycles(truth) if seed % 2 else truth
    scores, order = score(truth, estimate), np.ix_(*[rng.permutation(6)] * 2)
    assert all(0 <= scores[rate] <= 1 for rate in ("tpr", "fdr", "f1", "skeleton_f1"))
    assert scores == score(truth[order], estimate[order])
    assert score(truth, truth)["f1"] == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_cpdag_matches_causal_learn_and_extends_back(seed):
    dag = random_dag(np.random.default_rng(seed), 7, 0.45)
    nodes = [GraphNode(str(i)) for i in range(7)]
    theirs = Dag(nodes)
    for i, j in np.argwhere(dag):
        theirs.add_directed_edge(nodes[i], nodes[j])
    assert (cpdag(dag) == (dag2cpdag(theirs).graph == -1)).all()
    assert (cpdag(extension(cpdag(dag))) == cpdag(dag)).all()


@pytest.mark.parametrize("seed", range(10))
def test_auprc_matches_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth, weights, pairs = (random_dag(rng, 8, 0.4), rng.standard_normal((8, 8)).round(), ~np.eye(8, dtype=bool))
    assert score(truth, weights * pairs != 0, weights)["auprc"] == pytest.approx(
        average_precision_score(truth[pairs], np.abs(weights[pairs]))
    )


@pytest.mark.parametrize("seed", range(20))
def test_cycle_repair_matches_its_definition(seed):
    rng = np.random.default_rng(seed)
    weights = rng.standard_normal((7, 7)) * (rng.random((7, 7)) < 0.5) * ~np.eye(7, dtype=bool)
    naive = nx.DiGraph(weights)
    while on_cycles := [(i, j) for i, j in naive.edges if nx.has_path(naive, j, i)]:
        naive.remove_edge(*min(on_cycles, key=lambda edge: abs(weights[edge])))
    assert (break_cycles(weights) == (nx.to_numpy_array(naive) != 0)).all()


def test_a_long_ring_is_a_cycle():
    assert not is_dag(np.roll(np.eye(200, dtype=bool), 1, 0))


def test_thresholding_leaves_the_stronger_direction_and_counts_the_removal():
    estimate = Estimate(weights=np.array([[0, 0.9], [0.15, 0]]))
    assert finish(estimate, Samples.of(np.eye(2)), 0.1, "dag").adjacency.tolist() == [[False, True], [False, False]]
    assert estimate.notes["cycle_removals"] == 1


def test_a_self_loop_is_a_cycle_to_remove_where_a_dag_is_promised():
    estimate = Estimate(weights=np.array([[0.8, 0.9], [0, 0]]))
    assert finish(estimate, Samples.of(np.eye(2)), 0.3, "dag").adjacency.tolist() == [[False, True], [False, False]]
    assert estimate.notes["cycle_removals"] == 1


def test_the_papers_threshold_is_half_the_mean_weight_rounded():
    weights = np.array([[0, 2.0, 0.45], [0, 0, 0.55], [0, 0, 0]])  # half the mean is 0.5
    assert (
        finish(Estimate(weights=weights), Samples.of(np.eye(3)), "half_mean", "dag").adjacency == graph("AB", "BC")
    ).all()


def test_sortability_counts_each_length_of_path_once():
    dag = graph("AB", "BC", "AC")  # A to C has lengths 1 and 2
    assert sortability(dag, np.array([2.0, 1, 3])) == 3 / 4
    assert sortability(dag, np.ones(3)) == 0.5
    assert sortability(graph(), np.ones(3)) is None
    assert sortability(graph("AB", "BC", "CB"), np.array([1.0, 2, 0])) == 1  # B and C are in no order


def test_r_squared_matches_regression():
    X = np.random.default_rng(0).standard_normal((50, 3)) @ np.tri(3)
    X -= X.mean(0)
    for j, others in enumerate(list(itertools.combinations(range(3), 2))[::-1]):
        rss = np.linalg.lstsq(X[:, others], X[:, j], rcond=None)[1][0]
        assert r_squared(X)[j] == pytest.approx(1 - rss / (X[:, j] @ X[:, j]))


def marked(*edges):
    """marked("A o-> B") is that edge, on the nodes A, B and C."""
    marks = np.zeros((3, 3), dtype=int)
    for source, symbol, target in map(str.split, edges):
        i, j = "ABC".index(source), "ABC".index(target)
        marks[j, i], marks[i, j] = ENDS[symbol]
    return Graph.from_marks(list("ABC"), marks)


@pytest.mark.parametrize(
    ("edge", "kind", "tpr", "shd"),
    [
        ("A --> B", "dag", 1, 0),
        ("A <-- B", "dag", 0, 1),
        ("A --- B", "cpdag", 0.5, 1),
        ("A o-> B", "pag", 1, 0),
        ("A <-o B", "pag", 0, 1),
        ("A o-o B", "pag", 0.5, 1),
        ("A <-> B", "pag", 0, 1),
        ("A <=> B", "cyclic", 0.5, 1),
    ],
)
def test_each_kind_of_edge_over_a_true_one(edge, kind, tpr, shd):
    truth, estimate = marked("A --> B"), marked(edge)
    scores = metrics.score(truth, estimate)
    assert (estimate.kind, scores["tpr"], scores["shd"], scores["skeleton_f1"], scores["nnz"]) == (kind, tpr, shd, 1, 1)
    assert metrics.score(estimate, estimate)["f1"] == 1
    assert estimate.symbol(0, 1) == edge.split()[1]
    assert estimate.over(list("CBA")).symbol(2, 1) == edge.split()[1]
    record = Record.from_stored(
        invented.fits("any", [0], nodes=3)[0] | json.loads(json.dumps(graph_fields(truth, estimate)))
    )
    assert (graph_of(record).marks == estimate.marks).all()
    assert graph_of(record).kind == kind


def test_graphs_are_equal_if_they_have_the_same_nodes_and_marked_edges():
    chain = Graph(list("ABC"), graph("AB", "BC"))
    same = [marked("A --> B", "B --> C"), chain.over(list("CAB")), Graph(list("ABC"), chain.adjacency, np.ones((3, 3)))]
    others = [marked("A o-> B", "B --> C"), chain.reversed(), chain.over(list("ABCD")), chain.adjacency, None]
    assert [chain == other for other in same + others] == [True] * 3 + [False] * 5
    assert len({chain, *same, *others[:3]}) == 4


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_forked_process_can_score_after_its_parent_has():
    program = (
        "import dagbench, multiprocessing, numpy as np\n"
        "pair = np.eye(4, k=1), np.eye(4, k=2)\n"
        "scores = dagbench.score(*pair)\n"
        "with multiprocessing.get_context('fork').Pool(1) as pool:\n"
        "    assert scores['sid'] > 0 and pool.apply_async(dagbench.score, pair).get(60) == scores"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_p_chance_is_the_hypergeometric_tail_and_order_errors_follow_networkx_s_paths():
    rng = np.random.default_rng(1000)
    for d in [2, 3, 5, 12, 60] * 8:
        truth, other = (random_dag(rng, d, rng.random() ** 2) for _ in range(2))
        estimate = np.where(rng.random((d, d)) < rng.random(), truth, other)  # it may have cycles and undirected edges
        scores, joined = score(truth, estimate), estimate | estimate.T
        tail = stats.hypergeom.sf((truth & joined).sum() - 1, d * (d - 1) // 2, truth.sum(), joined.sum() // 2)
        assert scores["p_chance"] == pytest.approx(tail, rel=1e-8)
        paths = nx.DiGraph(estimate & ~estimate.T)
        assert scores["order_errors"] == sum(nx.has_path(paths, j, i) for i, j in np.argwhere(truth))
