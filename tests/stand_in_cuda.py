"""A stand-in for torch.cuda that records and replays operations on the CPU, and enforces PyTorch's rules for graphs."""

import contextlib
import gc
import weakref
from unittest import mock

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves


class Recording(TorchDispatchMode):
    def __init__(self, operations):
        super().__init__()
        self.operations = operations

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        output = function(*args, **(kwargs or {}))
        self.operations.append((function, args, kwargs or {}, output))
        return output


class Graph:
    """Like a real one, it replays its operations on the very tensors that they were recorded with."""

    def __init__(self, card):
        self.card, self.operations, self.has_workspace, self.inference = card, [], False, False

    def replay(self):
        self.card.check()
        if not self.has_workspace:
            self.card.fail("illegal memory access: another graph's end freed the workspace")
        with torch.inference_mode():
            for function, args, kwargs, outputs in self.operations:
                for kept, new in zip(tree_leaves(outputs), tree_leaves(function(*args, **kwargs))):
                    if isinstance(kept, torch.Tensor) and kept.data_ptr() != new.data_ptr():
                        kept.copy_(new)

    def __del__(self):
        self.card.destroyed += 1
        for other in self.card.graphs:
            other.has_workspace = False


class Card:
    def __init__(self, monkeypatch):
        self.graphs, self.destroyed, self.captures, self.fault = weakref.WeakSet(), 0, 0, None
        self.refuses_capture, self.copies = False, []
        copy = torch._foreach_copy_
        monkeypatch.setattr(
            torch, "_foreach_copy_", lambda to, of: self.copies.append({t.dtype for t in of}) or copy(to, of)
        )
        monkeypatch.setattr(torch.cuda, "CUDAGraph", lambda: Graph(self))
        monkeypatch.setattr(torch.cuda, "graph", self.capturing)
        monkeypatch.setattr(torch.cuda, "stream", contextlib.nullcontext)
        for name in ("Stream", "current_stream"):
            monkeypatch.setattr(torch.cuda, name, mock.Mock())

    def check(self):
        if self.fault:
            raise RuntimeError(f"the card is unusable since: {self.fault}")

    def fail(self, fault):
        """torch recovers from none of these."""
        self.fault = fault
        raise RuntimeError(fault)

    @contextlib.contextmanager
    def capturing(self, graph):
        self.check()
        if self.refuses_capture:
            self.fail("operation not permitted when stream is capturing")
        graph.inference = torch.is_inference_mode_enabled()
        if not graph.inference and any(other.inference for other in self.graphs):
            self.fail("in-place update to an inference tensor")
        before = self.destroyed
        with Recording(graph.operations):
            yield
        gc.collect()  # as the collector may at any moment
        if self.destroyed > before:
            self.fail("a graph was destroyed during a capture")
        self.graphs.add(graph)
        graph.has_workspace = True
        self.captures += 1
