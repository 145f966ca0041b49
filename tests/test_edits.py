"""A fit of a user's code is reused until something that it depends on changes."""

import sys
import threading
import time
from pathlib import Path

import pytest
from test_user_code import SMALL, function, write

import dagbench
from dagbench.records.store import Store

pytestmark = pytest.mark.slow
CLASS = "import numpy as np\nfrom helper import K\nclass Mine:\n    def __call__(self, X): return np.eye(5, k=K)"
SCRIPT = """import sys
from helper import K
open(sys.argv[2], 'w').write('from,to' + ''.join(f'\\nx{i},x{i + K}' for i in range(5 - K)))"""
LIBRARY = "import os, sys; sys.path.insert(0, os.path.dirname(__file__) + '/lib')"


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
