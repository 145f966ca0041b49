"""DAG-Diffusion: a diffusion chain with the causal layer (I - A) in its middle. docs/diffusion.md has the maths."""

from dagbench.methods.diffusion.training import Diffusion

__all__ = ["Diffusion"]
