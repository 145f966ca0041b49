"""Values, lists and fits put into words."""

from collections.abc import Iterable
from typing import Any

from dagbench.records.record import Record


def word(value: Any) -> str:
    """Return a value as the command line spells it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def spelt(settings: dict[str, Any]) -> str:
    """Return settings as "a=1 b=2"."""
    return " ".join(f"{key}={word(value)}" for key, value in settings.items())


def joined(*parts: Any) -> str:
    """Return the parts that are not empty, with spaces between them."""
    return " ".join(str(part) for part in parts if part)


def listed(items: Iterable[Any], last: str = "and") -> str:
    """Return the distinct items as "a, b and c"."""
    words = list(dict.fromkeys(map(str, items)))
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def spans(numbers: list[int]) -> str:
    """Return whole numbers as ranges: [1, 2, 3, 7] gives "1..3,7"."""
    starts = sorted(n for n in numbers if n - 1 not in numbers)
    ends = sorted(n for n in numbers if n + 1 not in numbers)
    return ",".join(str(start) if start == end else f"{start}..{end}" for start, end in zip(starts, ends))


def true_keys(conditions: dict[str, Any]) -> list[str]:
    """Return the keys whose values are true. It picks the sentences that apply from a dict of their conditions."""
    return [text for text, condition in conditions.items() if condition]


def describe_fit(record: Record) -> str:
    """Return the settings that name a record's fit, as in "method=pc data=gp nodes=10 seed=3"."""
    data = {"data": record.data, "instance": record.instance, "nodes": record.nodes, "seed": record.seed}
    data["scale"] = None if record.scale == "raw" else record.scale
    given = {key: value for key, value in data.items() if value is not None}
    return joined(spelt({"method": record.method, **record.changes["method"], **given}), spelt(record.changes["data"]))
