"""A step as a CUDA graph, which launches all its kernels at once."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from dagbench.errors import CaptureError, summary
from dagbench.training.state import State, undone


class CudaGraph:
    """A captured step. It holds the addresses of one state's tensors, and of its own copies of the inputs."""

    def __init__(self, step: Callable[..., None], state: State, inputs: Sequence[Tensor]) -> None:
        """Warm the step up on a side stream, and then capture it. The state's values are left as they were."""
        self.state, self.inputs = state, [tensor.clone() for tensor in inputs]
        self.places_by_type = defaultdict(list)  # copying tensors of one type takes one kernel
        for place, tensor in enumerate(inputs):
            self.places_by_type[tensor.dtype].append(place)
        with undone(state):
            stream = torch.cuda.Stream()
            stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(stream):  # libraries allocate on their first calls, which cannot be captured
                for _ in range(2):
                    step(state, *self.inputs)
            torch.cuda.current_stream().wait_stream(stream)
        try:
            self.graph = torch.cuda.CUDAGraph()
            with undone(state), torch.cuda.graph(self.graph):
                step(state, *self.inputs)
        except Exception as error:
            raise CaptureError(f"capturing failed: {summary(error)}") from error

    def __call__(self, state: State, *inputs: Tensor) -> None:
        """Copy the inputs to where the graph reads them, and replay it."""
        for places in self.places_by_type.values():
            torch._foreach_copy_([self.inputs[k] for k in places], [inputs[k] for k in places])
        self.graph.replay()
