"""Completing the short YAML files with which users add a method or a generator, and finding all their files."""

import contextlib
import os
import sys
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from dagbench.errors import UsageError
from dagbench.specs.identity import leaves
from dagbench.specs.own_files import OwnFiles
from dagbench.specs.spec import RESERVED
from dagbench.state import left_as_found
from dagbench.user.code import load
from dagbench.user.imports import imported_by, imports_dynamically, module_files, module_name

Config = dict[str, Any]
METHOD, COMMAND = "dagbench.user.methods.Function", "dagbench.user.methods.Command"
GENERATOR, TABLE = "dagbench.user.sources.Generator", "dagbench.user.sources.File"
DEFAULTS: dict[str, Config] = {
    "method": {"_target_": METHOD, "prune": None},
    "data": {"_target_": GENERATOR, "adapter_revision": 2},  # that of our part, as `revision` is the user's to set
}
CODE_KEYS = ("_target_", "own_class", "algorithm")  # whose values are dotted names


def with_defaults(group: str, name: str, config: Any) -> Config:
    """A config that is not for a class of dagbench's names a class, a function in a file or a command."""
    if not isinstance(config, dict):
        raise UsageError(f"`{group}: {config}` does not choose a {group}; list it under `grids:`")
    if is_built_in(config.get("_target_", "")):
        return config
    defaults = DEFAULTS[group]
    if "_target_" in config:
        return defaults | config | {"_target_": defaults["_target_"], "own_class": config["_target_"]}
    if group == "method" and "command" in config:
        return defaults | {"_target_": COMMAND} | config
    if not {"file", "function"} <= config.keys():
        wanted = "`file` and `function`, or `command`" if group == "method" else "`file` and `function`"
        raise UsageError(f"{group}/{name}.yaml needs {wanted}")
    return defaults | config


def files_of(table: Config) -> list[str]:
    """The settings of a user's table that name a file."""
    return ["path", "truth", *(key for key in ("knowledge", "targets") if isinstance(table.get(key), str))]


def is_built_in(target: Any) -> bool:
    return str(target).startswith("dagbench.") or str(target).isidentifier()


@dataclass
class Locator:
    """Finds the files of the configs in one group. What code imports is looked up once."""

    group: str
    folder: Path | None
    followed: dict[tuple, tuple[dict[str, str], list[str]]] = field(default_factory=dict)

    @property
    def places(self) -> list[Path]:
        folder = self.folder
        return [Path.cwd()] if folder is None else [folder / self.group, folder, folder.parent, Path.cwd()]

    def candidates(self, value: Any, places: list[Path]) -> list[str]:
        paths = (place / os.path.expanduser(str(value)) for place in places)  # noqa: PTH111  (never raises)
        return list(dict.fromkeys(map(os.path.abspath, filter(os.path.isfile, paths))))

    def required(self, value: Any, places: list[Path]) -> str:
        if not (found := self.candidates(value, places)):
            where = " or ".join(map(str, dict.fromkeys(places)))
            raise UsageError(f"{self.group}: there is no file {value} in {where}")
        return found[0]

    def absolute(self, config: Config) -> Config:
        """The config, with the paths that dagbench itself opens made absolute."""
        if config["_target_"] == TABLE:
            if config["path"] is None or config["truth"] is None:
                raise UsageError("data=file needs data.path=TABLE and data.truth=GRAPH")
            return config | {key: self.required(config[key], [Path.cwd(), *self.places]) for key in files_of(config)}
        if config["_target_"] == COMMAND:
            if not isinstance(config["command"], list):
                raise UsageError("`command` is a list of arguments, as in [Rscript, fit.R, '{data}', '{edges}']")
            return config | {"command": [[*self.candidates(a, self.places), str(a)][0] for a in config["command"]]}
        if config["_target_"] in (METHOD, GENERATOR) and "own_class" not in config:
            return config | {"file": self.required(config["file"], self.places)}
        return config

    def files(self, config: Config) -> OwnFiles:
        """All that an `absolute` config depends on."""
        listed = [self.required(path, self.places) for path in config.get("files", [])]
        settings = {key: value for key, value in config.items() if key not in RESERVED - {"tune"}}
        strings = [(key, value) for key, value in leaves(settings) if isinstance(value, str)]
        dotted = [value for key, value in strings if key in CODE_KEYS and not is_built_in(value)]
        target, is_function = config["_target_"], "file" in config and "own_class" not in config
        if target == TABLE:
            return OwnFiles({config[key]: [config[key]] for key in files_of(config)}, depends_on=listed)
        if target == COMMAND:
            scripts = [argument for argument in config["command"] if os.path.isfile(argument)]  # noqa: PTH113
            dotted = [module for option, module in pairwise(config["command"]) if option == "-m"]
        else:
            scripts = [config["file"]] if target in (METHOD, GENERATOR) and is_function else []
        if target not in (METHOD, GENERATOR, COMMAND) and not (dotted and self.is_own(dotted)):
            return OwnFiles(depends_on=listed)
        roots = self.roots(scripts)
        classes, imported = self.follow(scripts, dotted, roots, runs_here=target != COMMAND)
        places = [Path.cwd(), *(Path(script).parent for script in scripts), *self.places]
        unread = ("function", *CODE_KEYS, *config.get("writes", []))
        named = {value: self.candidates(value, places) for key, value in strings if key not in unread}
        further = [path for path in imported if path not in [*scripts, *classes.values(), *listed]]
        return OwnFiles({value: paths for value, paths in named.items() if paths}, classes, listed + further, roots)

    def is_own(self, dotted: list[str]) -> bool:
        return bool(self.follow([], dotted, self.roots([]), runs_here=True)[0])

    def roots(self, scripts: list[str]) -> list[str]:
        paths = [Path(script) for script in scripts if script.endswith(".py") or len(scripts) == 1]
        folders = [folder for path in paths for folder in (module_name(path)[0], path.parent)]
        return list(dict.fromkeys(map(str, [*folders, self.folder or Path.cwd()])))

    def follow(
        self, scripts: list[str], dotted: list[str], roots: list[str], runs_here: bool
    ) -> tuple[dict[str, str], list[str]]:
        """The file of each dotted name that is the user's, and all the files that the code imports."""
        if (key := (*scripts, *dotted)) in self.followed:
            return self.followed[key]
        code = OwnFiles(roots=roots if runs_here else [*roots, str(Path.cwd())])
        with code.imported():
            modules = {name: files for name in dotted if (files := module_files(name))}
            classes = {name: files[-1] for name, files in modules.items()}
            packages = [file for script in scripts if runs_here for file in packages_of(script)]
            entries = [*scripts, *packages, *(file for files in modules.values() for file in files)]
            files = imported_by(entries)
        if runs_here and imports_dynamically(files):
            code = OwnFiles(depends_on=files, roots=roots)
            with code.imported(), left_as_found(), contextlib.redirect_stdout(sys.stderr):
                for file in [*scripts, *classes.values()]:
                    load(file)
            with code.imported():
                files = imported_by([*entries, *sorted(map(os.path.abspath, code.namespace.files))])
        self.followed[key] = classes, files
        return classes, files


def packages_of(script: str) -> list[str]:
    """The `__init__.py` files that are run before a script in a package."""
    files = module_files(module_name(Path(script))[1])
    return files if script in files else []
