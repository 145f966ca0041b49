"""What `discover` shows of open directions, of the rows set aside and of the columns."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from chain import CHAIN, NOISE, POOLED, pairs

import dagbench
from dagbench.files.graphs import read_graph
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


def test_an_undecided_edge_is_undirected_in_every_output_but_is_scored_as_directed(cli, discover):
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
    later_first = [sorted(pair, key=record.column_order.index, reverse=True) for pair in [(0, 1), (1, 2)]]
    assert (record.kind, record.edges) == ("dag", sorted(later_first))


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
