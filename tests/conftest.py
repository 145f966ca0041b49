import os
import tempfile

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")  # tests run side by side

os.environ["TORCHINDUCTOR_CACHE_DIR"] = os.path.join(tempfile.gettempdir(), "dagbench-tests")  # noqa: PTH118

import pytest  # noqa: E402
from chain import CHAIN, POOLED  # noqa: E402

from dagbench.cli import main  # noqa: E402


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """The command line in this process, in an empty folder: (exit status, standard output, standard error)."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["dagbench", *map(str, arguments)])
        return main(), *capsys.readouterr()

    return run


@pytest.fixture
def discover(cli):
    """`dagbench discover` on chain.csv, beside pooled.csv."""
    CHAIN.to_csv("chain.csv", index=False)
    POOLED.to_csv("pooled.csv", index=False)
    return lambda *settings, file="chain.csv": cli("discover", file, *settings)


@pytest.fixture
def table(cli):
    """The cells of a Markdown table by row, its heading first, and its notes."""

    def read(*settings):
        code, output, errors = cli("tables", *settings)
        assert code == 0, errors
        _, body, *notes = output.split("\n\n")
        rows = [[cell.strip() for cell in line[1:-1].split(" | ")] for line in body.splitlines() if "---" not in line]
        return rows, " ".join(notes)

    return read
