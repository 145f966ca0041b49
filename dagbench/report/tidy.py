"""The tidy frame of a view: a row for each fit and metric, and a column for each key that tells fits apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dagbench.errors import UsageError
from dagbench.report.folder import Fits, NothingToShow
from dagbench.report.keys import ALIASES, canonical_key, is_of_method
from dagbench.report.labels import listed, spans
from dagbench.report.levels import SIZES, Level, heading, names, ordered, phrase, plain
from dagbench.report.quantities import quantity
from dagbench.report.views import View


@dataclass
class Tidy:
    """`frame` has these columns.

    Each key:       the position of its value among that key's `levels`; `metric` is one of the keys
    value:          the metric's value, which is NaN unless the fit succeeded
    fit:            the fit's position in `fits`
    data_set, unit: as `Folder.data_sets` numbers them
    """

    frame: pd.DataFrame
    keys: list[str]
    levels: dict[str, list[Level]]
    metrics: list[str]
    fits: Fits
    view: View
    scope: str  # the data setting, as far as no key gives it

    @property
    def context(self) -> list[str]:
        """The keys that say what the methods ran on."""
        return [key for key in self.keys if not is_of_method(key) and key != "metric"]

    @property
    def contestants(self) -> list[str]:
        return list(filter(is_of_method, self.keys))

    def of_fits(self, values: np.ndarray) -> np.ndarray:
        """A value for each fit, as one for each row of the frame."""
        return values[self.frame.fit.to_numpy()]

    def heading(self, key: str) -> str:
        return heading(self.view, key)

    def labels(self, keys: Sequence[str], codes: Sequence[int]) -> list[str]:
        return [self.levels[key][code].label for key, code in zip(keys, codes)]

    def values(self, keys: Sequence[str], codes: Sequence[int]) -> list[Any]:
        return [self.levels[key][code].value for key, code in zip(keys, codes)]

    def named(self, cells: pd.DataFrame) -> pd.DataFrame:
        """With the keys' values in place of their positions."""
        return cells.assign(**{key: [self.levels[key][code].value for code in cells[key]] for key in self.keys})

    def phrases(self, keys: Sequence[str], codes: Sequence[int]) -> list[str]:
        return [phrase(self.view, key, self.levels[key][code]) for key, code in zip(keys, codes)]

    def title(self, subject: str) -> str:
        return self.view.title or ": ".join(filter(None, [subject, self.scope]))

    def varied(self, key: str) -> Tidy:
        """The fits that have others which differ from them in this key alone."""
        several = self.frame.groupby([other for other in self.keys if other != key])[key].transform("nunique") > 1
        if not several.any():
            raise NothingToShow(f"no fits differ in {key} alone")
        return replace(self, frame=self.frame[several])

    def with_pooled_instances(self) -> Tidy:
        """Where each set of a collection has a row, one more row pools them."""
        numbers = [level.value for level in self.levels.get("instance", []) if level.value]
        if len(numbers) < 2:
            return self
        others = [key for key in self.context if key != "instance"]
        several = self.frame[self.frame.groupby(["metric", *others]).instance.transform("nunique") > 1]
        pooled, levels = f"all of {spans(numbers)}", self.levels["instance"]
        frame = pd.concat([self.frame, several.assign(instance=len(levels))], ignore_index=True)
        return replace(self, frame=frame, levels=self.levels | {"instance": [*levels, Level(pooled, pooled)]})


def tidy(fits: Fits, view: View, asked: Sequence[str], metrics: Sequence[str]) -> Tidy:
    """The keys are those `asked` for, then any others in which fits would otherwise be mixed."""
    keys = [key for key in dict.fromkeys(map(canonical_key, asked)) if key != "metric"]
    pool = list(map(canonical_key, view.pool))
    amounts = [*SIZES, *(["violation.strength"] if "violation" in keys else [])]
    settled = [*keys, *pool, *(["samples"] if "data.samples" in keys + pool else [])]
    columns, levels, scope = {"fit": np.arange(len(fits))}, {}, []
    implied = [*(["violation"] if "violation.strength" in keys else []), *pinned(fits, view), *amounts]
    for key in dict.fromkeys([*keys, "method", "data", *implied]):
        ranked = names(fits, view, key, settled + implied) if key in ("method", "data") else plain(fits, view, key)
        columns[key], levels[key] = ordered(*ranked)
        if key in settled:
            continue
        context = [other for other in keys if not is_of_method(other)]
        if len(levels[key]) == 1:
            scope.append(phrase(view, key, levels[key][0]))
        elif key not in amounts or not context or pd.DataFrame(columns).groupby(context)[key].nunique().max() > 1:
            keys.append(key)
    scope += [f"averaged over {listed(pool)}"] if pool else []
    columns["data_set"], columns["unit"] = (numbers[fits.rows] for numbers in fits.folder.data_sets)
    ok = fits.has("status", "ok")
    frame = pd.DataFrame(
        {key: np.tile(column, len(metrics)) for key, column in columns.items()}
        | {"metric": np.repeat(range(len(metrics)), len(fits))}
        | {"value": np.concatenate([np.where(ok, fits.numbers(name), np.nan) for name in metrics])}
    )
    levels["metric"] = [Level(quantity(name).label, view.labels.get(name, quantity(name).label)) for name in metrics]
    table = Tidy(frame, [*keys, "metric"], levels, [*metrics], fits, view, ", ".join(scope))
    for key in map(canonical_key, view.varied):
        if key not in keys:
            raise UsageError(f"varied={key}: the view must show that key")
        table = table.varied(key)
    return table


def pinned(fits: Fits, view: View) -> list[str]:
    """The settings of the data that a filter or an override holds at one value in all fits. A title names them."""
    overridden = set.intersection(*({*head["changes"]["data"]} for head in fits.heads.values()))
    keys = [key if key.startswith("violation") else f"data.{key}" for key in sorted(overridden)]
    filtered = [key for key in view.where if key.startswith("data.") and not key.endswith("!")]
    keys += [key for key in filtered if key not in (*view.optional, *ALIASES, "data.samples")]
    keys += [] if fits.has("scale", "raw").any() else ["scale"]
    return [key for key in keys if len(fits.distinct(key)) == 1]


def on_fullest_setting(fits: Fits, view: View, metrics: list[str]) -> Tidy:
    """The successful fits on the setting that has the most methods."""
    if not len(fits := fits.only(fits.has("status", "ok"))):
        raise NothingToShow("no fit has succeeded")
    frame = (table := tidy(fits, view, ["method"], metrics[:1])).frame
    setting = frame.groupby(["metric", *table.context]).ngroup()
    chosen = setting == frame.method.groupby(setting).nunique().idxmax()
    return tidy(fits.only(chosen.to_numpy()), view, ["method"], metrics)
