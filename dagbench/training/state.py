"""The state of a batch of fits: tensors that a step updates in place."""

import contextlib
import copy
import math
from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor


class State:
    """Tensors that a step updates in place.

    A subclass declares each attribute that a step touches. One in `per_fit` has an entry for each fit, along its first
    axis.
    """

    per_fit: ClassVar[tuple[str, ...]] = ()
    shared: ClassVar[tuple[str, ...]] = ()
    agreement_margin = 0.05  # of a step's change to a tensor, by which a compiled or captured step may differ

    def tensors(self) -> Iterator[tuple[Tensor, bool]]:
        """Yield every tensor, those of the states within too, and whether it has an entry for each fit."""
        for name in self.per_fit + self.shared:
            if isinstance(value := getattr(self, name), State):
                yield from value.tensors()
            elif isinstance(value, Tensor):
                yield value, name in self.per_fit

    def only(self, fits: list[int]) -> Self:
        """Return a copy for these fits, which shares no tensor with this one."""
        kept = copy.copy(self)
        for name in self.per_fit + self.shared:
            value = getattr(self, name)
            if isinstance(value, State):
                value = value.only(fits)
            elif name in self.shared:
                value = value.clone()
            else:
                entries = [value[b] for b in fits]
                value = torch.stack(entries) if isinstance(value, Tensor) else entries
            setattr(kept, name, value)
        return kept


class Parameters(State):
    """All parameters as one (B, P) tensor, which optimisers update, and as shaped views of it."""

    per_fit = ("flat",)

    def __init__(self, initial: list[list[np.ndarray]], like: Tensor) -> None:
        """Lay out each fit's list of `initial` arrays as one row, with the type and device of `like`."""
        self.shapes = tuple(array.shape for array in initial[0])
        self.sizes = tuple(array.size for array in initial[0])
        self.flat = like.new_tensor(np.stack([np.concatenate(arrays, axis=None) for arrays in initial]))
        self.made = self.split(self.flat)

    @property
    def views(self) -> tuple[Tensor, ...]:
        """The parameters in their own shapes. These views are cached, but a compiler must see them being made."""
        return self.split(self.flat) if torch.compiler.is_compiling() else self.made

    def split(self, flat: Tensor) -> tuple[Tensor, ...]:
        """Return views of a (B, P) tensor in the parameters' shapes."""
        parts = flat.split_with_sizes(self.sizes, 1)
        return tuple(part.view(-1, *shape) for part, shape in zip(parts, self.shapes))

    def only(self, fits: list[int]) -> Self:
        """Return a copy for these fits, with new views of its own flat tensor."""
        kept = super().only(fits)
        kept.made = kept.split(kept.flat)
        return kept


@contextlib.contextmanager
def undone(state: State) -> Iterator[list[Tensor]]:
    """Yield copies of the state's tensors, and put those values back at the end."""
    before = [tensor.clone() for tensor, _ in state.tensors()]
    try:
        yield before
    finally:
        for (tensor, _), value in zip(state.tensors(), before):
            tensor.copy_(value)


def materialized(tensor: Tensor) -> Tensor:
    """Return the same values, but make torch.compile store them contiguously, which keeps its loops vectorised."""
    if not torch.compiler.is_compiling():
        return tensor
    shape = tensor.shape
    return tensor.contiguous().as_strided(shape, [math.prod(shape[axis + 1 :]) for axis in range(len(shape))])


def flatten(parts: Sequence[Tensor]) -> Tensor:
    """Join (B, ...) parts into one (B, P) tensor."""
    return torch.cat([materialized(part).flatten(1) for part in parts], 1)
