"""Tiers, forbidden and required edges, from the settings to the methods."""

import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from chain import CHAIN, pairs, printed, read
from helpers import CONFIGS, dataset, graph, learn, random_dag
from pasting import offers, refusal

import dagbench
from dagbench.data.samples import Samples
from dagbench.errors import UsageError
from dagbench.fitting.finishing import finish
from dagbench.fitting.method import Estimate
from dagbench.graphs.dag import cpdag, is_dag
from dagbench.sweep.planning import plan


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


@pytest.mark.slow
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
@pytest.mark.slow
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


@pytest.mark.slow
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
@pytest.mark.slow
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


@pytest.mark.slow
def test_knowledge_holds_under_a_search_and_in_every_resample(tmp_path):
    (tmp_path / "method").mkdir()
    (tmp_path / "method/searched.yaml").write_text("defaults: [cam]\nspace: {cutoff: [1.0e-5, 1.0e-9]}")
    known = {"tiers": [["c"], ["b"], ["a"]], "require": [["d", "a"]]}
    found = dagbench.discover(CHAIN, "searched", tmp_path, tune="bic", bootstrap=4, cores=1, **known)
    assert pairs(found.adjacency) == pairs(found.frequency == 1) == pairs(found.frequency) == {"cb", "ba", "da"}


@pytest.mark.slow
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
