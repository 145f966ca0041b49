"""Pack the study's current records into the one file that is committed: pack_study.py EXPERIMENTS DIR."""

import sys

from dagbench.runs.store import Store
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan

# Packing drops traces, so the fit whose training is drawn also stays loose.
TRACED = ["method=diffusion", "data=nonlinear_gauss", "data.nodes=50", "seed=0"]


def identities(configs: Configs, overrides: list[str]) -> set[str]:
    cells = plan(configs, overrides, multirun=True).cells
    return {cell.identity(replicate) for cell in cells for replicate in cell.replicates}


if __name__ == "__main__":
    configs, store = Configs(), Store(sys.argv[2])
    study = identities(configs, [f"experiment={sys.argv[1]}"])
    current = [record for record in store.records(edges=True) if record["id"] in study]
    if {record["id"]: record for record in current} != store.packed:
        store.pack(current)
    for identity in study - identities(configs, TRACED):
        store.path(identity).unlink(missing_ok=True)
    for path in store.folder.glob("plans/*.json"):
        path.unlink()
