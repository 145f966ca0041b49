"""`dagbench run`: fit what a planned sweep still lacks, and gather its records."""

import shutil
import sys
from contextlib import closing
from dataclasses import replace

from omegaconf import DictConfig

from dagbench.errors import UsageError, some, warn
from dagbench.records.manifests import write_manifest
from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.runs import provenance
from dagbench.runs.devices import gpus_for
from dagbench.runs.options import Options
from dagbench.runs.recording import fit_cells
from dagbench.runs.worker import check_platform
from dagbench.specs.cell import Cell, Replicate
from dagbench.specs.shipped import CONF
from dagbench.sweep.checks import check, unfinished
from dagbench.sweep.configs import Configs, launcher_name
from dagbench.sweep.edits import is_reusable, with_versions
from dagbench.sweep.planning import Sweep
from dagbench.sweep.progress import follow
from dagbench.sweep.reuse import Copier, reuse


def run(configs: Configs, sweep: Sweep) -> list[Record]:
    """Return a record for every fit of the sweep, after running those that are not recorded yet."""
    options, store, start = sweep.options, Store(sweep.options.out), provenance.now()
    since = start if options.force else ""  # records from before this time do not count
    config = configs.compose(sweep.launch_overrides)
    check_platform()
    check_launcher(config, options)

    cells, baselines = copy_reusable_fits(sweep, store)
    to_fit = unfinished(cells, store, since)
    check(to_fit)
    shapes = {cell.key: cell.shape for cell in to_fit}
    for cell in cells:
        cell.shape = shapes.get(cell.key)
    try:
        write_manifest(store.folder / "plans", cells + baselines, start)
    except UsageError as error:
        if to_fit:
            raise
        warn(str(error))  # a finished folder may be read-only
    if to_fit:
        fit(configs, config, to_fit, options, start)

    records = [outcome(cell, replicate, store, since, start) for cell in cells for replicate in cell.replicates]
    records += [outcome(cell, replicate, store, "", start) for cell in baselines for replicate in cell.replicates]
    warn_of_edits(to_fit, records)
    fitted = sum(len(cell.replicates) for cell in to_fit)
    print(f"{summary(records, fitted)}. Records are in {options.out}", file=sys.stderr)
    return records


def check_launcher(config: DictConfig, options: Options) -> None:
    """Refuse a cluster or a GPU that this machine does not have."""
    if launcher_name(config) == "SlurmLauncher":
        if not shutil.which("sbatch"):
            raise UsageError("cluster=slurm needs Slurm's sbatch, which is not on this machine's PATH")
    elif options.device == "cuda":
        gpus_for("cuda")


def copy_reusable_fits(sweep: Sweep, store: Store) -> tuple[list[Cell], list[Cell]]:
    """Copy into the store the fits that need not run again: from before an edit of a user's code, and from `reuse=`.

    Return the sweep's cells and its baselines, each with the present version of any such code.
    """
    cells, baselines, options = sweep.cells, sweep.baselines, sweep.options
    if any(spec.has_users_code for cell in cells + baselines for spec in cell.specs):
        records = store.records() if store.folder.is_dir() else []
        versioned = with_versions(cells + baselines, records)
        cells, baselines = versioned[: len(cells)], versioned[len(cells) :]
        if records and not options.force:  # a fit that did not use the edited file carries over to the new version
            Copier(store, store).copy([cell for cell in cells if any(spec.own.version for spec in cell.specs)])
    if options.reuse:
        baselines = reuse(options.reuse, store, [] if options.force else cells, baselines)
    return cells, baselines


def fit(configs: Configs, config: DictConfig, cells: list[Cell], options: Options, start: str) -> None:
    """Fit the cells, here or through the launcher that the config names, and show the progress."""
    if launcher_name(config) == "BasicLauncher":
        records = fit_cells(cells, options, start)
    else:
        from dagbench.sweep.launching import launch

        records = launch(configs, config, cells, options, start)
    with closing(records):
        follow(records, cells)


def outcome(cell: Cell, replicate: Replicate, store: Store, since: str, start: str) -> Record:
    """Return a fit's record under this sweep's names. If the fit never ran, its status is `missing`.

    `start` is when the sweep began. A result from before the time `since` does not count, as under force=true.
    """
    identity = cell.identity(replicate)
    record = store.get(identity)
    predates_sweep = record and record.is_settled and record.finished < start
    if record and (record.finished < since or (predates_sweep and not is_reusable(record, cell))):
        record = store.loose(identity, settled=False)  # an outdated result is still there, so read the refit's failure
    return replace(record, **cell.naming) if record else Record(**cell.describe(replicate), status="missing")


def warn_of_edits(fitted: list[Cell], records: list[Record]) -> None:
    """Name the user's files that changed while the sweep ran, as its fits may have seen different contents."""
    # A copy of a method's or a data set's `OwnFiles` has no cached hashes, so it reads the files again.
    files_now = {cell.key: {part: replace(spec.own) for part, spec in cell.parts.items()} for cell in fitted}
    changed = {
        name
        for record in records
        for part, hashes in (record.loaded or {}).items()
        for name, recorded_hash in hashes.items()
        if record.cell in files_now and files_now[record.cell][part].hash_now(name) != recorded_hash
    }
    if changed:
        warn(
            f"{some(sorted(changed))} changed during the sweep, so the next run fits again what used it. "
            "If a setting names a file or folder that the code writes, list that setting under `writes:`."
        )


def summary(records: list[Record], fitted: int) -> str:
    """Return a line that counts the fits that were reused, run, failed and skipped."""
    failed = sum(not record.is_settled for record in records)
    skipped = sum(record.status == "skipped" for record in records)
    line = f"{len(records)} fits: {len(records) - fitted} reused, {fitted} run, {failed} failed or missing"
    return f"{line}, {skipped} skipped" if skipped else line


def ask_hydra(arguments: list[str]) -> None:
    """Let Hydra answer its own flags, such as --cfg and --info."""
    from unittest import mock

    import hydra

    sys.argv = ["dagbench", *arguments]
    # One of Hydra's help texts is not a string until it is shown, and Python 3.14's argparse refuses that.
    with mock.patch("argparse.ArgumentParser._check_help", create=True):
        hydra.main(str(CONF), "config", version_base="1.3")(lambda config: None)()
