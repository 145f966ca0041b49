"""`reuse=`: copying the fits that the shipped study, or another folder, already holds."""

from dataclasses import replace
from pathlib import Path

from dagbench.errors import UsageError, some, warn
from dagbench.records.store import Store
from dagbench.specs.cell import Cell, Replicate
from dagbench.specs.shipped import PACKAGE
from dagbench.sweep.checks import is_done

# In a wheel, or in a checkout
STUDY = PACKAGE / "study" if (PACKAGE / "study").is_dir() else PACKAGE.parent / "results/paper"


class Lender:
    """A folder of records that is only read."""

    def __init__(self, name: str, borrower: Store) -> None:
        self.name, self.borrower, self.copied = name, borrower, 0
        self.store = Store(STUDY if name == "study" else Path(name))
        if not (any(self.store.files()) or self.store.packed):
            fault = "holds no records" if self.store.folder.is_dir() else "is not a folder"
            raise UsageError(f"reuse={name} {fault}; give reuse=study, or the `out` folder of an earlier run")

    def lend(self, cells: list[Cell]) -> list[Cell]:
        """Copy the fits that the borrower lacks, and return the cells cut down to those that it then has."""
        held = []
        for cell in cells:
            held.append(part := cell.only([]))
            part.replicates += [replicate for replicate in cell.replicates if self.supplies(part, replicate)]
        return [cell for cell in held if cell.replicates]

    def supplies(self, cell: Cell, replicate: Replicate) -> bool:
        """A copy keeps its times and provenance, and takes the names that this sweep gives it."""
        identity = cell.identity(replicate)
        if (own := self.borrower.get(identity)) and is_done(cell, own):
            return True
        if not (record := self.store.get(identity)) or not is_done(cell, record):
            return False
        source, detail = record.copied_from or self.name, self.store.detail(identity)
        self.borrower.write(replace(record, **cell.naming, copied_from=source, detail=detail))
        self.copied += 1
        return True


def reuse(name: str, store: Store, asked: list[Cell], baselines: list[Cell]) -> list[Cell]:
    """Copy into `store` what is held of both lists, and return the `baselines` that it then has."""
    lender = Lender(name, store)
    lender.lend(asked)
    held = lender.lend(baselines)
    source = "the study" if name == "study" else name
    warn(f"copied {lender.copied:,} fits from {source}")
    present = {cell.identity(replicate) for cell in held for replicate in cell.replicates}
    lacking = [cell.method.name for cell in baselines for r in cell.replicates if cell.identity(r) not in present]
    if lacking:
        warn(
            f"left out {len(lacking):,} fits of the experiment's other methods, which {source} lacks "
            f"({some(dict.fromkeys(lacking))}); a method that you name is fitted"
        )
    return held
