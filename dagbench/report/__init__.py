"""Summaries of recorded fits."""
