"""Names for rows and columns, such that fits which differ in a setting never share one."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from dagbench.records.fits import Row
from dagbench.specs.identity import flat

Key = tuple[str, str, str]  # a cell, with the names of its method and its data


def word(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def spelt(settings: dict[str, Any]) -> str:
    return " ".join(f"{key}={word(value)}" for key, value in settings.items())


def joined(*parts: Any) -> str:
    return " ".join(str(part) for part in parts if part)


def listed(items: Iterable[Any], last: str = "and") -> str:
    """a, b and c, each once."""
    words = list(dict.fromkeys(map(str, items)))
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def key_of(record: Row) -> Key:
    return record["cell"], record["method"], record["data"]


def machine_of(record: Row) -> str | None:
    """What a fit was timed on. The study's machine is another than the user's, even if its processor has that name."""
    return f"the study's {record['cpu']}" if record.get("copied_from") == "study" else record.get("cpu")


def own_machine(records: list[Row]) -> str | None:
    """That of the newest fit, if possible among those that were not copied from elsewhere."""
    return machine_of(max(records, key=lambda record: ("copied_from" not in record, record.get("finished", ""))))


def is_drawn(record: Row) -> bool:
    """Whether each seed draws other samples. Otherwise seeds only repeat a method on the same ones."""
    data = record["settings"]["data"]
    return record["instance"] is None and ("samples" in data or data.get("_target_") == "Generator")


def brief(value: Any) -> Any:
    """A file's content by the start of its hash."""
    return re.sub(r"(sha256:\w{8})\w+", r"\1", str(value)) if "sha256:" in str(value) else value


def variants(records: list[Row], part: str, shown: Callable[[Key], dict] = lambda cell: {}) -> dict[Key, str]:
    """For each cell, what sets its `part` (method or data) apart from others of that name; mostly nothing.

    That is the overrides that it was run with, then any other setting in which namesakes still differ.
    What `shown` gives for a cell has a place of its own, and is left out.
    """
    namesakes: dict[tuple[str, str, str], dict[Key, str]] = defaultdict(dict)
    distinct: dict[str, dict[str, Any]] = {}  # the settings, each once
    for cell, record in {key_of(record): record for record in records}.items():
        settings, elsewhere = record["settings"][part], shown(cell)
        if (text := repr(settings)) not in distinct:
            sizes = ("nodes", "samples") if part == "data" else ()  # these have columns of their own
            distinct[text] = {key: value for key, value in flat(settings).items() if key not in sizes}
        changes = {key: value for key, value in sorted(record["changes"][part].items()) if key not in elsewhere}
        namesakes[record[part], spelt(changes), repr(elsewhere)][cell] = text
    labels: dict[Key, str] = {}
    for (_, overrides, _), cells in namesakes.items():
        versions = {text: distinct[text] for text in cells.values()}
        keys = sorted({key for settings in versions.values() for key in settings})
        differing = [key for key in keys if len({repr(settings.get(key)) for settings in versions.values()}) > 1]
        own = {text: spelt({key: brief(versions[text].get(key)) for key in differing}) for text in versions}
        labels |= {cell: joined(overrides, own[text]) for cell, text in cells.items()}
    return labels


def spans(numbers: list[int]) -> str:
    """[1, 2, 3, 7] as 1..3,7."""
    present = set(numbers)
    starts, ends = (sorted(n for n in present if n + step not in present) for step in (-1, 1))
    return ",".join(str(a) if a == b else f"{a}..{b}" for a, b in zip(starts, ends))


def describe_fit(record: Row) -> str:
    where = {key: record[key] for key in ("data", "instance", "nodes", "seed") if record[key] is not None}
    changes = record["changes"]
    return f"{spelt({'method': record['method'], **changes['method'], **where})} {spelt(changes['data'])}".strip()


def last_line(record: Row) -> str | None:
    """Of why a fit failed or was skipped, if it did or was."""
    why = record.get("error", record.get("reason"))
    return why and why.strip().rpartition("\n")[2]
