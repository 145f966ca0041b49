"""A function in a user's own Python file."""

import inspect
import sys
import traceback
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import ConfigDict

from dagbench.errors import UsageError, unknown
from dagbench.settings import Settings, check_arguments


class UserFunction(Settings):
    """Every other key of its YAML is passed to the function by name."""

    model_config = ConfigDict(extra="allow")
    file: str
    function: str

    def model_post_init(self, context: Any) -> None:
        parameters = inspect.signature(self.loaded).parameters.values()
        if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
            check_arguments(self.loaded, self.model_extra or {})

    @cached_property
    def loaded(self) -> Callable[..., Any]:
        """Run from source, as bytecode is cached by the second and could miss an edit."""
        path = Path(self.file)
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))  # it may import its neighbours
        module = sys.modules[f"dagbench_user_{path.stem}"] = ModuleType(f"dagbench_user_{path.stem}")
        module.__file__ = self.file
        try:
            exec(compile(path.read_bytes(), self.file, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            raise UsageError(
                f"cannot load {self.file}: {traceback.format_exception_only(error)[-1].strip()}"
            ) from error
        functions = [name for name, value in vars(module).items() if callable(value)]
        if self.function not in functions:
            raise unknown(f"function of {path.name}", self.function, functions)
        return getattr(module, self.function)

    def call(self, *arguments: Any, seed: int) -> Any:
        """The seed is passed if the function has a parameter of that name."""
        seeded = {"seed": seed} if "seed" in inspect.signature(self.loaded).parameters else {}
        return self.loaded(*arguments, **seeded | (self.model_extra or {}))
