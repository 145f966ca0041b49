"""Turning plain settings into checked objects."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from dagbench.errors import UsageError, unknown


class Settings(BaseModel):
    """An object made of validated settings. Their defaults live in conf/."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, strict=True)


def build(config: Any, where: str) -> Any:
    """Return a config with each mapping that has a `_target_` made that class's instance. Errors name `where`."""
    if not (isinstance(config, dict) and "_target_" in config):
        return config
    settings = {key: build(value, f"{where}.{key}") for key, value in config.items() if key != "_target_"}
    return checked(find_class(config["_target_"], where), settings, where)


def find_class(name: str, where: str) -> type:
    """Return the class with this dotted name. One in dagbench.data is also found by its bare name, as in records."""
    if name.isidentifier():
        package = importlib.import_module("dagbench.data")
        for module in pkgutil.walk_packages(package.__path__, "dagbench.data."):
            found = getattr(importlib.import_module(module.name), name, None)
            if inspect.isclass(found) and found.__module__ == module.name:
                return found
    try:
        cls = pkgutil.resolve_name(name)
    except Exception as error:
        raise UsageError(f"{where}: cannot load {name}: {error}") from error
    if not inspect.isclass(cls):
        raise UsageError(f"{where}: `_target_` names a class; for a function, give `file` and `function` instead")
    return cls


def checked(cls: Any, settings: dict[str, Any], where: str = "") -> Any:
    """Return `cls(**settings)`. A rejected value is reported in one line, as the override WHERE.KEY=VALUE."""
    try:
        return cls(**settings)
    except ValidationError as error:
        fault = error.errors()[0]
        name = ".".join(str(part) for part in (where, *fault["loc"][:1]) if part)
        if fault["type"] == "extra_forbidden":
            raise unknown("setting", name, cls.model_fields) from None
        given = f"={fault['input']}" if fault["loc"] and fault["type"] != "missing" else ""
        raise UsageError(f"{name}{given}: {fault['msg'].removeprefix('Value error, ')}") from None


def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """Return a function's parameters, without evaluating its annotations, which may name what was never imported."""
    if annotations := getattr(inspect, "Format", None):  # a GPU machine may run this on an older Python
        return inspect.signature(function, annotation_format=annotations.FORWARDREF).parameters
    return inspect.signature(function).parameters


def check_arguments(function: Callable[..., Any], names: Iterable[str]) -> None:
    """Refuse a setting that `function` does not name."""
    parameters = parameters_of(function).values()
    named = [parameter.name for parameter in parameters if parameter.kind != parameter.VAR_KEYWORD]
    for name in set(names) - set(named):
        raise unknown("setting", name, named)
