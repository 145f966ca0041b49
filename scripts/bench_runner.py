"""Time the runner and the commands around it, as users call them. Run nothing else meanwhile."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dagbench.records.store import Store, encode
from dagbench.report.table import Table

DAGBENCH = [sys.executable, "-m", "dagbench"]
STUDY = Path(__file__).resolve().parents[1] / "results/paper"


def timed(*command: object) -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def multiply_records(source: Path, target: Path, count: int) -> None:
    """Copies of real records under new identities and seeds."""
    records = Store(source).records(edges=True)
    (target / "records").mkdir(parents=True)
    for k in range(count):
        copy, original = k // len(records), records[k % len(records)]
        record = original.stored() | {"id": f"{k:024x}", "seed": original.seed + 10 * copy}
        Store(target).path(record["id"]).write_bytes(encode(record))


def main() -> None:
    rows = []

    def row(name: str, *command: object) -> float:
        seconds, megabytes = timed(*command)
        rows.append([name, f"{seconds:.2f}", f"{megabytes:.0f}"])
        print(*rows[-1], file=sys.stderr)
        return seconds

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        row("import dagbench", sys.executable, "-c", "import dagbench")
        row("dagbench list", *DAGBENCH, "list")
        row("run method=diffusion data=nonlinear_gauss", *DAGBENCH, "run", "method=diffusion", "data=nonlinear_gauss")
        sweep = ["run", "-m", "method=empty", "data=linear_gauss", "data.samples=range(901,1001)", "seed=0..9"]
        row("1,000 empty fits in 100 cells", *DAGBENCH, *sweep, "out=empty")
        row("the same, finished", *DAGBENCH, *sweep, "out=empty")
        work = ["run", "method=cam", "data.nodes=50", "seed=0..39"]
        one, two = (row(f"40 cam fits, cores={k}", *DAGBENCH, *work, f"cores={k}", f"out=cam{k}") for k in (1, 2))
        views = ["tables rows=[data,nodes] metrics=[shd]", "compare method=cam", "tables", "report"]
        views.insert(1, "plot x=nodes y=shd data=linear_gauss out=shd.pdf")
        shutil.copytree(STUDY, "study")
        multiply_records(STUDY, Path("many"), 100_000)
        for name, about in [("study", "the study"), ("many", "100,000 records")]:
            for command, *settings in map(str.split, ["results", "status", *views]):
                row(f"{' '.join([command, *settings[:1]])}, {about}", *DAGBENCH, command, name, *settings)
        for samples in (1000, 200_000):
            timed(*DAGBENCH, "export", "data.nodes=20", f"data.samples={samples}", "seed=1", f"out={samples}")
            row(f"discover, {samples:,} rows of 20 columns", *DAGBENCH, "discover", f"{samples}/1/data.csv")
    note = f"Two cores give {one / two:.2f} times one core's throughput."
    print(Table("runner", "Commands", ["command", "seconds", "MB"], rows, [note]).markdown())


if __name__ == "__main__":
    main()
