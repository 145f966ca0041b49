"""spline_order: a search over causal orders with splines, whose evidence a small network turns into probabilities.

Start at method.py. docs/spline-order.md lists the steps, with the module of each.
"""

from dagbench.methods.spline_order.method import SplineOrder

__all__ = ["SplineOrder"]
