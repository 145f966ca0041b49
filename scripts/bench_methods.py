"""Time each gradient method beside gCastle's, on the same data and cores, through the same runner.

Both get a process a core and a thread a process. gCastle fits one seed a core; where it is cut short, the
ratio is a lower bound. Run nothing else meanwhile.
"""

import argparse
import os
import statistics
import tempfile

from dagbench.records.record import Record
from dagbench.report.table import Table
from dagbench.runs.devices import core_count
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan
from dagbench.sweep.run import run

METHODS = ["notears", "notears_mlp", "dag_gnn", "gae", "gran_dag"]
# gCastle's GraN-DAG takes 10,000 steps at one rate, and neither selects neighbours nor prunes.
EQUAL_STEPS = ["max_steps=10000", "first_learning_rate=0.001", "learning_rate=0.001", "neighbours_from=9999", "prune=0"]
FIRST_SEED = 1000
HEADER = ["method", "nodes", "gCastle s", "cell s", "ratio", "single s", "ratio", "MB", "SHD", "F1"]


def fits(seeds: int, *overrides: str) -> list[Record]:
    with tempfile.TemporaryDirectory() as out:
        configs, seed = Configs(), f"seed={FIRST_SEED}..{FIRST_SEED + seeds - 1}"
        return run(configs, plan(configs, [*overrides, seed, f"out={out}"]))


def mean(records: list[Record], key: str) -> float:
    return statistics.fmean(record.stored()[key] for record in records)


def compare(method: str, nodes: int, options: argparse.Namespace) -> tuple[list[str], float]:
    """A row of the table, and the ratio of the times for each fit of a cell."""
    common = [f"data={options.data}", f"data.nodes={nodes}", f"device={options.device}"]
    ours = [f"method={method}", *(f"method.{setting}" for setting in EQUAL_STEPS if method == "gran_dag")]
    cell, single = fits(10, *ours, *common), fits(1, *ours, *common)
    cap = max(options.cap, 4 * mean(cell, "seconds"))
    on_gpu = ["+method.device_type=gpu"] * (options.device == "cuda" and method != "notears")
    library = fits(options.library_seeds, f"method=gcastle_{method}", *on_gpu, *common, f"timeout={cap}")
    if failed := [record for record in cell + library if record.status not in ("ok", "timeout")]:
        raise SystemExit(failed[0].error)
    pairs = [(mine, theirs) for mine, theirs in zip(cell, library) if theirs.status == "ok"]

    def beside(key: str, digits: int) -> str:
        if not pairs:
            return f"{mean(cell, key):.{digits}f} / n/a"
        return " / ".join(f"{mean(list(side), key):.{digits}f}" for side in zip(*pairs))

    bound, ratio = "over " * (len(pairs) < len(library)), mean(library, "seconds") / mean(cell, "seconds")
    times = [f"{bound}{mean(library, 'seconds'):.3g}", f"{mean(cell, 'seconds'):.3g}", f"{bound}{ratio:.1f}"]
    times += [f"{single[0].seconds:.3g}", f"{bound}{library[0].seconds / single[0].seconds:.1f}"]
    return [method, str(nodes), *times, beside("peak_mb", 0), beside("shd", 1), beside("f1", 2)], ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=METHODS, choices=METHODS)
    parser.add_argument("--nodes", nargs="+", type=int, default=[10, 50])
    parser.add_argument("--data", default="nonlinear_gauss")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--library-seeds", type=int, default=min(10, core_count()))
    parser.add_argument("--cap", type=float, default=100, help="gCastle's seconds a fit, or four times ours if more")
    options = parser.parse_args()
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # these would hold NumPy to older kernels
        os.environ.pop(variable, None)
    for nodes in options.nodes:
        rows, ratios = zip(*(compare(method, nodes, options) for method in options.methods))
        notes = [f"Geometric mean of the cell ratios: {statistics.geometric_mean(ratios):.1f}."]
        notes += [
            "Seconds are one worker's for one fit. MB, SHD and F1 are ours / gCastle's, on the seeds that both have."
        ]
        print(Table("bench", f"{options.data}, {nodes} nodes", HEADER, list(rows), notes).markdown(), flush=True)


if __name__ == "__main__":
    main()
