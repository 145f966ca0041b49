"""Each baseline's known answers."""

import numpy as np
import pytest
import torch
from helpers import dataset, graph, learn, score, spec
from test_contract import SHORTER, simulated

from dagbench.data.samples import Samples
from dagbench.fitting.learner import Learner
from dagbench.methods.diffan.ordering import is_decided, steadiest
from dagbench.records.store import Store


def test_notears_on_sachs_is_the_published_graph_and_one_edge_just_over_the_threshold(cli):
    """Its least-squares weight is 0.313. gCastle's solver stalls at 0.295 or 0.307, by the processor's BLAS kernel."""
    assert cli("run", "-m", "method=notears,gcastle_notears", "data=sachs", "seed=0")[0] == 0
    edges = {record["method"]: record["edges"] for record in Store("results/runs").records(edges=True)}
    sachs = dataset("sachs", 0)
    estimate, found, _ = learn("notears", sachs.X)
    i, j = sachs.names.index("Plcg"), sachs.names.index("PIP3")
    assert {*map(tuple, edges["notears"])} == {*map(tuple, edges["gcastle_notears"]), (i, j)}
    assert estimate.weights[i, j] == pytest.approx(np.polyfit(sachs.X[:, i], sachs.X[:, j], 1)[0], abs=0.002)
    found[i, j] = False
    scores = score(sachs.truth, found)
    assert (round(scores["tpr"], 2), scores["nnz"], scores["shd"]) == (0.35, 14, 12)  # the paper's Table 5


def test_ica_lingam_is_not_transposed():
    sets = [dataset("linear_gumbel", seed) for seed in range(1000, 1030)]
    assert np.mean([score(data.truth, learn("ica_lingam", data.X).graph)["f1"] for data in sets]) > 0.9


def test_the_random_control_does_not_share_the_datas_random_numbers():
    learner = Learner(spec("random"))
    sets = [dataset("linear_gauss", seed, "samples=5") for seed in range(50)]
    outcomes = learner([Samples.of(data.X) for data in sets], list(range(50)))
    assert (
        np.mean([score(data.truth, outcome.graph.adjacency)["skeleton_f1"] for data, outcome in zip(sets, outcomes)])
        < 0.3
    )


def test_gran_dag_plus_plus_with_neighbour_selection():
    settings = [
        *SHORTER["gran_dag"],
        "likelihood=plus_plus",
        "neighbours_from=3",
        "trees=10",
        "neighbour_threshold=0.3",
    ]
    assert (
        learn("gran_dag", simulated("nonlinear", "collider")[0], *settings).graph == graph("BA", "CA", nodes="ABCD")
    ).all()


def test_a_vote_is_decided_only_when_no_later_votes_could_change_it():
    assert [is_decided(ballot) for ballot in ([1], [1, 1], [1, 2], [1, 2, 1], [1, 2, 2])] == [0, 1, 0, 1, 0]


class KnownHessian:
    def __init__(self, entries, removed):
        self.entries, self.removed, self.asked = entries, torch.zeros(len(entries), removed), 0

    def rows_at_once(self, nodes):
        return 30 // nodes

    def diagonal(self, rows, active):
        found = self.entries[:, rows].take_along_dim(active[:, None], 2)
        self.asked += found.numel()
        return found


@pytest.mark.parametrize("removed", [0, 1])
def test_diffan_votes_for_the_least_variance_without_working_out_every_entry(removed):
    rng, asked = np.random.default_rng(1000), 0
    for _ in range(50):
        entries = rng.standard_t(4, (2, 100, 9)) * rng.lognormal(0, 1, (2, 1, 9)) + rng.normal(0, 5, (2, 1, 9))
        entries[0, rng.integers(100), rng.integers(9)] = np.nan
        entries[1, :, 7] = entries[1, :, 2]  # a tie goes to the first
        active = np.sort([rng.permutation(9)[:6] for _ in range(2)])
        expected = [own[np.nanargmin(table[:, own].var(0))] for table, own in zip(entries, active)]
        hessian, stale = KnownHessian(torch.tensor(entries), removed), entries * rng.lognormal(0, 0.5, (2, 1, 9))
        assert steadiest(hessian, torch.tensor(active), torch.tensor(stale)) == expected
        asked += hessian.asked
    assert removed or asked < 0.6 * 50 * 2 * 100 * 6


def test_ica_lingam_agrees_with_the_lingam_package():
    lingam = pytest.importorskip("lingam")
    for seed in range(1000, 1005):
        X = dataset("linear_uniform", seed, "nodes=5", "degree=4").X
        theirs = lingam.ICALiNGAM(random_state=0).fit(X).adjacency_matrix_.T
        assert (learn("ica_lingam", X).graph == (np.abs(theirs) >= 0.3)).all()
