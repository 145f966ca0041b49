"""Check a GPU against the CPU, and time each torch method on it: eager, compiled, beside all cores and beside gCastle.

Each part has its share of the time, and passes on what it leaves. What does not finish is marked. One process has the
card at a time. Run nothing else meanwhile.
"""

import argparse
import contextlib
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.report.table import Table
from dagbench.runs.devices import core_count, gpus_for
from dagbench.runs.provenance import cpu_name
from dagbench.runtime import Runtime
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan

# The quickest first, each with the settings that cut it down to a few steps.
FEW_STEPS = {
    "notears": {"max_steps": 3, "stretch": 3},
    "notears_mlp": {"max_steps": 3, "stretch": 3},
    "diffusion": {"max_steps": 6, "steps": 6},
    "gran_dag": {"max_steps": 6, "window": 3},
    "dag_gnn": {"max_steps": 1, "stretch": 1},
    "gae": {"max_steps": 6, "stretch": 6},
    "diffan": {"epochs": 3, "residue_up_to": 0},
}
TOLERANCES = {"float64": 1e-6, "float32": 1e-2, "bfloat16": 1e-1}
ENDS = {"eager": 0.15, "compiling": 0.35, "compiled": 0.5, "cores": 0.7}  # by when, as shares of the time
START_SECONDS = 20  # allowed for importing gCastle and finding the GPU


def difference(method: str, precision: str, device: str) -> float:
    """After a few steps, the relative distance from the same steps in float64 on the CPU."""
    cell = plan(Configs(), [f"method={method}", "data.nodes=4", "data.samples=200", "seed=1000..1001"]).cells[0]
    samples = [cell.dataset(replicate).samples for replicate in cell.replicates]

    def outcome(precision: str, device: str) -> np.ndarray:
        settings = FEW_STEPS[method] | {"dtype": precision.replace("bfloat16", "float32")}
        settings |= {"mixed_precision": precision == "bfloat16"} if "mixed_precision" in cell.method.config else {}
        estimates = cell.method.build("method", **settings).fit_batch(samples, [0, 1], Runtime(device, False))
        if "fallback" in estimates[0].notes:
            print(f"{method}: {estimates[0].notes['fallback']}", file=sys.stderr)
        if precision == "bfloat16" and "bfloat16" not in estimates[0].notes["products"]:
            return np.array(np.nan)
        return np.array([e.trace[-1]["loss"] if e.weights is None else e.weights for e in estimates])

    expected = outcome("float64", "cpu")
    return float(np.linalg.norm(outcome(precision, device) - expected) / np.linalg.norm(expected))


def agreement(methods: list[str], device: str) -> tuple[Table, bool]:
    rows, agrees = [], True
    for method in methods:
        gaps = {p: difference(method, p, device) for p in TOLERANCES if p != "bfloat16" or method == "diffan"}
        agrees &= all(gap <= TOLERANCES[p] or (p == "bfloat16" and np.isnan(gap)) for p, gap in gaps.items())
        rows.append([method, *("n/a" if np.isnan(gaps.get(p, np.nan)) else f"{gaps[p]:.1e}" for p in TOLERANCES)])
    note = f"{'All are' if agrees else 'NOT ALL ARE'} within {', '.join(map(str, TOLERANCES.values()))}, in that order."
    return Table(
        "agreement", "Relative difference from float64 on the CPU", ["method", *TOLERANCES], rows, [note]
    ), agrees


def sweep(seconds: float, overrides: list[str]) -> dict[str, list[Record]]:
    """Each method's records of what ended in time."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "dagbench", "run", "-m", *overrides, f"out={out}"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(seconds)
            process.terminate()
        records = Store(out).records()
    return {name: [r for r in records if r.method == name] for name in {r.method for r in records}}


def shown(records: list[Record], count: int, workers: int = 1) -> str:
    if failed := [record for record in records if record.status not in ("ok", "timeout")]:
        return failed[0].status
    if not records:
        return "out of time"
    text = f"{statistics.fmean(record.seconds for record in records) / workers:.3g}"
    if any(record.status == "timeout" for record in records):
        return f"over {text}"
    text += f", SHD {statistics.fmean(record.scores['shd'] for record in records):.1f}"
    text += "".join({f" ({record.notes['fallback']})" for record in records if "fallback" in record.notes})
    return text if len(records) == count else f"{text} ({len(records)}/{count})"


def timings(options: argparse.Namespace) -> Table:
    configs, data, on_device = Configs(), f"data.nodes={options.nodes}", f"device={options.device}"
    ours = [f"method={','.join(options.methods)}", data, f"seed=1000..{999 + options.seeds}"]
    peers = [name for method in options.methods if (name := f"gcastle_{method}") in configs.names("method")]
    start = time.monotonic()

    def until(share: float) -> float:
        return start + share * options.seconds - time.monotonic()

    alone = [on_device, *["cores=1"] * (options.device == "cuda")]
    found = {"eager": sweep(until(ENDS["eager"]), [*ours, *alone, "compile=false"])}
    sweep(until(ENDS["compiling"]), [*ours[:2], "seed=1000", on_device, "compile=true"])  # side by side, into the cache
    found["compiled"] = sweep(until(ENDS["compiled"]), [*ours, *alone, "compile=true"])
    found["cores"] = sweep(until(ENDS["cores"]), [*ours, "device=cpu"])
    found["gCastle"] = {}
    for done, peer in enumerate(peers):  # its NOTEARS has no GPU code
        on_gpu = ["+method.device_type=gpu"] if options.device == "cuda" and peer != "gcastle_notears" else []
        limit = until(1) / (len(peers) - done)
        timeout = f"timeout={max(limit - START_SECONDS, limit / 2, 1):.0f}"
        found["gCastle"] |= sweep(limit, [f"method={peer}", *on_gpu, data, "seed=1000", timeout])
    rows = [
        [
            method,
            *(shown(found[part].get(method, []), options.seeds) for part in ("eager", "compiled")),
            shown(found["cores"].get(method, []), options.seeds, core_count()),
            shown(found["gCastle"].get(f"gcastle_{method}", []), 1) if f"gcastle_{method}" in peers else "n/a",
        ]
        for method in options.methods
    ]
    card = torch.cuda.get_device_name() if options.device == "cuda" else "no GPU"
    notes = [
        f"{card}; {core_count()} cores of {cpu_name()}; Python {platform.python_version()}, torch {torch.__version__}."
    ]
    notes += [
        f"Seconds are for one fit: ours in a cell of {options.seeds} seeds, and gCastle's on the first.",
        "Those of all cores are one core's over their number, as in a long sweep.",
    ]
    header = [
        "method",
        f"{options.device}, eager",
        f"{options.device}, compiled",
        "all cores",
        f"gCastle, {options.device}",
    ]
    return Table("timings", f"nonlinear_gauss, {options.nodes} nodes", header, rows, notes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", choices=["cpu", "cuda"])
    parser.add_argument("--methods", nargs="+", default=list(FEW_STEPS), choices=list(FEW_STEPS))
    parser.add_argument("--nodes", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=400, help="for all the timings together")
    parser.add_argument("--out", type=Path, default=Path("results/bench-gpu.md"))
    options = parser.parse_args()
    if options.device == "cuda" and not gpus_for("auto"):
        sys.exit("There is no usable GPU. `make bench-gpu device=cpu` runs the same on the CPU.")
    torch.set_num_threads(1)
    checked, agrees = agreement(options.methods, options.device)
    print(checked.markdown(), flush=True)
    print(timed := timings(options).markdown())
    options.out.parent.mkdir(parents=True, exist_ok=True)
    options.out.write_text(f"{checked.markdown()}\n{timed}")
    sys.exit(not agrees)


if __name__ == "__main__":
    main()
