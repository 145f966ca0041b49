"""Fits grouped by method and data setting, for the listings, which start too soon to wait for pandas."""

import statistics
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from dagbench.records.fits import Row
from dagbench.report.catalogue import method_place
from dagbench.report.labels import Key, joined, key_of, spans, spelt, variants
from dagbench.report.quantities import TIMES, quantity


class Setting(NamedTuple):
    data: str
    variant: str
    scale: str
    samples: int
    nodes: int
    instance: str  # "3", or "all of 1..10" where sets are pooled, or ""

    @property
    def place(self) -> tuple:
        return *self[:-1], len(self.instance), self.instance

    @property
    def title(self) -> str:
        scale = {} if self.scale == "raw" else {"scale": self.scale}
        instance = {"instance": self.instance} if self.instance else {}
        return joined(self.data, self.variant, spelt(scale | instance))


@dataclass
class Group:
    """The fits of one method on one setting, with those that failed or are missing."""

    method: str
    variant: str
    setting: Setting
    records: list[Row]

    @property
    def name(self) -> str:
        return joined(self.method, self.variant)

    @property
    def ok(self) -> list[Row]:
        return [record for record in self.records if record["status"] == "ok"]

    def values(self, metric: str) -> list[float]:
        return [record[metric] for record in self.ok if record.get(metric) is not None]

    def mean(self, metric: str) -> float | None:
        return statistics.fmean(values) if (values := self.values(metric)) else None

    def sd(self, metric: str) -> float | None:
        if metric in TIMES and any(record["batch"] > 1 for record in self.ok):
            return None  # a batch has one time, so its fits show no spread
        return statistics.stdev(values) if len(values := self.values(metric)) > 1 else None

    def text(self, metric: str) -> str:
        if all(record["status"] == "skipped" for record in self.records):
            return "skipped"
        numbers = (x for x in (self.mean(metric), self.sd(metric)) if x is not None)
        return " ± ".join(f"{x:.{quantity(metric).decimals}f}" for x in numbers) or "n/a"


def grouped(records: list[Row]) -> list[Group]:
    """One group for each cell and instance, and one more for each cell that pools its several instances."""
    method_variants, data_variants = variants(records, "method"), variants(records, "data")
    cells: dict[Key, dict[int | None, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        cells[key_of(record)][record["instance"]].append(record)
    groups = []
    for cell, instances in cells.items():
        everything = [record for fits in instances.values() for record in fits]
        parts = {str(number or ""): instances[number] for number in sorted(instances, key=lambda number: number or 0)}
        if len(parts) > 1:
            # Only the seeds that all sets have, so that each weighs the same.
            common = set.intersection(*({record["seed"] for record in fits} for fits in parts.values()))
            pooled = [record for record in everything if record["seed"] in common or not common]
            parts[f"all of {spans([int(number) for number in parts])}"] = pooled
        first = next((record for record in everything if record["nodes"]), everything[0])
        shape = first["samples"] or 0, first["nodes"] or 0
        for instance, fits in parts.items():
            setting = Setting(first["data"], data_variants[cell], first["scale"], *shape, instance)
            groups.append(Group(first["method"], method_variants[cell], setting, sorted(fits, key=replicate)))
    return sorted(groups, key=lambda group: (group.setting.place, method_place(group.method), group.name))


def replicate(record: Row) -> tuple[int, int]:
    return record["instance"] or 0, record["seed"]
