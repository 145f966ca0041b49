"""Seeding and restoring the global state that libraries and users' code use, such as random generators."""

import contextlib
import logging
import os
import random
import sys
import warnings
from collections.abc import Iterator
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the global generators of Python, NumPy and torch for this block, and restore their states after it."""
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed)

        def seed_torch(torch: Any) -> None:
            stack.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(seed)
            torch.cuda.manual_seed_all(seed)

        stack.enter_context(WithTorch(seed_torch))
        yield


@contextlib.contextmanager
def left_as_found() -> Iterator[None]:
    """Restore the environment, logging, warnings and numerical settings after this block, which runs in one thread.

    It is for fits in the caller's own process. Their operations are small, so more threads would cost time.
    """
    from threadpoolctl import threadpool_limits

    root_logger, environment = logging.getLogger(), dict(os.environ)
    with contextlib.ExitStack() as stack:
        stack.callback(restore_environment, environment)
        stack.callback(root_logger.setLevel, root_logger.level)
        stack.callback(setattr, root_logger, "handlers", root_logger.handlers[:])
        for context in (warnings.catch_warnings(), np.printoptions(), np.errstate(), seeded(0), threadpool_limits(1)):
            stack.enter_context(context)  # type: ignore[arg-type]

        def limit_torch_to_one_thread(torch: Any) -> None:
            stack.callback(torch.set_default_dtype, torch.get_default_dtype())
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)

        stack.enter_context(WithTorch(limit_torch_to_one_thread))
        yield


def restore_environment(saved: dict[str, str]) -> None:
    """Make the environment variables what they were."""
    for name in os.environ.keys() - saved.keys():
        del os.environ[name]
    os.environ.update(saved)


class WithTorch(MetaPathFinder):
    """Calls `action(torch)` on entry if torch is loaded, and otherwise if it is imported before the exit."""

    def __init__(self, action: Any) -> None:
        self.action = action

    def __enter__(self) -> None:
        """Act on torch now if it is loaded, and otherwise wait for it as an import hook."""
        if "torch" in sys.modules:
            self.action(sys.modules["torch"])
        else:
            sys.meta_path.insert(0, self)

    def __exit__(self, *error: object) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)

    def find_spec(self, name: str, path: Any, target: ModuleType | None = None) -> ModuleSpec | None:
        """Return torch's import spec, changed so that the action follows the import. Other modules are left alone."""
        if name != "torch":
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path) for finder in later)), None)
        if spec and (loader := spec.loader):
            execute = loader.exec_module

            def execute_then_act(module: ModuleType) -> None:
                execute(module)
                self.action(module)

            loader.exec_module = execute_then_act  # type: ignore[method-assign]
        return spec
