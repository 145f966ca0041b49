"""Spelling a setting so that it can be pasted into whatever gave the message."""

import json
import re
import shlex
from typing import Any, Literal

Style = Literal["command", "data", "python"]  # exclude=[a], data.exclude=[a] and exclude=["a"]
BARE = re.compile(r"(?!(?:true|false|null|inf|nan)\Z)[a-z_][\w-]*", re.ASCII | re.IGNORECASE)
KEY = re.compile(r"[\w/+.%*@?|()\[\]{}:=, -]+", re.ASCII)  # what Hydra takes for a mapping's key, which has no quotes


def advice(style: Style, /, **settings: Any) -> str:
    """Return the settings as they would be typed: on the command line, as a data set's there, or in Python."""
    if style == "python":
        return ", ".join(f"{key}={value!r}" for key, value in settings.items())
    prefix = "data." if style == "data" else ""
    return " ".join(shlex.quote(f"{prefix}{key}={in_hydra(value, style)}") for key, value in settings.items())


def in_hydra(value: Any, style: Style = "command") -> str:
    """Return a value in the syntax of Hydra's overrides, with the quotes and backslashes that it needs."""
    if isinstance(value, list):
        return f"[{','.join(in_hydra(item, style) for item in value)}]"
    if isinstance(value, dict):
        keys = (re.sub(r"[()\[\]{}:=, ]", r"\\\g<0>", key) for key in value)
        return "{" + ",".join(f"{key}:{in_hydra(item, style)}" for key, item in zip(keys, value.values())) + "}"
    if not isinstance(value, str):
        return json.dumps(value)
    if BARE.fullmatch(value):
        return value
    text = value.replace("${", "\\${") if style == "data" else value  # a config would interpolate it
    # Backslashes are doubled before a quote and at the end, and a quote gets one more.
    return '"' + re.sub(r'(\\*)("|\Z)', lambda end: end[1] * 2 + ("\\" + end[2] if end[2] else ""), text) + '"'
