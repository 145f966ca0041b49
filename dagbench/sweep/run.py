"""`dagbench run`: plan a sweep, fit what is not yet recorded, and gather its records."""

import shutil
import sys
from collections import Counter
from contextlib import closing
from dataclasses import replace

from dagbench.errors import UsageError, warn
from dagbench.records.manifests import write_manifest
from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.runs import provenance
from dagbench.runs.devices import gpus_for
from dagbench.runs.recording import fit_cells
from dagbench.specs.cell import Cell, Replicate
from dagbench.specs.shipped import CONF
from dagbench.sweep.checks import check, outdated, unfinished
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import Sweep
from dagbench.sweep.progress import follow
from dagbench.sweep.reuse import reuse


def run(configs: Configs, sweep: Sweep) -> list[Record]:
    """A record for every fit of the sweep; one that never ran has the status `missing`."""
    options, store, start = sweep.options, Store(sweep.options.out), provenance.now()
    config, since = configs.compose(sweep.launch_overrides), start if options.force else ""
    launcher = config.hydra.launcher._target_.rpartition(".")[2]
    if launcher == "SlurmLauncher" and not shutil.which("sbatch"):
        raise UsageError("cluster=slurm needs Slurm's sbatch, which is not on this machine's PATH")
    if launcher != "SlurmLauncher" and options.device == "cuda":
        gpus_for("cuda")
    baselines = []
    if options.reuse:
        baselines = reuse(options.reuse, store, [] if options.force else sweep.cells, sweep.baselines)
    check(cells := unfinished(sweep.cells, store, since))
    shapes = {cell.key: cell.shape for cell in cells}
    for cell in sweep.cells:
        cell.shape = shapes.get(cell.key)
    try:
        write_manifest(store.folder / "plans", sweep.cells + baselines, start)
    except UsageError as error:
        if cells:
            raise
        warn(str(error))  # a finished folder may be read-only
    if cells:
        if launcher == "BasicLauncher":
            fitting = fit_cells(cells, options, start)
        else:
            from dagbench.sweep.launching import launch

            fitting = launch(configs, config, cells, options, start)
        with closing(fitting):
            follow(fitting, cells)
    records = [outcome(cell, replicate, store, since) for cell in sweep.cells for replicate in cell.replicates]
    records += [outcome(cell, replicate, store, "") for cell in baselines for replicate in cell.replicates]
    fitted, counts = sum(len(cell.replicates) for cell in cells), Counter(record.status for record in records)
    bad = sum(not record.is_settled for record in records)
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    summary = f"{len(records)} fits: {len(records) - fitted} reused, {fitted} run, {bad} failed or missing{skipped}"
    print(f"{summary}. Records are in {options.out}", file=sys.stderr)
    return records


def outcome(cell: Cell, replicate: Replicate, store: Store, since: str) -> Record:
    record = store.get(identity := cell.identity(replicate))
    if record and (record.finished < since or outdated(cell, record)):  # the refit failed; the old record stays
        record = store.loose(identity, settled=False)
    return replace(record, **cell.naming) if record else Record(**cell.describe(replicate), status="missing")


def ask_hydra(arguments: list[str]) -> None:
    """Let Hydra answer its own flags, such as --cfg and --info."""
    from unittest import mock

    import hydra

    sys.argv = ["dagbench", *arguments]
    # One of Hydra's help texts is not a string until it is shown, and Python 3.14's argparse refuses that.
    with mock.patch("argparse.ArgumentParser._check_help", create=True):
        hydra.main(str(CONF), "config", version_base="1.3")(lambda config: None)()
