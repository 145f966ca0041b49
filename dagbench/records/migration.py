"""Reading the records and plans of format 1 as format 2. Their files are never changed.

Nothing here may follow later code: the names below are those of format 1, for good.
"""

import json
from functools import cache
from typing import Any

from dagbench.specs.identity import canonical, digest, fit_identity, without_neutral

Stored = dict[str, Any]  # a record as JSON
TAGS = {"Empty": ["control"], "Random": ["control"], "SortAndRegress": ["control"], "Flop": ["unrepeatable"]}


@cache
def settings_and_key(settings_json: str, trusted: bool) -> tuple[dict[str, Any], str]:
    """Return format 1's settings as format 2 has them, and their hash.

    A fit that is not `trusted` gets a revision that no config has, so that it is shown but never reused.
    """
    settings = canonical(json.loads(settings_json))
    method, data = (without_neutral(settings[part], {}) for part in ("method", "data"))
    if method.get("output") == "pattern":
        method["output"] = "cpdag"
    if not trusted:
        method["revision"] = "format 1"
    if data["_target_"] == "Generator":  # only NumPy's global generator was seeded, and methods shared its seed
        data["revision"] = "format 1"
    settings |= {"method": method, "data": data}
    return settings, digest(settings)


def misread_marks(record: Stored) -> bool:
    """Return whether a user's function may have returned end marks, which were read as undirected edges' weights."""
    edges = {(i, j) for i, j in record.get("edges", [])}
    is_function = record["settings"]["method"]["_target_"].endswith(".Function")
    had_weights = record.get("auprc") is not None
    return is_function and had_weights and bool(edges) and all((j, i) in edges for i, j in edges)


def migrated(record: Stored) -> Stored:
    """Return a record of format 1 as format 2. It has no true graph, which is made again when a metric needs it."""
    settings, cell = settings_and_key(json.dumps(record["settings"]), trusted=not misread_marks(record))
    identity = fit_identity(cell, record["seed"], record["instance"])
    tags = TAGS.get(settings["method"]["_target_"], [])
    return record | {"format": 2, "id": identity, "cell": cell, "settings": settings, "tags": tags}


def migrated_plan(cells: list[dict[str, Any]]) -> dict[str, Any]:
    """Return a plan of format 1, which was a bare list of cells with no time, as format 2."""

    def as_record(cell: dict[str, Any]) -> Stored:
        """Return a planned method and data setting in the form of a record of format 2, with a stand-in seed."""
        samples, nodes = cell["shape"] or (None, None)
        record = {part: cell[part]["name"] for part in ("method", "data")} | {"nodes": nodes, "samples": samples}
        record["changes"] = {part: cell[part]["changes"] for part in ("method", "data")}
        record |= {"seed": 0, "instance": None} | {key: cell[key] for key in ("scale", "settings", "replicates")}
        return migrated(record)

    return {"format": 2, "planned": "", "cells": list(map(as_record, cells))}
