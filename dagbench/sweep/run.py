"""`dagbench run`: plan a sweep, fit what is not yet recorded, and gather its records."""

import shutil
import sys
from contextlib import closing

from dagbench.errors import UsageError
from dagbench.runs import provenance
from dagbench.runs.devices import gpus_for, gpus_for_cells
from dagbench.runs.plans import write_plan
from dagbench.runs.pool import Pool
from dagbench.runs.store import Record, Store
from dagbench.sweep.checks import check, unfinished
from dagbench.sweep.configs import CONF, Configs
from dagbench.sweep.planning import Sweep
from dagbench.sweep.progress import follow


def run(configs: Configs, sweep: Sweep) -> list[Record]:
    """A record for every fit of the sweep; one that never ran has the status `missing`."""
    options, store, start = sweep.options, Store(sweep.options.out), provenance.now()
    config = configs.compose(sweep.launch_overrides)
    launcher = config.hydra.launcher._target_.rpartition(".")[2]
    if launcher == "SlurmLauncher" and not shutil.which("sbatch"):
        raise UsageError("cluster=slurm needs Slurm's sbatch, which is not on this machine's PATH")
    if launcher != "SlurmLauncher" and options.device == "cuda":
        gpus_for("cuda")
    if cells := unfinished(sweep.cells, store, start * options.force):
        check(cells, own_configs=configs.folder is not None)
        if launcher == "BasicLauncher":
            write_plan(store, cells)
            gpus = gpus_for_cells(cells, options.device)
            fitting = Pool(cells, options, gpus).run(store)
        else:
            from dagbench.sweep.launching import launch

            fitting = launch(configs, config, cells, options)
        with closing(fitting):
            follow(fitting, cells)
    records = []
    for cell in sweep.cells:
        for replicate in cell.replicates:
            planned = cell.describe(replicate)
            record = store.get(planned["id"]) or planned | {"status": "missing"}
            if options.force and record.get("finished", start) < start:  # the refit failed; the old record stays
                record = store.read(store.path(planned["id"], ok=False)) or planned | {"status": "missing"}
            records.append(record | {key: planned[key] for key in ("method", "data", "changes")})
    fitted = sum(len(cell.replicates) for cell in cells)
    bad = sum(record["status"] != "ok" for record in records)
    summary = f"{len(records)} fits: {len(records) - fitted} reused, {fitted} run, {bad} failed or missing"
    print(f"{summary}. Records are in {options.out}", file=sys.stderr)
    return records


def ask_hydra(arguments: list[str]) -> None:
    """Let Hydra answer its own flags, such as --cfg and --info."""
    import hydra

    sys.argv = ["dagbench", *arguments]
    hydra.main(str(CONF), "config", version_base="1.3")(lambda config: None)()
