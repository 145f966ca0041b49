"""The notes that `discover` prints on standard error, about the table and the fit."""

from dagbench.discovery.resampling import FitResult
from dagbench.errors import some, warn
from dagbench.files.advice import KEY, Style, advice
from dagbench.files.table_reader import TableSamples
from dagbench.specs.description import Tag
from dagbench.specs.spec import Spec


def describe_samples(samples: TableSamples) -> None:
    """Print the table's size, each column's kind, the environments, and how many edges the knowledge decides."""
    columns = list(zip(samples.names, samples.kinds))
    kinds = [f"{kind}: {some(name for name, own in columns if own == kind)}" for kind in sorted(set(samples.kinds))]
    warn(f"read {len(samples.X):,} rows of {len(samples.names):,} variables ({'; '.join(kinds)})")
    environments = []
    for k, (label, own) in enumerate(zip(samples.labels, samples.targets)):
        targets = "targets unknown" if own is None else f"acted on {some(samples.names[j] for j in own) or 'nothing'}"
        environments.append(f"{label} ({(samples.environment == k).sum():,} rows, {targets})")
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
    else:
        known = {label: [samples.names[j] for j in own] for label, own in zip(samples.labels, samples.targets) if own}
        known[labels] = []
        remedy = advice(style, targets=known) if all(map(KEY.fullmatch, known)) else "a file of targets that says so"
        warn(f"{start} rows of environment {labels}. None is known to be observational; if these are, give {remedy}")


def describe_result(samples: TableSamples, method: Spec, result: FitResult) -> None:
    """Print the method's remarks, where the table has the rows that it set aside, and whether the graph is cyclic."""
    for remark in result.remarks:
        warn(remark)
    if result.set_aside:
        places = samples.places if method.has(Tag.ENVIRONMENTS) else samples.places[samples.is_observational]
        start = " (counted from 0)" if places.name == "position" else ""
        warn(f"the rows that were set aside are at {places.name} {some(places[sorted(result.set_aside)], 20)}{start}")
    if result.graph.kind == "cyclic":
        warn("the graph has a cycle")
