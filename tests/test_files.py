"""Tables and graphs, as people save them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import graph, random_dag

from dagbench.errors import UsageError
from dagbench.files.graph_input import read_graph
from dagbench.files.table_reader import TableReader
from dagbench.files.writing import write_graph
from dagbench.graphs.graph import Graph

FORMATS = Path(__file__).parents[2] / "shared/formats"
AWKWARD = ["=1+1", "<b>", "a_b%", "größe (µm)", 'say "hi"', "a,b;c", "NA", "007", "'=x", "$x^$", "-1", "a|b\\"]
FRAME = pd.DataFrame(np.random.default_rng(0).normal(0, 30, (12, 3)).round(2), columns=["A", "B b", "Ç"])
CSV = FRAME.to_csv(index=False)


def read(path, **settings):
    reading = TableReader(**settings)
    samples = reading.samples(reading.table(path))
    return samples.X, samples.names


def saved(tmp_path, text, name="file.csv", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


@pytest.mark.parametrize("seed", range(60))
def test_any_mix_of_habits_reads_as_the_clean_table(tmp_path, seed):
    rng = np.random.default_rng(seed)
    names = ["first", *rng.permutation(AWKWARD[:8])[: rng.integers(1, 5)]]
    frame = pd.DataFrame(rng.normal(0, 50, (15, len(names))), columns=names)
    separator, decimal = str(rng.choice([",", ";", "\t", " "])), str(rng.choice([".", ","]))
    lines = frame.to_csv(
        sep=separator, decimal=decimal, index=rng.random() < 0.5 and separator != " ", quoting=int(rng.choice([0, 1]))
    ).splitlines()
    for _ in range(rng.integers(3)):
        lines.insert(rng.integers(len(lines) + 1), str(rng.choice(["", separator * 2])))
    text = "\ufeff" * rng.integers(2) + "Results\n" * rng.integers(2) + str(rng.choice(["\n", "\r\n"])).join(lines)
    X, found = read(saved(tmp_path, text))
    assert found == names
    assert (frame.to_numpy() == X).all()


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
        FRAME.to_csv(index_label=False, sep="\t"),  # R's write.table
        CSV.replace("Ç", "C\u0327").replace("B b", "B\xa0b"),
        "# " + CSV,  # NumPy's savetxt
        CSV.replace("\n", ",\n"),
        CSV.replace(",", " , ").replace("-", "\u2212"),
        "Study of three things,,\n,,\n" + CSV,
    ],
)
def test_other_habits(tmp_path, text):
    X, names = read(saved(tmp_path, text))
    assert (names, X.tolist()) == (list(FRAME), FRAME.to_numpy().tolist())


@pytest.mark.parametrize("text", ["A;B\n1.200,5;3\n2,5;1\n1.100;7", "A;B\n1,200.5;3\n2.5;1\n1,100;7"])
def test_a_number_with_both_marks_settles_which_is_decimal(tmp_path, text):
    assert read(saved(tmp_path, text))[0][:, 0].tolist() == [1200.5, 2.5, 1100]


def test_spreadsheets_arrays_and_bare_numbers(tmp_path):
    FRAME.to_excel(tmp_path / "t.xlsx", startrow=2, startcol=1)
    np.save(tmp_path / "t.npy", FRAME.to_numpy())
    np.savetxt(tmp_path / "t.txt", FRAME.to_numpy())
    for name in ("t.xlsx", "t.npy", "t.txt"):
        assert (read(tmp_path / name)[0] == FRAME.to_numpy()).all()
    np.save(tmp_path / "pickle.npy", np.array([{}]))
    with pytest.raises(UsageError, match="plain array"):
        read(tmp_path / "pickle.npy")


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        (CSV + "1,,3\n", "B b are missing in 1 of 13 rows, first at line 14; give missing=drop", {"missing": "drop"}),
        (CSV + "1,NA,3\n", "missing=drop", {"exclude": "B b"}),
        (
            FRAME.assign(site=["north", *range(11)]).to_csv(index=False),
            "site has text among its numbers, such as 'north' at line 2",
            {"exclude": ["site"]},
        ),
        (FRAME.assign(k=1).to_csv(index=False), "constant: k", {"columns": ["A", "Ç"]}),
        (FRAME.assign(half=FRAME.A / 2).to_csv(index=False), "multiples of each other: A, half", {"exclude": "half"}),
        (FRAME.assign(total=FRAME.A + FRAME.Ç).to_csv(index=False), "collinear: A, Ç, total", {"exclude": "total"}),
        (CSV + "1,inf,3\n", "infinite values: B b", {"exclude": "B b"}),
        ('A,B\n"1,200",3\n"2,500",1\n"1,100",7\n"9,000",2\n', "decimal=comma", {"decimal": "point"}),
        ("2019,2020\n1.5,3\n2.5,1\n0.5,7\n", "header=true", {"header": True}),
        (FRAME.to_csv() + "Total,1,2,3\n", "line 14 is a summary", None),
        ("A,A\n1,2\n", "more than one column is called A", None),
        ("A,B\n1,2\n3,5\n", "2 rows", None),
        ("A,B\n", "0 rows", None),
        ("A\n1\n2\n3\n", "1 columns", None),
        (CSV + "1,2,3,4\n", "line 14", None),
        (CSV + "1,2,3\n" * 300 + "1,2,3,4,5,6\n", "line 314", None),
        ("\n\n", "empty", None),
    ],
)
def test_a_fault_is_named_with_its_remedy(tmp_path, text, message, remedy):
    with pytest.raises(UsageError, match=message):
        read(saved(tmp_path, text))
    if remedy:
        assert read(saved(tmp_path, text), **remedy)[0].size


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_an_encoding_is_never_guessed(tmp_path, encoding):
    path = saved(tmp_path, CSV, encoding=encoding)
    with pytest.raises(UsageError, match="encoding="):
        read(path)
    assert read(path, encoding=encoding)[1] == list(FRAME)


@pytest.mark.parametrize(
    "text",
    [
        "source,target\nA,B\nB,C\n",
        '\ufeff"Cause";"Effect"\r\n"A";"B"\r\n\r\n"B";"C"',
        "to\tfrom\nB\tA\nC\tB\n",
        '"","from","to"\n"1","A","B"\n"2","B","C"\n',
        "source;target;weight\nA;B;0,5\nB;C;-2\nA;C;0\n",
        "A B\nB C\n",
        ",C,B,A\nC,0,0,0\nB,1,0,0\nA,0,1,0\n",
        "node,A,B,C\nB,0,0,1\nC,0,0,0\nA,0,1,0\n",
        "A,B,C\n0,1,0\n0,0,1\n0,0,0\n",
        '"A" "B" "C"\n"A" FALSE TRUE FALSE\n"B" FALSE FALSE TRUE\n"C" FALSE FALSE FALSE\n',
        "Graph Nodes:\nA;B;C\n\nGraph Edges:\n1. A --> B\n2. B --> C dd nl\n\nGraph Attributes:\nScore: 1\n",
    ],
)
def test_forms_of_one_graph(tmp_path, text):
    assert (read_graph(saved(tmp_path, text)).over(list("ABC")).adjacency == graph("AB", "BC")).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A\nB\n", "source,target"),
        ("source,target\nA,\n", "line 2"),
        (",A,B\nA,0,1\nX,0,0\n", "differ in B, X"),
        ("0,-1,0\n1,0,0\n0,0,0\n", "causal-learn"),
        ("Graph Nodes:\nA;B\nGraph Edges:\n1. A o-> C\n", "A o-> C"),
    ],
)
def test_faulty_graphs(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        read_graph(saved(tmp_path, text))


@pytest.mark.parametrize("seed", range(20))
def test_our_csv_reads_back_to_the_same_names_and_holds_no_formula(tmp_path, seed):
    rng = np.random.default_rng(seed)
    adjacency = random_dag(rng, len(AWKWARD), rng.random() / 2)
    write_graph(Graph(AWKWARD, adjacency, adjacency * 0.5 if seed % 2 else None), path := tmp_path / "g.csv")
    assert (read_graph(path).over(AWKWARD).adjacency == adjacency).all()
    assert not pd.read_csv(path, dtype=str, na_filter=False).source.str.match("[=+@-]").any()


def test_names_stay_text_in_pictures(tmp_path):
    named = Graph(AWKWARD, np.eye(len(AWKWARD), k=1, dtype=bool))
    write_graph(named, tmp_path / "g.svg")
    assert "$x^$" in (tmp_path / "g.svg").read_text()


@pytest.mark.parametrize(
    ("truth", "estimate", "expected"),
    [
        ("source,target\nA,B\nB,C", "source,target\nA,B", {"shd": 1}),
        ("source,target\nA,B", "source,target\nA,B\nB,A", {"nnz": 1, "tpr": 0.5, "shd_cpdag": 0}),
        ("source,target\nA,B", "source,target\n", {"f1": 0}),
        ("source,target\nA,B", "source,target\nA,B\nB,C", {"shd": 1}),
        ("source,target\n", "source,target\n", {"f1": 1}),
        (",C,B,A\nC,0,0,0\nB,1,0,0\nA,0,1,0", "A,B,C\n0,1,0\n0,0,1\n0,0,0", {"shd": 0}),
        ("0,1\n0,0", "0 0\n1 0", {"shd": 1, "fdr": 1}),
        ("from,to\nA,B\nB,C\nC,A", "from,to\nA,B", {"shd": 2, "sid": None}),
        ("A,B\n0,1\n0,0", "source,target\nA,Z", "the truth lacks: Z"),
        ("source,target\nRaf,Mek", "source,target\nraf,Mek", "spell them alike"),
        ("source,target\nA,B", "0,1\n0,0", "share no node"),
    ],
)
def test_score(cli, tmp_path, truth, estimate, expected):
    code, output, errors = cli("score", saved(tmp_path, truth, "t.csv"), saved(tmp_path, estimate, "e.csv"))
    if isinstance(expected, str):
        assert code == 2
        assert expected in errors
    else:
        assert json.loads(output).items() >= expected.items()


@pytest.mark.skipif(not FORMATS.is_dir(), reason="needs the published files")
def test_files_as_their_authors_saved_them():
    edges = {
        "cyto_full_target.csv": (11, 18),
        "sachs.2005.ground.truth.graph.txt": (11, 20),
        "adjacency_lt_standard.csv": (38, 57),
    }
    for name, (nodes, count) in edges.items():
        found = read_graph(FORMATS / name)
        assert (len(found.names), found.adjacency.sum()) == (nodes, count)
    assert read(FORMATS / "sachs.2005.continuous.txt")[0].shape == (7466, 11)
    assert read(FORMATS / "democracy1989a.csv")[0].shape == (75, 11)
    assert read(FORMATS / "datasets.xlsx", sheet="quakes")[0].shape == (1000, 5)
    with pytest.raises(UsageError, match="mtcars, chickwts, quakes"):
        read(FORMATS / "datasets.xlsx")
