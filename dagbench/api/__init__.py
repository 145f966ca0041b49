"""The Python API. docs/python.md has examples."""

from dagbench.api.learning import discover, fit_diffusion, score, simulate
from dagbench.api.results import compare, load_results, plot, tables
from dagbench.graphs.graph import Graph

__all__ = ["Graph", "compare", "discover", "fit_diffusion", "load_results", "plot", "score", "simulate", "tables"]
