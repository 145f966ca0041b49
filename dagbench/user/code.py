"""Loading and calling a function or a class of a user's."""

import importlib
import sys
import traceback
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import ConfigDict

from dagbench.errors import UsageError, unknown
from dagbench.settings import Settings, check_arguments, checked, find_class, parameters_of
from dagbench.user.imports import import_name, module_files


class UserCode(Settings):
    """A function in a file, which is passed every other key of its YAML, or an instance of a class made from them."""

    model_config = ConfigDict(extra="allow")
    file: str = ""
    function: str = ""
    own_class: str = ""

    def model_post_init(self, context: Any) -> None:
        """Load the code, and refuse a setting that it has no parameter for."""
        if self.own_class:
            cls = find_class(self.own_class, self.own_class)
            refuse_unknown_settings(cls, self.model_extra or {})
            self.__dict__["loaded"] = checked(cls, self.model_extra or {}, self.own_class)  # a cached property
        else:
            refuse_unknown_settings(self.loaded, self.model_extra or {})

    @cached_property
    def loaded(self) -> Any:
        """The function, or the instance of the class."""
        module = load(self.file)
        functions = [name for name, value in vars(module).items() if callable(value)]
        if self.function not in functions:
            raise unknown(f"function of {Path(self.file).name}", self.function, functions)
        return getattr(module, self.function)

    @property
    def wanted(self) -> set[str]:
        """The parameters of the user's function that its YAML does not set, and that dagbench may therefore fill."""
        return parameters_of(self.loaded).keys() - (self.model_extra or {}).keys()

    def call(self, *arguments: Any, **offered: Any) -> Any:
        """Call the user's code, with its settings and each `offered` value that it has a parameter for."""
        asked = {name: offered[name] for name in self.wanted & offered.keys()}
        settings = {} if self.own_class else self.model_extra or {}  # a class's went to its constructor
        return self.loaded(*arguments, **asked, **settings)


def refuse_unknown_settings(function: Callable[..., Any], settings: dict[str, Any]) -> None:
    """Refuse a setting that the function has no parameter for, unless it takes **kwargs."""
    parameters = parameters_of(function).values()
    if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
        check_arguments(function, settings)


def load(file: str) -> ModuleType:
    """Import a file. It gets its own name where that leads to it, so that child processes can import it too."""
    _, name = import_name(Path(file))
    try:
        return importlib.import_module(name) if file in module_files(name) else load_unnamed(file)
    except (Exception, SystemExit) as error:
        raise UsageError(f"cannot load {file}: {traceback.format_exception_only(error)[-1].strip()}") from error


def load_unnamed(file: str) -> ModuleType:
    """Run a file that has a library's name or no valid one, and return it as a module."""
    import cloudpickle

    module = sys.modules["dagbench_user"] = ModuleType("dagbench_user")
    module.__file__ = file
    cloudpickle.register_pickle_by_value(module)  # joblib's workers could not import it, so they get its code
    exec(compile(Path(file).read_bytes(), file, "exec"), vars(module))
    return module
