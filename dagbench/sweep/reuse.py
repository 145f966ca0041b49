"""Copying fits in place of running them: from the shipped study, from another folder, or from before an edit."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from dagbench.errors import UsageError, some, warn
from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.specs.cell import Cell, Replicate
from dagbench.specs.identity import Config, digest
from dagbench.specs.shipped import PACKAGE
from dagbench.sweep.edits import is_reusable, loaded_files

# In a wheel, or in a checkout
STUDY = PACKAGE / "study" if (PACKAGE / "study").is_dir() else PACKAGE.parent / "results/paper"


class Copier:
    """Copies records from `source` to `target`. `name` is what `reuse=` was, or None if the two are one folder."""

    def __init__(self, source: Store, target: Store, name: str | None = None) -> None:
        self.source, self.target, self.name = source, target, name
        self.copied = 0

    def copy(self, cells: list[Cell]) -> list[Cell]:
        """Copy the fits that the target lacks, and return the cells cut down to those that it then has."""
        held = [cell.only([each for each in cell.replicates if self.copy_fit(cell, each)]) for cell in cells]
        return [cell for cell in held if cell.replicates]

    def copy_fit(self, cell: Cell, replicate: Replicate) -> bool:
        """Copy one fit if need be, and return whether the target has it. A copy takes this sweep's names."""
        identity = cell.identity(replicate)
        if (existing := self.target.get(identity)) and is_reusable(existing, cell):
            return True
        if not (record := self.find(cell, replicate)):
            return False
        copy = replace(record, **cell.naming, id=identity, cell=cell.key, settings=cell.settings)
        copy.loaded, copy.detail = loaded_files(record, cell), self.source.detail(record.id)
        copy.copied_from = record.copied_from or self.name
        self.target.write(copy)
        self.copied += 1
        return True

    def find(self, cell: Cell, replicate: Replicate) -> Record | None:
        """Return the source's record of a fit. For a user's code, any version will do whose files are unchanged."""
        identities = [cell.identity(replicate)]
        if cell.method.has_users_code or cell.data.has_users_code:
            identities = self.in_any_version.get((without_versions(cell.settings), *replicate), [])
        records = filter(None, map(self.source.get, identities))
        return next((record for record in records if is_reusable(record, cell)), None)

    @cached_property
    def in_any_version(self) -> dict[tuple, list[str]]:
        """The identities of the source's records, by their settings without versions, their seed and their instance."""
        identities, keys = defaultdict(list), {}  # `keys` saves hashing the same settings for each seed
        for record in self.source.records():
            if record.cell not in keys:
                keys[record.cell] = without_versions(record.settings)
            identities[keys[record.cell], record.seed, record.instance].append(record.id)
        return identities


def without_versions(settings: Config) -> str:
    """Return a hash of a cell's settings that is the same for all versions of a user's code."""
    return digest(settings | {part: settings[part] | {"depends_on": None} for part in ("method", "data")})


def reuse(name: str, store: Store, asked: list[Cell], baselines: list[Cell]) -> list[Cell]:
    """Copy the fits of `asked` and `baselines` from the folder `name`, or the shipped study, into `store`.

    `baselines` are an experiment's other methods, which are never fitted. Return them, cut down to the fits found.
    """
    source = Store(STUDY if name == "study" else Path(name))
    if not (any(source.files()) or source.packed):
        fault = "holds no records" if source.folder.is_dir() else "is not a folder"
        raise UsageError(f"reuse={name} {fault}; give reuse=study, or the `out` folder of an earlier run")
    copier = Copier(source, store, name)
    copier.copy(asked)
    held_baselines = copier.copy(baselines)
    origin = "the study" if name == "study" else name
    warn(f"copied {copier.copied:,} fits from {origin}")
    present = {cell.identity(replicate) for cell in held_baselines for replicate in cell.replicates}
    lacking = [cell.method.name for cell in baselines for each in cell.replicates if cell.identity(each) not in present]
    if lacking:
        warn(
            f"left out {len(lacking):,} fits of the experiment's other methods, which {origin} lacks "
            f"({some(dict.fromkeys(lacking))}); a method that you name is fitted"
        )
    return held_baselines
