"""The simulated sets, and the fetching of published ones."""

import hashlib
import http.server
import io
import threading
import zipfile
from functools import partial

import numpy as np
import pytest
from helpers import CONFIGS, cell, dataset, needs_archives
from scipy import stats

from dagbench.data import published
from dagbench.data.measured import Environment
from dagbench.errors import UsageError
from dagbench.graphs.dag import is_dag
from dagbench.graphs.sortability import sortability
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan

SIMULATED = [name for name in CONFIGS.names("data") if "graph" in CONFIGS.load(f"data={name}")["data"]]


@pytest.mark.parametrize("name", SIMULATED)
def test_every_simulator_is_seeded_and_gives_a_dag(name):
    first, again, other = (dataset(name, seed, "samples=50") for seed in (0, 0, 1))
    assert first.X.shape == (50, 10)
    assert np.isfinite(first.X).all()
    assert is_dag(first.truth)
    assert (first.X == again.X).all()
    assert (first.X != other.X).all()


@pytest.mark.parametrize(
    ("name", "nodes", "fingerprint"),
    [
        ("linear_gauss", 10, 38496.675745),
        ("linear_gumbel", 10, 48065.942071),
        ("nonlinear_gauss", 10, 22420.837559),
        ("nonlinear_gauss", 50, 91372.017479),
        ("nonlinear_gumbel", 10, 24535.468627),
        ("gp", 10, 17662.809125),
        ("post_nonlinear", 10, 33175.852301),
    ],
)
def test_the_generators_are_frozen(name, nodes, fingerprint):
    """Changing one would move every method's score; it takes a new `revision` and a new study."""
    data = dataset(name, 0, f"nodes={nodes}")
    assert np.abs(data.X).sum(0) @ (1 + data.truth.sum(0)) == pytest.approx(fingerprint, rel=1e-9)


@pytest.mark.slow
def test_degree_two_is_one_edge_a_node_and_columns_are_shuffled():
    graphs = np.array([dataset("linear_gauss", seed, "samples=3").truth for seed in range(200)])
    assert graphs.sum((1, 2)).mean() == pytest.approx(10, abs=0.5)
    assert np.triu(graphs).sum() / graphs.sum() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(("name", "noise"), [("linear_gauss", stats.norm), ("linear_gumbel", stats.gumbel_r)])
def test_regression_on_the_parents_recovers_the_weights_and_the_noise(name, noise):
    data = dataset(name, 1, "samples=20000")
    for y, parents in zip(data.X.T, data.truth.T):
        design = np.column_stack([data.X[:, parents], np.ones(20000)])
        weights = np.linalg.lstsq(design, y, rcond=None)[0]
        assert ((np.abs(weights[:-1]) > 0.47) & (np.abs(weights[:-1]) < 2.03)).all()
        assert stats.kstest(y - design @ weights + noise.mean(), noise.cdf).statistic < 0.02


def test_scalings():
    raw, standardized, iscm = (dataset("linear_gauss", 2, scale=scale) for scale in ("raw", "standardized", "iscm"))
    assert sortability(raw.truth, raw.X.var(0)) > 0.7
    assert np.corrcoef(standardized.X.T) == pytest.approx(np.corrcoef(raw.X.T))
    assert np.abs(np.corrcoef(iscm.X.T) - np.corrcoef(raw.X.T)).max() > 0.05
    for data in (standardized, iscm):
        assert data.X.std(0, ddof=1) == pytest.approx(1)
        assert (data.truth == raw.truth).all()


def test_sachs():
    data = dataset("sachs", 0)
    assert data.X.shape == (853, 11)
    assert data.truth.sum() == 17
    assert is_dag(data.truth)
    assert data.X[0, :2].tolist() == [26.4, 13.2]


@needs_archives
def test_published_archives():
    edges = [dataset("syntren", 0, f"instance={k}").truth.sum() for k in range(1, 11)]
    assert edges == [24, 22, 26, 34, 23, 22, 20, 19, 23, 22]
    assert dataset("syntren", 0).X.shape == (500, 20)
    assert dataset("grandag_gp", 0, "nodes=20", "instance=26").X.shape == (1000, 20)
    assert dataset("grandag_gp", 0, "degree=8").truth.sum() > 30


def test_a_published_set_has_its_identity_without_a_download():
    assert "ff866971" in str(cell("data=syntren").settings)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """An archive on a loopback server, and an empty cache."""
    (tmp_path / "site").mkdir()
    with zipfile.ZipFile(path := tmp_path / "site/sets.zip", "w") as archive:
        for name, array in [("data1", np.arange(8.0).reshape(4, 2)), ("DAG1", np.eye(2, k=1))]:
            np.save(file := io.BytesIO(), array)
            archive.writestr(f"folder/{name}.npy", file.getvalue())
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=path.parent)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(published, "ARCHIVE_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("DAGBENCH_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield (server, published.Archive(file="sets.zip", sha256=hashlib.sha256(path.read_bytes()).hexdigest(), sets=1))
        server.shutdown()


def test_an_archive_is_downloaded_once(served, tmp_path):
    _, archive = served
    assert archive.read(1).samples.X[3].tolist() == [6, 7]
    (tmp_path / "site/sets.zip").unlink()
    assert archive.read(1).truth.adjacency.tolist() == [[False, True], [False, False]]


def test_without_leave_to_download_only_the_cache_is_read(served, tmp_path):
    source = published.Syntren(instance=1, archive=served[1])
    with pytest.raises(UsageError, match=r"no intact copy of sets.zip is cached$"):
        source(0, download=False)
    assert not (tmp_path / "cache").exists()
    assert source(0).samples.X.tolist() == source(0, download=False).samples.X.tolist()


def test_a_wrong_checksum_is_refused_and_not_cached(served, tmp_path):
    (tmp_path / "site/sets.zip").write_bytes(b"something else")
    with pytest.raises(UsageError, match="checksum"):
        served[1].read(1)
    assert not list((tmp_path / "cache").iterdir())


def test_with_no_network_the_message_says_which_file_goes_where(served, tmp_path):
    server, archive = served
    server.shutdown()
    server.server_close()
    with pytest.raises(UsageError, match=f"Save http.*sets.zip as {tmp_path}/cache/sets.zip"):
        archive.read(1)


@pytest.mark.slow
def test_a_set_of_several_files_is_one_yaml_and_one_message_lists_all_that_is_missing(served, tmp_path):
    files = {"a.csv": "x,y,z\n1,2,0\n3,5,0", "b.csv": "y,x\n7,6", "dag.csv": "source,target\nx,z\nz,y"}
    pins = {}
    for name, text in files.items():
        (tmp_path / "site" / name).write_text(text)
        pins[name] = f"path: {name}, sha256: '{hashlib.sha256(text.encode()).hexdigest()}'"
    (tmp_path / "data").mkdir()
    (tmp_path / "data/mine.yaml").write_text(
        f"_target_: Measured\norigin: {{address: '{published.ARCHIVE_URL}', folder: mine}}\ncolumns: [x, y]\n"
        f"truth: {{{pins['dag.csv']}}}\ntables: [{{{pins['a.csv']}}}, {{{pins['b.csv']}, targets: [y]}}]"
    )
    source = plan(Configs(tmp_path), ["data=mine"]).cells[0].source(None)
    (tmp_path / "site/a.csv").write_text(files["a.csv"][:-3])
    with pytest.raises(UsageError, match=r"checksum.*\n.*mine/a.csv\n.*b.csv as .*mine/b.csv$"):
        source(0)
    assert [path.name for path in (tmp_path / "cache/mine").iterdir()] == ["dag.csv"]
    (tmp_path / "site/a.csv").write_text(files["a.csv"])
    samples, truth = source(0).samples, source(0).truth
    assert dict(zip(samples.names, samples.X.T.tolist())) == {"x": [1, 3, 6], "y": [2, 5, 7]}
    assert (samples.environment.tolist(), samples.targets) == ([0, 0, 1], [[], [samples.names.index("y")]])
    assert truth.rows()[1:] == [["x", "y"]]


@pytest.mark.parametrize(("targets", "expected"), [([], []), (["b"], [1]), (["c"], None), (["a", "c"], None)])
def test_an_environment_s_targets_are_unknown_if_one_is_left_out(targets, expected):
    assert Environment(path="a.csv", sha256="0" * 64, targets=targets).targets_among(["a", "b"]) == expected
