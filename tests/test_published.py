"""The measured sets and the Bayesian networks, beside what other readers make of the same files."""

import gzip
import json
import os
from importlib import metadata
from pathlib import Path

import networkx
import numpy as np
import pandas as pd
import pytest
from helpers import CONFIGS, cell, dataset, needs_archives
from scipy import stats

from dagbench.data.origins import Origin
from dagbench.data.published import graph_from
from dagbench.errors import UsageError
from dagbench.graphs.dag import is_dag
from dagbench.packages import installed
from dagbench.specs.cell import Replicate

needs_networks = pytest.mark.skipif(installed("pgmpy") != "1.1.2", reason="needs pgmpy 1.1.2")
CACHE = Path(os.environ.get("DAGBENCH_DATA", ""))


def samples_of(*overrides):
    return cell(*overrides).dataset(Replicate(1000)).samples


def edges_of(data):
    return {(data.names[i], data.names[j]) for i, j in np.argwhere(data.truth)}


def shipped(file):
    return Path(metadata.distribution("pgmpy").locate_file(f"pgmpy/utils/example_models/{file}"))


@needs_archives
@pytest.mark.slow
def test_chamber():
    data = dataset("chamber", 0)
    assert (data.X.shape, data.truth.sum()) == ((10_000, 20), 39)
    assert np.allclose(data.X, pd.read_csv(CACHE / "chamber/uniform_reference.csv")[data.names])
    assert {("red", "ir_1"), ("pol_1", "angle_1"), ("l_32", "vis_3")} < edges_of(data)


@needs_archives
@pytest.mark.slow
def test_each_experiment_of_the_chamber_moves_its_target():
    samples, reference = samples_of("data=chamber_interventional"), dataset("chamber", 0).X
    assert (reference == samples.observational().X).all()
    assert sorted(samples.targets) == [[], *([j] for j in range(20))]
    for k, [j] in enumerate(samples.targets[1:], 1):
        assert stats.ks_2samp(samples.X[samples.environment == k, j], reference[:, j]).statistic > 0.3


@needs_archives
@pytest.mark.slow
def test_an_experiment_on_a_left_out_column_is_still_an_intervention():
    samples = samples_of("data=chamber_interventional", "data.columns=[ir_1,ir_2,vis_1,current]")
    assert len(samples.observational().X) == 10_000
    assert (samples.targets.count([]), samples.targets.count(None)) == (1, 16)


def test_sachs_interventional():
    samples, observed = samples_of("data=sachs_interventional"), dataset("sachs", 0)
    assert samples.X.shape == (5846, 11)
    assert [samples.names[j] for own in samples.targets for j in own] == ["Akt", "PKC", "PIP2", "Mek", "PIP3"]
    assert np.allclose(np.exp(samples.X[samples.environment == 0]), observed.X)
    assert len(samples.observational().X) == 853 + 902


@needs_archives
@pytest.mark.slow
def test_causal_assembly_and_its_stations():
    line = dataset("causal_assembly", 0)
    graph = networkx.adjacency_graph(json.loads((CACHE / "causal_assembly/ground_truth.json").read_text()))
    assert (line.X.shape, line.truth.sum(), edges_of(line)) == ((500, 98), 485, set(graph.edges))
    assert 0.35 < np.triu(line.truth).sum() / 485 < 0.65
    stations = [dataset("causal_assembly", 0, f"station={k}") for k in range(1, 6)]
    assert [len(station.names) for station in stations] == [6, 34, 16, 26, 16]
    for station in stations:
        assert edges_of(station) == set(graph.subgraph(station.names).edges)


def test_a_path_through_left_out_columns_is_an_edge():
    edges = [("b", "c"), ("A", "b"), ("c", "D"), ("h", "A"), ("h", "E")]
    assert graph_from(edges, ["A", "D", "E"]).rows()[1:] == [["A", "D"]]


@needs_networks
@pytest.mark.slow
def test_ecoli70_has_the_mean_and_covariance_that_its_parameters_imply():
    data, source = dataset("bnlearn", 1000, "samples=50000"), json.loads(shipped("ecoli70.json").read_text())
    assert (len(data.names), data.truth.sum(), edges_of(data)) == (46, 70, set(map(tuple, source["arcs"])))
    nodes = [source["cpds"][name] for name in data.names]
    weights = [[node["coefficients"].get(name, [0])[0] for node in nodes] for name in ["(Intercept)", *data.names]]
    total = np.linalg.inv(np.eye(46) - weights[1:])
    covariance = total.T @ np.diag([node["variance"][0] for node in nodes]) @ total
    deviation = np.sqrt(covariance.diagonal())
    assert np.abs((np.cov(data.X.T) - covariance) / np.outer(deviation, deviation)).max() < 0.025
    assert np.abs((data.X.mean(0) - weights[0] @ total) / deviation).max() < 0.02


@needs_networks
@pytest.mark.slow
def test_a_discrete_network_has_the_frequencies_of_pgmpy_s_tables():
    from pgmpy.readwrite import BIFReader

    model = BIFReader(string=gzip.decompress(shipped("child.bif.gz").read_bytes()).decode()).get_model()
    data = dataset("bnlearn", 1000, "network=child", "samples=50000")
    assert edges_of(data) == set(model.edges)
    for table in model.get_cpds():
        counts = np.zeros(table.cardinality)
        np.add.at(counts, tuple(data.X[:, data.names.index(name)].astype(int) for name in table.variables), 1)
        assert stats.binom.cdf(counts, counts.sum(0), table.values).min() > 1e-5
        assert stats.binom.sf(counts - 1, counts.sum(0), table.values).min() > 1e-5


@needs_networks
@pytest.mark.slow
def test_every_network_is_read_whole():
    config = CONFIGS.load("data=bnlearn")["data"]
    for name in config["discrete"]:
        nodes = cell("data=bnlearn", f"data.network={name}").source(None).read()
        assert len(nodes) == gzip.decompress(shipped(f"{name}.bif.gz").read_bytes()).count(b"variable ")
        assert all(np.allclose(node.table.sum(-1), 1, atol=1e-3) for node in nodes.values())
    for name in config["gaussian"]:
        assert is_dag(dataset("bnlearn", 0, f"network={name}", "samples=3").truth)


@needs_networks
def test_a_network_s_samples_follow_the_seed_and_grow_by_rows():
    small, large, other = (dataset("bnlearn", seed, f"samples={n}").X for seed, n in [(0, 5), (0, 9), (1, 5)])
    assert np.allclose(small, large[:5])
    assert (small != other).all()
    assert set(samples_of("data=bnlearn", "data.network=asia", "scale=standardized").X.flat) == {0, 1}


def test_a_missing_package_is_named_and_the_cache_can_stand_in_for_it(tmp_path, monkeypatch):
    monkeypatch.setenv("DAGBENCH_DATA", str(tmp_path))
    origin = Origin(package="absent-package==1", address="data/")
    empty = {"a.csv": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}
    with pytest.raises(UsageError, match=f"pip install absent-package==1, or save .*data/a.csv as {tmp_path}/a.csv"):
        origin.fetch(empty)
    with pytest.raises(UsageError, match="one name"):
        origin.fetch(empty | {"other/a.csv": ""})
    (tmp_path / "a.csv").touch()
    assert origin.fetch(empty) == [tmp_path / "a.csv"]
