"""Completing the short YAML file with which a user adds a method or a data set, and finding the files that it names."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dagbench.errors import UsageError
from dagbench.specs.identity import Config, is_built_in, leaves
from dagbench.specs.modules import Namespace
from dagbench.specs.own_files import OwnFiles
from dagbench.specs.spec import RESERVED
from dagbench.user.imports import import_name, module_files

FUNCTION, COMMAND = "dagbench.user.methods.Function", "dagbench.user.methods.Command"
GENERATOR, TABLE = "dagbench.user.sources.Generator", "dagbench.user.sources.File"
# `adapter_revision` is raised when dagbench's side of the call changes a record. `revision` is the user's to set.
DEFAULTS: dict[str, Config] = {
    "method": {"_target_": FUNCTION, "prune": None},
    "command": {"_target_": COMMAND, "prune": None, "adapter_revision": 2},
    "data": {"_target_": GENERATOR, "adapter_revision": 2},
}
CLASS_KEYS = ("_target_", "own_class", "algorithm")  # whose values are dotted names
INCLUDE = re.compile(rb"""\b(?:source|include)\s*\(\s*["']([^"'\n]+)["']""")  # R's and Julia's


def with_defaults(group: str, name: str, config: Any) -> Config:
    """Return a method's or a data set's config. A user's gets the class that calls its function, class or command."""
    if not isinstance(config, dict):
        raise UsageError(f"`{group}: {config}` does not choose a {group}; list it under `grids:`")
    if is_built_in(config.get("_target_", "")):
        return config
    defaults = DEFAULTS[group]
    if "_target_" in config:
        return defaults | config | {"_target_": defaults["_target_"], "own_class": config["_target_"]}
    if group == "method" and "command" in config:
        return DEFAULTS["command"] | config
    if not {"file", "function"} <= config.keys():
        wanted = "`file` and `function`, or `command`" if group == "method" else "`file` and `function`"
        raise UsageError(f"{group}/{name}.yaml needs {wanted}")
    return defaults | config


@dataclass
class Locator:
    """Finds the files that a config of one group names. `folder` is the user's --config-dir."""

    group: str
    folder: Path | None

    @property
    def places(self) -> list[Path]:
        """The folders that a relative path is tried in, in order."""
        folder = self.folder
        return [Path.cwd()] if folder is None else [folder / self.group, folder, folder.parent, Path.cwd()]

    def required(self, value: Any, places: list[Path], exists: Callable[[str], bool] = os.path.isfile) -> str:
        """Return the first existing path that `value` gives from one of the folders `places`, or refuse it."""
        if not (found := matches(value, places, exists)):
            where = " or ".join(map(str, dict.fromkeys(places)))
            raise UsageError(f"{self.group}: there is no file {value} in {where}")
        return found[0]

    def absolute(self, config: Config) -> Config:
        """Return the config, with the paths that dagbench itself opens or runs made absolute."""
        if config["_target_"] == TABLE:
            if config["path"] is None or config["truth"] is None:
                raise UsageError("data=file needs data.path=TABLE and data.truth=GRAPH")
            return config | {key: self.required(config[key], [Path.cwd(), *self.places]) for key in file_keys(config)}
        if config["_target_"] == COMMAND:
            if not isinstance(config["command"], list):
                raise UsageError("`command` is a list of arguments, as in [Rscript, fit.R, '{data}', '{edges}']")
            arguments = [next(iter(matches(argument, self.places)), str(argument)) for argument in config["command"]]
            return config | {"command": arguments}
        if is_function(config):
            return config | {"file": self.required(config["file"], self.places)}
        return config

    def own_files(self, config: Config) -> OwnFiles:
        """Return the user's scripts, classes, input files and folders that a config with absolute paths names."""
        listed = [self.required(path, self.places, os.path.exists) for path in config.get("files", [])]
        if config["_target_"] == TABLE:
            return OwnFiles(named={config[key]: [config[key]] for key in file_keys(config)}, listed=listed)
        command = config["command"] if config["_target_"] == COMMAND else []
        scripts = [config["file"]] if is_function(config) else list(filter(os.path.isfile, command))
        settings = {key: value for key, value in config.items() if key == "tune" or key not in RESERVED}
        texts = [(key, value) for key, value in leaves(settings) if isinstance(value, str)]
        roots = self.roots([script for script in scripts if script.endswith(".py") or not command])
        classes = class_files([value for key, value in texts if key in CLASS_KEYS and not is_built_in(value)], roots)
        if not classes and config["_target_"] not in (FUNCTION, GENERATOR, COMMAND):  # it runs no user's code
            return OwnFiles(listed=listed)

        # Any text among the settings of a user's code may be the path of a file or a folder.
        places = [Path.cwd(), *(Path(script).parent for script in scripts), *self.places]
        output_keys = config.get("writes", [])
        inputs = [value for key, value in texts if key not in ("function", *CLASS_KEYS, *output_keys)]
        named = {value: files for value in inputs if (files := matches(value, places))}
        if command and (program := shutil.which(command[0])):
            named[command[0]] = [os.path.abspath(program)]  # noqa: PTH100  (a link is not followed)
        option_values = [argument.partition("=")[2] for argument in command]  # as in --weights=FOLDER
        folders = [path for value in inputs + option_values for path in matches(value, places, is_data_folder)]
        # An output need not exist yet, so `bool` accepts every path.
        outputs = [path for key, value in texts if key in output_keys for path in matches(value, places, bool)]
        listed += included_by(scripts)[len(scripts) :]
        return OwnFiles(named, classes, listed, list(dict.fromkeys(folders)), outputs, roots, bool(command))

    def roots(self, scripts: list[str]) -> list[str]:
        """Return the folders that these scripts import from: above their packages, their own, and the config folder."""
        folders = [folder for path in map(Path, scripts) for folder in (import_name(path)[0], path.parent)]
        return list(dict.fromkeys(map(str, [*folders, self.folder or Path.cwd()])))


def matches(value: Any, places: list[Path], exists: Callable[[str], bool] = os.path.isfile) -> list[str]:
    """Return each absolute path that exists when a value is taken as a path from one of these folders."""
    paths = (os.path.abspath(place / os.path.expanduser(str(value))) for place in places)  # noqa: PTH100, PTH111
    return list(dict.fromkeys(filter(exists, paths))) if value else []


def is_data_folder(path: str) -> bool:
    """Return whether a path is a folder that may hold a method's inputs. One such as "." or /tmp holds much else."""
    general = (Path.cwd(), Path(tempfile.gettempdir()))
    return os.path.isdir(path) and not any(folder.is_relative_to(path) for folder in general)  # noqa: PTH112


def is_function(config: Config) -> bool:
    """Return whether a config names a user's function in a file."""
    return config["_target_"] in (FUNCTION, GENERATOR) and "own_class" not in config


def file_keys(table: Config) -> list[str]:
    """Return the settings of `data=file` that name a file."""
    return ["path", "truth", *(key for key in ("knowledge", "targets") if isinstance(table.get(key), str))]


def class_files(names: list[str], roots: list[str]) -> dict[str, str]:
    """Return the file of each dotted name that is the user's, and not a library's."""
    if not names:
        return {}
    with Namespace(roots):
        return {name: files[-1] for name in names if (files := module_files(name))}


def included_by(scripts: list[str]) -> list[str]:
    """Return the scripts, and then all that R's `source` and Julia's `include` lead to. Neither can be watched."""
    found = list(scripts)
    for script in found:  # which grows
        if Path(script).suffix.lower() in (".r", ".jl"):
            for name in INCLUDE.findall(Path(script).read_bytes()):
                paths = matches(os.fsdecode(name), [Path.cwd(), Path(script).parent])
                found += [path for path in paths if path not in found]
    return found
