"""spline_order: CAM's additive model, with interactions, under the search over orders of BOSS and FLOP."""

from dagbench.methods.spline_order.method import SplineOrder

__all__ = ["SplineOrder"]
