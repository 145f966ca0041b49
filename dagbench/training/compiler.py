"""torch.compile, set up for steps: one graph for any number of fits, cached across workers and runs."""

import contextlib
import os
import platform
import shutil
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

import platformdirs
import torch
from torch import Tensor

from dagbench.specs.identity import digest
from dagbench.training.state import State

OPTIONS: dict[str, Any] = {
    "compile_threads": 1,  # each core has its worker already
    "cpp.enable_floating_point_contract_flag": "fast",
    "cpp.fallback_scatter_reduce_sum": False,
    "cpp.max_horizontal_fusion_size": 64,
}


@cache
def cache_folder() -> Path:
    """Return the folder of compiled steps. Each kind of processor has its own, as a cluster's nodes may differ."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    flags = [line for line in lines if line.startswith(("flags", "Features"))]
    root = os.environ.get("TORCHINDUCTOR_CACHE_DIR") or platformdirs.user_cache_path("dagbench") / "compiled"
    return Path(root, digest([torch.__version__, platform.machine(), flags[:1]]))


def has_cpp_compiler() -> bool:
    return bool(shutil.which(os.environ.get("CXX", "clang++" if platform.system() == "Darwin" else "g++")))


class CompiledStep:
    """A step, compiled for batches that differ only in their number of fits, so that no call need check anything.

    A call through torch.compile can take longer than a small step itself. So only a state's first step goes that way,
    and shows which arguments the machine code takes. Later steps call that code directly.
    """

    def __init__(self, step: Callable[..., None], device: str) -> None:
        """Wrap the step in torch.compile, with no guards. It is compiled on its first call."""
        self.options = OPTIONS | {"cpp_wrapper": device == "cpu"}
        self.last_arguments: list[Any] = []
        # For each state: the code's arguments, and which of the step's inputs goes to which place among them.
        self.calls: WeakKeyDictionary[State, tuple[list[Any], dict[int, int]]] = WeakKeyDictionary()
        # torch keeps its graphs by code object, so the step's is copied.
        step_copy = FunctionType(step.__code__.replace(), step.__globals__, step.__name__)
        unguarded: dict[str, Any] = {"guard_filter_fn": lambda guards: [False] * len(guards)}
        self.traced = torch.compile(step_copy, backend=self.backend, fullgraph=True, dynamic=False, options=unguarded)

    def backend(self, graph: torch.fx.GraphModule, example: list[Any], **_: Any) -> Callable[..., Any]:
        """Compile the traced step, and return a function that notes its arguments and runs it."""
        self.code = machine_code(graph, example, self.options)

        def run(*arguments: Any) -> Any:
            self.last_arguments = list(arguments)
            return self.code(*arguments)

        return run

    def __call__(self, state: State, *inputs: Tensor) -> None:
        """Take one step. A state's first step notes the machine code's arguments, and later ones call it directly."""
        if known_call := self.calls.get(state):
            arguments, input_at = known_call
            for place, k in input_at.items():
                arguments[place] = inputs[k]
            self.code(*arguments)
            return
        self.traced(state, *inputs)
        arguments, self.last_arguments = self.last_arguments, []
        positions = {id(tensor): k for k, tensor in enumerate(inputs)}
        input_at = {place: positions[id(value)] for place, value in enumerate(arguments) if id(value) in positions}
        self.calls[state] = arguments, input_at


def machine_code(graph: torch.fx.GraphModule, example: list[Any], options: dict[str, Any]) -> Callable[..., Any]:
    """Compile a traced graph with Inductor, which is torch.compile's usual backend."""
    import torch._inductor

    return torch._inductor.compile(graph, example, options)


@contextlib.contextmanager
def compiling(state: State, inputs: Sequence[Tensor]) -> Iterator[None]:
    """Set torch up for the first call of a compiled step, so that the code serves any number of fits, even one."""
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(cache_folder())
    import torch._dynamo
    import torch.fx.experimental._config

    for tensor in [*(tensor for tensor, per_fit in state.tensors() if per_fit), *inputs]:
        torch._dynamo.mark_dynamic(tensor, 0)
    settings: Any = torch.fx.experimental._config
    with settings.patch(backed_size_oblivious=True):
        yield
