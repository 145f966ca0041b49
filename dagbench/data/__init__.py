"""Simulated and published data sets. A source is called with a seed and a scaling."""
