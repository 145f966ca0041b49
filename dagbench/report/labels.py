"""Names for rows and columns, such that fits which differ in a setting never share one."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from dagbench.runs.store import Record


def spelt(settings: dict[str, Any]) -> str:
    return " ".join(
        f"{key}={str(value).lower() if isinstance(value, bool) else value}" for key, value in settings.items()
    )


def flat(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value[:15] if str(value).startswith("sha256:") else value


def variants(records: list[Record], part: str) -> dict[str, str]:
    """For each cell, what sets its `part` (method or data) apart from others of that name; mostly nothing.

    That is the overrides that it was run with, then any other setting in which namesakes still differ.
    """
    namesakes: dict[tuple[str, str], dict[str, dict[str, Any]]] = defaultdict(dict)
    for cell, record in {record["cell"]: record for record in records}.items():
        settings = dict(flat(record["settings"][part]))
        if part == "data":  # these have columns of their own
            settings = {key: value for key, value in settings.items() if key not in ("nodes", "samples")}
        namesakes[record[part], spelt(dict(sorted(record["changes"][part].items())))][cell] = settings
    labels = {}
    for (_, changes), cells in namesakes.items():
        keys = sorted({key for settings in cells.values() for key in settings})
        differing = [key for key in keys if len({repr(settings.get(key)) for settings in cells.values()}) > 1]
        for cell, settings in cells.items():
            labels[cell] = f"{changes} {spelt({key: settings.get(key) for key in differing})}".strip()
    return labels


def spans(numbers: list[int]) -> str:
    """[1, 2, 3, 7] as 1..3,7."""
    ordered = sorted(set(numbers))
    starts = [n for n in ordered if n - 1 not in numbers]
    ends = [n for n in ordered if n + 1 not in numbers]
    return ",".join(str(a) if a == b else f"{a}..{b}" for a, b in zip(starts, ends))


def describe_fit(record: Record) -> str:
    where = {key: record[key] for key in ("data", "instance", "nodes", "seed") if record[key] is not None}
    return spelt({"method": record["method"], **record["changes"]["method"], **where})


def last_line(record: Record) -> str:
    return record["error"].strip().rpartition("\n")[2]
