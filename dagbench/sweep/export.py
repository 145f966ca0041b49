"""`dagbench export`: data sets as CSV, for tools in other languages."""

import io
from collections.abc import Sequence
from pathlib import Path

from dagbench.errors import UsageError
from dagbench.graphs.named import Graph
from dagbench.runs.store import write_atomically
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan
from dagbench.text import write_csv


def export(configs: Configs, overrides: Sequence[str]) -> list[Path]:
    """Write `out/<seed>/data.csv` and `edges.csv`; with several instances, `out/<instance>/<seed>/`."""
    if not any(override.startswith("out=") for override in overrides):
        raise UsageError("export needs out=DIR")
    sweep = plan(configs, overrides)
    if len(sweep.cells) > 1:
        raise UsageError("export writes one data setting at a time")
    cell, folders = sweep.cells[0], []
    several = len({replicate.instance for replicate in cell.replicates}) > 1
    for seed, instance in cell.replicates:
        dataset = cell.source(instance)(seed, cell.scale)
        folders.append(Path(sweep.options.out, str(instance) * several, str(seed)))
        tables = {
            "data.csv": [dataset.names, *dataset.X.tolist()],
            "edges.csv": Graph(dataset.names, dataset.truth).rows(),
        }
        for name, rows in tables.items():
            write_csv(text := io.StringIO(), rows)
            path, content = folders[-1] / name, text.getvalue().encode()
            if path.exists() and path.read_bytes() != content:
                raise UsageError(f"{path} exists with other content; remove it, or choose another out=")
            write_atomically(path, content)
    return folders
