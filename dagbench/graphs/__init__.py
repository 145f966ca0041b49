"""Graphs, their files and their metrics. Entry [i, j] is the edge i -> j; both ways is undirected."""
