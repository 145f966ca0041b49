"""A folder's fits as columns: one for each KEY, made when it is first asked for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dagbench.errors import UsageError
from dagbench.records.fits import Row
from dagbench.report.catalogue import Catalogue
from dagbench.report.keys import FIT_KEYS, canonical_key, fit_value, matches, settings_by_key, value_order
from dagbench.report.labels import Key, is_drawn, key_of, own_machine, variants
from dagbench.report.views import Filters, items
from dagbench.specs.identity import digest


class NothingToShow(UsageError):
    """There are no fits for a view. In a set of views, that one is left out."""


class Column(NamedTuple):
    codes: np.ndarray  # for each fit, the position of its value
    values: list[Any]


def factorized(values: Iterable[Any]) -> Column:
    places: dict[Any, int] = {}
    return Column(np.array([places.setdefault(value, len(places)) for value in values], dtype=int), list(places))


class Folder:
    """All the fits of a folder. What a cell's fits share is worked out once, from one of them: its head."""

    def __init__(self, records: list[Row], path: str | Path, catalogue: Catalogue) -> None:
        self.records, self.path, self.catalogue, self.machine = records, path, catalogue, own_machine(records)
        self.cell = factorized(map(key_of, records))
        heads: dict[int, Row] = {}
        for cell, record in zip(self.cell.codes.tolist(), records):
            if not heads.get(cell, {}).get("nodes"):  # a fit that never ran may not know its size
                heads[cell] = record
        self.heads = list(heads.values())
        self.settings = dict(zip(self.cell.values, map(settings_by_key, self.heads)))
        for part in ("method", "data"):
            for key, variant in variants(self.heads, part).items():
                self.settings[key][f"{part}_variant"] = variant
        self.cell_keys = {key for settings in self.settings.values() for key in settings}
        self.column = cache(self.make_column)

    def make_column(self, key: str) -> Column:
        if key not in self.cell_keys and (key in FIT_KEYS or key.startswith("notes.")):
            return factorized(map(fit_value(key), self.records))
        codes, values = factorized(settings.get(key) for settings in self.settings.values())
        return Column(codes[self.cell.codes], values)

    @cached_property
    def data_sets(self) -> tuple[np.ndarray, np.ndarray]:
        """For each fit, a number for its data set, and one for the independent unit which that belongs to.

        A seed keeps its graph from one setting to the next, so all that it draws is one unit. So is a given set
        in all its scalings, however many seeds repeat a method on it. Only the units of seeds are negative.
        """
        drawn = np.array(list(map(is_drawn, self.heads)))[self.cell.codes]
        source = factorized(digest(head["settings"]["data"]) for head in self.heads).codes[self.cell.codes]
        seed, instance, scale = (self.column(key).codes for key in ("seed", "instance", "scale"))
        unscaled = source * len(self.records) + np.where(drawn, seed, instance)
        return unscaled * (scale.max() + 1) + scale, np.where(drawn, -1 - seed, unscaled)

    def all(self) -> Fits:
        return Fits(self, np.arange(len(self.records)))


@dataclass(frozen=True)
class Fits:
    """Some of a folder's fits."""

    folder: Folder
    rows: np.ndarray
    left_out: tuple[str, ...] = ()  # notes on the fits that were dropped unasked

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, mask: np.ndarray) -> Fits:
        return replace(self, rows=self.rows[mask])

    def noting(self, note: str) -> Fits:
        return replace(self, left_out=(*self.left_out, note))

    @property
    def records(self) -> list[Row]:
        return [self.folder.records[row] for row in self.rows]

    @cached_property
    def heads(self) -> dict[Key, Row]:
        codes, keys = self.folder.cell
        return {keys[cell]: self.folder.heads[cell] for cell in np.unique(codes[self.rows]).tolist()}

    def by_cell(self, values: dict[Key, Any]) -> Column:
        """A column from a value for each of the `heads`."""
        (codes, distinct), cells = factorized(values.values()), self.folder.cell.codes[self.rows]
        return Column(codes[np.unique(cells, return_inverse=True)[1]], distinct)

    def column(self, key: str) -> Column:
        codes, values = self.folder.column(key)
        return Column(codes[self.rows], values)

    def distinct(self, key: str) -> list[Any]:
        codes, values = self.column(key)
        return sorted((values[code] for code in np.unique(codes)), key=value_order)

    def numbers(self, key: str) -> np.ndarray:
        """NaN where there is none."""
        codes, values = self.column(key)
        return np.array(values, dtype=float)[codes]

    def has(self, key: str, wanted: Any) -> np.ndarray:
        """For each fit, whether its value is among those wanted. Text may be one value that has commas."""
        (codes, values), options = self.column(key), [wanted, *items(wanted)] if type(wanted) is str else items(wanted)
        return np.array([any(matches(value, option) for option in options) for value in values], dtype=bool)[codes]

    def passes(self, key: str, wanted: Any) -> np.ndarray:
        """As in a sweep, a method's setting concerns only the methods that have it."""
        found = self.has(name := canonical_key(key), wanted)
        if key.endswith("!"):
            return ~found
        if name.startswith("method.") and found.any():
            methods = self.column("method").codes
            return found | ~np.isin(methods, methods[~self.has(name, None)])
        return found

    def where(self, filters: Filters) -> Fits:
        fits = self
        for key, wanted in filters.items():
            fits = fits.only(fits.passes(key, wanted))
        return fits
