"""The settings that decide a result, spelt so that only a real change changes them."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from dagbench.errors import UsageError

DIGITS = 24
NEUTRAL: dict[str, Any] = {"prune": None, "depends_on": []}  # for every config; its own `neutral` adds to these


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:DIGITS]


def fit_identity(cell: str, seed: int, instance: int | None) -> str:
    return digest([cell, seed, instance])


def content_of(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error


def contents_in(value: Any) -> list[str]:
    """The files' contents that a setting holds."""
    return re.findall(r"sha256:\w+", str(value))


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value in nested dicts and lists, with its nearest key."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, key)
    else:
        yield key, value


def mapped(function: Callable[[str, Any], Any], value: Any, key: str = "") -> Any:
    """A copy with `function(key, leaf)` in place of each of `leaves`."""
    if isinstance(value, dict):
        return {str(name): mapped(function, item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [mapped(function, item, key) for item in value]
    return function(key, value)


def canonical(value: Any) -> Any:
    """2.0 is 2, and a class of dagbench's goes by its name alone, whichever module it is in."""

    def spelt(key: str, leaf: Any) -> Any:
        if key == "_target_" and str(leaf).startswith("dagbench."):
            return leaf.rpartition(".")[2]
        return int(leaf) if isinstance(leaf, float) and leaf.is_integer() and abs(leaf) < 1e15 else leaf

    return mapped(spelt, value)


def without_neutral(settings: dict[str, Any], neutral: dict[str, Any]) -> dict[str, Any]:
    """A setting is neutral at the value that does what was done before the setting existed."""
    neutral = NEUTRAL | neutral
    return {key: value for key, value in settings.items() if key not in neutral or value != neutral[key]}


def flat(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    result: dict[str, Any] = {}
    for key, value in settings.items():
        result |= flat(value, f"{prefix}{key}.") if isinstance(value, dict) and value else {f"{prefix}{key}": value}
    return result
