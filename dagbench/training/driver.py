"""The one loop of all torch methods. It runs a method's step eagerly, compiled, or as a CUDA graph.

A step is a method of a `State` that updates it in place. It has static shapes, and neither reads a value on the host
nor uploads one. What varies from step to step, such as a random draw, is made ahead and passed as (B, ...) tensors.
"""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, Self

import torch
from torch import Tensor

from dagbench.errors import summary
from dagbench.training import compiler
from dagbench.training.batch import Plan
from dagbench.training.capture import CudaGraph
from dagbench.training.state import State, undone

Inputs = tuple[Tensor, ...]
Step = Callable[..., None]
COMPILING_SECONDS = {"cpu": 10, "cuda": 30}  # about what it takes. The cache is not asked, or it would change results.
FORMS = {  # by whether a step is compiled, and whether it is captured
    (False, False): "eager",
    (True, False): "compiled",
    (False, True): "captured",
    (True, True): "compiled and captured",
}
COMPILED: dict[tuple[Step, str], Step | str] = {}  # for each step and plan, its compiled form or why it has none


class Driver:
    """Takes the steps of one batch, inside `with`. `notes` says how, for the records."""

    def __init__(self, plan: Plan) -> None:
        """Decide whether the steps are to be compiled, and whether they are to be captured as CUDA graphs."""
        self.plan, self.runtime = plan, plan.runtime
        # While one worker compiles, the others on its card keep that busy.
        worth_compiling = plan.saving > COMPILING_SECONDS[self.runtime.device] / self.runtime.workers_on_device
        self.compiles = worth_compiling if self.runtime.compile == "auto" else self.runtime.compile
        self.captures = self.runtime.device == "cuda" and not self.runtime.capture_fault
        self.fallback = self.runtime.capture_fault
        self.forms: dict[Step, Step] = {}
        self.graphs: dict[Step, CudaGraph] = {}
        self.checked: set[Step] = set()  # the steps whose graph has been compared with the eager step

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.release_graphs()

    def release_graphs(self) -> None:
        """Destroy all the CUDA graphs, now and together.

        Destroying one makes PyTorch free a cuBLAS workspace that the others use. Left to the garbage collector,
        one could be destroyed during a later capture, which would then fail.
        """
        self.graphs.clear()

    @property
    def notes(self) -> dict[str, str]:
        """What the records say of how the steps ran, and of why a faster way was dropped."""
        return {"step": FORMS[self.compiles, self.captures]} | ({"fallback": self.fallback} if self.fallback else {})

    def repeat(self, step: Any, inputs: Sequence[Inputs]) -> None:
        """Call the bound method `step` with each of `inputs`, compiled or as a CUDA graph where that was chosen."""
        if not inputs:
            return
        function, state = step.__func__, step.__self__
        if function not in self.forms:
            self.forms[function] = (self.compiles and self.compiled(function, state, inputs[0])) or function
        if self.captures:
            self.capture(function, state, inputs[0])
        run = self.graphs.get(function, self.forms[function])
        for step_inputs in inputs:
            run(state, *step_inputs)

    def compiled(self, function: Step, state: State, inputs: Inputs) -> Step | None:
        """Return the compiled step, from this process's cache if it is there, or None if it cannot be compiled."""
        if (key := (function, self.plan.key)) not in COMPILED:
            with self.runtime.setting_up():
                COMPILED[key] = self.compile(function, state, inputs)
        if isinstance(form := COMPILED[key], str):
            self.compiles, self.fallback = False, form
            return None
        return form

    def compile(self, function: Step, state: State, inputs: Inputs) -> Step | str:
        """Compile the step and check it against the eager one. Return it, or else why there is none."""
        if self.runtime.device == "cpu" and not compiler.has_cpp_compiler():
            return "there is no C++ compiler"
        # On two fits, as a compiler treats a size of one apart.
        trial, doubled = state.only([0, 0]), tuple(torch.stack([tensor[0]] * 2) for tensor in inputs)
        try:
            with compiler.compiling(trial, doubled):
                fast = compiler.CompiledStep(function, self.runtime.device)
                check_agreement(function, fast, trial, doubled)
        except Exception as error:
            return f"compiling failed: {summary(error)}"
        return fast

    def capture(self, function: Step, state: State, inputs: Inputs) -> None:
        """Capture the step as a CUDA graph for this state, unless that is done. A wrong result turns capturing off.

        The state is a new one whenever fits leave the batch. A `CaptureError` is not caught, as torch cannot use the
        card again in this process.
        """
        if any(graph.state is not state for graph in self.graphs.values()):
            self.release_graphs()
        if function in self.graphs:
            return
        is_first_capture = function not in self.checked  # which also starts CUDA's libraries
        with self.runtime.setting_up() if is_first_capture else contextlib.nullcontext():
            self.graphs[function] = CudaGraph(self.forms[function], state, inputs)
            try:
                if is_first_capture:
                    check_agreement(function, self.graphs[function], state, inputs)
            except FloatingPointError as error:
                self.captures, self.fallback = False, f"capturing failed: {summary(error)}"
        self.checked.add(function)
        if not self.captures:
            self.release_graphs()


def check_agreement(eager: Step, fast: Step, state: State, inputs: Inputs) -> None:
    """Raise FloatingPointError unless one step gives nearly the same state both ways. The state is left as it was."""
    results = []
    for step in (eager, fast):
        with undone(state) as before:
            step(state, *inputs)
            results.append([tensor.clone() for tensor, _ in state.tensors()])
    for tensors in zip(before, *results):
        start, expected, found = (tensor.double().nan_to_num(0, 0, 0) for tensor in tensors)
        if (found - expected).norm() > state.agreement_margin * (expected - start).norm() + 1e-5 * expected.norm():
            raise FloatingPointError("the step's result differs from the eager one")
