"""Telling the current version of a method or a data set from those before an edit.

An edit can change three things under one name: the YAML, the revision and a file. For each of them, the current value
is the one that a sweep asked for last.
"""

from collections import defaultdict
from typing import Any

from dagbench.specs.identity import code_of, contents_in, flat

Request = dict[str, Any]  # a stored record or a planned cell, with the time when a sweep `asked` for it
PARTS = ("method", "data")


def current(requests: list[Request]) -> list[bool]:
    """Return for each record or planned fit whether both its method and its data are as they were last asked for."""
    file_keys = settings_with_files(requests)
    versions = [version_of(each, "method", file_keys) | version_of(each, "data", file_keys) for each in requests]
    last_asked: dict[tuple, dict[str, str]] = defaultdict(dict)  # the latest time for each thing and value
    for request, version in zip(requests, versions):
        if request.get("presets", {}).get("method"):  # format 1 has none, so its records outdate no other
            for thing, value in version.items():
                last_asked[thing][value] = max(last_asked[thing].get(value, ""), request["asked"])

    def is_latest(thing: tuple, value: str) -> bool:
        return last_asked[thing].get(value, "") == max(last_asked[thing].values(), default="")

    return [all(is_latest(thing, value) for thing, value in version.items()) for version in versions]


def settings_with_files(requests: list[Request]) -> dict[tuple[str, str], set[str]]:
    """Return, for each method and data set by name, the keys of the settings that have ever held a file's hash."""
    keys: dict[tuple[str, str], set[str]] = defaultdict(set)
    for request in requests:
        for part in PARTS:
            with_files = {key for key, value in flat(request["settings"][part]).items() if contents_in(value)}
            keys[part, request[part]] |= with_files - {"tune.trials"}
    return keys


def version_of(request: Request, part: str, file_keys: dict[tuple[str, str], set[str]]) -> dict[tuple, str]:
    """Return the revision, the YAML's hash and the files' hashes of a fit's `method` or `data`: what edits change."""
    settings, overrides, name = flat(request["settings"][part]), request["changes"][part], (part, request[part])
    version = {(*name, "revision"): str([settings.get(key) for key in ("revision", "adapter_revision", "input_tags")])}
    if preset := request.get("presets", {}).get(part):
        version[*name, "preset"] = preset
    for key in file_keys[name]:
        # A file that an override names is another file, and not an edit of the one that the YAML names.
        if key == "depends_on":
            which_file = code_of(request["settings"][part])
        else:
            which_file = [value for override, value in overrides.items() if f"{key}.".startswith(f"{override}.")]
        version[*name, f"{key} of {which_file}"] = str(contents_in(settings.get(key)))
    return version
