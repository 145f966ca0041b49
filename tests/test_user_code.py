"""No stale or wrong result from a user's code, however it is laid out."""

import errno
import os
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import write_method

import dagbench
from dagbench.records.store import Store

pytestmark = pytest.mark.slow
SMALL = ["data=linear_gauss", "data.nodes=5", "data.samples=50", "seed=0"]
FIT = "import numpy as np\n{}\ndef fit(X, **settings):\n    {}\n    return np.eye(5, k=K)\n"
CLASS = "import numpy as np\nfrom helper import K\nclass Mine:\n    def __call__(self, X): return np.eye(5, k=K)"
SCRIPT = """import sys
from helper import K
open(sys.argv[2], 'w').write('from,to' + ''.join(f'\\nx{i},x{i + K}' for i in range(5 - K)))"""
LIBRARY = "import os, sys; sys.path.insert(0, os.path.dirname(__file__) + '/lib')"


def write(files, folder="mine"):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def function(file, top="", inside="", settings=""):
    return {"method/mine.yaml": f"file: {file}\nfunction: fit\n{settings}", file: FIT.format(top, inside)}


# Each has a file that sets K, which makes the graph have 5 - K edges.
LAYOUTS = {
    "helper": ("helper.py", function("fit.py", "from helper import K")),
    "helper's helper": ("deep.py", function("fit.py", "from helper import *") | {"helper.py": "from deep import K"}),
    "inside the function": ("helper.py", function("fit.py", inside="from helper import K")),
    "relative": ("pkg/features.py", function("pkg/model.py", "from .features import K") | {"pkg/__init__.py": ""}),
    "absolute": ("pkg/features.py", function("pkg/model.py", "from pkg.features import K") | {"pkg/__init__.py": ""}),
    "relative, no init": ("pkg/features.py", function("pkg/model.py", "from . import features; K = features.K")),
    "absolute, no init": ("pkg/features.py", function("pkg/model.py", "from pkg.features import K")),
    "two levels up": ("pkg/features.py", function("pkg/sub/model.py", "from ..features import K")),
    "the package's init": ("pkg/__init__.py", function("pkg/model.py", "from . import K")),
    "a library's name": ("helper.py", function("random.py", "import random; random.random; from helper import K")),
    "sys.path": ("lib/helper.py", function("fit.py", LIBRARY, "from helper import K")),
    "sys.path, late": ("lib/helper.py", function("fit.py", inside=f"{LIBRARY}; from helper import K")),
    "by name": ("helper.py", function("fit.py", "import importlib", "K = importlib.import_module('hel' + 'per').K")),
    "a setting's file": ("k.txt", function("fit.py", "", "K = int(open(settings['k']).read()[-1])", "k: mine/k.txt")),
    "a nested setting's": (
        "k.txt",
        function("fit.py", "", "K = int(open(__file__[:-6] + settings['k']['a'][0]).read()[-1])", "k: {a: [k.txt]}"),
    ),
    "a setting's folder": (
        "priors/deep/k.txt",
        function("fit.py", "", "K = int(open(settings['k'] + '/deep/k.txt').read()[-1])", "k: mine/priors"),
    ),
    "a listed folder": (
        "priors/k.txt",
        function("fit.py", "import os", "K = int(os.popen('cat mine/priors/*').read()[-1])", "files: [priors]"),
    ),
    "a file named in the code": ("k.txt", function("fit.py", "", "K = int(open('mine/k.txt').read()[-1])")),
    "a script that it starts": (
        "k.sh",
        function("fit.py", "from subprocess import check_output", "K = int(check_output(['cat', 'mine/k.sh'])[-1:])"),
    ),
    "a class": ("helper.py", {"method/mine.yaml": "_target_: model.Mine", "model.py": CLASS}),
    "files beside a class": (
        "k.txt",
        {
            "method/mine.yaml": "_target_: model.Mine\nfiles: [k.txt]",
            "model.py": CLASS,
            "helper.py": "exec(open('mine/k.txt').read())",
        },
    ),
    "a command": (
        "helper.py",
        {"method/mine.yaml": f"command: [{sys.executable}, -B, fit.py, '{{data}}', '{{edges}}']", "fit.py": SCRIPT},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_edit_to_any_file_that_a_method_depends_on_refits_it(cli, layout):
    edited, files = LAYOUTS[layout]
    for K, expected in [(1, "0 reused"), (2, "0 reused"), (2, "1 reused")]:  # within a second, and of the same size
        write(files | {edited: f"K = {K}"})
        code, _, errors = cli("run", "-cd", "mine", "method=mine", *SMALL)
        assert (code, expected in errors) == (0, True), errors
        assert list(dagbench.load_results().nnz) == [5 - K]
    assert sorted(dagbench.load_results(all_versions=True).nnz) == [3, 4]


# For each: the body of a function in which K is 1 before the file is added and 2 after it, its settings, and that file
ADDITIONS = {
    "a pattern": ("K = len(glob.glob('in/*.txt'))", "", "in/2.txt"),
    "a folder with its own log": ("open('in/log', 'w'); K = len(os.listdir(settings['k'])) - 1", "k: in", "in/2.txt"),
    "a linked subfolder": ("K = len(os.popen('ls links/in/').readlines())", "k: links", "in/2.txt"),
    "an optional file": ("K = 1\n    with contextlib.suppress(OSError): K += bool(open('extra'))", "", "extra"),
    "a file of settings at home": ("K = 1 + len(open(os.path.expanduser('~/.config/k')).read())", "", ".config/k"),
}


@pytest.mark.parametrize("addition", ADDITIONS)
def test_a_file_that_appears_where_a_function_looks_refits_it(cli, monkeypatch, addition):
    inside, settings, added = ADDITIONS[addition]
    monkeypatch.setenv("HOME", str(Path.cwd()))
    write(function("fit.py", "import contextlib, glob, os", inside, settings))
    write({"in/1.txt": "", "links/empty": "", ".config/k": ""}, ".")
    Path("links/in").symlink_to("../in")
    Path("links/loop").symlink_to(".")
    assert ["1 reused" in cli("run", "-cd", "mine", "method=mine", *SMALL)[2] for _ in range(2)] == [False, True]
    write({added: "x"}, ".")
    assert "0 reused" in cli("run", "-cd", "mine", "method=mine", *SMALL)[2]
    assert list(dagbench.load_results().nnz) == [3]


def test_an_edit_of_a_helper_hides_the_fits_on_other_data_until_it_is_undone(cli):
    def run(K, *overrides):
        write(function("fit.py", inside="from helper import K") | {"helper.py": f"K = {K}"})
        return cli("run", "-m", "-cd", "mine", "method=mine", *SMALL, "cores=1", *overrides)[2]

    run(1, "data.degree=1,2")
    assert "helper.py, which changed" in run(2, "data.degree=3")
    assert list(dagbench.load_results().nnz) == [3]
    assert "1 reused, 0 run" in run(1)
    assert list(dagbench.load_results().nnz) == [4, 4]


def test_a_file_added_to_a_folder_refits_only_the_variant_that_names_it(cli):
    write(function("fit.py", "import os", "K = len(os.listdir(settings['k']))", "k: a"))
    write({"a/1": "", "b/1": ""}, ".")
    arguments = ["run", "-m", "-cd", "mine", "method=mine", "method.k=a,b", *SMALL]
    cli(*arguments)
    write({"b/2": ""}, ".")
    assert "1 reused, 1 run" in cli(*arguments)[2]
    assert sorted(dagbench.load_results().nnz) == [3, 4]


def test_what_a_method_writes_and_reads_back_is_no_edit(cli):
    inside = "path = settings['cache'] + '/last.npy'; np.save(path, np.random.default_rng().random()); np.load(path)"
    write(function("fit.py", "K = 1", inside, "cache: cache") | {"../cache/old": ""})
    assert ["1 reused" in cli("run", "-cd", "mine", "method=mine", *SMALL)[2] for _ in range(2)] == [False, True]


def test_an_edit_during_a_fit_is_reported_and_refitted(cli):
    wait = "import helper; K = helper.K; open('waiting', 'w')\n    while not os.path.exists('edited'): time.sleep(0.01)"
    write(function("fit.py", "import os, time", wait) | {"helper.py": "K = 1"})

    def edit():
        while not Path("waiting").exists():
            time.sleep(0.01)
        write({"helper.py": "K = 2", "../edited": ""})

    threading.Thread(target=edit, daemon=True).start()
    assert "helper.py changed during the sweep" in cli("run", "-cd", "mine", "method=mine", *SMALL)[2]
    assert "0 reused" in cli("run", "-cd", "mine", "method=mine", *SMALL)[2]
    assert list(dagbench.load_results().nnz) == [3]


def test_a_library_that_a_function_imports_is_recorded_and_its_upgrade_is_reported(cli, monkeypatch):
    metadata = {"rare_lib-1.0.dist-info/RECORD": "rare/__init__.py,,\n", "rare/__init__.py": "K = 1"}
    write(metadata | {"rare_lib-1.0.dist-info/METADATA": "Name: rare-lib\nVersion: 1.0"}, "libraries")
    write(function("fit.py", inside="from rare import K"))
    monkeypatch.syspath_prepend(Path("libraries").absolute())
    cli("run", "-cd", "mine", "method=mine", *SMALL, "seed=0..1", "cores=1")
    assert [record.versions["rare-lib"] for record in Store("results/runs").records()] == ["1.0", "1.0"]
    write({"rare_lib-1.0.dist-info/METADATA": "Name: rare-lib\nVersion: 2.0"}, "libraries")
    assert "made with rare-lib 1.0 (now 2.0)" in cli("run", "-cd", "mine", "method=mine", *SMALL)[2]


def test_1_and_1_point_0_are_two_fits_with_two_labels(cli):
    write(function("fit.py", "", "K = [int, float, bool, str].index(type(settings['k'])) + 1", "k: 0"))
    for value in ("1", "1.0", "true", "'1'"):
        assert "0 reused" in cli("run", "-cd", "mine", "method=mine", f"method.k={value}", *SMALL)[2]
    results = dagbench.load_results()
    assert (sorted(results.nnz), results.method_variant.nunique()) == ([1, 2, 3, 4], 4)


def test_an_edit_of_a_generators_helper_refits_the_built_in_methods(cli):
    source = "import numpy as np\ndef make():\n    from size import D\n    return np.random.rand(20, D), np.eye(D, k=1)"
    for D, expected in [(3, "0 reused"), (4, "0 reused"), (3, "1 reused")]:
        write({"data/made.yaml": "file: gen.py\nfunction: make", "gen.py": source, "size.py": f"D = {D}"})
        assert expected in cli("run", "-cd", "mine", "method=empty", "data=made", "seed=0")[2]
        assert list(dagbench.load_results().nodes) == [D]


def test_moving_the_code_or_editing_a_file_that_it_does_not_use_refits_nothing(cli):
    write(function("fit.py", "from helper import K") | {"helper.py": "K = 1", "plots.py": "1"})
    cli("run", "-cd", "mine", "method=mine", *SMALL)
    Path("mine").rename("moved")
    Path("moved/fit.py").rename("moved/renamed.py")
    write({"plots.py": "2", "method/mine.yaml": "file: renamed.py\nfunction: fit"}, "moved")
    assert "1 reused" in cli("run", "-cd", "moved", "method=mine", *SMALL)[2]


def test_a_file_that_the_method_writes_can_be_left_out(cli):
    write(function("fit.py", "K = 1", "open(settings['log'], 'a').write('.')", "log: log.txt\nwrites: [log]"))
    assert ["1 reused" in cli("run", "-cd", "mine", "method=mine", *SMALL)[2] for _ in range(2)] == [False, True]


def test_helpers_of_one_name_in_three_folders_stay_apart(cli):
    for name, K in [("a", 1), ("b", 2)]:
        source = FIT.format("import utils", "K = __import__('utils').K; assert utils.K == K")
        write(
            {
                f"method/{name}.yaml": f"file: {name}/fit.py\nfunction: fit",
                f"{name}/fit.py": source,
                f"{name}/utils.py": f"K = {K}",
            }
        )
    source = "import numpy as np\nfrom utils import D\ndef make(seed): return np.random.rand(20, D), np.eye(D, k=1)"
    write({"data/made.yaml": "file: c/gen.py\nfunction: make", "c/gen.py": source, "c/utils.py": "D = 5"})
    code, _, errors = cli("run", "-m", "-cd", "mine", "method=a,b", "data=made", "seed=0..1", "cores=1")
    assert code == 0, errors
    assert dagbench.load_results().groupby("method").nnz.agg(list).to_dict() == {"a": [4, 4], "b": [3, 3]}
    assert "utils" not in sys.modules
    assert "4 reused" in cli("run", "-m", "-cd", "mine", "method=b,a", "data=made", "seed=0..1")[2]
    assert dagbench.load_results().groupby("method").nnz.agg(list).to_dict() == {"a": [4, 4], "b": [3, 3]}


@pytest.mark.parametrize("file", ["par.py", "pkg/par.py", "json.py"])
def test_joblib_works_inside_a_method(cli, file):
    top = "from joblib import Parallel, delayed\nimport helper\ndef one(): return helper.K"
    write(function(file, top, "[K] = set(Parallel(n_jobs=2)(delayed(one)() for _ in 'ab'))") | {"helper.py": "K = 2"})
    code, _, errors = cli("run", "-cd", "mine", "method=mine", *SMALL)
    assert (code, dagbench.load_results().nnz[0]) == (0, 3), errors


def test_causal_learns_marks_get_the_score_of_pc(cli, tmp_path):
    call = "pc(X, 0.01, show_progress=False, uc_rule=1, uc_priority=4).G.graph"
    write_method(tmp_path, "mine", f"from causallearn.search.ConstraintBased.PC import pc\ndef fit(X): return {call}")
    cli("run", "-m", "-cd", ".", "method=mine,pc", "data=linear_gauss", "seed=0..1")
    edges = {(record.method, record.seed): record.edges for record in Store("results/runs").records(edges=True)}
    assert [edges["mine", seed] for seed in (0, 1)] == [edges["pc", seed] for seed in (0, 1)]
    assert any([j, i] not in edges["pc", 0] for i, j in edges["pc", 0])


def test_other_codes_for_marks_are_refused_and_their_conversion_works(cli, tmp_path):
    source = "import dagbench\ndef fit(X, seed):\n    m = 2 * np.eye(5, k=1) + np.eye(5, k=-1)\n"
    write_method(tmp_path, "mine", source + "    return dagbench.Graph.from_causal_learn(m) if seed else m")
    assert "dagbench.Graph.from_causal_learn(matrix)" in cli("run", "-cd", ".", "method=mine", *SMALL, "seed=0..1")[2]
    [record] = [record for record in Store("results/runs").records(edges=True) if record.status == "ok"]
    assert (record.kind, record.edges[0], record.marks[0]) == ("pag", [0, 1], [0, 1, "o->"])


@pytest.mark.parametrize("rule", [0.3, "half_mean", "significance"])
def test_weights_that_are_all_zero_are_an_empty_graph(cli, tmp_path, rule):
    write_method(tmp_path, "mine", "def fit(X): return np.zeros((5, 5))", f"prune: {rule}")
    assert cli("run", "-cd", ".", "method=mine", *SMALL)[0] == 0
    assert dagbench.load_results().nnz[0] == 0


def test_a_function_gets_what_it_names_and_may_decline(cli, tmp_path):
    source = """import dagbench
def fit(X, seed, device, environment, targets, allowed, required):
    if seed: raise dagbench.Declined("odd seeds are not for me")
    assert (device, environment.tolist(), targets, required.any()) == ("cpu", [0] * 50, [[]], False)
    return np.triu(allowed)"""
    write_method(tmp_path, "mine", source)
    assert cli("run", "-cd", ".", "method=mine", *SMALL, "seed=0..1")[0] == 0
    results = dagbench.load_results()
    assert (list(results.status), results.nnz[0], results.error[1]) == (
        ["ok", "skipped"],
        10,
        "odd seeds are not for me",
    )


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("import random", "[[random.random() for _ in range(9)] for _ in range(9)]"),
        ("SHIFT = np.random.rand(9, 9)", "np.random.rand(9, 9) + SHIFT"),
        ("", "__import__('torch').rand(9, 9)"),
    ],
)
def test_the_global_generators_are_seeded_in_run_and_in_discover(cli, tmp_path, top, draw):
    write_method(tmp_path, "mine", f"{top}\ndef fit(X): return np.triu({draw}, 1)")
    found = []
    for out, seeds in [("first", "0..1"), ("second", "1")]:
        cli("run", "-cd", ".", "method=mine", "data.nodes=9", f"seed={seeds}", f"out={out}", "cores=1")
        found += [Store(out).detail(identity)["weights"] for identity in dagbench.load_results(out).id]
    assert found[0] != found[1] == found[2]
    if top:
        X = np.random.default_rng(0).random((30, 9))
        assert dagbench.discover(X, "mine", ".").rows() == dagbench.discover(X, "mine", ".").rows()


def test_a_generator_that_draws_globally_gives_every_method_the_same_data(cli):
    source = """import random, numpy as np
def make(seed):
    X = np.array([[random.gauss(0, 1) for _ in range(4)] for _ in range(200)]) + np.random.rand(200, 4)
    return X, np.triu([[random.random() < 0.7 for _ in range(4)] for _ in range(4)], 1)"""
    write({"data/made.yaml": "file: gen.py\nfunction: make", "gen.py": source})
    cli("run", "-m", "-cd", "mine", "method=empty,random", "data=made", "seed=0..3")
    records = Store("results/runs").records(edges=True)
    assert len({(r.seed, str(r.true_edges), r.r2_sortability) for r in records}) == 4


def test_a_methods_random_numbers_are_not_those_of_a_users_generator(cli, tmp_path):
    draw = "rank = np.argsort(rng.permutation(10)); G = (rank[:, None] < rank) & (rng.random((10, 10)) < 2 / 9)"
    source = f"import numpy as np\ndef make(seed):\n    rng = np.random.default_rng(seed); {draw}\n"
    write(
        {"data/made.yaml": "file: gen.py\nfunction: make", "gen.py": source + "    return rng.random((20, 10)), G"}, "."
    )
    write_method(tmp_path, "mine", f"def fit(X, seed):\n    rng = np.random.default_rng(seed); {draw}\n    return G")
    cli("run", "-m", "-cd", ".", "method=random,mine", "data=made", "seed=0..19")
    assert (dagbench.load_results().groupby("method").f1.mean() < 0.2).tolist() == [True, True]  # chance is 0.11


def test_a_method_that_cannot_repeat_is_marked(cli):
    pytest.importorskip("flopsearch")
    assert "flop: 1 of its fits may give another graph" in cli("run", "method=flop", *SMALL)[1]
    assert "another graph with FLOP" in cli("tables")[1]


@pytest.mark.parametrize("name", ["old.csv", "old.dot", "old.png"])
def test_a_full_disk_leaves_the_old_graph_whole(cli, monkeypatch, name):
    def fsync(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    np.save("data.npy", np.random.default_rng(0).random((30, 3)))
    Path(name).write_text("earlier")
    monkeypatch.setattr(os, "fsync", fsync)
    code, _, errors = cli("discover", "data.npy", "method=random", f"out={name}")
    assert (code, "No space left" in errors, Path(name).read_text()) == (2, True, "earlier")
    assert sorted(path.name for path in Path().iterdir()) == ["data.npy", name]


@pytest.mark.parametrize("method", ["spline_order", "cam", "pc"])
def test_resampling_invents_no_edges(method):
    def edges_a_resample(seed):
        frequency = dagbench.discover(
            np.random.default_rng(seed).standard_normal((500, 10)), method, bootstrap=20
        ).frequency
        return np.triu(np.maximum(frequency, frequency.T)).sum()

    assert max(edges_a_resample(seed) for seed in range(1000, 1003)) < 0.5


def test_resampling_gives_both_directions_and_copes_with_a_value_that_occurs_once():
    rng = np.random.default_rng(1000)
    cause = rng.standard_normal(400)
    frame = pd.DataFrame(
        {"effect": cause**2 + rng.standard_normal(400) / 2, "cause": cause, "rare": np.arange(400) == 7}
    )
    first, second = (dagbench.discover(frame, bootstrap=6, cores=cores) for cores in (1, 2))
    assert first.to_pandas().iloc[0].drop("weight").tolist() == ["cause", "effect", 1, 0]
    assert (first.frequency == second.frequency).all()
