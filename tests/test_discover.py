"""`discover` against `run`, and what it shows of open directions, of the rows set aside and of the columns."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from chain import CHAIN, NOISE, POOLED, pairs, printed, read

import dagbench
from dagbench.files.graph_input import read_graph
from dagbench.fitting.method import Estimate
from dagbench.methods.cam import CAM
from dagbench.records.store import Store

UNSURE = """
import numpy as np
from dagbench.fitting.method import Estimate

def fit(X, allowed):
    near = np.abs(np.linalg.inv(np.corrcoef(X.T))) > 0.5
    dag = near & allowed & (np.tri(len(near), dtype=bool) | ~allowed.T)
    return Estimate(dag, dag / 2, undecided=near, remarks=[f"saw {len(X)} rows"])
"""


@pytest.mark.slow
def test_an_undecided_edge_is_undirected_in_every_output_and_in_a_record(cli, discover):
    Path("method").mkdir()
    Path("method/unsure.yaml").write_text("file: unsure.py\nfunction: fit\noutput: dag")
    Path("unsure.py").write_text(UNSURE)
    outputs = [f"g.{suffix}" for suffix in ("csv", "dot", "graphml", "gml", "dagitty", "txt")]
    unsure = ["-cd", ".", "method=unsure", "cores=1"]
    _, output, errors = discover(*unsure, "forbid=[[b,a]]", "bootstrap=2", f"out=[{','.join(outputs)},g.svg]")
    assert sorted(output.splitlines()[1:]) == ["a,b,0.5,1.0,0.0", "b,c,0.5,1.0,1.0", "c,b,0.5,1.0,1.0"]
    assert re.findall(r"saw \d+", errors) == ["saw 300"]
    for name in outputs:
        assert pairs(read_graph(name).over(list("abcd")).adjacency) == {"ab", "bc", "cb"}
    assert "direction not decided" in Path("g.svg").read_text()
    assert cli("run", *unsure, "data=file", "data.path=chain.csv", "data.truth=g.csv", "seed=0")[0] == 0
    [record] = Store("results/runs").records(edges=True)
    assert (record.kind, record.edges) == ("cpdag", [[0, 1], [1, 0], [1, 2], [2, 1]])


def test_rows_that_are_set_aside_are_named_as_the_file_has_them(discover, monkeypatch, capsys):
    def fit(self, samples, seed):
        return Estimate(samples.required, notes={"set_aside": np.flatnonzero(samples.X.min(1) < -4.5).tolist()})

    monkeypatch.setattr(CAM, "fit", fit)
    frame = pd.concat([POOLED[:3], POOLED], ignore_index=True)
    frame.loc[4, "b"], frame.loc[[30, 31, 240], "d"] = np.nan, [-30.1, -30.2, -30.3]  # 31 is not observational
    settings = {"missing": "drop", "repeats": "drop", "environment": "arm", "targets": {"ctrl": []}}
    Path("t.csv").write_text("A title\n\n" + frame.to_csv(index=False))
    dagbench.discover("t.csv", "cam", skip=[10], **settings)
    assert "set aside are at line 34, 244\n" in capsys.readouterr().err
    assert all("-30." in Path("t.csv").read_text().splitlines()[line - 1] for line in (34, 244))
    dagbench.discover(frame.set_axis(frame.index + 1000), "cam", skip=[10], **settings)
    assert "at position 30, 240 (counted from 0)" in capsys.readouterr().err


def test_the_kind_of_each_column_is_told(discover):
    CHAIN.assign(stars=(NOISE[:, 0] > 0) + (NOISE[:, 1] > 0) * 1, ill=NOISE[:, 2] > 0).to_csv("t.csv", index=False)
    assert "(categorical: ill; continuous: a, b, c, d; discrete: stars)" in discover("method=pc", file="t.csv")[2]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "full_dag"), [("spline_order", "true"), ("spline_order", "false"), ("pc", None), ("random", None)]
)
def test_discover_gives_the_graph_that_run_scores(cli, discover, method, full_dag):
    Path("truth.csv").write_text("source,target\na,b\nb,c")
    same = [f"method={method}", "scale=standardized", "seed=3", *([f"method.full_dag={full_dag}"] if full_dag else [])]
    assert cli("run", "data=file", "data.path=chain.csv", "data.truth=truth.csv", "cores=1", *same)[0] == 0
    [record] = Store("results/runs").records(edges=True)
    assert printed(discover(*same)) == {"abcd"[i] + "abcd"[j] for i, j in record.edges} != set()


def test_undecided_edges_are_undirected_unless_a_full_dag_is_asked_for(discover):
    assert printed(discover()) == {"ab", "ba", "bc", "cb"}
    assert dagbench.discover(CHAIN, full_dag=True).kind == "dag"


def test_the_order_that_a_method_sees_depends_on_the_seed_and_not_on_places_units_or_names():
    def shown(frame, seed):
        samples = read(frame)
        return "".join(samples.names[j] for j in samples.column_order(seed)).lower()

    for frame in (CHAIN, CHAIN.rank()):  # ranks all have the same skew
        changed = frame.assign(b=frame.b * 1e200).iloc[:, ::-1].rename(columns={"c": "C", "d": "D"})
        assert [shown(frame, seed) for seed in range(8)] == [shown(changed, seed) for seed in range(8)]
        assert len({shown(frame, seed) for seed in range(8)}) > 4


@pytest.mark.parametrize("seed", range(1000, 1005))
def test_columns_with_the_same_moments_are_ordered_by_content(seed):
    rng = np.random.default_rng(seed)
    splits = np.column_stack([rng.permutation(40) % 2 for _ in range(12)])  # at the median, so many sums tie
    rows, columns = rng.permutation(40), rng.permutation(12)
    order, moved_order = (read(X).column_order(0) for X in (splits, 3 * splits[rows][:, columns]))
    assert np.array_equal(order, columns[moved_order])


@pytest.mark.slow
def test_rows_that_the_user_vouches_for_are_not_set_aside(capsys):
    dagbench.discover(pd.concat([CHAIN, CHAIN[:100]]), accept=["repeats"])
    dagbench.discover(pd.concat([CHAIN, CHAIN[:1].assign(d=999)]), accept=["extremes"])
    assert "aside" not in capsys.readouterr().err
    dagbench.discover(pd.concat([CHAIN, CHAIN[:5], CHAIN[:1].assign(d=876)]))
    assert re.search("5 rows as a copy.*1 row as outlying", capsys.readouterr().err, re.DOTALL)
