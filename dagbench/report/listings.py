"""Plain listings of records: a run's summary, the status of a folder, and a CSV row for each fit."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from dagbench.errors import some
from dagbench.files.text import aligned
from dagbench.graphs.metrics import METRICS
from dagbench.records.fits import Row
from dagbench.report.groups import Group, grouped, replicate
from dagbench.report.labels import describe_fit, key_of, last_line, machine_of, own_machine, variants

HEADLINE = {name: metric.label for name, metric in METRICS.items() if metric.headline}
FIT_COLUMNS = ["method", "data", "instance", "nodes", "samples", "scale", "seed", "status"]
FIT_COLUMNS += [*HEADLINE, "seconds", *(name for name in METRICS if name not in HEADLINE)]
FIT_COLUMNS += ["var_sortability", "r2_sortability", "cpu_seconds", "peak_mb", "device", "id"]
NOTE_COLUMNS = ["stop", "steps", "cycle_removals", "cyclic", "observational_rows"]
VIOLATION_COLUMNS = ["violation", "violation.strength"]
CELL_COLUMNS = ["method", "data", "nodes", "samples"]


def names(group: Group) -> list[Any]:
    return [group.name, group.setting.title, group.setting.nodes, group.setting.samples]


def summary(records: list[Row]) -> str:
    """Mean ± sd for each cell, over the fits that succeeded."""
    metrics = [*HEADLINE, "seconds"]
    rows = [[*CELL_COLUMNS, "fits", *HEADLINE.values(), "seconds"]]
    for group in grouped(records):
        fits = f"{len(group.ok)}/{len(group.records)}"
        rows.append([*names(group), fits, *(group.text(metric) for metric in metrics)])
    return "\n".join([aligned(rows), *flags(records), *borrowed_times(records)])


def flags(records: list[Row]) -> list[str]:
    """Lines for the fits that were scored but deserve a second look."""
    counts = Counter(
        (record["method"], flag)
        for record in records
        for flag, raised in [
            ("returned a cyclic graph, scored as it is", record.get("notes", {}).get("cyclic")),
            ("hit the step cap", record.get("notes", {}).get("stop") == "step cap"),
            (f"were skipped: {record.get('reason')}", record["status"] == "skipped"),
            ("may give another graph if repeated", "unrepeatable" in record.get("tags", [])),
            ("used the observational rows alone", "observational_rows" in record.get("notes", {})),
        ]
        if raised
    )
    return [f"{method}: {count} of its fits {flag}" for (method, flag), count in counts.items()]


def borrowed_times(records: list[Row]) -> Iterator[str]:
    for machine in sorted({*map(machine_of, records)} - {own_machine(records), None}, key=str):
        methods = some(dict.fromkeys(record["method"] for record in records if machine_of(record) == machine), 20)
        yield f"Timed on another machine, {machine}: fits of {methods}"


def status(records: list[Row]) -> str:
    rows: list[list[Any]] = [[*CELL_COLUMNS, "done", "failed", "missing", "skipped"]]
    for group in grouped(records):
        counts = Counter(record["status"] for record in group.records)
        done, missing, skipped = counts["ok"], counts["missing"], counts["skipped"]
        rows.append([*names(group), done, counts.total() - done - missing - skipped, missing, skipped])
    if not any(row[-1] for row in rows[1:]):
        rows = [row[:-1] for row in rows]
    failures = [f"{r['status']}: {describe_fit(r)}: {last_line(r)}" for r in records if last_line(r) is not None]
    return "\n".join([aligned(rows), *sorted(failures)])


def fit_rows(records: list[Row]) -> Iterator[list[Any]]:
    """A header, then a row for each fit."""
    method_variants, data_variants = variants(records, "method"), variants(records, "data")
    yield [*FIT_COLUMNS, "method_variant", "data_variant", *VIOLATION_COLUMNS, *NOTE_COLUMNS, "error"]
    for r in sorted(records, key=lambda r: (r["method"], r["data"], r["nodes"] or 0, r["cell"], replicate(r))):
        yield [
            *map(r.get, FIT_COLUMNS),
            method_variants[key_of(r)],
            data_variants[key_of(r)],
            *map(r["changes"]["data"].get, VIOLATION_COLUMNS),
            *map(r.get("notes", {}).get, NOTE_COLUMNS),
            last_line(r),
        ]
