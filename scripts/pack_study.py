"""Pack the study's current records into the one file that is committed: pack_study.py EXPERIMENTS DIR."""

import sys
from dataclasses import replace

from dagbench.records.graphs import with_truth
from dagbench.records.store import Store
from dagbench.specs.cell import Cell
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan

# Packing drops traces, so the fit whose training is drawn also stays loose.
TRACED = ["method=diffusion", "data=nonlinear_gauss", "data.nodes=50", "seed=0"]


def cells_by_fit(configs: Configs, overrides: list[str]) -> dict[str, Cell]:
    cells = plan(configs, overrides, multirun=True).cells
    return {cell.identity(replicate): cell for cell in cells for replicate in cell.replicates}


if __name__ == "__main__":
    configs, store = Configs(), Store(sys.argv[2])
    study = cells_by_fit(configs, [f"experiment={sys.argv[1]}"])
    records = (record for record in store.records(edges=True) if record.id in study)
    current = {record.id: replace(with_truth(record), **study[record.id].naming) for record in records}
    if current != store.packed:
        store.pack(current.values())
    for identity in study.keys() - cells_by_fit(configs, TRACED).keys():
        store.path(identity).unlink(missing_ok=True)
    for path in store.folder.glob("plans/*.json"):
        path.unlink()
