"""A view's scores in long form, with an ordered categorical of labels for each key that tells its fits apart."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dagbench.errors import UsageError, counted
from dagbench.report.frame import ALIASES, PARTS, TIMES, canonical_key, column, distinct, is_method_key, metric_named
from dagbench.report.frame import variants as variant_texts
from dagbench.report.labels import joined, listed, spans, word
from dagbench.report.selection import NothingToShow, Selection, matches, passes
from dagbench.report.views import View, items

OTHER_MACHINE = "‡"
SIZES = ["nodes", "samples"]
CONFIG_GROUPS = PARTS | {"violation": "violation"}  # the keys whose values name configs, with the groups of those


@dataclass(frozen=True, order=True)
class Label:
    """One value of a key, as a view shows it. Labels compare by their position."""

    position: int
    value: Any = field(compare=False)  # for CSV and Python
    text: str = field(compare=False)  # under the key's heading, as in "10"
    phrase: str = field(compare=False)  # without that heading, as in "10 nodes"
    name: str = field(compare=False, default="")  # of a metric, or of a method or data set without its variant


@dataclass(frozen=True)
class Scores:
    """The scores of a selection. `frame` has a row for each fit and metric, and these columns.

    each of `keys`: its Label. `metric` is the last key.
    value: the score. A failure has 0 in a metric where higher is better, and otherwise none.
    fit_row: the fit's index in `selection.fits`, from which come `data_set`, `unit`, `seed_drawn` and `fit_seed`
    recall: the fit's TPR, or with tiers alone its right arrows, which shows whether its graph is nearly empty
    undirected: whether its kind of graph may have undirected edges
    flags: scored, failed, skipped, is_control, timed_elsewhere (on another machine), batched (a batch shares the time)
    """

    frame: pd.DataFrame
    keys: list[str]
    selection: Selection
    scope: str  # the data setting, as far as no key gives it

    @property
    def view(self) -> View:
        return self.selection.view

    @property
    def data_keys(self) -> list[str]:
        """The keys that say what the methods ran on."""
        return [key for key in self.keys if not is_method_key(key) and key != "metric"]

    @cached_property
    def cell(self) -> pd.Series:
        """For each row, the number of its cell. A cell is a combination of the keys, and has one mean."""
        return self.frame.groupby(self.keys).ngroup()

    @property
    def has_run(self) -> pd.Series:
        """For each row, whether its fit has run, as opposed to being only planned."""
        return self.frame.fit_row.map(self.selection.fits.status) != "missing"

    def labels(self, key: str) -> list[Label]:
        """Return the labels of a key that occur, in their order."""
        return sorted(self.frame[key].unique())

    def title(self, subject: str) -> str:
        """Return the view's own title, or else the subject followed by the data setting."""
        return self.view.title or ": ".join(filter(None, [subject, self.scope]))

    def with_pooled_instances(self) -> Scores:
        """Return the scores with a copy of each published collection's rows, as one more instance: "all of 1..10"."""
        instances = self.labels("instance") if "instance" in self.keys else []
        if len(numbers := [label.value for label in instances if label.value]) < 2:
            return self
        text = f"all of {spans(numbers)}"
        pooled = Label(instances[-1].position + 1, text, text, f"instance={text}")
        rows = self.frame.assign(instance=self.frame.instance.cat.set_categories([*instances, pooled]))
        by_collection = rows.groupby(["metric", *(key for key in self.data_keys if key != "instance")]).instance
        copies = rows[by_collection.transform("nunique") > 1]
        copies["instance"] = pd.Categorical([pooled] * len(copies), dtype=rows.instance.dtype)
        return replace(self, frame=pd.concat([rows, copies], ignore_index=True))

    def notes(self) -> list[str]:
        """Return what a reader must know about the fits: the view's remarks, and what failed or was left out."""
        fits, names, notes = self.selection.fits, config_labels(self.selection, "method"), [*self.view.notes]
        for remark in self.view.remarks:
            if len(concerned := fits[passes(fits, remark.when)]):
                methods = listed(names[name] for name in distinct(concerned, "method"))
                nodes = listed(distinct(concerned, "nodes"))
                notes.append(remark.say.replace("{nodes}", nodes).replace("{methods}", methods))
        outcomes = Counter((record.method, record.status, record.reason) for record in fits.record[fits.status != "ok"])
        for (method, status, reason), count in sorted(outcomes.items(), key=str):
            what = {"skipped": f"skipped, as {reason}", "missing": "not yet run"}.get(status, f"failed ({status})")
            notes.append(f"{names[method]}: {counted(count, 'fit')} {what}.")
        if len(zeroed_metrics := self.frame.metric[self.frame.failed & self.frame.value.notna()]):
            notes.append(f"A fit that failed counts as 0 in {listed(label.text for label in zeroed_metrics.unique())}.")
        if self.frame.timed_elsewhere.any():
            machines = distinct(fits[fits.timed_elsewhere], "machine")
            notes.append(f"{OTHER_MACHINE} Timed on another machine: {listed(machines)}.")
        return notes + self.selection.left_out_note()


def scores_of(selection: Selection, asked: Sequence[str], metrics: Sequence[str]) -> Scores:
    """Return a selection's scores by the keys `asked` for, and by any others in which fits would otherwise be mixed."""
    view = selection.view
    keys = [key for key in dict.fromkeys(map(canonical_key, asked)) if key != "metric"]
    pooled = list(map(canonical_key, view.pool))
    placed = [*keys, *pooled, *(["samples"] if "data.samples" in keys + pooled else [])]
    # Sizes and constant settings are kept out of the data's name. They go in the title, or get a key if they vary.
    sizes = [*SIZES, *(["violation.strength"] if "violation" in keys else [])]
    implied = [*(["violation"] if "violation.strength" in keys else []), *constant_settings(selection), *sizes]
    candidates = dict.fromkeys([*keys, "method", "data", *implied])
    labels = pd.DataFrame({key: label_column(selection, key, placed + implied) for key in candidates})
    scope = []  # the title's phrases for what all the fits share
    for key in (key for key in candidates if key not in placed):
        data_keys = [shown for shown in keys if not is_method_key(shown)]
        if labels[key].nunique() == 1:
            scope.append(labels[key].iloc[0].phrase)
        elif key not in sizes or not data_keys or labels.groupby(data_keys)[key].nunique().max() > 1:
            keys.append(key)  # but a size that follows from the other keys needs no place of its own
    for key in map(canonical_key, view.varied):  # keep the fits that differ from some other in this key alone
        if key not in keys:
            raise UsageError(f"varied={key}: the view must show that key")
        varies = labels[key].groupby(group_numbers(labels, [k for k in keys if k != key])).transform("nunique") > 1
        if not varies.any():
            raise NothingToShow(f"no fits differ in {key} alone")
        selection, labels = selection.only(varies, f"run with only one value of {key}"), labels[varies]
    scope += [f"averaged over {listed(pooled)}"] if pooled else []
    return Scores(long_frame(selection, labels[keys], metrics), [*keys, "metric"], selection, ", ".join(scope))


def long_frame(selection: Selection, labels: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """Return `Scores.frame`, given the fits' labels. It holds all the fits for the first metric, then for the next."""
    fits, metric_labels = selection.fits, list[Label]()
    for name in metrics:
        text = selection.view.labels.get(name, metric_named(name).label)
        metric_labels.append(Label(len(metric_labels), metric_named(name).label, text, text, name))
    row, metric = np.tile(np.arange(len(fits)), len(metrics)), np.repeat(np.arange(len(metrics)), len(fits))
    status = fits.status.to_numpy()[row]
    failed = ~np.isin(status, ["ok", "skipped", "missing"])
    value = np.where(status == "ok", fits[list(metrics)].to_numpy(float)[row, metric], np.nan)
    zero_if_failed = np.array([metric_named(name).better == "higher" for name in metrics])[metric]
    is_time = np.isin(metrics, list(TIMES))[metric]
    columns = {key: labels[key].array[row] for key in labels} | {
        "metric": pd.Categorical.from_codes(metric, metric_labels, ordered=True),
        "value": np.where(failed & zero_if_failed, 0.0, value),
        "fit_row": fits.index[row],
        **{name: fits[name].to_numpy()[row] for name in ("data_set", "unit", "seed_drawn")},
        "fit_seed": pd.factorize(fits.seed)[0][row],
        "recall": fits.tpr.fillna(fits.right_arrows).to_numpy()[row],
        "undirected": fits.kind.isin(["cpdag", "pag"]).to_numpy()[row],
        "scored": ~np.isnan(value),
        "failed": failed,
        "skipped": status == "skipped",
        "is_control": column(fits, "control").to_numpy(bool)[row],
        "timed_elsewhere": is_time & fits.timed_elsewhere.to_numpy()[row],
        "batched": is_time & (fits.batch.to_numpy(float) > 1)[row],
    }
    return pd.DataFrame(columns)


def group_numbers(frame: pd.DataFrame, keys: list[str]) -> pd.Series:
    """Return for each row the number of its group by these keys, in sorted order. With no keys, all rows have 0."""
    return frame.groupby(keys).ngroup() if keys else pd.Series(0, frame.index)


def constant_settings(selection: Selection) -> list[str]:
    """Return the settings of the data that a filter or an override holds at one value. The title names those."""
    fits, view = selection.fits, selection.view
    overridden = set.intersection(*({*config.overrides} for config in fits.data_config.unique()))
    keys = [key if key.startswith("violation") else f"data.{key}" for key in sorted(overridden)]
    filtered = [key for key in view.where if key.startswith("data.") and not key.endswith("!")]
    keys += [key for key in filtered if key not in (*view.optional, *ALIASES, "data.samples")]
    keys += [] if (fits.scale == "raw").any() else ["scale"]
    return [key for key in keys if len(distinct(fits, key)) == 1]


def heading(view: View, key: str) -> str:
    """Return a key's name in print."""
    return view.labels.get(key, key.removeprefix("data.").removeprefix("method.").replace(".", " "))


def label_column(selection: Selection, key: str, shown: Sequence[str]) -> pd.Series:
    """Return each fit's Label for a key, as an ordered categorical. `shown` are the other keys of the view."""
    if key in ("method", "data"):
        return name_column(selection, key, shown)
    view, key_name, labels = selection.view, heading(selection.view, key), list[Label]()
    values = sorted(distinct(selection.fits, key), key=lambda value: place_in_filter(view, key, value))
    for value in values:
        config_label = selection.folder.catalogue.label(CONFIG_GROUPS[key], value) if key in CONFIG_GROUPS else ""
        text = "none" if value in (None, "") else view.labels.get(word(value)) or config_label or word(value)
        if value is None:
            phrase = "" if is_method_key(key) else f"no {key_name}"
        elif key in SIZES:
            phrase = f"{text} {key_name}"
        else:
            phrase = text if key in (*CONFIG_GROUPS, "scale") else f"{key_name}={text}"
        labels.append(Label(len(labels), value, text, phrase))
    positions = {value: position for position, value in enumerate(values)}
    codes = [positions.get(value, positions.get(None)) for value in column(selection.fits, key).tolist()]
    return pd.Series(pd.Categorical.from_codes(codes, labels, ordered=True), selection.fits.index)


def name_column(selection: Selection, part: str, shown: Sequence[str]) -> pd.Series:
    """Return each fit's Label for its `method` or `data`: the name, and the settings that no `shown` key gives."""
    fits, view, printed = selection.fits, selection.view, config_labels(selection, part)
    configs = fits[f"{part}_config"]
    shown_settings = [key for key in shown if is_method_key(key) == (part == "method")]
    variant = variant_texts(configs.unique(), shown_settings) if f"{part}_variant" not in shown else {}
    scales = fits.scale.tolist() if part == "data" and "scale" not in shown else ["raw"] * len(fits)
    pairs = list(zip(configs.tolist(), scales))
    names = {}  # a name and its suffix, for each config and scale
    for config, scale in set(pairs):
        names[config, scale] = config.name, joined(variant.get(config), scale != "raw" and f"scale={scale}")

    def order(name: str, suffix: str) -> tuple:
        """Return what to sort by: the filter's order, the view's, the name in print, and the suffix's numbers."""
        listed_at = [*view.order, name].index(name) if part == "method" else 0
        with_numbers = [float(text) if k % 2 else text for k, text in enumerate(re.split(r"(\d+\.?\d*)", suffix))]
        return place_in_filter(view, part, name), listed_at, printed[name], with_numbers, suffix  # k=2 before k=10

    labels: dict[tuple[str, str], Label] = {}
    for name, suffix in sorted(set(names.values()), key=lambda pair: order(*pair)):
        text = view.labels.get(joined(name, suffix)) or joined(printed[name], suffix)
        labels[name, suffix] = Label(len(labels), joined(name, suffix), text, text, name)
    codes = [labels[names[pair]].position for pair in pairs]
    return pd.Series(pd.Categorical.from_codes(codes, list(labels.values()), ordered=True), fits.index)


def place_in_filter(view: View, key: str, value: Any) -> int:
    """Return a name's position in the view's filter on a key, or else 0. Names are shown in that order."""
    options = items(view.where.get(key, [])) if isinstance(value, str) else []
    return next((place for place, option in enumerate(options) if matches(value, option)), 0)


def config_labels(selection: Selection, part: str) -> dict[str, str]:
    """Return the name in print of each `method` or `data`. Two never share one."""
    labels = {}
    for name, record in selection.fits[[part, "record"]].drop_duplicates(part).to_numpy():
        label = selection.view.labels.get(name) or selection.folder.catalogue.label(part, name)
        labels[name] = label or (part == "method" and record.label) or name
    uses = Counter(labels.values())
    return {name: text if uses[text] == 1 or text == name else f"{text} ({name})" for name, text in labels.items()}
