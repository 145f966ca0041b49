"""The base of the torch methods, which fit many seeds at once along a leading axis B, on a core or on a GPU."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from dagbench.data.samples import Samples
from dagbench.fitting.method import Estimate, Method
from dagbench.runtime import Runtime
from dagbench.specs.identity import digest

CPU_CACHE_BYTES = 12 << 20  # past the cache, a larger batch is slower
CPU_MEMORY_BYTES = 1 << 30
GPU_MARGIN = 8  # of the free memory, as several workers share a card
SAVED_A_STEP = {"cpu": 4e-5, "cuda": 1.2e-4}  # seconds that compiling saves: on a core each fit, on a GPU each batch
SAVED_A_NUMBER = {"cpu": 1e-9, "cuda": 2e-11}


class Plan(NamedTuple):
    """What a `Driver` needs to know to decide how a batch's steps are run."""

    key: str  # the same for all batches that can share a compiled step
    saving: float  # about how many seconds compiling would save this core or card
    runtime: Runtime


class Batch(NamedTuple):
    """The inputs of B fits, as tensors on their device."""

    X: Tensor  # (B, n, d) samples
    allowed: Tensor  # (B, d, d): 1 where there may be an edge i -> j, and otherwise 0
    rngs: list[Generator]  # a random stream for each fit
    plan: Plan


class TorchMethod(Method):
    """A method that is trained in batches. A subclass gives `train`, and estimates of its own size and length."""

    fusible: ClassVar[float] = 1  # lower if a step is mostly large products, which compiling leaves as they are
    slowest: ClassVar[float] = 1  # about how many times the usual steps the slowest fit of a batch takes

    dtype: Literal["float32", "float64"]

    @abstractmethod
    def footprint(self, n: int, d: int) -> int:
        """Return about how many numbers a step of one fit works on, for n rows of d columns."""

    @abstractmethod
    def usual_steps(self, n: int) -> int:
        """Return about how many steps a fit takes."""

    @abstractmethod
    def train(self, batch: Batch) -> list[Estimate]:
        """Fit the batch, and return an estimate for each of its fits."""

    def peak(self, n: int, d: int) -> int:
        """Return about how many numbers a fit holds at its peak."""
        return 4 * self.footprint(n, d) + 8 * n * d

    def saving(self, n: int, d: int, fits: int, device: str) -> float:
        """Return about how many seconds compiling saves each fit. It is not timed, so that a run repeats."""
        # A GPU pays for a step once for the whole batch, and goes on until the slowest fit ends.
        fixed = SAVED_A_STEP[device] * (1 if device == "cpu" else self.slowest / fits)
        return self.fusible * self.usual_steps(n) * (fixed + SAVED_A_NUMBER[device] * self.footprint(n, d))

    def plan(self, n: int, d: int, fits: int, runtime: Runtime) -> Plan:
        """Return the key under which a batch's compiled step is cached, and the time that compiling would save.

        The saving is over all the fits of this kind that the device still has to make.
        """
        key = digest([type(self).__name__, self.model_dump(), n, d, runtime.device])
        return Plan(key, self.saving(n, d, fits, runtime.device) * max(fits, runtime.fits_ahead), runtime)

    def fit_batch(self, batch: list[Samples], seeds: list[int], runtime: Runtime) -> list[Estimate]:
        """Fit the batch, in as few equal parts as suit the device."""
        dtype, device = getattr(torch, self.dtype), runtime.device
        n, d = batch[0].X.shape
        if device == "cpu":
            capacity = min(CPU_CACHE_BYTES // self.footprint(n, d), CPU_MEMORY_BYTES // self.peak(n, d))
        else:
            with runtime.setting_up():
                capacity = torch.cuda.mem_get_info(device)[0] // GPU_MARGIN // self.peak(n, d)
        fits_at_once = max(1, capacity // dtype.itemsize)  # the capacity counts a number as one byte
        plan = self.plan(n, d, len(batch), runtime)
        estimates = []
        for part in np.array_split(np.arange(len(batch)), math.ceil(len(batch) / fits_at_once)):
            arrays = np.stack([batch[b].X for b in part]), np.stack([batch[b].allowed for b in part])
            X, allowed = (torch.tensor(array, dtype=dtype, device=device).contiguous() for array in arrays)
            estimates += self.train(Batch(X, allowed, [np.random.default_rng(seeds[b]) for b in part], plan))
        return estimates


def to_numpy(tensor: Tensor) -> np.ndarray:
    return tensor.detach().to("cpu", torch.float64).numpy()


def uploaded(arrays: Sequence[np.ndarray], like: Tensor) -> list[Tensor]:
    """Return the arrays as tensors on the device of `like`, and of its type unless they are whole numbers."""
    dtypes = [torch.long if array.dtype.kind == "i" else like.dtype for array in arrays]
    return [torch.as_tensor(np.ascontiguousarray(a), device=like.device).to(dtype) for a, dtype in zip(arrays, dtypes)]


def subsets(rngs: Sequence[Generator], n: int, size: int, count: int) -> np.ndarray:
    """Return (count, B, size) draws without replacement from range(n), a set for each of the B generators.

    This is Floyd's algorithm, so the draws are those that `rng.choice` would make one at a time.
    """
    tops = np.arange(n - size, n)
    picks = np.stack([rng.integers(tops + 1, size=(count, size)) for rng in rngs], 1).T.astype(np.int32, order="C")
    for k, top in enumerate(tops):
        picks[k][(picks[:k] == picks[k]).any(0)] = top
    return picks.T


def by_step(arrays: Sequence[np.ndarray], like: Tensor) -> list[tuple[Tensor, ...]]:
    """Upload (steps, B, ...) arrays at once, and return a tuple of (B, ...) inputs for each step."""
    return list(zip(*uploaded(arrays, like)))
