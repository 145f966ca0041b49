"""Which version of a method or a data set is the current one: the one that was last asked for under its name."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from dagbench.specs.identity import contents_in, flat

Naming = dict[str, Any]  # a record, or the like for a planned cell, with the time when it was `asked` for
CODE_KEYS = ("file", "command", "own_class", "algorithm", "_target_")
PARTS = ("method", "data")


def current(namings: list[Naming]) -> list[bool]:
    """For each, whether nothing that was asked for later under the same name shows an edit.

    Format 1 did not note what was asked for, so its records can be outdated, but outdate no other.
    """
    file_keys: dict[tuple[str, str], set[str]] = defaultdict(set)
    for naming in namings:
        for part in PARTS:
            settings = flat(naming["settings"][part])
            file_keys[part, naming[part]] |= {key for key, value in settings.items() if contents_in(value)}
    versions = [dict(item for part in PARTS for item in aspects(n, part, file_keys[part, n[part]])) for n in namings]
    last_asked: dict[tuple, dict[str, str]] = defaultdict(dict)  # for each aspect, when each value last was
    for naming, version in zip(namings, versions):
        if naming.get("presets", {}).get("method"):
            for aspect, value in version.items():
                last_asked[aspect][value] = max(last_asked[aspect].get(value, ""), naming["asked"])
    return [
        all(last_asked[a].get(value, "") == max(last_asked[a].values(), default="") for a, value in version.items())
        for version in versions
    ]


def aspects(naming: Naming, part: str, file_keys: set[str]) -> Iterator[tuple[tuple, str]]:
    """What an edit can change: the YAML, the revision and each file. An override makes it another aspect."""
    settings, changes, name = flat(naming["settings"][part]), naming["changes"][part], (part, naming[part])
    if preset := naming.get("presets", {}).get(part):
        yield (*name, "preset"), preset
    yield (*name, "revision"), str([settings.get("revision"), settings.get("adapter_revision")])
    for key in file_keys - {"tune.trials"}:
        decisive = [k for k in changes if k == key or (key == "depends_on" and k.rpartition(".")[2] in CODE_KEYS)]
        yield (*name, key, *(str(changes[k]) for k in decisive)), str(contents_in(settings.get(key)))
