"""The cause-effect pairs, the partly known tables, PetShop and gCastle's simulator, beside other readers' answers."""

import csv
import logging
import random

import networkx
import numpy as np
import pandas as pd
import pytest
from helpers import CONFIGS, cell, needs_archives
from scipy import stats
from test_published import CACHE

from dagbench.data.tuebingen import pair_weight
from dagbench.errors import UsageError
from dagbench.global_state import left_as_found
from dagbench.graphs.dag import is_dag
from dagbench.specs.cell import Replicate


def made(name, *settings, seed=1000):
    return cell(f"data={name}", *(f"data.{setting}" for setting in settings)).dataset(Replicate(seed))


def pairs_in(names, matrix):
    return {(names[i], names[j]) for i, j in np.argwhere(matrix)}


@pytest.mark.slow
def test_the_tuebingen_pairs_are_flipped_with_their_truths():
    source, flips = cell("data=tuebingen").source(None), 0
    [path] = source.origin.fetch({source.table.path: source.table.sha256})
    for pair, line in enumerate(path.read_text().splitlines()[1:], 1):
        data = source.model_copy(update={"pair": pair})(0)
        [[cause, effect]] = np.argwhere(data.truth.adjacency)
        columns = [list(map(float, text.split())) for text in line.split(",")[1:]]
        assert data.samples.X.T[[cause, effect]].tolist() == columns
        flips += cause
    assert (pair, 40 <= flips <= 59) == (99, True)


def test_the_pairs_have_the_benchmark_s_weights():
    published = {1: 0.166, 11: 0.142, 18: 1, 52: 0.083, 66: 1, 70: 0.084, 72: 0.5, 87: 0.25, 96: 0.5, 99: 0.2}
    assert {pair: pair_weight(pair) for pair in published} == pytest.approx(published, abs=0.001)


def test_a_subset_of_the_rows_follows_the_seed_and_keeps_their_order():
    whole = [tuple(row) for row in made("tuebingen", "pair=77").samples.X]  # no row is there twice
    small, large, other = (
        [whole.index(tuple(row)) for row in made("tuebingen", "pair=77", f"samples={n}", seed=seed).samples.X]
        for n, seed in [(20, 0), (50, 0), (20, 1)]
    )
    assert (len(small), small) == (20, sorted(small))
    assert set(small) < set(large)
    assert small != other
    assert len(made("tuebingen", "pair=77", "samples=1000").samples.X) == 365


def test_the_sachs_blocks_are_the_conditions():
    conditions = made("sachs_interventional").samples
    for block in (1, 2, 7):
        data = made("sachs_block", f"block={block}")
        assert np.allclose(np.log(data.samples.X), conditions.X[conditions.environment == block - 1])
        assert data.truth == made("sachs").truth
    assert len(made("sachs_block", "block=8").samples.X) + len(made("sachs_block", "block=9").samples.X) == 7466 - 5846


@needs_archives
def test_an_actuator_experiment_is_its_own_file_as_observational_rows():
    data = made("chamber_actuator", "actuator=pol_2")
    assert np.allclose(data.samples.X, pd.read_csv(CACHE / "chamber/uniform_pol_2_strong.csv")[data.samples.names])
    assert data.samples.targets == [[]]
    roots = {name for name, parents in zip(data.truth.names, data.truth.adjacency.T) if not parents.any()}
    assert roots == set(CONFIGS.load("data=chamber_actuator")["data"]["actuators"])


@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [
        ("chamber_actuator", "actuator=ir_1", "unknown actuator"),
        ("known_orders", "table=adlut", "Did you mean adult"),
        ("tuebingen", "pair=100", "less than or equal to 99"),
        ("gcastle_iid", "sem_type=cubic", "quadratic"),
        ("gcastle_iid", "degree=10", "above nodes - 1"),
    ],
)
def test_a_wrong_choice_is_refused_before_any_download(name, setting, message):
    with pytest.raises(UsageError, match=message):
        made(name, setting)


@needs_archives
@pytest.mark.parametrize(
    ("table", "shape", "edges", "edge"),
    [
        ("abalone", (4177, 8), 7, ("rings", "length")),
        ("auto_mpg", (398, 4), 3, ("weight", "mpg")),
        ("arrhythmia", (450, 4), 3, ("age", "heart_rate")),
        ("concrete", (1030, 9), 8, ("age", "strength")),
        ("weather", (349, 5), 4, ("longitude", "temperature")),
        ("ozone", (989, 4), 3, ("radiation", "ozone")),
    ],
)
def test_cd_csg_rules_out_only_the_reverses_of_its_edges(table, shape, edges, edge):
    data = made("cd_csg", f"table={table}")
    known = pairs_in(data.truth.names, data.truth.adjacency)
    assert (data.samples.X.shape, len(known), edge in known) == (shape, edges, True)
    assert pairs_in(data.truth.names, data.truth.absent) == {(target, source) for source, target in known}


@needs_archives
@pytest.mark.parametrize(
    ("table", "shape", "ordered_pairs", "impossible"),
    [
        ("adult", (32561, 12), 3 * 9, ("Income", "age")),
        ("red_wine", (1599, 12), 9 * 3 + 2, ("pH", "alcohol")),
        ("pima", (768, 9), 2 * 7, ("BMI", "Age")),
        ("auto_mpg", (392, 8), 2 * 6 + 4 * 2, ("mpg", "weight")),
        ("airfoil", (1503, 6), 3 * 2 + 1, ("Pressure", "Displacement")),
        ("seoul_bikes", (8760, 12), 3 * 9 + 8, ("Temperature", "Season")),
        ("galton", (898, 4), 3, ("Height", "mother")),
        ("yacht", (308, 7), 6, ("res-resist", "froude")),
    ],
)
def test_known_orders(table, shape, ordered_pairs, impossible):
    data = made("known_orders", f"table={table}")
    absent = pairs_in(data.truth.names, data.truth.absent)
    assert (data.samples.X.shape, len(absent), impossible in absent) == (shape, ordered_pairs, True)
    assert not data.truth.adjacency.any()


@needs_archives
def test_adult_has_its_categories_and_its_missing_cells():
    samples = made("known_orders").samples
    with (CACHE / "known_orders/adult.data.mixed.maximum.50.json.txt").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for name, kind, values in zip(samples.names, samples.kinds, samples.X.T):
        texts = [row[name] for row in rows]
        assert (kind == "categorical") == (not texts[0].isdigit())
        levels = sorted(set(texts) - {"*"})
        number = levels.index if kind == "categorical" else float
        assert np.array_equal(values, [np.nan if text == "*" else number(text) for text in texts], equal_nan=True)
    assert len(made("known_orders", "missing=drop").samples.X) == sum(row["occup"] != "*" for row in rows)


@needs_archives
def test_petshop_s_edges_run_from_callee_to_caller():
    data = made("petshop")
    calls = networkx.from_pandas_adjacency(pd.read_csv(CACHE / "petshop/graph.csv", index_col=0), networkx.DiGraph)
    edges = pairs_in(data.truth.names, data.truth.adjacency)
    assert ("PetSearch_AWS::ECS::Fargate", "PetSite") in edges
    assert edges >= set(calls.reverse().subgraph(data.truth.names).edges)
    assert all(networkx.has_path(calls, caller, callee) for callee, caller in edges)
    with (CACHE / "petshop/metrics.csv").open() as file:
        *header, _, first, second = list(csv.reader(file))[:6]
    place = list(zip(*header)).index(("PetSite", "latency", "Average"))
    assert np.allclose(
        data.samples.X[:2, data.samples.names.index("PetSite")], np.double([first[place], second[place]])
    )
    assert (data.samples.X.shape, 0 < np.isnan(data.samples.X).mean(0).max() <= 0.05) == ((589, 29), True)


@pytest.mark.slow
def test_gcastle_s_linear_samples_follow_their_graph_and_leave_no_trace():
    with left_as_found():
        np.random.seed(5)
        before = random.getstate(), logging.root.level, logging.root.handlers[:]
        data = made("gcastle_iid", "samples=5000")
        assert (random.getstate(), logging.root.level, logging.root.handlers) == before
        assert np.random.random() == np.random.RandomState(5).random()
    X = data.samples.X
    for x, parents in zip(X.T, data.truth.adjacency.T):
        weights = np.linalg.lstsq(X[:, parents], x)[0]
        assert ((abs(weights) > 0.45) & (abs(weights) < 2.05)).all()
        assert np.std(x - X[:, parents] @ weights) == pytest.approx(1, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize(
    "sem_type", ["exp", "gumbel", "uniform", "logistic", "mlp", "mim", "gp", "gp-add", "quadratic"]
)
def test_gcastle_s_samples_depend_on_the_seed_alone(sem_type):
    settings = "samples=30", "graph=scale_free", f"sem_type={sem_type}"
    first, other, again = (made("gcastle_iid", *settings, seed=seed) for seed in (1000, 1001, 1000))
    assert first.samples.content_hash() == again.samples.content_hash() != other.samples.content_hash()
    assert is_dag(first.truth.adjacency)


def test_cells_are_missing_completely_at_random():
    clean, gappy = (cell("data=linear_gauss", *more).dataset(Replicate(1000)) for more in ([], ["violation=missing"]))
    is_gap = np.isnan(gappy.samples.X)
    assert is_gap.mean() == pytest.approx(0.1, abs=0.01)
    assert (gappy.samples.X[~is_gap] == clean.samples.X[~is_gap]).all()
    assert stats.ks_2samp(clean.samples.X[is_gap], clean.samples.X[~is_gap]).pvalue > 0.01
    assert gappy.truth == clean.truth
