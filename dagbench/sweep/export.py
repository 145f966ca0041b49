"""`dagbench export`: data sets as CSV, for tools in other languages."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dagbench.data.dataset import Dataset
from dagbench.errors import UsageError
from dagbench.files.atomic import write_atomically
from dagbench.files.text import write_csv
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan
from dagbench.user.methods import input_table


def export(configs: Configs, overrides: Sequence[str]) -> list[Path]:
    """Write each data set to `out/SEED/`, or to `out/INSTANCE/SEED/` if there are several, and return the folders."""
    if not any(override.startswith("out=") for override in overrides):
        raise UsageError("export needs out=DIR")
    sweep = plan(configs, overrides)
    if len(sweep.cells) > 1:
        raise UsageError("export writes one data setting at a time")
    cell, folders = sweep.cells[0], []
    several = len({replicate.instance for replicate in cell.replicates}) > 1
    for replicate in cell.replicates:
        dataset, instance = cell.dataset(replicate), [str(replicate.instance)] if several else []
        folders.append(Path(sweep.options.out, *instance, str(replicate.seed)))
        for name, rows in tables_of(dataset).items():
            write_csv(text := io.StringIO(), rows)
            path, content = folders[-1] / name, text.getvalue().encode()
            if path.exists() and path.read_bytes() != content:
                raise UsageError(f"{path} exists with other content; remove it, or choose another out=")
            write_atomically(path, content)
    return folders


def tables_of(dataset: Dataset) -> dict[str, list[list[Any]]]:
    """Return the rows of each file by its name. With several environments, the data's last column numbers them."""
    samples = dataset.samples
    tables = {"data.csv": [samples.names, *samples.X.tolist()], "edges.csv": dataset.truth.rows()}
    if len(samples.targets) > 1:
        if "environment" in samples.names:
            raise UsageError("export adds a column called environment, and the data already have one")
        labels = input_table(samples, "environment")
        tables["data.csv"] = [row + label for row, label in zip(tables["data.csv"], labels)]
        tables["targets.csv"] = input_table(samples, "targets")
    if set(samples.kinds) != {"continuous"}:
        tables["kinds.csv"] = input_table(samples, "kinds")
    return tables
