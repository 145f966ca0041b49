"""Choosing the fits that a view shows. A key or a value that finds nothing is refused, with the choices."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from dagbench.errors import UsageError, counted, some, unknown
from dagbench.records.fits import current_fits
from dagbench.report.catalogue import Catalogue
from dagbench.report.frame import ALIASES, canonical_key, column, distinct, frame_of, is_method_key, metric_named
from dagbench.report.labels import listed, word
from dagbench.report.views import KINDS, Filters, View, items

# The columns of the frame that are not keys for users
INTERNAL = {"fit", "record", "method_config", "data_config", "data_set", "unit", "seed_drawn", "timed_elsewhere"}


class NothingToShow(UsageError):
    """There are no fits for a view. In a set of views, that one is left out."""


@dataclass
class Folder:
    """A results folder. It is read once, when its fits are first needed."""

    path: str | Path = "results/runs"
    catalogue: Catalogue = field(default_factory=Catalogue)
    all_versions: bool = False

    @cached_property
    def fits(self) -> pd.DataFrame:
        if not (records := current_fits(self.path, self.all_versions)):
            raise UsageError(f"{self.path} holds no fits; `dagbench run` makes some")
        return frame_of(records)


@dataclass(frozen=True)
class Selection:
    """The rows of a folder's frame that a view shows."""

    fits: pd.DataFrame
    view: View
    folder: Folder
    left_out: Counter[str] = field(default_factory=Counter)  # how many fits were dropped unasked, by reason

    def only(self, keep: pd.Series, reason: str = "") -> Selection:
        """Return the selection of the rows to `keep`. With a `reason`, the notes will count the other fits."""
        kept = self.fits[keep]
        dropped = self.fits.fit.nunique() - kept.fit.nunique() if reason else 0  # a fit may have several rows
        return replace(self, fits=kept, left_out=self.left_out + Counter({reason: dropped}))

    def with_view(self, **changes: Any) -> Selection:
        """Return the same fits under a view with these fields changed."""
        return replace(self, view=self.view.but(**changes))

    def left_out_note(self) -> list[str]:
        """Return the sentence that counts the fits which were dropped unasked, if any were."""
        reasons = [f"{counted(count, 'fit')} {reason}" for reason, count in self.left_out.items()]
        total = f"{self.left_out.total():,} fits in all: " if len(reasons) > 1 else ""
        return [f"Left out: {total}{'; '.join(reasons)}."] if reasons else []


def matches(value: Any, wanted: Any) -> bool:
    """Return whether a value is the one wanted. Text stands for the number, range, Boolean or null that it spells."""
    text = word(wanted)
    if pd.isna(value) or value == "":
        return text.lower() in ("", "null", "none")
    if isinstance(value, str | bool):
        return word(value) == (text.lower() if isinstance(value, bool) else text)
    low, _, high = text.partition("..")
    try:
        return float(low) <= value <= float(high or low)
    except ValueError:
        return False


def has(fits: pd.DataFrame, key: str, wanted: Any) -> pd.Series:
    """Return for each fit whether its value of a key is among those wanted."""
    options = [wanted, *items(wanted)] if isinstance(wanted, str) else items(wanted)  # one value may have commas
    codes, values = pd.factorize(column(fits, canonical_key(key)), use_na_sentinel=False)
    is_wanted = pd.array([any(matches(value, option) for option in options) for value in values], dtype=bool)
    return pd.Series(is_wanted[codes], fits.index)


def passes(fits: pd.DataFrame, filters: Filters) -> pd.Series:
    """Return for each fit whether it passes every filter. A method's setting concerns only the methods that have it."""
    passing = pd.Series(True, fits.index)
    for key, wanted in filters.items():
        found = has(fits, key, wanted)
        if key.endswith("!"):
            found = ~found
        elif canonical_key(key).startswith("method.") and found.any():  # methods without the setting pass too
            found |= has(fits, key, None).groupby(fits.method).transform("all")
        passing &= found
    return passing


def selected(folder: Folder, view: View) -> Selection:
    """Return those of a folder's fits that pass a view's filters and preferences."""
    fits = with_clean_at_zero(folder.fits) if view.x == "violation.strength" else folder.fits
    check_names(fits, view)
    selection = Selection(fits, view, folder)
    for key, wanted in view.where.items():
        if key not in view.optional:
            check_values(fits, key, wanted)
        if not (keep := passes(selection.fits, {key: wanted})).any():
            raise no_fits(selection.fits, key, wanted, among_others=len(selection.fits) < len(fits))
        if canonical_key(key).startswith("method."):  # other methods may have a setting of the same name
            method_stays = keep.groupby(selection.fits.method).transform("any")
            dropped = listed(selection.fits.method[~method_stays])
            selection = selection.only(method_stays, f"of {dropped}, with another {key}")
        selection = selection.only(keep[selection.fits.index])
    if view.needs:  # each value that the filter on this key lists must still have fits
        check_values(selection.fits, view.needs, view.where.get(view.needs, []), among_others=True)
    return preferring(selection, view.prefer)


def preferring(selection: Selection, filters: Filters) -> Selection:
    """Apply each filter that leaves some fits. A filter on methods is applied to each method that it leaves some of."""
    fits, applied = selection.fits, []
    for key, wanted in filters.items():
        passing = passes(fits, {key: wanted})
        applies = passing.groupby(fits.method).transform("any") if is_method_key(key) else passing.any()
        if (dropped := applies & ~passing).any():
            fits = fits[~dropped]
            applied.append(canonical_key(key))
    return selection.only(selection.fits.index.isin(fits.index), f"with another {listed(applied, 'or')}")


def check_names(fits: pd.DataFrame, view: View) -> None:
    """Refuse a view that names an unknown metric, or a key that no fit has."""
    for name in view.metrics:
        metric_named(name)
    settings = {key for config in {*fits.method_config, *fits.data_config} for key in config.keys}
    known = {*fits.columns, *settings, *ALIASES, "metric", "violation", "tune"} - INTERNAL
    for key in (canonical_key(key) for key in view.used_keys if key not in view.optional):
        if key not in known and not key.startswith("notes."):
            same_prefix = {name for name in known if "." in key and name.startswith(key.partition(".")[0] + ".")}
            undotted = {name for name in known if "." not in name} | {"method.SETTING", "data.SETTING", "view", "out"}
            raise unknown("key", key, same_prefix or {*undotted, *KINDS[view.kind].settings})


def check_values(fits: pd.DataFrame, key: str, wanted: Any, among_others: bool = False) -> None:
    """Refuse a filter unless each of its values finds some fit."""
    absent = [option for option in items(wanted) if not has(fits, key, [option]).any()]
    if absent and not (isinstance(wanted, str) and has(fits, key, [wanted]).any()):  # one value may have commas
        raise no_fits(fits, canonical_key(key), absent, among_others)


def no_fits(fits: pd.DataFrame, key: str, wanted: Any, among_others: bool) -> NothingToShow:
    """Return the error for a filter that finds nothing, by itself or `among_others`."""
    choices = ("null" if value in (None, "") else word(value) for value in distinct(fits, canonical_key(key)))
    which = "fit that passes the other filters" if among_others else "fit"
    return NothingToShow(f"no {which} has {key}={','.join(map(word, items(wanted)))}. Choices: {some(choices, 60)}")


def with_clean_at_zero(fits: pd.DataFrame) -> pd.DataFrame:
    """Return the fits, with each on clean data repeated as strength 0 of the violations that have no such fit yet."""
    zero, clean_data, at_zero = {"violation.strength": 0}, {}, {}
    for config in fits.data_config.unique():
        clean_data[config] = repr([config.name, {k: v for k, v in config.settings.items() if "violation" not in k}])
        at_zero[config] = replace(
            config, overrides=config.overrides | zero, settings=config.settings | zero, keys=config.keys | zero
        )
    rows = fits.assign(clean_data=fits.data_config.map(clean_data), violation=column(fits, "violation"))
    rows["strength"] = column(fits, "violation.strength")
    shared = ["method_config", "scale", "clean_data"]  # what a clean fit has in common with its violated ones
    weakest = rows[rows.violation.notna()].sort_values("strength").drop_duplicates([*shared, "violation"])
    lacking_zero = weakest.loc[weakest.strength > 0, [*shared, "data_config"]]
    copies = rows[rows.violation.isna()].drop(columns="data_config").merge(lacking_zero, on=shared)
    copies["data_config"] = copies.data_config.map(at_zero)
    return pd.concat([fits[~fits.fit.isin(copies.fit)], copies[fits.columns]], ignore_index=True)
