"""The notes that `discover` prints on standard error, about the table and the fit."""

import numpy as np

from dagbench.discovery.resampling import FitResult
from dagbench.errors import counted, some, warn
from dagbench.files.advice import KEY, Style, advice
from dagbench.files.table_reader import TableSamples
from dagbench.specs.description import Tag
from dagbench.specs.spec import Spec


def describe_samples(samples: TableSamples) -> None:
    """Print the table's size, each column's kind, the groups, times and environments, and what is known of edges."""
    columns = list(zip(samples.names, samples.kinds))
    kinds = [f"{each}: {some(name for name, kind in columns if kind == each)}" for each in sorted(set(samples.kinds))]
    warn(f"read {len(samples.X):,} rows of {len(samples.names):,} variables ({'; '.join(kinds)})")
    if samples.group is not None:
        sizes = np.bincount(samples.group)
        size = f"{sizes.min():,} to " if sizes.min() < sizes.max() else ""
        warn(f"the rows form {len(sizes):,} groups of {size}{counted(sizes.max(), 'row')}")
    if samples.time is not None:
        warn(f"the rows come from {len(np.unique(samples.time)):,} different times")
    environments = []
    for k, (label, targets) in enumerate(zip(samples.labels, samples.targets)):
        names = some(samples.names[j] for j in targets or [])
        action = "targets unknown" if targets is None else f"acted on {names or 'nothing'}"
        environments.append(f"{label} ({(samples.environment == k).sum():,} rows, {action})")
    if environments:
        warn(f"environments: {some(environments)}")
    if samples.has_knowledge:
        forbidden, required = samples.forbidden.sum(), samples.required.sum()
        possible = forbidden + samples.allowed.sum()
        warn(f"of {possible:,} possible edges, the knowledge forbids {forbidden:,} and requires {required:,}")


def describe_rows_used(samples: TableSamples, method: Spec, style: Style) -> None:
    """Print which rows the method gets, if it cannot use environments and so gets only some."""
    if len(samples.targets) == 1 or method.has(Tag.ENVIRONMENTS):
        return
    rows, kept = samples.is_observational.sum(), samples.observational_environments
    labels = some(samples.labels[k] for k in kept)
    start = f"{method.name} cannot use environments, so it gets only the {rows:,}"
    if samples.targets[kept[0]] == []:
        warn(f"{start} observational rows, those of environment {labels}")
    else:  # suggest the `targets=` that would declare this environment observational
        environments = zip(samples.labels, samples.targets)
        known = {label: [samples.names[j] for j in targets] for label, targets in environments if targets}
        known[labels] = []
        remedy = advice(style, targets=known) if all(map(KEY.fullmatch, known)) else "a file of targets that says so"
        warn(f"{start} rows of environment {labels}. None is known to be observational; if these are, give {remedy}")


def describe_result(samples: TableSamples, method: Spec, result: FitResult) -> None:
    """Print the method's remarks, which of the table's rows it left out of its fit, and whether there is a cycle."""
    for remark in result.remarks:
        warn(remark)
    if result.set_aside:
        places = samples.places if method.has(Tag.ENVIRONMENTS) else samples.places[samples.is_observational]
        note = " (counted from 0)" if places.name == "position" else ""
        warn(f"the rows that were set aside are at {places.name} {some(places[sorted(result.set_aside)], 20)}{note}")
    if result.graph.kind == "cyclic":
        warn("the graph has a cycle")
