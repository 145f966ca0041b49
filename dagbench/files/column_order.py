"""Sorting a table's columns by their content alone, whatever their names, their units and the order of the rows."""

import numpy as np
import pandas as pd

from dagbench.data.samples import Samples, standardize


def by_content(samples: Samples) -> np.ndarray:
    """Return the positions of the columns, sorted by skew, then by summed correlation, then by a hash of their cells.

    Only columns that the values cannot tell apart stay in their given order.
    """
    Z = np.nan_to_num(standardize(samples.X / np.nanmax(np.abs(samples.X), 0)))
    keys = np.column_stack([np.abs((Z**3).mean(0)), Z.sum(1) @ Z / len(Z)]).round(9) + 0.0  # which turns -0 into 0
    _, places = np.unique(keys, axis=0, return_inverse=True)
    return np.lexsort([refined(places.astype(np.uint64), samples), places])  # the last key comes first


def refined(colours: np.ndarray, samples: Samples) -> np.ndarray:
    """Return hashes that tell columns of one colour apart, by colour refinement (Weisfeiler and Leman).

    A row's hash sums over its cells and their columns' colours, and a column's new colour over its cells and their
    rows' hashes. Sums do not depend on any order.
    """
    count = len(set(colours))
    if count == len(colours):
        return colours
    ranks = pd.DataFrame(samples.X).rank(method="dense").fillna(0).to_numpy(np.uint64)
    labels = [label for label in (samples.environment, samples.group, samples.time) if label is not None]
    row_labels = pd.util.hash_pandas_object(pd.DataFrame(np.column_stack(labels)), index=False).to_numpy()
    while True:
        cells = hashed(ranks + hashed(colours + 1))
        rows = hashed(cells.sum(1) + row_labels)
        colours = hashed(cells + rows[:, None]).sum(0)
        count, earlier_count = len(set(colours)), count
        if count in (earlier_count, len(colours)):
            return colours


def hashed(values: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash of each value."""
    return pd.util.hash_array(values.ravel()).reshape(values.shape)
