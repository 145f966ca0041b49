"""Time methods beside another version's, cell by cell, and compare their SHD on the same data.

    python scripts/bench_versions.py OTHER/.venv/bin/dagbench

The versions take turns, and each one's best run counts, as single runs can differ by half. Run nothing else meanwhile.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile

from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.report.table import Table

METHODS = ["notears", "notears_mlp", "diffusion", "dag_gnn", "gran_dag", "gae", "diffan"]
HEADER = ["method", "nodes", "fits", "other s", "this s", "ratio", "step", "setup s", "SHD difference"]


def fits(command: list[str], overrides: list[str]) -> list[Record]:
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([*command, "run", *overrides, f"out={out}"], check=True, capture_output=True)
        return sorted(Store(out).records(), key=lambda record: record.seed)


def seconds(records: list[Record]) -> float:
    return statistics.fmean(record.seconds for record in records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="the other version's dagbench command")
    parser.add_argument("--methods", nargs="+", default=METHODS)
    parser.add_argument("--nodes", nargs="+", type=int, default=[10, 50])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--compile", default="auto", choices=["auto", "true", "false"])
    options, rows, ratios = parser.parse_args(), [], []
    commands = [options.other], [sys.executable, "-m", "dagbench"]
    for method in options.methods:
        for nodes in options.nodes:
            cell = [f"method={method}", f"data.nodes={nodes}", f"seed=1000..{999 + options.seeds}"]
            cell += ["device=cpu", f"compile={options.compile}"]
            runs = [[fits(command, cell) for command in commands] for _ in range(options.runs)]
            other, this = (min(side, key=seconds) for side in zip(*runs))
            then, now = seconds(other), seconds(this)
            gaps = [new.scores["shd"] - old.scores["shd"] for old, new in zip(other, this)]
            gap = f"{statistics.fmean(gaps):+.1f} ± {statistics.stdev(gaps) / len(gaps) ** 0.5:.1f}"
            setup = max(record.setup_seconds * record.batch for record in this)
            ratios.append(then / now)
            numbers = [str(nodes), str(len(this)), f"{then:.3g}", f"{now:.3g}", f"{then / now:.2f}"]
            rows.append([method, *numbers, this[0].notes.get("step", ""), f"{setup:.0f}", gap])
            print(*rows[-1], file=sys.stderr)
    note = f"Geometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}."
    print(Table("versions", "Seconds for a fit on nonlinear_gauss", HEADER, rows, [note]).markdown())


if __name__ == "__main__":
    main()
