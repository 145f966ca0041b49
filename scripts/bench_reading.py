"""Processor time and peak memory of reading tables and graphs, at a usual size and at ten times that.

    python scripts/bench_reading.py [PYTHON ...]

Each PYTHON is the interpreter of an installation of dagbench to compare; the default is this one.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

MEASURE = """
import sys, time
import psutil
from dagbench.files.table_reader import TableReader
from dagbench.files.graph_input import read_graph

def once(path):
    start = time.process_time()
    read_graph(path) if "graph" in path else TableReader().samples(TableReader().table(path))
    return time.process_time() - start

before = psutil.Process().memory_info().rss
seconds = once(sys.argv[1])
status = open("/proc/self/status").read()  # ru_maxrss would include the parent's
peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024
print(min(seconds, once(sys.argv[1]), once(sys.argv[1])), (peak - before) / 2**20)
"""


def files(folder: Path, times: int) -> Iterator[Path]:
    """Write each kind of table and graph file, at `times` the usual size, and yield its path."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(5_000 * times, 30)).round(6)).add_prefix("v")
    nodes = round(200 * times**0.5)
    names = [f"g{k}" for k in range(nodes)]
    matrix = pd.DataFrame(np.triu(rng.random((nodes, nodes)), 1).round(4), names, names)
    edges = matrix.stack().rename_axis(["source", "target"]).rename("weight")
    writers = {
        "table": lambda path: table.to_csv(path, index=False),
        "decimal_commas": lambda path: table.to_csv(path, index=False, sep=";", decimal=","),
        "levels": lambda path: (table > 0.5).astype(int).add(table > -0.5).to_csv(path, index=False),
        "graph_edges": edges[edges > 0].to_csv,
        "graph_matrix": matrix.to_csv,
    }
    for name, write in writers.items():
        write(path := folder / f"{name}.csv")
        yield path


def main() -> None:
    print("file,times,file_mib,python,seconds,memory_mib")
    with tempfile.TemporaryDirectory() as folder:
        for times in (1, 10):
            for path in files(Path(folder), times):
                for python in sys.argv[1:] or [sys.executable]:
                    output = subprocess.check_output([python, "-c", MEASURE, path.name], cwd=folder, text=True)
                    seconds, memory = map(float, output.split())
                    print(f"{path.stem},{times},{path.stat().st_size / 2**20:.1f},{python},{seconds:.3f},{memory:.0f}")


if __name__ == "__main__":
    main()
