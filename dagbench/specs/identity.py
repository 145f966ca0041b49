"""Hashing settings and files, so that a fit's identity changes exactly when its result could."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from dagbench.errors import UsageError

Config = dict[str, Any]
DIGITS = 24
NEUTRAL: Config = {"prune": None, "depends_on": []}  # for every config; its own `neutral` adds to these
USER_CLASSES = ("Function", "Command", "Generator")  # they pass their settings on to a user's code, unchecked
CODE_KEYS = ("file", "command", "own_class", "algorithm", "_target_")  # the settings that say which code is run


def digest(value: Any) -> str:
    """Return a short hash of a JSON value. Unlike `==`, it tells 1, 1.0 and True apart."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:DIGITS]


def fit_identity(cell_key: str, seed: int, instance: int | None) -> str:
    """Return a fit's `id`. `cell_key` is the hash of the settings of its method and its data."""
    return digest([cell_key, seed, instance])


def content_of(path: str) -> str:
    """Return the hash of a file's bytes, or of the names and contents of all that a folder holds."""
    try:
        if Path(path).is_dir():
            return "sha256:" + digest({os.path.relpath(file, path): content_of(file) for file in files_in(path)})
        status = Path(path).stat()
        return file_hash(path, (status.st_ino, status.st_size, status.st_ctime_ns))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error


@cache
def file_hash(path: str, state: tuple[int, ...]) -> str:
    """Return a file's SHA-256. It is read again only when its `state` on the disk has changed."""
    with Path(path).open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()


def names_hash(folder: Path) -> str:
    """Return the hash of the names of a folder's entries, without hidden ones and Python's bytecode."""
    return digest(sorted(entry.name for entry in folder.glob("[!.]*") if entry.name != "__pycache__"))


def files_in(folder: str) -> Iterator[str]:
    """Yield the files in a folder and its subfolders, without hidden ones and Python's bytecode."""
    visited = set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        visited.add(Path(parent).resolve())  # so that a link back to it is not followed
        wanted = sorted(name for name in folders if name != "__pycache__" and not name.startswith("."))
        folders[:] = [name for name in wanted if Path(parent, name).resolve() not in visited]
        paths = (Path(parent, name) for name in files if not name.startswith("."))
        yield from (str(path) for path in paths if path.is_file())


def contents_in(value: Any) -> list[str]:
    """Return the hashes of files that a recorded setting holds."""
    return re.findall(r"sha256:\w+", str(value))


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each plain value in nested dicts and lists, with its nearest key."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, key)
    else:
        yield key, value


def map_leaves(function: Callable[[Any], Any], value: Any) -> Any:
    """Return a copy of nested dicts and lists, with the function applied to each plain value."""
    if isinstance(value, dict):
        return {name: map_leaves(function, item) for name, item in value.items()}
    if isinstance(value, list):
        return [map_leaves(function, item) for item in value]
    return function(value)


def code_of(settings: Config) -> list[Any]:
    """Return the recorded settings that say which code is run, such as the hash of a function's file."""
    return [value for key, value in leaves(settings) if key in CODE_KEYS]


def is_built_in(target: Any) -> bool:
    """Return whether a `_target_` names a class of dagbench's, by its dotted name or by its name alone."""
    return str(target).startswith("dagbench.") or str(target).isidentifier()


def runs_users_code(config: Config) -> bool:
    """Return whether a config's settings go to a user's function, command or class."""
    target = config.get("_target_")
    return target is not None and (not is_built_in(target) or str(target).rpartition(".")[2] in USER_CLASSES)


def canonical(value: Any, exact: bool = False, key: Any = "") -> Any:
    """Return settings in the form that is hashed and recorded.

    A class of dagbench's goes by its name alone, so that it may move to another module. Those classes treat 2.0 as 2,
    so it is written as 2. A user's code may tell the two apart, so its settings are kept `exact`, except for
    `prune`, which dagbench reads itself. `key` is the name of the setting that has this value.
    """
    if isinstance(value, dict):
        exact = exact or runs_users_code(value)
        return {as_text(name, exact): canonical(item, exact, name) for name, item in value.items()}
    if isinstance(value, list):
        return [canonical(item, exact, key) for item in value]
    if key == "_target_" and str(value).startswith("dagbench."):
        return value.rpartition(".")[2]
    if (key, value) == ("missing", "auto") and not exact:  # a table that both accept gives the same samples
        return "refuse"
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return int(value) if is_whole and (not exact or key == "prune") else value


def as_text(value: Any, exact: bool) -> str:
    """Return a key or a value as text. If `exact`, the text "1" is put in quotes, to tell it from the number 1."""
    looks_like_another_type = isinstance(value, str) and re.fullmatch(r"(?i)-?\d*\.?\d+|true|false|none|null", value)
    return repr(value) if exact and looks_like_another_type else str(value)


def without_neutral(settings: Config, neutral: Config) -> Config:
    """Return canonical settings without those at their `neutral` value.

    That value does what the code did before the setting existed, so adding a setting changes no earlier identity.
    """
    neutral = canonical(NEUTRAL | neutral, runs_users_code(settings))
    return {key: value for key, value in settings.items() if key not in neutral or repr(value) != repr(neutral[key])}


def flat(settings: Config, prefix: str = "") -> Config:
    """Return nested settings as one mapping with dotted keys."""
    result: Config = {}
    for key, value in settings.items():
        result |= flat(value, f"{prefix}{key}.") if isinstance(value, dict) and value else {f"{prefix}{key}": value}
    return result
