"""Completing the short YAML files with which users add a method or a generator."""

import os
from pathlib import Path
from typing import Any

from dagbench.errors import UsageError


def with_defaults(group: str, name: str, config: dict[str, Any]) -> dict[str, Any]:
    """A config with no `_target_` names a function in a file or, for a method, a command."""
    if "_target_" in config:
        return config
    if group == "method" and "command" in config:
        return {"_target_": "dagbench.methods.own.Command", "prune": None} | config
    if not {"file", "function"} <= config.keys():
        raise UsageError(f"{group}/{name}.yaml needs `file` and `function`{', or `command`' * (group == 'method')}")
    if group == "method":
        return {"_target_": "dagbench.methods.own.Function", "prune": None} | config
    return {"_target_": "dagbench.data.own.Generator"} | config


def with_files(group: str, config: dict[str, Any], folder: Path | None) -> dict[str, Any]:
    """Make a user's paths absolute, and list them under `files`, so that their content counts as a setting."""
    if ".own." not in config["_target_"]:
        return config
    places = [Path.cwd()] if folder is None else [folder / group, folder, folder.parent, Path.cwd()]
    files = []

    def located(value: Any, required: bool = True) -> str:
        paths = (place / os.path.expanduser(str(value)) for place in places)  # noqa: PTH111  (never raises)
        if path := next(filter(os.path.isfile, paths), None):
            files.append(str(path))
            return str(path)
        if required:
            raise UsageError(f"{group}: there is no file {value} in {' or '.join(map(str, dict.fromkeys(places)))}")
        return str(value)

    config = dict(config)
    if config["_target_"].endswith(".File"):
        places = [Path.cwd(), *places]
        for key in ("path", "truth"):
            if config[key] is None:
                raise UsageError("data=file needs data.path=TABLE and data.truth=GRAPH")
            config[key] = located(config[key])
    elif "command" in config:
        if not isinstance(config["command"], list):
            raise UsageError("`command` is a list of arguments, as in [Rscript, fit.R, '{data}', '{edges}']")
        config["command"] = [located(argument, required=False) for argument in config["command"]]
    else:
        config["file"] = located(config["file"])
    if "files" in config:  # further files that the result depends on
        config["depends_on"] = [located(path) for path in config["files"]]
    return config | {"files": files}
