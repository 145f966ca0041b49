"""Telling the current version of a method or a data set from those before an edit.

An edit can change three things under one name: the YAML, the revision and a file. For each of them, the current value
is the one that a sweep asked for last.
"""

from collections import defaultdict
from typing import Any

from dagbench.specs.identity import code_of, contents_in, flat

Naming = dict[str, Any]  # a stored record or a planned cell, with the time when a sweep `asked` for it
PARTS = ("method", "data")


def current(namings: list[Naming]) -> list[bool]:
    """Return, for each, whether it is of the current version of both its method and its data."""
    file_keys = settings_with_files(namings)
    versions = [version_of(naming, "method", file_keys) | version_of(naming, "data", file_keys) for naming in namings]
    last_asked: dict[tuple, dict[str, str]] = defaultdict(dict)  # for each editable thing, when each value last was
    for naming, version in zip(namings, versions):
        if naming.get("presets", {}).get("method"):  # format 1 has none, so its records outdate no other
            for thing, value in version.items():
                last_asked[thing][value] = max(last_asked[thing].get(value, ""), naming["asked"])

    def is_latest(thing: tuple, value: str) -> bool:
        return last_asked[thing].get(value, "") == max(last_asked[thing].values(), default="")

    return [all(is_latest(thing, value) for thing, value in version.items()) for version in versions]


def settings_with_files(namings: list[Naming]) -> dict[tuple[str, str], set[str]]:
    """Return, for each method and data set by name, the keys of the settings that have ever held a file's hash."""
    keys: dict[tuple[str, str], set[str]] = defaultdict(set)
    for naming in namings:
        for part in PARTS:
            settings = flat(naming["settings"][part])
            keys[part, naming[part]] |= {key for key, value in settings.items() if contents_in(value)} - {"tune.trials"}
    return keys


def version_of(naming: Naming, part: str, file_keys: dict[tuple[str, str], set[str]]) -> dict[tuple, str]:
    """Return the value of each thing that an edit of the method or the data set can change."""
    settings, overrides, name = flat(naming["settings"][part]), naming["changes"][part], (part, naming[part])
    version = {(*name, "revision"): str([settings.get(key) for key in ("revision", "adapter_revision", "input_tags")])}
    if preset := naming.get("presets", {}).get(part):
        version[*name, "preset"] = preset
    for key in file_keys[name]:
        # A file that an override names is another file, and not an edit of the one that the YAML names.
        if key == "depends_on":
            which = str(code_of(naming["settings"][part]))
        else:
            which = str([value for given, value in overrides.items() if f"{key}.".startswith(f"{given}.")])
        version[*name, f"{key} of {which}"] = str(contents_in(settings.get(key)))
    return version
