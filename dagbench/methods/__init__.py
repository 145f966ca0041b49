"""Causal discovery methods, one a file, and the parts that they share."""
