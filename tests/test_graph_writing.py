"""The graph files that dagbench writes, read back by itself and by other programs."""

import gzip
import subprocess
from importlib import metadata
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from helpers import COMMAND
from pasting import CASES
from test_graph_files import PAG, edges, read

from dagbench.errors import UsageError
from dagbench.files.graph_input import read_graph
from dagbench.files.graph_reading import GraphReading
from dagbench.files.writing import FORMATS, write_graph
from dagbench.graphs.graph import ENDS, Graph

NAMES = ["=1+1", "a b", "Größe", '"q"', "a:b", "x->y", "<b>", "&lt;", "a,b;c", "NA", "007", "'=x", "node", "a\\", "#1"]
NAMES += ["(L)", "土壌", "n0", "two\nlines", "[a|b]", "{}", "source", "-->", "1.", "a//b", "dag"]


@pytest.mark.parametrize("name", ["node", "graph"])
def test_dagittys_keywords_are_not_written_as_names(tmp_path, name):
    with pytest.raises(UsageError, match=f"rename '{name}'"):
        write_graph(Graph([name, "z"], np.eye(2, k=1)), tmp_path / "g.dagitty")


def random_graph(rng, names):
    marks = np.zeros((len(names), len(names)), dtype=int)
    symbols = list(ENDS) if rng.random() < 0.6 else ["-->", "<--", "---"][: rng.integers(1, 4)]
    for i, j in np.argwhere(np.triu(rng.random(marks.shape) < rng.random(), 1)):
        marks[j, i], marks[i, j] = ENDS[rng.choice(symbols)]
    weights = rng.integers(-9, 9, marks.shape) / 4 if rng.random() < 0.5 else None
    return Graph.from_marks(names, marks, weights=weights)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", FORMATS)
def test_what_is_written_reads_back_the_same_or_its_name_is_refused(tmp_path, capsys, suffix):
    path, writable = tmp_path / f"g{suffix}", []
    for name in NAMES:
        try:
            write_graph(Graph([name, "z"], np.eye(2, k=1)), path)
            writable.append(name)
            assert edges(read_graph(path)) == {f"{name} --> z"}
        except UsageError as error:
            assert f"rename {name!r}" in str(error)
    assert {"=1+1", "Größe"} <= set(writable)
    assert suffix not in (".csv", ".graphml", ".gml") or writable == NAMES
    for rng in map(np.random.default_rng, range(25)):
        graph = random_graph(rng, [str(name) for name in rng.permutation(writable)[: rng.integers(2, 7)]])
        write_graph(graph, path)
        found = read_graph(path)
        assert suffix == ".csv" or found.names == graph.names
        assert (found.over(graph.names).marks == graph.marks).all()
        if suffix in (".csv", ".graphml", ".gml") and graph.adjacency.any():
            assert found.rows() == graph.rows()
        if library := {".dot": nx.nx_pydot.read_dot, ".graphml": nx.read_graphml, ".gml": nx.read_gml}.get(suffix):
            assert {(a.strip('"'), b.strip('"')) for a, b in library(path).edges()} == {
                (a.strip('"'), b.strip('"')) for a, b, *_ in graph.rows()[1:]
            }
    assert capsys.readouterr().err == ""


@pytest.mark.slow
def test_causal_learn_reads_our_tetrad_text_and_we_read_its_text_and_dot(tmp_path):
    from causallearn.utils.GraphUtils import GraphUtils
    from causallearn.utils.TXT2GeneralGraph import txt2generalgraph

    write_graph(read_graph(CASES / "fci_marks.csv", GraphReading(coding="causal-learn")), tmp_path / "g.txt")
    theirs = txt2generalgraph(str(tmp_path / "g.txt"))
    assert (theirs.graph == np.loadtxt(CASES / "fci_marks.csv", delimiter=",", skiprows=1)).all()
    assert edges(read(tmp_path, str(theirs), "theirs.txt")) == PAG
    assert edges(read(tmp_path, GraphUtils.to_pydot(theirs).to_string(), "theirs.dot")) == PAG


@pytest.mark.filterwarnings("ignore")
@pytest.mark.slow
def test_bif_and_dagitty_agree_with_pgmpy(tmp_path):
    reader = pytest.importorskip("pgmpy.readwrite").BIFReader
    from pgmpy.base import DAG

    for name in ("asia", "child"):
        path = Path(metadata.distribution("pgmpy").locate_file(f"pgmpy/utils/example_models/{name}.bif.gz"))
        expected = reader(string=gzip.decompress(path.read_bytes()).decode()).variable_edges
        graph = read_graph(path)
        assert edges(graph) == {f"{a} --> {b}" for a, b in expected}
        write_graph(graph, tmp_path / "g.dagitty")
        assert set(DAG.from_dagitty(filename=tmp_path / "g.dagitty").edges) == set(map(tuple, expected))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.slow
def test_a_full_disk_gets_one_line():
    with Path("/dev/full").open("w") as full:
        command = [*COMMAND, "score", "truth.csv", "truth.csv"]
        done = subprocess.run(command, cwd=CASES, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr) == (2, "dagbench: input or output failed: No space left on device\n")
