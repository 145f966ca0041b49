"""Knowledge, environments and open directions, from the settings to what `discover` shows."""

import itertools
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import CONFIGS, dataset, graph, learn, random_dag, spec
from pasting import offers, refusal

import dagbench
from dagbench.data.samples import Samples
from dagbench.discovery.resampling import Resamples
from dagbench.errors import UsageError
from dagbench.files.briefing import Briefing
from dagbench.files.graphs import read_graph
from dagbench.fitting.finishing import finish
from dagbench.fitting.method import Estimate
from dagbench.graphs.dag import cpdag, is_dag
from dagbench.methods.cam import CAM
from dagbench.records.store import Store
from dagbench.sweep.planning import plan

NOISE = np.random.default_rng(1000).standard_normal((300, 4))
CHAIN = pd.DataFrame(np.column_stack([NOISE[:, :3].cumsum(1), NOISE[:, 3]]), columns=list("abcd"))  # a -> b -> c
POOLED = CHAIN.assign(arm=np.tile(["ctrl", "drug", "10"], 100))


def read(frame=CHAIN, **settings):
    briefing = Briefing(**settings)
    return briefing.samples(briefing.table(frame))


def pairs(mask, names="abcd"):
    return {names[i] + names[j] for i, j in np.argwhere(mask)}


def printed(result):
    assert result[0] == 0, result[2]
    return {"".join(line.split(",")[:2]) for line in result[1].splitlines()[1:]}


@pytest.fixture
def discover(cli):
    CHAIN.to_csv("chain.csv", index=False)
    POOLED.to_csv("pooled.csv", index=False)
    return lambda *settings, file="chain.csv": cli("discover", file, *settings)


@pytest.fixture
def tetrad(cli):
    def samples(text, frame=CHAIN, **settings):
        Path("k.txt").write_bytes(text.encode())
        return read(frame, knowledge=Path("k.txt"), **settings)

    return samples


def test_the_settings_add_up_to_one_pair_of_masks():
    samples = read(tiers=[("a", "b"), "c"], forbid=[("d", "*")], require=np.array([["a", "b"]]))
    assert pairs(samples.forbidden) == {"ca", "cb", "da", "db", "dc"}
    assert pairs(samples.required) == {"ab"}
    assert samples.tiers == [["a", "b"], ["c"]]
    narrowed = read(tiers=[["a"], ["b"], ["c"]], forbid=[["b", "d"]], require=[["*", "d"]], exclude="b")
    assert (pairs(narrowed.forbidden, "acd"), pairs(narrowed.required, "acd")) == ({"ca"}, {"ad", "cd"})
    assert pairs(read(CHAIN.rename(columns={"a": "*"}), forbid=[["*", "d"]]).forbidden) == {"ad"}


@pytest.mark.parametrize(
    ("text", "forbidden", "required"),
    [
        ("/knowledge\naddtemporal\n\n1 a b\n2 c\n3\n\nforbiddirect\nd a\n\nrequiredirect\na b\n", "ca cb da", "ab"),
        ("addtemporal\n10 c\n0* a\n0 b", "ab ba ca cb", ""),
        ("/knowledge\naddtemporal\n1- a\n2 b\n3*- c d", "ba ca da cb db ac ad cd dc", ""),
        ("forbiddengroup\na b\nc d\nrequiredgroup\nc d\na", "ac ad bc bd", "ca da"),
        ("addtemporal\n1 a\n2 b\ntierstructure Second\n1 c\n2 d", "ba dc", ""),
        ('\ufeff// ours\r\n/knowledge\r\n ForbidDirect \r\n# why\r\n"a"\tb // since\r\nc, d,,\r\n', "ab cd", ""),
        ("forbiddirect\n* a", "ba ca da", ""),
        ("/knowledge\naddtemporal\n\nforbiddirect\n\nrequiredirect\n", "", ""),
    ],
)
def test_tetrad_files(tetrad, text, forbidden, required):
    samples = tetrad(text)
    assert (pairs(samples.forbidden), pairs(samples.required)) == (set(forbidden.split()), set(required.split()))


@pytest.mark.parametrize(
    "text", ['addtemporal\n1 x.*\n2 "soil water" xy', "/knowledge comma\naddtemporal\n1 x.1, x.2\n2 soil water, xy"]
)
def test_wildcards_and_spaces_in_a_file(tetrad, text):
    assert tetrad(text, CHAIN.set_axis(["x.1", "xy", "x.2", "soil water"], axis=1)).tiers == [
        ["x.1", "x.2"],
        ["xy", "soil water"],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("addtemporal\n1 a\n2 e", "k.txt, line 3: unknown column 'e'"),
        ("addtemporal\n1 a\n2 z*", r"line 3: unknown column 'z\*'"),
        ("addtemporal\n1 a\n2 *", "line 3 puts a in tier 2, but it is in tier 1 too"),
        ("addtemporal\na b", "line 2: expected a tier"),
        ("addtemporal 1 a", "needs a line of its own"),
        ("forbiddirect\na b c", "line 2: expected a cause and an effect"),
        ("forbiddirect\na b\nrequireddirect\nb c", "line 3: expected a cause and an effect, or a section"),
        ("forbiddirect\n#a b", "unknown column '#a'"),
        ("forbiddengroup\na b", "a line of causes and then a line of effects"),
        ("source,target\na,b", "line 1: expected one of addtemporal"),
        ("", "none of the sections"),
        (
            "addtemporal\n1* a b\nrequiredirect\na b",
            "line 4 asks for the edge a -> b, but k.txt, line 2 allows no edge w",
        ),
        ("addtemporal\n1 d\n2 c", "tiers puts c before d, but k.txt, line 3 puts it after"),
    ],
)
def test_a_faulty_file_is_named_with_its_line(tetrad, text, message):
    with pytest.raises(UsageError, match=message):
        tetrad(text, tiers=["c", "d"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("tiers=[[a],[bb]]", "tiers: unknown column 'bb'"),
        ("tiers=[[a,b],[b]]", "puts b in tier 2, but it is in tier 1 too"),
        ("forbid=[[a,b]] require=[[a,b]]", "require asks for the edge a -> b, but forbid rules it out"),
        ("tiers=[[a],[b]] require=[[b,a]]", "b -> a, but tiers allows no edge to an earlier tier"),
        ("require=[[a,b],[b,c],[c,a]]", "cycle: a -> b -> c -> a"),
        ("require=[[a,a]]", "from a to itself"),
        ("require=[[a,b]] exclude=[b]", "an edge at b, but that column is left out"),
        ("forbid=[c,d]", "as in 'forbid=[[c,d]]'"),
        ("knowledge=none.txt", "cannot read none.txt"),
        ("knowledge=k.txt out=k.txt", "would overwrite the knowledge"),
        ("environment=arms", "unknown column 'arms'"),
        ("targets={drug:[a]}", "environment=COLUMN"),
        ("environment=arm targets={drugs:[a]}", "unknown environment 'drugs'. Did you mean drug?"),
        ("environment=arm targets={drug:[e]}", "targets: unknown column 'e'"),
        ("environment=d", "300 different values in 300 rows"),
    ],
)
def test_unknown_names_and_contradictions_are_named(discover, settings, message):
    Path("k.txt").write_text("forbiddirect")
    assert message in refusal(discover(*settings.split(), file="pooled.csv" if "=arm" in settings else "chain.csv"))


@pytest.mark.parametrize(
    ("method", "setting"), [("ica_lingam", "tiers=[[a],[b]]"), ("notears", "require=[[a,b]]"), ("mine", "tiers=[a,b]")]
)
def test_a_method_that_cannot_honour_knowledge_refuses_and_its_advice_works(discover, method, setting):
    Path("method").mkdir()
    Path("method/mine.yaml").write_text("file: mine.py\nfunction: fit")
    Path("mine.py").write_text("def fit(X): ...")
    command = ["-cd", ".", f"method={method}", setting]
    message = refusal(discover(*command))
    assert f"{method} cannot" in message
    assert ("`allowed`" in message) == (method == "mine")
    assert printed(discover(*command, *offers(message)[0])) & {"ab", "ba"} == {"ab"}


def test_knowledge_directs_the_chain_in_the_command_and_in_python(discover):
    assert printed(discover("method=pc")) == {"ab", "ba", "bc", "cb"}
    assert printed(discover("method=pc", "tiers=[[a],[b,c]]")) == {"ab", "bc"}
    found = dagbench.discover(CHAIN[list("dcba")], "pc", require=[("c", "b"), ("a", "d")])
    assert pairs(found.adjacency, "dcba") == {"cb", "ba", "ad"}


def exact_samples(dag, rng):
    """Linear samples whose correlations are just those of the model, so that every test answers as the graph does."""
    white = np.linalg.qr((noise := rng.standard_normal((2000, len(dag)))) - noise.mean(0))[0]
    return white @ np.linalg.inv(np.eye(len(dag)) - dag * rng.uniform(0.3, 0.8, dag.shape))


@pytest.mark.parametrize("seed", range(50))
def test_pc_directs_just_the_edges_on_which_all_dags_that_fit_the_knowledge_agree(seed):
    rng = np.random.default_rng(seed)
    dag = random_dag(rng, 5, 0.7)
    samples = replace(Samples.of(exact_samples(dag, rng)), required=dag & (rng.random((5, 5)) < 0.15))
    samples.allowed[~dag & (rng.random((5, 5)) < 0.2)] = False
    joined, possible = dag | dag.T, np.zeros_like(dag)
    for rank in map(np.array, itertools.permutations(range(5))):
        member = joined & (rank[:, None] < rank)
        if (
            (cpdag(member) == cpdag(dag)).all()
            and (samples.required <= member).all()
            and (member <= samples.allowed).all()
        ):
            possible |= member
    assert (learn("pc", samples, "alpha=0.999").graph == possible).all()


@pytest.mark.parametrize("name", ["pc", "cam"])
def test_false_knowledge_is_honoured_too(name):
    for seed in range(1000, 1006):
        rng, X = np.random.default_rng(seed), dataset("linear_gumbel", seed, "nodes=7", "samples=200").X
        tier = rng.integers(3, size=7)
        required = (tier[:, None] < tier) & (rng.random((7, 7)) < 0.2)
        allowed = (tier[:, None] <= tier) & (required | (rng.random((7, 7)) < 0.8)) & ~np.eye(7, dtype=bool)
        found = learn(name, replace(Samples.of(X), allowed=allowed, required=required)).graph
        assert (required <= found & ~found.T).all()
        assert (found <= allowed).all()


@pytest.mark.parametrize("rule", [None, 0.5, "half_mean", "significance"])
def test_a_required_edge_outlives_pruning_and_the_breaking_of_cycles(rule):
    weights = 0.01 * graph("da", nodes="abcd") + graph("ab", "bc", nodes="abcd") + 0.9 * graph("cd", nodes="abcd")
    found = finish(Estimate(weights=weights), read(require=[["d", "a"]]), rule, "dag").adjacency
    assert is_dag(found)
    assert pairs(found) == {"da", "ab", "bc"}


@pytest.mark.parametrize(
    ("edges", "fault"),
    [(["ab", "cd", "dc"], "forbidden edge c -> d"), ([], "without the"), (["ab", "ba"], "no direction")],
)
def test_a_method_that_breaks_the_knowledge_fails(edges, fault):
    with pytest.raises(ValueError, match=fault):
        finish(Estimate(graph(*edges, nodes="abcd")), read(require=[["a", "b"]], forbid=[["c", "d"]]), None, "cpdag")


def test_knowledge_holds_under_a_search_and_in_every_resample(tmp_path):
    (tmp_path / "method").mkdir()
    (tmp_path / "method/searched.yaml").write_text("defaults: [cam]\nspace: {cutoff: [1.0e-5, 1.0e-9]}")
    known = {"tiers": [["c"], ["b"], ["a"]], "require": [["d", "a"]]}
    found = dagbench.discover(CHAIN, "searched", tmp_path, tune="bic", bootstrap=4, cores=1, **known)
    assert pairs(found.adjacency) == pairs(found.frequency == 1) == pairs(found.frequency) == {"cb", "ba", "da"}


def test_under_run_a_file_of_knowledge_counts_by_its_content(cli, discover):
    def identity(*settings):
        return plan(CONFIGS, [*table, *settings]).cells[0].key

    Path("truth.csv").write_text("source,target\na,b\nb,c")
    table = ["data=file", "data.path=pooled.csv", "data.truth=truth.csv", "data.environment=arm"]
    for name, text in {"k.txt": "a b", "same (1).txt": "a b", "other.txt": "b a"}.items():
        Path(name).write_text(f"requiredirect\n{text}")
    assert identity("data.knowledge=k.txt") == identity("data.knowledge=same (1).txt")
    assert len({identity(), identity("data.knowledge=k.txt"), identity("data.knowledge=other.txt")}) == 3
    settings = ["data.knowledge=k.txt", "data.targets={10:[],ctrl:[]}", "seed=0", "cores=1"]
    assert cli("run", "-m", "method=pc,ica_lingam", *table, *settings)[0] == 0
    results = dagbench.load_results().set_index("method")
    assert results.loc["pc", ["shd", "observational_rows"]].tolist() == [0, 200]
    assert results.loc["ica_lingam", ["status", "error"]].tolist() == [
        "skipped",
        "this method cannot keep required edges",
    ]


def test_environments_follow_their_rows(capsys):
    frame = POOLED.copy()
    frame.loc[0, "a"], frame.loc[1, "arm"] = np.nan, None
    with pytest.raises(UsageError, match="a, arm are missing in 2 of 300 rows"):
        read(frame, environment="arm")
    samples = read(
        frame, environment="arm", missing="drop", columns=["c", "a"], targets={10.0: "a", "CTRL": [], "drug": None}
    )
    assert (samples.names, samples.labels, samples.targets) == (["c", "a"], ["10", "ctrl", "drug"], [[1], [], None])
    assert [samples.labels[k] for k in samples.environment] == list(frame.arm[2:])
    assert read(POOLED, environment="arm", exclude="a", targets={"drug": ["a*"], "10": "a"}).targets == [None] * 3
    assert "environment drug count as unknown, as the graph lacks a" in capsys.readouterr().err


def test_a_label_that_occurs_once_is_named(discover):
    POOLED.assign(arm=POOLED.arm.mask(POOLED.index == 6, "crtl")).to_csv("typo.csv", index=False)
    message = refusal(discover("environment=arm", file="typo.csv"))
    assert "'crtl' has only one row, at line 8" in message
    assert discover("environment=arm", "method=pc", *offers(message)[0], file="typo.csv")[0] == 0


def test_exported_environments_read_back(cli):
    settings = {"nodes": 4, "samples": 50, "interventions": 2}
    cli("export", "data=linear_gauss", *(f"data.{key}={value}" for key, value in settings.items()), "seed=0", "out=e")
    cell = plan(CONFIGS, ["data=linear_gauss", *(f"data.{key}={value}" for key, value in settings.items())]).cells[0]
    made = cell.dataset(cell.replicates[0]).samples
    frame, _ = dagbench.simulate("linear_gauss", **settings)
    for table, targets in (("e/0/data.csv", "e/0/targets.csv"), (frame, frame.attrs["targets"])):
        samples = read(table, environment="environment", targets=targets)
        assert (samples.targets, samples.environment.tolist()) == (made.targets, made.environment.tolist())


def test_a_method_that_cannot_use_environments_says_which_rows_it_gets(discover):
    POOLED.replace({"ctrl": "no drug (1)"}).to_csv("t.csv", index=False)
    command = ["method=pc", "environment=arm", "targets={10:[b],drug:[a]}"]
    note = discover(*command, file="t.csv")[2]
    assert "only the 100 rows of environment no drug (1). None is known to be observational" in note
    code, edges, note = discover(*command, *offers(note)[0], file="t.csv")
    assert "only the 100 observational rows" in note
    assert "drug (100 rows, acted on a)" in note
    CHAIN[::3].to_csv("alone.csv", index=False)
    assert (code, edges) == discover("method=pc", file="alone.csv")[:2]


def test_halves_keep_every_environment_and_the_order_of_the_rows():
    environment = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [95, 3, 2]))
    samples = replace(Samples.of(np.arange(200.0).reshape(100, 2)), environment=environment, targets=[[], [0], None])
    for replicate in range(10):
        half, _ = Resamples(spec("empty"), samples, 0, [], None).drawn(replicate)
        assert (np.abs(np.bincount(half.environment, minlength=3) - [47.5, 1.5, 1]) <= 0.5).all()
        assert (np.diff(half.X[:, 0]) > 0).all()
        assert (half.environment == environment[half.X[:, 0].astype(int) // 2]).all()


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
    assert (record["kind"], record["edges"]) == ("dag", [[1, 0], [2, 1]])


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


def test_simulate_takes_a_mapping_of_targets(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=list("abc"))
    frame.assign(arm=[0, 1] * 30).to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "truth.csv").write_text("source,target\na,b\n")
    files = {"path": tmp_path / "rows.csv", "truth": tmp_path / "truth.csv"}
    found, _ = dagbench.simulate("file", **files, environment="arm", targets={0: [], 1: ["b"]})
    assert found.attrs["targets"] == {0: [], 1: ["b"]}
