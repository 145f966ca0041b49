"""Each baseline's known answers."""

from collections import Counter

import numpy as np
import pytest
import torch
from helpers import dataset, graph, learn, score, spec
from test_contract import shorter, simulated

from dagbench.data.samples import Samples
from dagbench.fitting.learner import Learner
from dagbench.methods.diffan import network
from dagbench.methods.diffan.ordering import VOTING_TIMES, Diagonal, causal_orders, is_decided
from dagbench.records.store import Store


@pytest.mark.slow
def test_notears_on_sachs_is_the_published_graph_and_one_edge_just_over_the_threshold(cli):
    """Its least-squares weight is 0.313. gCastle's solver stalls at 0.295 or 0.307, by the processor's BLAS kernel."""
    assert cli("run", "-m", "method=notears,gcastle_notears", "data=sachs", "seed=0")[0] == 0
    edges = {record.method: record.edges for record in Store("results/runs").records(edges=True)}
    sachs = dataset("sachs", 0)
    estimate, found, _ = learn("notears", sachs.X)
    i, j = sachs.names.index("Plcg"), sachs.names.index("PIP3")
    assert {*map(tuple, edges["notears"])} == {*map(tuple, edges["gcastle_notears"]), (i, j)}
    assert estimate.weights[i, j] == pytest.approx(np.polyfit(sachs.X[:, i], sachs.X[:, j], 1)[0], abs=0.002)
    found[i, j] = False
    scores = score(sachs.truth, found)
    assert (round(scores["tpr"], 2), scores["nnz"], scores["shd"]) == (0.35, 14, 12)  # the paper's Table 5


@pytest.mark.slow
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


@pytest.mark.slow
def test_gran_dag_plus_plus_with_neighbour_selection():
    settings = [
        *shorter("gran_dag"),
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


class KnownDerivatives:
    def __init__(self, entries):
        self.entries, self.asked = entries, 0

    def diagonal(self, rows, nodes):
        self.asked += rows.numel()
        return self.entries[torch.arange(len(rows))[:, None], rows, nodes]


@pytest.mark.parametrize("residue_share", [0, 0.5])
@pytest.mark.slow
def test_diffan_votes_for_the_least_variance_without_working_out_every_entry(residue_share):
    rng, asked = np.random.default_rng(1000), 0
    for _ in range(50):
        entries = rng.standard_t(4, (2, 100, 9)) * rng.lognormal(0, 1, (2, 1, 9)) + rng.normal(0, 5, (2, 1, 9))
        entries[0, rng.integers(100), rng.integers(9)] = np.nan
        entries[1, :, 7] = entries[1, :, 2]  # a tie goes to the first
        active = np.sort([rng.permutation(9)[:6] for _ in range(2)])
        expected = [own[np.nanargmin(table[:, own].var(0))] for table, own in zip(entries, active)]
        costly, stale = entries * (1 - residue_share), entries * rng.lognormal(0, 0.5, (2, 1, 9))
        derivatives, residue = KnownDerivatives(torch.tensor(costly)), torch.tensor(entries - costly).mT
        diagonal = Diagonal(derivatives, residue, torch.tensor(np.nan_to_num(stale)).mT.contiguous())
        assert diagonal.steadiest(torch.tensor(active)) == expected
        asked += derivatives.asked
    assert asked < 0.6 * 50 * 2 * 100 * 6


def order_by_every_vote(X, weights, sign):
    """DiffAN's ordering as published, for one fit: all four votes, on all rows, by autograd."""
    left, leaves = list(range(X.shape[2])), []
    while left:
        votes = []
        for time in VOTING_TIMES:
            x = torch.cat([X, X.new_full((1, X.shape[1], 1), time)], 2)
            x[..., leaves] = 0
            eps = score = network.predict(x.requires_grad_(), weights, X.dtype)
            for leaf in leaves:
                [J] = torch.autograd.grad(eps[..., leaf].sum(), x, create_graph=True)
                score = score + sign * eps[..., [leaf]] * J[..., :-1] / J[..., [leaf]]
            variances = [torch.autograd.grad(score[..., j].sum(), x, retain_graph=True)[0][..., j].var() for j in left]
            votes.append(left[torch.stack(variances).argmin()])
        leaves.append(Counter(votes).most_common(1)[0][0])
        left.remove(leaves[-1])
    return leaves[::-1]


@pytest.mark.parametrize("sign", [0, -1])
@pytest.mark.slow
def test_diffans_shortcuts_leave_its_order_as_published(sign):
    rng = np.random.default_rng(1000)
    by_fit = [network.initial(rng, [8, 8, 16, 16, 8, 7]) for _ in range(6)]
    weights, X = [torch.tensor(np.stack(layer)) for layer in zip(*by_fit)], torch.tensor(rng.normal(0, 0.3, (6, 60, 7)))
    alone = [(X[[b]], [layer[[b]] for layer in weights]) for b in range(6)]
    expected = [order_by_every_vote(*fit, sign) for fit in alone]
    assert causal_orders(X, weights, True, sign) == expected
    assert [causal_orders(*fit, True, sign)[0] for fit in alone] == expected


@pytest.mark.slow
def test_diffan_trains_in_bfloat16_where_it_can_and_votes_in_float32(monkeypatch):
    types, activations = [], network.activations
    monkeypatch.setattr("dagbench.methods.diffan.method.has_bfloat16", lambda device: True)
    monkeypatch.setattr(network, "activations", lambda *given: types.append(given[2]) or activations(*given))
    learn("diffan", simulated("nonlinear", "triangle")[0], "epochs=1", "wide_units=16")
    assert types[:2] == [torch.bfloat16] * 2  # a step, and the validation
    assert set(types[2:]) == {torch.float32}


@pytest.mark.slow
def test_diffan_gives_the_same_fit_whatever_the_columns_units_and_offsets():
    X = simulated("nonlinear", "triangle")[0]
    plain, moved = (learn("diffan", rows, "epochs=20", "wide_units=16") for rows in (X, X * [1e-3, 7, 1] + [0, 0, 1e5]))
    assert moved.estimate.trace[-1]["loss"] == pytest.approx(plain.estimate.trace[-1]["loss"], rel=1e-5)
    assert moved.estimate.notes["order"] == plain.estimate.notes["order"]


@pytest.mark.slow
def test_ica_lingam_agrees_with_the_lingam_package():
    lingam = pytest.importorskip("lingam")
    for seed in range(1000, 1005):
        X = dataset("linear_uniform", seed, "nodes=5", "degree=4").X
        theirs = lingam.ICALiNGAM(random_state=0).fit(X).adjacency_matrix_.T
        assert (learn("ica_lingam", X).graph == (np.abs(theirs) >= 0.3)).all()
