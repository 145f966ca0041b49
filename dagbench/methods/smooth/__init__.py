"""Splines, additive regression and pruning by significance, shared by all methods."""
