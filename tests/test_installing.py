"""The Makefile's choices of Python and of torch, and what is said of a package that is not there."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import dagbench, write_method

from dagbench import packages

ROOT = Path(__file__).parents[1]


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def make(tmp_path):
    """`make install` in a folder whose programs are stand-ins. It returns the lines that they wrote to `calls`."""

    def run(*settings):
        (tmp_path / "calls").write_text("")
        command = ["make", "-f", ROOT / "Makefile", "install", *settings]
        path = f"{tmp_path}/programs:/usr/bin:/bin"
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, env={"PATH": path})
        return (tmp_path / "calls").read_text().splitlines()

    (tmp_path / "pyproject.toml").touch()
    (tmp_path / ".python-version").write_text("9.9\n")
    script(tmp_path / "pip", 'echo "$@" >>calls; case "$*" in *--index-url*) exit 1;; esac')
    for name in ("python9.9", "python3"):
        make_venv = f"echo {name} >>calls; mkdir -p .venv/bin; cp pip .venv/bin"
        script(tmp_path / "programs" / name, f'if [ "$1" = -c ]; then echo "$0"; else {make_venv}; fi')
    return run


def test_make_takes_the_python_that_the_file_names(make):
    assert make()[0] == "python9.9"


@pytest.mark.parametrize("named", ["absent", "a shim with nothing behind it"])
def test_make_otherwise_takes_the_default_python(make, tmp_path, named):
    script(tmp_path / "programs/python9.9", "exit 127")
    if named == "absent":
        (tmp_path / "programs/python9.9").unlink()
    assert make()[0] == "python3"


def test_make_goes_on_at_once_without_the_cpu_build_of_torch(make):
    *_, attempt, rest = make("TORCH=cpu")
    assert "--retries 0" in attempt
    assert rest == "install -q -e .[dev]"


def test_make_changes_the_build_of_torch_when_asked_and_remembers_it(make):
    make("TORCH=cpu")
    assert make("TORCH=torch")[:2] == ["uninstall -q -y torch", "install -q torch"]
    assert make() == make("TORCH=torch") == []


@pytest.mark.parametrize(
    ("requirement", "minor", "advice"),
    [
        ("flopsearch", 14, "pip install flopsearch (or, in a checkout, pip install '.[peers]')"),
        ("flopsearch", 15, "flopsearch has no build for Python 3.15 yet, so use Python 3.14"),
        ("pgmpy==1.1.2", 15, "pgmpy has no build for Python 3.15 yet, so use Python 3.14"),
        ("lingam", 15, "pip install lingam (or, in a checkout, pip install '.[peers]')"),
        ("anything", 15, "pip install anything"),
    ],
)
def test_the_advice_for_a_missing_package_works_on_this_python(monkeypatch, requirement, minor, advice):
    monkeypatch.setattr(packages, "sys", SimpleNamespace(version_info=SimpleNamespace(major=3, minor=minor)))
    assert packages.how_to_install(requirement) == advice


@pytest.mark.slow
@pytest.mark.parametrize(("flag", "text"), [("--info", "Config search path"), ("--hydra-help", "--shell-completion")])
def test_hydra_answers_its_own_flags(flag, text):
    done = dagbench("run", flag)
    assert (done.returncode, text in done.stdout) == (0, True)


@pytest.mark.slow
@pytest.mark.skipif(sys.version_info[:2] < (3, 14), reason="annotations are evaluated at once")
def test_a_function_may_be_annotated_with_what_it_never_imports(cli, tmp_path):
    write_method(tmp_path, "mine", "def fit(X: Array, k: Level) -> Array:\n    return np.eye(3, k=k)", "k: 1")
    assert cli("run", "-cd", ".", "method=mine", "data.nodes=3", "seed=0")[0] == 0


WITHOUT_POSIX = """
import sys
sys.modules["fcntl"] = sys.modules["resource"] = None
import dagbench, dagbench.cli
frame, truth = dagbench.simulate("linear_gauss", nodes=3, samples=50)
print(dagbench.score(truth, dagbench.discover(frame, method="empty"))["nnz"], flush=True)
sys.argv = ["dagbench", "run", "method=empty"]
print("---", file=sys.stderr)
sys.exit(dagbench.cli.main())
"""


@pytest.mark.slow
def test_without_posix_the_api_works_and_run_says_that_it_needs_wsl(tmp_path):
    done = subprocess.run([sys.executable, "-c", WITHOUT_POSIX], cwd=tmp_path, capture_output=True, text=True)
    [message] = done.stderr.partition("---\n")[2].splitlines()
    assert (done.returncode, done.stdout, "WSL" in message, list(tmp_path.iterdir())) == (2, "0\n", True, [])
