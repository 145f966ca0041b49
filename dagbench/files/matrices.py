"""Reading an adjacency matrix: finding one in a grid of text, and what its numbers mean."""

import numpy as np
import pandas as pd

from dagbench.errors import UsageError, some, warn
from dagbench.files.edge_lists import named_ends
from dagbench.files.edges import check_nodes
from dagbench.files.graph_reading import GraphReading
from dagbench.files.numbers import decimal_mark, numbers
from dagbench.files.text import unescaped
from dagbench.graphs.codings import could_be_causal_learn, could_be_codes, from_pcalg
from dagbench.graphs.graph import Graph, numbered

BOOLEANS = {"TRUE": "1", "True": "1", "true": "1", "FALSE": "0", "False": "0", "false": "0"}


def matrix_in(grid: pd.DataFrame, reading: GraphReading, what: str) -> Graph | None:
    """Return the graph if a grid of text is an adjacency matrix, with or without names, and otherwise None."""
    (rows, columns), cells = grid.shape, grid.to_numpy()
    if abs(rows - columns) > 1 or min(rows, columns) < 2:
        return None
    decimal = decimal_mark(cells[1:, 1:], reading.advice, reading.decimal)
    values = np.vstack([row_as_numbers(row, decimal) for row in cells])
    bare = rows == columns and not np.isnan(values).any()
    top = int(rows >= columns and not bare)  # 1 if the first row has names
    left = int(rows <= columns and not bare)  # 1 if the first column has names
    body, header, labels = values[top:, left:], list(map(unescaped, cells[0])), list(map(unescaped, cells[top:, 0]))
    names = header[left:] if header[-1] else header[:-1]  # R's write.table leaves out the corner
    same_names = top and left and sorted(labels) == sorted(names)
    if len(faults := np.argwhere(np.isnan(body))):
        row, column = faults[0] + (top, left)
        column_is_text = cells[row, column] and np.isnan(values[top:, column]).all()
        if not same_names or len(body) < 2 or column_is_text:
            return None
        fault = f"line {grid.index[row]} has '{cells[row, column]}'"
        raise UsageError(f"{what} is a matrix, but {fault} where a number should be; write 0 for no edge")
    if len(body) < 2:
        return None
    if same_names:
        return from_matrix(body[[labels.index(name) for name in names]], names, reading, what)

    # A short edge list of numbered nodes is square too. It joins no node to itself, where a matrix is mostly zeros.
    node_columns, is_narrow = named_ends(header), columns <= 3 and header[0]
    sources, targets = pairs = values[top:, node_columns or [0, 1]].T
    if (pairs == np.abs(np.round(pairs))).all() and (sources != targets).all():
        two_named_columns = top and columns == 2 and not np.isnan(values[0]).any()
        if node_columns or two_named_columns or (is_narrow and body.diagonal().any()):
            return None
    if node_columns and body.diagonal().any():  # its nodes may be called 0.5 or -1
        return None
    if not top:  # a matrix has no names then, or text in its first column
        return from_matrix(body, None if bare else labels, reading, what) if bare or np.isnan(sources).all() else None
    row_numbers = ([str(i + start) for i in range(len(names))] for start in (0, 1))
    if left and labels not in row_numbers:
        if node_columns or (is_narrow and not np.isnan(values[0, 1:]).any()):  # an edge list after all
            return None
        raise UsageError(f"{what}: rows and columns differ in {some(sorted(set(labels) ^ set(names)))}")
    return from_matrix(body, names, reading, what)


def row_as_numbers(row: np.ndarray, decimal: str | None) -> np.ndarray:
    """Return a row's cells as numbers, with NaN for text. The first is read alone, as a name would slow the rest."""
    if row[-1] in BOOLEANS:
        row = np.array([BOOLEANS.get(cell, cell) for cell in row], dtype=object)
    return np.concatenate([numbers(row[:1], decimal), numbers(row[1:], decimal)])


def from_matrix(matrix: np.ndarray, names: list[str] | None, reading: GraphReading, what: str) -> Graph:
    """Return the graph of a matrix of weights, or of codes for end marks if the setting `coding` says so."""
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise UsageError(f"{what}: a graph is a square matrix of numbers, not shape {matrix.shape} of {matrix.dtype}")
    check_nodes(names := names or numbered(len(matrix)), what)
    if not np.isfinite(matrix).all():
        raise UsageError(f"{what} has NaN or infinite entries")
    if reading.below is not None:
        raise UsageError(f"{what} is a matrix, and {reading.advice(below=reading.below)} is for edge lists")
    if (loops := matrix.diagonal() != 0).any():
        if loops.all() and reading.coding is None and np.allclose(matrix, matrix.T):
            fault = "is symmetric with a full diagonal, like a correlation or covariance matrix"
            raise UsageError(f"{what} {fault}; if it is a graph, give {reading.advice(coding='weights')}")
        warn(f"{what}: left out the self-loops at {some(np.array(names)[loops])}")
        matrix = np.where(np.diag(loops), 0, matrix)
    if reading.coding == "causal-learn" and could_be_causal_learn(matrix):
        return Graph.from_causal_learn(matrix, names)
    if reading.coding == "pcalg" and (marks := from_pcalg(matrix)) is not None:
        return Graph.from_marks(names, marks)
    if reading.coding in ("causal-learn", "pcalg"):
        codes = "-1, 1 or 2" if reading.coding == "causal-learn" else "zeros and ones, or else 1, 2 or 3"
        raise UsageError(f"{what} is not in {reading.coding}'s coding, which has {codes} at both ends of each edge")
    weights = None if ((matrix == 0) | (matrix == 1)).all() else matrix.astype(float)
    if weights is not None and reading.coding is None and np.isin(matrix, [-1, 0, 1, 2, 3]).all():
        refuse_codes(matrix, reading, what)
    return Graph(names, np.abs(matrix, dtype=float) > (reading.threshold or 0), weights)


def refuse_codes(matrix: np.ndarray, reading: GraphReading, what: str) -> None:
    """Refuse a matrix of small whole numbers that may be some library's codes for end marks, and not weights."""
    if could_be_causal_learn(matrix) or could_be_codes(matrix) or ((matrix == -1) & (matrix.T == 1)).any():
        libraries = ["causal-learn"] if -1 in matrix else ["pcalg"] if 3 in matrix else ["causal-learn", "pcalg"]
        choices = ", ".join(f"{reading.advice(coding=name)} for {name}'s" for name in libraries)
        raise UsageError(
            f"{what} seems to hold codes for end marks, not weights; give {choices}, "
            f"or {reading.advice(coding='weights')} if every entry but 0 is an edge from its row to its column"
        )
