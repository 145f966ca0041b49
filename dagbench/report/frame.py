"""A folder's fits as columns: one for each KEY, made when it is first asked for."""

import copy
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dagbench.errors import UsageError, some, unknown
from dagbench.records.store import Record
from dagbench.report.catalogue import Catalogue
from dagbench.report.keys import ALIASES, FIT_KEYS, canonical_key, is_of_method, matches, settings_by_key, value_order
from dagbench.report.labels import (
    Key,
    counted,
    is_drawn,
    key_of,
    last_line,
    latest_machine,
    listed,
    variants,
    word,
)
from dagbench.report.listings import NOTE_COLUMNS
from dagbench.report.views import Filters, View, items, settings_of
from dagbench.specs.identity import flat


class Column(NamedTuple):
    codes: np.ndarray  # for each fit, the position of its value
    values: list[Any]


def factorized(values: Iterable[Any]) -> Column:
    places: dict[Any, int] = {}
    return Column(np.array([places.setdefault(value, len(places)) for value in values], dtype=int), list(places))


class Fits:
    """Some of a folder's fits. Selections share their columns, which are those of the whole folder."""

    def __init__(self, records: list[Record], catalogue: Catalogue) -> None:
        self.all_records, self.catalogue = records, catalogue
        self.rows = np.arange(len(records))
        self.all_cells, self.cell_keys = factorized(map(key_of, records))
        heads: dict[int, Record] = {}
        for cell, record in zip(self.all_cells.tolist(), records):
            if not heads.get(cell, {}).get("nodes"):  # a fit that never ran may not know its size
                heads[cell] = record
        self.heads = list(heads.values())
        self.settings = dict(zip(self.cell_keys, map(settings_by_key, self.heads)))
        for part in ("method", "data"):
            for cell, variant in variants(self.heads, part).items():
                self.settings[cell][f"{part}_variant"] = variant
        self.cell_level = {key for settings in self.settings.values() for key in settings}
        self.machine = latest_machine(records)
        self.left_out: list[str] = []  # notes on the fits that were dropped unasked
        self.cache: dict[Any, Any] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, mask: np.ndarray, note: str = "") -> "Fits":
        chosen = copy.copy(self)
        chosen.rows = self.rows[mask]
        chosen.left_out = [*self.left_out, note] if note and len(chosen) < len(self) else self.left_out
        vars(chosen).pop("cells", None)
        return chosen

    @property
    def records(self) -> list[Record]:
        return [self.all_records[row] for row in self.rows]

    @cached_property
    def cells(self) -> dict[Key, Record]:
        """A record of each cell."""
        return {self.cell_keys[cell]: self.heads[cell] for cell in np.unique(self.all_cells[self.rows])}

    def cached(self, name: Any, make: Callable[[], Any]) -> Any:
        if name not in self.cache:
            self.cache[name] = make()
        return self.cache[name]

    def by_cell(self, values: dict[Key, Any]) -> Column:
        """A column from a value for each of `cells`."""
        codes, distinct = factorized(values.values())
        places = dict(zip(values, codes))
        return Column(np.array([places.get(cell, 0) for cell in self.cell_keys])[self.all_cells[self.rows]], distinct)

    def column(self, key: str) -> Column:
        def make() -> Column:
            if key in self.cell_level or not (key in FIT_KEYS or key.startswith("notes.") or key == "batch"):
                codes, values = factorized(settings.get(key) for settings in self.settings.values())
                return Column(codes[self.all_cells], values)
            if key in NOTE_COLUMNS or key.startswith("notes."):
                notes = (record.get("notes", {}).get(key.removeprefix("notes.")) for record in self.all_records)
                return factorized(str(note) if isinstance(note, list | dict) else note for note in notes)
            return factorized(map(last_line if key == "error" else lambda r: r.get(key), self.all_records))

        codes, values = self.cached(key, make)
        return Column(codes[self.rows], values)

    def distinct(self, key: str) -> list[Any]:
        codes, values = self.column(key)
        return sorted((values[code] for code in np.unique(codes)), key=value_order)

    def numbers(self, key: str) -> np.ndarray:
        codes, values = self.column(key)
        return self.cached((key, float), lambda: np.array(values, dtype=float))[codes]

    def has(self, key: str, wanted: Any) -> np.ndarray:
        """For each fit, whether its value is among those wanted."""
        (codes, values), options = self.column(key), [wanted, *items(wanted)] if type(wanted) is str else items(wanted)
        return np.array([any(matches(value, option) for option in options) for value in values], dtype=bool)[codes]

    def passes(self, key: str, wanted: Any) -> np.ndarray:
        """As in a sweep, a method's setting concerns only the methods that have it."""
        if key.endswith("!"):
            return ~self.has(canonical_key(key[:-1]), wanted)
        found = self.has(key := canonical_key(key), wanted)
        if key.startswith("method.") and found.any():
            methods = self.column("method").codes
            return found | ~np.isin(methods, methods[~self.has(key, None)])
        return found

    def where(self, filters: Filters) -> "Fits":
        fits = self
        for key, wanted in filters.items():
            fits = fits.only(fits.passes(key, wanted))
        return fits

    def preferring(self, filters: Filters) -> "Fits":
        """Each filter is applied if it leaves any fits; one on methods, for each method that it leaves any of."""
        fits, applied = self, []
        for key, wanted in filters.items():
            passing = fits.passes(key, wanted)
            kinds = fits.column("method").codes * is_of_method(key)
            if not (keep := passing | ~np.isin(kinds, kinds[passing])).all():
                fits, applied = fits.only(keep), [*applied, key.rstrip("!")]
        if applied:
            fits.left_out = [
                *self.left_out,
                f"Left out: {counted(len(self) - len(fits), 'fit')} with another {listed(applied, 'or')}.",
            ]
        return fits

    def selected(self, view: View) -> "Fits":
        """The fits of a view. A key or a value that finds nothing is refused, with the choices."""
        known = {*FIT_KEYS, *self.cell_level, *ALIASES, "metric"}
        used = [*view.where, *view.prefer, *view.rows, *view.columns, *view.by, *view.panels, *view.pool, *view.varied]
        for key in (key.removesuffix("!") for key in filter(None, [*used, view.x]) if not view.built_in):
            if key not in known and not key.startswith("notes."):
                group = key.partition(".")[0] + "."
                near = [name for name in known if name.startswith(group)] if "." in key else []
                plain = [name for name in known if "." not in name] + ["method.SETTING", "data.SETTING"]
                raise unknown("key", key, near or {*plain, *settings_of(view.kind), "view", "out"})
        fits = self
        for key, wanted in view.where.items():
            name = canonical_key(key.removesuffix("!"))
            strays = [] if view.built_in or not self.has(name, wanted).any() else items(wanted)
            strays = [option for option in strays if not self.has(name, [option]).any()]
            if strays and strays != items(wanted):
                raise self.no_fits(key, strays)
            if not len(chosen := fits.only(fits.passes(key, wanted))):
                raise fits.no_fits(key, wanted)
            fits = chosen
        for option in items(view.where.get(view.needs, [])):
            if not fits.has(view.needs, [option]).any():
                raise fits.no_fits(view.needs, [option])
        return fits.preferring(view.prefer)

    def no_fits(self, key: str, wanted: Any) -> "NothingToShow":
        choices = ("null" if v in (None, "") else word(v) for v in self.distinct(canonical_key(key.removesuffix("!"))))
        among = "fit" if len(self) == len(self.all_records) else "fit that passes the other filters"
        return NothingToShow(f"no {among} has {key}={','.join(map(word, items(wanted)))}. Choices: {some(choices, 60)}")

    def data_sets(self) -> tuple[np.ndarray, np.ndarray]:
        """For each fit, a number for its data set, and one for the independent unit which that belongs to.

        A seed keeps its graph from one setting to the next, so all that it draws is one unit. So is a given set
        in all its scalings, however many seeds repeat a method on it.
        """

        def make() -> tuple[np.ndarray, np.ndarray]:
            sources = [repr(sorted(flat(head["settings"]["data"]).items())) for head in self.heads]
            drawn = np.array(list(map(is_drawn, self.heads)))[self.all_cells]
            source, everything = factorized(sources).codes[self.all_cells], self.whole()
            seed, instance, scale = (everything.column(key).codes for key in ("seed", "instance", "scale"))
            draw, size = np.where(drawn, seed, instance), len(self.all_records)
            return (source * size + draw) * (scale.max() + 1) + scale, np.where(drawn, -1 - seed, source * size + draw)

        data_set, unit = self.cached("data sets", make)
        return data_set[self.rows], unit[self.rows]

    def whole(self) -> "Fits":
        """All the folder's fits."""
        everything = self.only(np.zeros(len(self), dtype=bool))
        everything.rows, everything.left_out = np.arange(len(self.all_records)), []
        return everything


class NothingToShow(UsageError):
    """The folder has no fits for a view. One that was not asked for by name is then left out."""
