"""A benchmarking suite for causal discovery."""

from typing import TYPE_CHECKING, Any

from dagbench.errors import Declined, UsageError

if TYPE_CHECKING:
    from dagbench.api import Graph, compare, discover, fit_diffusion, load_results, plot, score, simulate, tables

__all__ = [
    "Declined",
    "Graph",
    "UsageError",
    "compare",
    "discover",
    "fit_diffusion",
    "load_results",
    "plot",
    "score",
    "simulate",
    "tables",
]


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that the command line and its workers do not pay for it."""
    if name not in __all__:
        raise AttributeError(f"module 'dagbench' has no attribute '{name}'")
    from dagbench import api

    return getattr(api, name)
