"""Reading a graph from a file, a frame, an array or a networkx graph."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dagbench.errors import UsageError
from dagbench.files import graph_formats, notations
from dagbench.files.arrays import TYPED_SUFFIXES, read_typed
from dagbench.files.edge_columns import EdgeColumns
from dagbench.files.edge_lists import edges_in, named_ends
from dagbench.files.edges import Edges
from dagbench.files.frames import as_pandas
from dagbench.files.graph_reading import GraphReading
from dagbench.files.grid import EXCEL_ENGINES, as_cells, read_cells
from dagbench.files.matrices import from_matrix, matrix_in
from dagbench.files.opening import MAX_BYTES, MIB, Source
from dagbench.graphs.graph import Graph

MAX_NETWORK_BYTES, MAX_DOT_BYTES = 128 * MIB, 1 * MIB  # pydot is slow


def read_graph(
    graph: Any, reading: GraphReading | None = None, other: Collection[str] = (), whole: bool = False
) -> Graph:
    """Return the graph in a file or a Python object, with its latent nodes projected out.

    `other` are the nodes of the graph or table that it is to be matched with, and `whole` says that there are no more.
    They help to tell a header from an edge, and a node's label from its id.
    """
    reading = reading or GraphReading()
    is_path = isinstance(graph, str | Path)
    source = reading.source(graph if is_path else "the truth" if reading.prefix else "the estimate")
    parsed = in_file(source, reading, other, whole) if is_path else in_object(graph, source, reading)
    if isinstance(parsed, Graph):
        return parsed.reversed() if reading.transpose else parsed
    if reading.coding:
        raise UsageError(f"{source} is no matrix, so {reading.advice(coding=reading.coding)} does not apply")
    full = EdgeColumns(parsed, reading, str(source)).graph()
    full = full.reversed() if reading.transpose else full
    if not (latent := set(parsed.latent) - set(other)):  # a node that the other side has is measured after all
        return full
    measured = full.projected([name for name in full.names if name not in latent], confounders=True)
    return replace(measured, lists_all_nodes=full.lists_all_nodes)


def in_file(
    source: Source, reading: GraphReading, known_nodes: Collection[str], knows_all_nodes: bool
) -> Graph | Edges:
    """Parse a graph file in the format that its extension names, or else in the notation that its text opens with.

    A matrix gives a `Graph`, and anything else `Edges`. The known nodes help to tell a header or an id from a name.
    """
    suffix, what, text = source.suffix, str(source), None
    if suffix in TYPED_SUFFIXES:
        return in_object(read_typed(source), source, reading)
    if suffix not in EXCEL_ENGINES:
        parser = graph_formats.READERS.get(suffix)
        text = source.text(MAX_NETWORK_BYTES if parser or suffix == ".bif" else MAX_BYTES)
        if suffix == ".dagitty" or re.match(r"\s*(dag|pdag|mag|pag)(\s+\w+)?\s*\{", text):
            return notations.dagitty(text, what)
        if parser is graph_formats.dot or re.match(r'\s*(strict\s+)?(di)?graph(\s+(\w+|"[^"]*"))?\s*\{', text):
            source.limit_bytes(len(text), MAX_DOT_BYTES)
            parser = graph_formats.dot
        if re.match(r"\s*<(\?xml|graphml|BIF)", text):
            parser = graph_formats.xml
        if parser:
            with source.reading("XML" if parser is graph_formats.xml else suffix.removeprefix(".").upper()):
                return graph_formats.edges_of(parser(text), known_nodes, what)
        if suffix == ".bif":
            return notations.bif(text, what)
        if "Graph Nodes:" in text:
            return notations.tetrad(text, what)
        if notations.MODEL_STRING.fullmatch(text):
            return notations.model_string(text, what)
        if graph_formats.NETWORKX_LINE.fullmatch(next(notations.statements_in(text), "")):
            with source.reading("networkx's edge list"):
                edges = graph_formats.edges_of(graph_formats.networkx_edges(text), known_nodes, what)
                return replace(edges, nodes=None)  # it leaves out the nodes that have no edge
        if notations.is_arrows(text):
            return notations.arrows(text, what)
    grid = read_cells(source, text)
    return matrix_in(grid, reading, what) or edges_in(grid, source, reading, known_nodes, knows_all_nodes)


def in_object(graph: Any, source: Source, reading: GraphReading) -> Graph | Edges:
    """Return the graph, or its edges, in a `Graph`, a frame of any library, a networkx graph or an array."""
    if isinstance(graph, Graph):
        return graph
    if (frame := as_pandas(graph)) is not None:
        return in_frame(frame, source, reading)
    if hasattr(graph, "adj"):
        return graph_formats.edges_of(graph_formats.from_networkx(graph), (), str(source), by_label=False)
    with source.reading("a matrix"):
        matrix = np.asarray(graph)
    return from_matrix(matrix, None, reading, str(source))


def in_frame(frame: pd.DataFrame, source: Source, reading: GraphReading) -> Graph | Edges:
    """Convert a frame that holds a matrix, whose rows are matched by name if they have names, or an edge list."""
    names = [str(name) for name in frame.columns]
    if len(frame) == len(names) and all(dtype.kind in "biuf" for dtype in frame.dtypes):
        if set(frame.index) == set(frame.columns) and frame.index.is_unique:
            return from_matrix(frame.loc[frame.columns].to_numpy(float), names, reading, str(source))
        if not isinstance(frame.index, pd.RangeIndex):
            raise UsageError(f"{source}: the matrix's rows and columns have different names")
    grid = pd.DataFrame([names, *as_cells(frame).to_numpy()], range(1, len(frame) + 2), dtype=object)
    if matrix := matrix_in(grid, reading, str(source)):
        return matrix
    edges = edges_in(grid, source, reading.model_copy(update={"header": True}), known_nodes=(), knows_all_nodes=False)
    nodes = {name for name in frame.columns if isinstance(name, str)} & {*edges.sources, *edges.targets}
    if nodes and not named_ends(names):  # as in a dict of each node's children
        raise UsageError(f"{source} has {min(nodes)} as a column and as a node; head the nodes source and target")
    return edges
