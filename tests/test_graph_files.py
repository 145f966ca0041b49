"""Reading graphs as other programs write them."""

import contextlib
import gzip
import json
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pasting
import polars as pl
import pyarrow as pa
import pytest
from helpers import random_dag
from pasting import CASES, offers, refusal

import dagbench
from dagbench.errors import UsageError
from dagbench.files.graph_input import read_graph
from dagbench.files.graph_reading import GraphReading
from dagbench.graphs.graph import Graph

files = pasting.files
GRAPHS = Path(__file__).parent / "fixtures/graphs"
CHAIN = {"rain --> soil", "soil --> crop"}
PAG = {"a o-> c", "b o-> c", "c --> d"}


def edges(graph):
    """Each edge as text, with a single arrowhead on the right."""
    pairs = np.argwhere(graph.adjacency)
    named = [(graph.names[i], graph.symbol(i, j), graph.names[j], graph.adjacency[j, i]) for i, j in pairs]
    return {f"{a} {symbol} {b}" for a, symbol, b, both in named if not both or a < b}


def read(tmp_path, text, name="g.csv", **settings):
    (tmp_path / name).write_text(text)
    return read_graph(tmp_path / name, GraphReading(**settings))


def shd(result):
    assert result[0] == 0, result[2]
    return json.loads(result[1])["shd"]


@pytest.mark.parametrize(
    "name",
    [
        "dream_gold.tsv",
        "gene_header.csv",
        "net.edgelist",
        "arrows.txt",
        "net.dot",
        "own.dot",
        "dagitty.txt",
        "modelstring.txt",
        "net.bif",
        "net.graphml",
        "edge_kind.csv",
        "flagged_pairs.csv",
        "strength.csv",
        "tetrad_latent.txt",
    ],
)
def test_a_clean_file_of_the_chain_is_read_without_a_word(files, name):
    Path(f"{name}.gz").write_bytes(gzip.compress(Path(name).read_bytes()))
    for pair in (("truth.csv", name), (name, "truth.csv"), ("truth.csv", f"{name}.gz")):
        assert shd(result := files("score", *pair)) == 0
        assert result[2] == ""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("g.csv", f"{header}\nrain,soil\nsoil,crop") for header in ("TF,Target gene", "var_1,var_2", "0,1")),
        ("g.csv", "Target,Regulator\nsoil,rain\ncrop,soil"),
        ("g.csv", "id,Gene1,Type,Gene2\n1,rain,activation,soil\n2,soil,inhibition,crop"),
        ("g.csv", "Ursache,Wirkung,weight\nrain,soil,0.5\nsoil,crop,2\nrain,crop,0"),
        ("g.csv", "rain,soil,+\nsoil,crop,-"),
        ("g.csv", "soil,<-,rain\nsoil,->,crop"),
        ("g.csv", "from,to,present\nrain,soil,yes\nsoil,crop,yes\ncrop,rain,no"),
        ("g.tsv", "rain\tsoil\tTRUE\nsoil\tcrop\tTRUE\ncrop\train\tFALSE"),
        ("g.csv", "rain,0,1,0\nsoil,0,0,1\ncrop,0,0,0"),
        ("g.txt", "# a chain\nrain->soil->crop;"),
        ("g.txt", "crop <- soil\n\nrain \u2192 soil"),
        ("g.txt", '[1] "[rain][soil|rain][crop|soil]"\n'),
        ("g.txt", 'dag {bb="0,0,1,1" rain [exposure,pos="1,2"] U [latent] rain -> U -> soil; crop <- {soil}}'),
        ("g.txt", 'dag {graph [bb="0,0,1,1"] rain [label=u] rain -> soil -> crop}'),
        ("g.csv", "source,target\nrain,soil\nsource,target\nsoil,crop"),
        ("g.csv", "id_1,id_2,name_1,name_2\n0,1,rain,soil\n1,2,soil,crop"),
        ("g.csv", "lval,op,rval,Estimate,p-value\nsoil,~,rain,0.8,0\ncrop,~,soil,0.6,0.2\ncrop,~~,crop,1,0"),
        ("g.gml", 'graph [directed 1 node [id 0 label "rain"] node [id 1 label "soil"] node [id 2 label "crop"]\n'
         'edge [source 1 target 0 graphics [sourceArrow "standard"]]\n'
         'edge [source 2 target 1 graphics [arrow "first"]]]'),
        ("g.txt", '<graphml><graph edgedefault="directed"><edge source="rain" target="soil"/>'
         '<edge source="soil" target="crop"/></graph></graphml>'),
        ("g.txt", "digraph G {rain -> soil -> crop}"),
        ("g.gv", '/* x */ digraph {node [shape=box]; subgraph s {"rain":e -> {soil}} crop -> soil [dir=back]}'),
        ("g.dot", "digraph {edge [dir=back] soil -> rain edge [dir=forward] soil -> crop rain -> crop [style=invis]}"),
        ("g.gml", 'graph [directed 1 node [id 0 label "rain"] node [id 1 label "soil"] node [id 2 label "crop"]\n'
         "edge [source 0 target 1] edge [source 1 target 2]]"),
        ("g.bif", 'network "x" {} variable "rain" {} // c\nvariable soil {property a = {;} variable crop {}\n'
         'probability ("soil" "rain") {} probability (rain) {} probability(crop|soil){}'),
    ],
)  # fmt: skip
def test_other_ways_to_write_the_chain(tmp_path, capsys, name, text):
    assert edges(read(tmp_path, text, name)) == CHAIN
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ((CASES / "marks.csv").read_text(), {"a --> b", "b --- c"}),
        ("from,to,directed\na,b,TRUE\nb,c,FALSE", {"a --> b", "b --- c"}),
        ("from,to,type\na,b,directed\nb,c,bidirected", {"a --> b", "b <-> c"}),
        ("source,target\n1E+00,2.0\n1.0E+01,1.0", {"1 --> 2", "10 --> 1"}),
        ("source,target\n0,1\n1,0", {"0 --- 1"}),
        ("source,target,weight\n0,1,0.5\n1,2,1\n0,3,2", {"0 --> 1", "1 --> 2", "0 --> 3"}),
        ("1 2 1\n2 3 1\n1 3 0", {"1 --> 2", "2 --> 3"}),
        ('"","from","to"\n"1","1","2"\n"2","2","3"', {"1 --> 2", "2 --> 3"}),
        *((f"{header}\nrain,soil\nsoil,crop", CHAIN) for header in ("x,y", "Start,End", "input,output", "V1,V2")),
        ("2 3\n0 5\n4 0", {"2 --> 3", "0 --> 5", "4 --> 0"}),
        ("G1,G2\nG3,G4", {"G1 --> G2", "G3 --> G4"}),
        ("gene1,gene2\ngene3,gene4", {"gene1 --> gene2", "gene3 --> gene4"}),
        ((CASES / "parent_child.csv").read_text(), {"parent --> child", "child --> income"}),
        ("Graph Nodes:\na b;a;c\nGraph Edges:\n1. c o-> a b dd nl\n2. a o-o c", {"c o-> a b", "a o-o c"}),
        ("Graph Nodes:\na,b,(L)\nGraph Edges:\n1. a --> L\n2. L --> b\n3. b --> a", {"a <=> b"}),
        ("pag { a @-> c <-@ b; c -> d }", PAG),
        ("graph { a -- b }", {"a --- b"}),
        ("lhs,op,rhs\nf,=~,a\nf,=~,b\nf,~,x\na,~1,\na,|,t1\nk,:=,p*q", {"a <-> b", "x --> a", "x --> b"}),
        ("lhs,op,rhs,est\nc,<~,a,1\nc,~~,c,1\na,~~,b,0\nc,~,b,0.3", {"a --> c", "b --> c"}),
    ],
)
def test_marks_and_shapes(tmp_path, text, expected):
    assert edges(read(tmp_path, text)) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.csv", "Source,source,target\na,b,c", "Source, source have the same name"),
        ("g.csv", "from,to,kind\na,b,-->\nb,c,~~>", "'~~>' on line 3"),
        ("g.csv", "from,to,edge\na,b,1\na,b,0", "contradicts itself"),
        ("g.csv", "from,to,kind\na,b,o->\na,b,-->", "contradicts itself"),
        ("g.txt", "a binds b\nb binds c", "no header"),
        *(("g.txt", text, "neither") for text in ("y ~ x\nz ~ y", "a: b\nb: c", "[('a','b')]", "a -> b, c")),
        ("g.dot", "digraph" + "{" * 30 + "}" * 30, "nested"),
        ("g.txt", "a -> b\nb => c", "'b => c' is not"),
        ("g.csv", ",a,b\na,0,\nb,1,0", "line 2 has ''"),
        ("g.csv", (CASES / "correlations.csv").read_text(), "correlation"),
        ("g.tsv", "a\tb\t\nb\tc\t1\na\tc\t0", "could be a header or an edge"),
        ("g.csv", ",a,b,c\na,0,1,0\nb,0,0,1\nc,0,0,0\nTotal,0,1,1", "no square matrix"),
        ("g.txt", "[a][b|c]", "does not declare c"),
        ("g.csv", "lhs,op,rhs\ny,~,x\nz,~?,y", "'~\\?' on line 3 is none of lavaan's"),
        ("g.txt", '<?xml version="1.0"?><gexf/>', "neither GraphML nor XMLBIF"),
        ("g.bifxml", "<BIF><DEFINITION><FOR>a</FOR><GIVEN>b</GIVEN></DEFINITION></BIF>", "does not declare"),
        ("g.txt", "dag { a -> b", "ends before"),
        ("g.dot", "digraph { a -> }", "as DOT"),
        ("g.json", "[1]", "none of networkx's"),
        ("g.bif", (CASES / "net.bif").read_text().rpartition("probability")[0], "parents of crop"),
        ("g.graphml", '<!DOCTYPE g [<!ENTITY e "x">]><graphml>&e;</graphml>', "XML entities"),
        ("g.rds", "x", "an R object"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, name, text, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, text, name)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, CHAIN) for name in ("yed_back.graphml", "selected.graphml", "two_row_header.csv", "net.bifxml")),
        *((name, {*CHAIN, "crop <-> rain"}) for name in ("lavaan.csv", "latent.dagitty", "short_latent.dagitty")),
        ("hidden_truth.txt", {"a --> b", "b <-> c", "d --> c"}),
        ("numbered_ends.tsv", {*CHAIN, "sun --> rain"}),
        ("tetrad_null.txt", {"A --> B"}),
        ("tetrad_selection.txt", {"A --> B"}),
    ],
)
def test_files_of_viewers_and_other_programs(name, expected):
    assert edges(read_graph(GRAPHS / name)) == expected


@pytest.mark.parametrize(
    ("source", "target", "symbol"),
    [("none", "none", "---"), ("delta", "standard", "<->"), ("transparent_circle", "delta", "o->")],
)
def test_the_arrowheads_that_yed_draws_are_marks(tmp_path, source, target, symbol):
    text = (GRAPHS / "yed_back.graphml").read_text()
    text = text.replace('source="none" target="standard"', f'source="{source}" target="{target}"')
    assert edges(read(tmp_path, text, "g.graphml")) == {f"rain {symbol} soil", "soil --> crop"}


@pytest.mark.parametrize("attribute", ["selected", "hidden", "curved", "bend", "EDGE_TRANSPARENCY"])
def test_a_viewers_attribute_removes_no_edge(tmp_path, attribute):
    network = nx.DiGraph([("rain", "soil", {attribute: 0}), ("soil", "crop", {attribute: 1})])
    nx.write_graphml(network, tmp_path / "g.graphml")
    assert edges(read_graph(tmp_path / "g.graphml")) == CHAIN
    assert edges(read(tmp_path, f"source,target,{attribute}\nrain,soil,false\nsoil,crop,false")) == CHAIN


@pytest.mark.parametrize(
    "model",
    [
        *(f"dag {{U [{word}] rain <- U -> crop rain -> soil -> crop}}" for word in ("latent", "l", "unobserved", "u")),
        'dag {U [pos="1,2",u] V [u] rain <- V <- U -> crop rain -> soil -> crop}',
        "dag {U [u] rain <-> U -> crop rain -> soil -> crop}",
        "dag {rain -> soil -> crop <-> rain}",
        *(f"digraph {{U [{flag}] U -> {{rain crop}} rain -> soil -> crop}}" for flag in ("latent", "observed=False")),
        "Graph Nodes:\nrain;soil;crop;(U)\nGraph Edges:\nU --> rain\nU --> crop\nrain --> soil\nsoil --> crop",
    ],
)
def test_a_hidden_common_cause_scores_the_same_however_it_is_written(tmp_path, model):
    (path := tmp_path / "model.txt").write_text(model)
    chain = GRAPHS / "truth.csv"
    assert dagbench.score(path, chain) == dagbench.score(chain, chain)
    assert dagbench.score(path, GRAPHS / "bidirected.dagitty") == dagbench.score(chain, chain) | {"nnz": 3}
    assert dagbench.score(chain, path)["shd"] == 1


def test_a_right_bidirected_edge_is_no_error():
    scores = dagbench.score(GRAPHS / "hidden_truth.txt", GRAPHS / "hidden_pag.txt")
    assert (scores["fdr"], scores["tpr"], scores["shd"], scores["nnz"]) == (0, 1, 0, 3)
    directed = pd.DataFrame({"source": list("abd"), "target": list("bcc")})
    assert dagbench.score(GRAPHS / "hidden_truth.txt", directed)["fdr"] == pytest.approx(1 / 3)
    assert dagbench.score(GRAPHS / "hidden_pag.txt", directed.iloc[[0, 2]].astype(str))["shd"] == 1  # a PAG keeps it


def test_a_latent_node_that_the_truth_has_is_kept():
    truth = pd.DataFrame({"source": ["U", "U", "rain", "soil"], "target": ["rain", "crop", "soil", "crop"]})
    assert dagbench.score(truth, GRAPHS / "latent.dagitty")["shd"] == 0


@pytest.mark.parametrize("name", ["p_value", "pval", "q", "adj.P.Val", "padj", "FDR", "Pr(>|t|)", "rank", "distance"])
def test_advice_keeps_the_small_values_where_small_is_strong(files, name):
    strong, weak = "rain,soil,0\nsoil,crop,0.002", "soil,rain,0.8\ncrop,soil,0.6"
    Path("g.csv").write_text(f"source,target,{name}\n{strong}\n{weak}")
    settings = offers(refusal(files("score", "truth.csv", "g.csv")))[0]
    scores = json.loads(files("score", "truth.csv", "g.csv", *settings)[1])
    assert (scores["f1"], scores["auprc"]) == (1, 1)


def test_p_values_are_never_taken_for_strengths(files):
    for settings in ([], ["weight=p_value"], ["weight=p_value", "threshold=0.65"]):
        advised = offers(refusal(files("score", "truth.csv", GRAPHS / "pvalues.csv", *settings)))[0]
        assert shd(files("score", "truth.csv", GRAPHS / "pvalues.csv", *advised)) == 0
    Path("posterior.csv").write_text("source,target,p\nrain,soil,0.9\nsoil,crop,0.8\nsoil,rain,0.1\ncrop,soil,0.2")
    advised = offers(refusal(files("score", "truth.csv", "posterior.csv")))[1]  # a bare p may be a probability
    assert shd(files("score", "truth.csv", "posterior.csv", *advised)) == 0
    Path("significant.csv").write_text("source,target,p_value\nrain,soil,0\nsoil,crop,0.01")
    assert shd(files("score", "truth.csv", "significant.csv")) == 0


def test_a_first_line_that_could_be_a_header_or_an_edge_is_asked_about(files):
    Path("german.csv").write_text("Ursache,Wirkung\nrain,soil\nsoil,crop")
    for name in ("german.csv", "headerless_disjoint.csv"):
        choices = offers(refusal(files("score", "truth.csv", name)))
        assert choices == [["header=true"], ["header=false"]]
        assert [shd(files("score", "truth.csv", name, *choice)) for choice in choices] == [0, 1]
    assert shd(result := files("score", "net.dot", "german.csv")) == 0  # that truth lists all its nodes
    assert "taken as the header" in result[2]


def test_a_variable_without_a_table_is_named(files):
    assert "no probability table for spare" in refusal(files("score", "truth.csv", GRAPHS / "no_table.bif"))


@pytest.mark.parametrize("frame_of", [pd.DataFrame, pl.DataFrame, pa.table, dict])
def test_frames_of_any_library_are_matched_by_name(frame_of):
    matrix = {"crop": [0, 1, 0], "soil": [0, 0, 1], "rain": [0, 0, 0]}
    labelled = {"node": ["rain", "soil", "crop"], "crop": [0, 1, 0], "rain": [0, 0, 0], "soil": [1, 0, 0]}
    edge_list = {"target": ["soil", "crop", "crop"], "source": ["rain", "soil", "rain"], "weight": [1.5, -2.0, 0.0]}
    for columns in (matrix, labelled, edge_list):
        assert edges(read_graph(frame_of(columns))) == CHAIN
        assert dagbench.score(GRAPHS / "truth.csv", frame_of(columns))["shd"] == 0


def test_a_dict_of_children_is_not_taken_for_columns():
    with pytest.raises(UsageError, match="soil as a column and as a node"):
        read_graph({"rain": ["soil"], "soil": ["crop"]})


def test_end_marks_are_not_taken_for_weights(files):
    message = refusal(files("score", "collider.csv", "fci_marks.csv"))
    assert offers(message)[0] == ["coding=causal-learn"]
    assert shd(files("score", "collider.csv", "fci_marks.csv", *offers(message)[0])) == 0
    assert edges(read_graph("fci_marks.csv", GraphReading(coding="causal-learn"))) == PAG
    Path("amat.csv").write_text("a,b,c,d\n0,0,2,0\n0,0,2,0\n1,1,0,2\n0,0,3,0")
    assert offers(refusal(files("score", "amat.csv", "collider.csv")))[0] == ["truth_coding=pcalg"]
    assert edges(read_graph("amat.csv", GraphReading(coding="pcalg"))) == PAG


def test_a_transposed_matrix_gets_a_hint(files):
    result = files("score", "collider.csv", "pcalg_cpdag.csv")
    assert shd(result) == 3
    for settings in (*offers(result[2]), ["coding=pcalg"]):
        assert shd(files("score", "collider.csv", "pcalg_cpdag.csv", *settings)) == 0


@pytest.mark.parametrize(
    "text",
    [
        "from,to,score\nrain,soil,0.9\nsoil,crop,0.4\nrain,crop,0",
        "from,to,kept,stable\nrain,soil,1,1\nsoil,crop,1,0\nrain,crop,0,0",
        "from,to,score\nrain,soil,0.9\nsoil,crop,0.8\nsoil,rain,0.1\ncrop,soil,0.2",
        "from,to,strength,direction\nrain,soil,.9,.8\nsoil,rain,.9,.2\nsoil,crop,.7,1\nrain,crop,.1,1",
        "Graph Nodes:\nrain;soil;crop;blé\nGraph Edges:\n1. rain --> soil\n2. soil --> crop",
    ],
)
def test_advice_works_for_either_file_and_in_python(files, text):
    Path("g.csv").write_text(text, "cp1252")
    for pair in (("truth.csv", "g.csv"), ("g.csv", "truth.csv")):
        assert shd(files("score", *pair, *offers(refusal(files("score", *pair)))[0])) == 0
    with pytest.raises(UsageError, match=r"truth_\w+=('\w+'|0.5)"):
        dagbench.score("g.csv", "truth.csv")


def test_what_is_left_out_or_in_doubt_is_named(files):
    Path("notes.csv").write_text("from,to,evidence\nrain,soil,strong\nsoil,crop,weak")
    Path("twins.csv").write_text("from,to\nrain,soil\nsoil.,crop")
    Path("typo.csv").write_text("from,to\nrain,soil\nsoil,crops")
    for name, distance, words in [
        ("self_loop.csv", 0, "self-loops at soil"),
        ("notes.csv", 0, "under evidence"),
        ("typo.csv", 2, "'crop' and the estimate's 'crops'"),
    ]:
        assert shd(result := files("score", "truth.csv", name)) == distance
        assert words in result[2]
    assert "soil, soil. are spelt almost alike" in files("score", "twins.csv", "twins.csv")[2]
    assert "'soil water' and the estimate 'soil.water'" in refusal(files("score", "truth_spaces.csv", "r_names.csv"))
    assert shd(files("score", "cp1252_truth.csv", "cp1252_truth.csv", "--encoding", "cp1252")) == 0


@pytest.mark.parametrize(
    ("known", "name", "refused"),
    [("2nd dose", "X2nd.dose", True), ("Größe", "grosse", True), ("G01", "G1", True), ("x1_1", "x11", False)],
)
def test_near_misses(known, name, refused):
    truth, estimate = (pd.DataFrame({"from": ["a"], "to": [node]}) for node in (known, name))
    with pytest.raises(UsageError, match="spell them alike") if refused else contextlib.nullcontext():
        assert dagbench.score(truth, estimate)["shd"] == 2


@pytest.mark.parametrize("seed", range(8))
def test_what_networkx_and_bnlearn_write(tmp_path, seed):
    rng = np.random.default_rng(seed)
    names = [f"v{k}" for k in rng.permutation(7)]
    adjacency = random_dag(rng, 7, 0.5)
    network = nx.from_pandas_adjacency(pd.DataFrame(adjacency * 0.5, names, names), nx.DiGraph)
    writers = {"graphml": nx.write_graphml, "gml": nx.write_gml, "dot": nx.nx_pydot.write_dot}
    for suffix, write in (writers | {"edgelist": nx.write_edgelist, "txt": nx.write_weighted_edgelist}).items():
        write(network, tmp_path / f"g.{suffix}")
    for form in (nx.node_link_data, nx.adjacency_data, nx.cytoscape_data):
        (tmp_path / f"{form.__name__}.json").write_text(json.dumps(form(network)))
    families = (f"[{name}|{':'.join(network.pred[name])}]".replace("|]", "]") for name in names)
    (tmp_path / "model.txt").write_text("".join(families))
    (tmp_path / "arrows.txt").write_text("\n".join(f"{b} <- {a}" for a, b in network.edges))
    for form in (*tmp_path.iterdir(), network, nx.to_pandas_edgelist(network)):
        assert (read_graph(form).over(names).adjacency == adjacency).all(), form


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dagitty.txt", "modelstring.txt", "net.bif", "tetrad_latent.txt", "strength.csv"])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(tmp_path, name):
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(60):
        text = (CASES / name).read_text()
        at = rng.integers(len(text))
        try:
            damaged = text[:at] + rng.choice(list('{}[]()"|;,\n-> a')) + text[at + rng.integers(6) :]
            outcomes.add(type(read(tmp_path, damaged, name)))
        except UsageError:
            outcomes.add(UsageError)
    assert outcomes == {Graph, UsageError}


def test_a_graph_scores_the_same_as_a_frame_and_in_networkx():
    pag = read_graph(CASES / "fci_marks.csv", GraphReading(coding="causal-learn"))
    scores = [dagbench.score(CASES / "collider.csv", form) for form in (pag, pag.to_pandas(), pag.to_networkx())]
    assert scores[0] == scores[1] == scores[2]
    assert edges(read_graph(pag.to_pandas())) == PAG


@pytest.mark.slow
def test_score_loads_no_torch():
    code = "import sys, dagbench; dagbench.score('net.bif', 'net.dot'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=CASES, check=False).returncode == 0
