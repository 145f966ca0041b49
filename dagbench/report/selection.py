"""The fits that a view asks for. A key or a value that finds nothing is refused, with the choices."""

from typing import Any

import numpy as np

from dagbench.errors import counted, some, unknown
from dagbench.report.folder import Fits, NothingToShow
from dagbench.report.keys import ALIASES, FIT_KEYS, canonical_key, is_of_method
from dagbench.report.labels import listed, word
from dagbench.report.views import Filters, View, items, settings_of


def selected(everything: Fits, view: View) -> Fits:
    check_keys(everything, view)
    fits = everything
    for key, wanted in view.where.items():
        if key not in view.optional:
            check_values(everything, key, wanted)
        if not len(chosen := fits.where({key: wanted})):
            raise no_fits(fits, key, wanted)
        lost = set(fits.distinct("method")) - set(chosen.distinct("method"))
        shares_a_name = lost and canonical_key(key).startswith("method.")  # as another method's setting may
        fits = chosen.noting(f"Left out, with another {key}: {listed(sorted(lost))}.") if shares_a_name else chosen
    if view.needs:
        check_values(fits, view.needs, view.where.get(view.needs, []))
    return preferring(fits, view.prefer)


def preferring(fits: Fits, filters: Filters) -> Fits:
    """Each filter is applied if it leaves any fits; one on methods, to each method that it leaves any of."""
    kept, applied = fits, list[str]()
    for key, wanted in filters.items():
        passing = kept.passes(key, wanted)
        kinds = kept.column("method").codes if is_of_method(key) else np.zeros(len(kept))
        if not (keep := passing | ~np.isin(kinds, kinds[passing])).all():
            kept, applied = kept.only(keep), [*applied, canonical_key(key)]
    if not applied:
        return fits
    return kept.noting(f"Left out: {counted(len(fits) - len(kept), 'fit')} with another {listed(applied, 'or')}.")


def check_keys(fits: Fits, view: View) -> None:
    known = {*FIT_KEYS, *fits.folder.cell_keys, *ALIASES, "metric"}
    for key in (canonical_key(key) for key in view.used_keys if key not in view.optional):
        if key not in known and not key.startswith("notes."):
            group, dot, _ = key.partition(".")
            near = {name for name in known if dot and name.startswith(f"{group}.")}
            plain = {*(name for name in known if "." not in name), "method.SETTING", "data.SETTING"}
            raise unknown("key", key, near or {*plain, *settings_of(view.kind), "view", "out"})


def check_values(fits: Fits, key: str, wanted: Any) -> None:
    name = canonical_key(key)
    strays = [option for option in items(wanted) if not fits.has(name, [option]).any()]
    if strays and not (isinstance(wanted, str) and fits.has(name, [wanted]).any()):
        raise no_fits(fits, name, strays)


def no_fits(fits: Fits, key: str, wanted: Any) -> NothingToShow:
    choices = ("null" if value in (None, "") else word(value) for value in fits.distinct(canonical_key(key)))
    among = "fit" if len(fits) == len(fits.folder.records) else "fit that passes the other filters"
    return NothingToShow(f"no {among} has {key}={','.join(map(word, items(wanted)))}. Choices: {some(choices, 60)}")
