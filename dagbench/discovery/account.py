"""Telling a user of `discover`, on standard error, what became of the table."""

from dagbench.discovery.resampling import Finding
from dagbench.errors import some, warn
from dagbench.files.advice import KEY, Style, advice
from dagbench.files.briefing import TableSamples
from dagbench.specs.description import Tag
from dagbench.specs.spec import Spec


def tell_of_samples(samples: TableSamples) -> None:
    by_kind: dict[str, list[str]] = {}
    for name, kind in zip(samples.names, samples.kinds):
        by_kind.setdefault(kind, []).append(name)
    kinds = "; ".join(f"{kind}: {some(names)}" for kind, names in sorted(by_kind.items()))
    warn(f"read {len(samples.X):,} rows of {len(samples.names):,} variables ({kinds})")
    if samples.labels:
        warn(f"environments: {some(environment(samples, k) for k in range(len(samples.labels)))}")
    if samples.has_knowledge:
        forbidden, required = samples.forbidden.sum(), samples.required.sum()
        possible = forbidden + samples.allowed.sum()
        warn(f"of {possible:,} possible edges, the knowledge forbids {forbidden:,} and requires {required:,}")


def environment(samples: TableSamples, k: int) -> str:
    own = samples.targets[k]
    targets = "targets unknown" if own is None else f"acted on {some(samples.names[j] for j in own) or 'nothing'}"
    return f"{samples.labels[k]} ({(samples.environment == k).sum():,} rows, {targets})"


def tell_of_environments(samples: TableSamples, method: Spec, style: Style) -> None:
    if not loses_rows(samples, method):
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


def tell_of_fit(samples: TableSamples, method: Spec, finding: Finding) -> None:
    for remark in finding.remarks:
        warn(remark)
    if len(finding.set_aside):
        places = samples.places[samples.is_observational] if loses_rows(samples, method) else samples.places
        start = " (counted from 0)" if places.name == "position" else ""
        warn(f"the rows that were set aside are at {places.name} {some(places[sorted(finding.set_aside)], 20)}{start}")
    if finding.graph.kind == "cyclic":
        warn("the graph has a cycle")


def loses_rows(samples: TableSamples, method: Spec) -> bool:
    return len(samples.targets) > 1 and not method.has(Tag.ENVIRONMENTS)
