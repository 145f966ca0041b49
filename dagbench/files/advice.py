"""Spelling a setting so that it can be pasted into whatever gave the message."""

import contextlib
import json
import re
import shlex
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, Literal

Style = Literal["command", "data", "python"]  # exclude=[a], data.exclude=[a] and exclude=["a"]
STYLE: ContextVar[Style] = ContextVar("style", default="command")
BARE = re.compile(r"(?!(?:true|false|null|inf|nan)\Z)[a-z_][\w-]*", re.ASCII | re.IGNORECASE)
KEY = re.compile(r"[\w/+.%*@?|()\[\]{}:=, -]+", re.ASCII)  # what Hydra takes for a mapping's key, which has no quotes


@contextlib.contextmanager
def advising(style: Style) -> Iterator[None]:
    """The outermost caller sets the style, as that is what the user typed into."""
    token = STYLE.set(style if STYLE.get() == "command" else STYLE.get())
    try:
        yield
    finally:
        STYLE.reset(token)


def advice(**settings: Any) -> str:
    if STYLE.get() == "python":
        return ", ".join(f"{key}={value!r}" for key, value in settings.items())
    prefix = "data." if STYLE.get() == "data" else ""
    return " ".join(shlex.quote(f"{prefix}{key}={in_hydra(value)}") for key, value in settings.items())


def in_hydra(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(in_hydra, value))}]"
    if isinstance(value, dict):
        keys = (re.sub(r"[()\[\]{}:=, ]", r"\\\g<0>", key) for key in value)
        return "{" + ",".join(f"{key}:{in_hydra(item)}" for key, item in zip(keys, value.values())) + "}"
    if not isinstance(value, str):
        return json.dumps(value)
    if BARE.fullmatch(value):
        return value
    text = value.replace("${", "\\${") if STYLE.get() == "data" else value
    return '"' + re.sub(r'(\\*)("|\Z)', lambda end: end[1] * 2 + ("\\" + end[2] if end[2] else ""), text) + '"'
