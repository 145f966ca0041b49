"""The one loop of all torch methods. It runs a method's step eagerly, compiled, or as a CUDA graph.

A step is a method of a `State` that updates it in place. It has static shapes, and neither reads a value on the host
nor uploads one. What varies from step to step, such as a random draw, is made ahead and passed as (B, ...) tensors.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from dagbench.training import compiler
from dagbench.training.batch import Plan
from dagbench.training.policy import current_policy
from dagbench.training.state import State

Inputs = tuple[Tensor, ...]
Step = Callable[..., None]
COLD_SECONDS = {"cpu": 10, "cuda": 30}  # about what compiling takes
WARM_SECONDS = {"cpu": 3, "cuda": 6}  # and loading what was compiled
FORMS = {  # by whether a step is compiled, and whether it is captured
    (False, False): "eager",
    (True, False): "compiled",
    (False, True): "captured",
    (True, True): "compiled and captured",
}
COMPILED: dict[tuple[Step, str], Step | str] = {}  # for each step and plan, its compiled form or why it has none


class Driver:
    """Takes the steps of one batch. `notes` says how, for the records."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.policy = plan, current_policy()
        self.marker = compiler.cache_folder() / "steps" / plan.key
        repaid = plan.saving > (WARM_SECONDS if self.marker.exists() else COLD_SECONDS)[plan.device.type]
        self.compiles = repaid if self.policy.compile == "auto" else self.policy.compile
        self.captures, self.fallback = plan.device.type == "cuda", ""
        self.forms: dict[Step, Step] = {}
        self.graphs: dict[Step, CudaGraph] = {}

    @property
    def notes(self) -> dict[str, str]:
        return {"step": FORMS[self.compiles, self.captures]} | ({"fallback": self.fallback} if self.fallback else {})

    def repeat(self, step: Any, inputs: Sequence[Inputs]) -> None:
        """Call the bound method `step` with each of `inputs`."""
        if not inputs:
            return
        function, state = step.__func__, step.__self__
        if function not in self.forms:
            self.forms[function] = (self.compiles and self.compiled(function, state, inputs[0])) or function
        run = (self.captures and self.captured(function, state, inputs[0])) or self.forms[function]
        for own in inputs:
            run(state, *own)

    def compiled(self, function: Step, state: State, inputs: Inputs) -> Step | None:
        if (key := (function, self.plan.key)) not in COMPILED:
            with self.policy.setting_up():
                COMPILED[key] = self.compile(function, state, inputs)
        if isinstance(form := COMPILED[key], str):
            self.compiles, self.fallback = False, form
            return None
        return form

    def compile(self, function: Step, state: State, inputs: Inputs) -> Step | str:
        """The compiled step, or why there is none."""
        if self.plan.device.type == "cpu" and not compiler.has_cpp_compiler():
            return "there is no C++ compiler"
        # On two fits, as a compiler treats a size of one apart.
        trial, doubled = state.only([0, 0]), tuple(torch.stack([tensor[0]] * 2) for tensor in inputs)
        try:
            with compiler.compiling(trial, doubled):
                fast = compiler.compiled(function, self.plan.device.type)
                check_agreement(function, fast, trial, doubled)
            self.marker.parent.mkdir(parents=True, exist_ok=True)
            self.marker.touch()
        except Exception as error:
            return f"compiling failed: {summary(error)}"
        return fast

    def captured(self, function: Step, state: State, inputs: Inputs) -> Step | None:
        """A graph holds its tensors' addresses, so it is captured again when fits have left the batch."""
        first = function not in self.graphs  # which also starts CUDA's libraries
        if not first and self.graphs[function].state is state:
            return self.graphs[function]
        with self.policy.setting_up() if first else contextlib.nullcontext():
            try:
                graph = CudaGraph(self.forms[function], state, inputs)
                if first:
                    check_agreement(function, graph, state, inputs)
            except Exception as error:
                self.captures, self.fallback = False, f"capturing failed: {summary(error)}"
                return None
        self.graphs[function] = graph
        return graph


class CudaGraph:
    """A step's kernels, launched as one."""

    def __init__(self, step: Step, state: State, inputs: Inputs) -> None:
        self.state, self.inputs, self.graph = state, [tensor.clone() for tensor in inputs], torch.cuda.CUDAGraph()
        with undone(state):
            stream = torch.cuda.Stream()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):  # libraries allocate on their first calls, which cannot be captured
                for _ in range(2):
                    step(state, *self.inputs)
            torch.cuda.current_stream().wait_stream(stream)
            with torch.cuda.graph(self.graph):
                step(state, *self.inputs)

    def __call__(self, state: State, *inputs: Tensor) -> None:
        if inputs:
            torch._foreach_copy_(self.inputs, list(inputs))
        self.graph.replay()


@contextlib.contextmanager
def undone(state: State) -> Iterator[list[Tensor]]:
    """Yields the tensors as they are now, and puts those values back after."""
    before = [tensor.clone() for tensor, _ in state.tensors()]
    try:
        yield before
    finally:
        for (tensor, _), value in zip(state.tensors(), before):
            tensor.copy_(value)


def check_agreement(eager: Step, fast: Step, state: State, inputs: Inputs) -> None:
    """Take a step both ways, and undo it."""
    results = []
    for step in (eager, fast):
        with undone(state) as before:
            step(state, *inputs)
            results.append([tensor.clone() for tensor, _ in state.tensors()])
    for tensors in zip(before, *results):
        start, expected, found = (tensor.double().nan_to_num(0, 0, 0) for tensor in tensors)
        if (found - expected).norm() > state.leeway * (expected - start).norm() + 1e-5 * expected.norm():
            raise FloatingPointError("the step's result differs from the eager one")


def summary(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).strip()}".partition("\n")[0][:200]
