"""Stable PC, with colliders by the largest p-value."""

from dagbench.methods.pc.method import PC

__all__ = ["PC"]
