"""A table together with what its owner knows: which edges there can be, and how the rows were gathered."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import field_validator

from dagbench.data.samples import Samples
from dagbench.errors import UsageError, some, warn
from dagbench.files.advice import advice
from dagbench.files.columns import Column
from dagbench.files.environments import by_label, read_environments, read_targets
from dagbench.files.knowledge import read_knowledge
from dagbench.files.opening import Source
from dagbench.files.tables import Reading, as_list, listed
from dagbench.graphs.knowledge import Knowledge, Tier


@dataclass(frozen=True)
class TableSamples(Samples):
    """With what a user needs to find them in the table again. A method has no use for that."""

    places: pd.Index  # of each row; its name says whether they are lines, columns or positions
    labels: list[str]  # of the environments, if the table has any
    tiers: list[list[str]]


class Briefing(Reading):
    tiers: list[Any] | None = None
    forbid: list[Any] | None = None
    require: list[Any] | None = None
    knowledge: str | None = None  # a file of Tetrad's
    environment: str | int | None = None
    targets: dict[Any, Any] | str | None = None  # or a file

    @field_validator("tiers", "forbid", "require", "knowledge", "targets", mode="before")
    @classmethod
    def plain(cls, value: Any) -> Any:
        """Python's tuples, sets, arrays and paths serve as well as lists and text."""
        if isinstance(value, dict):
            return {key: cls.plain(item) for key, item in value.items()}
        if pd.api.types.is_list_like(value):
            return list(map(cls.plain, value))
        return str(value) if isinstance(value, Path) else value

    def samples(self, table: pd.DataFrame) -> TableSamples:
        conditions, labels = self.conditions(table)
        plain = (screening := self.screening(table, conditions)).samples()
        knowledge, places = self.known(list(table.columns), plain.names), table.index[screening.rows]
        samples = TableSamples(**vars(plain), places=places, labels=labels, tiers=knowledge.tiers())
        allowed, required = knowledge.masks()
        samples = replace(samples, allowed=allowed, required=required)
        if conditions is None:
            return samples
        targets = self.acted_on(labels, knowledge)
        present, environment = np.unique(conditions.x[screening.rows].astype(int), return_inverse=True)
        self.check_sizes(environment, labels := [labels[k] for k in present], places)
        return replace(samples, environment=environment, targets=list(map(targets.get, labels)), labels=labels)

    def conditions(self, table: pd.DataFrame) -> tuple[Column | None, list[str]]:
        if self.environment is not None:
            [name] = listed([self.environment], table)
            return read_environments(table[name], self.decimal_mark(table[[name]]), as_list(self.na))
        if self.targets is not None:
            raise UsageError(
                f"targets needs the column of conditions too, as in {advice(self.style, environment='COLUMN')}"
            )
        return None, []

    def known(self, columns: list[str], variables: list[str]) -> Knowledge:
        knowledge = Knowledge(columns, variables)
        if self.tiers:
            named = (knowledge.named(as_list(names), "tiers") for names in self.tiers)
            knowledge.orders.append([Tier(number, names, "tiers") for number, names in enumerate(named, 1)])
        for key, rules in (("forbid", knowledge.forbidden), ("require", knowledge.required)):
            pairs = list(map(as_list, getattr(self, key) or []))
            if any(len(pair) != 2 for pair in pairs):
                example = [*pairs[0], *pairs[1]] if list(map(len, pairs)) == [1, 1] else variables[:2]
                raise UsageError(
                    f"{key} lists pairs of a cause and an effect, as in {advice(self.style, **{key: [example]})}"
                )
            rules += [knowledge.rule(as_list(cause), as_list(effect), key) for cause, effect in pairs]
        if self.knowledge is not None:
            read_knowledge(Source(Path(self.knowledge), self.encoding, style=self.style), knowledge)
        return knowledge

    def acted_on(self, labels: list[str], knowledge: Knowledge) -> dict[str, list[int]]:
        """The positions of each environment's targets, where they are known."""
        given = self.targets or {}
        if isinstance(given, str):
            given = read_targets(Source(Path(given), self.encoding, style=self.style))
        named = {key: knowledge.named(as_list(own), "targets") for key, own in given.items() if own is not None}
        targets = {}
        for label, names in by_label(named, labels).items():
            if left_out := [name for name in names if name not in knowledge.variables]:
                warn(f"the targets of environment {label} count as unknown, as the graph lacks {some(left_out)}")
            else:
                targets[label] = sorted(set(map(knowledge.variables.index, names)))
        return targets

    def check_sizes(self, environment: np.ndarray, labels: list[str], places: pd.Index) -> None:
        alone = np.bincount(environment)[environment] == 1
        if alone.sum() > len(labels) / 2:
            raise UsageError(
                f"column {self.environment} has {len(labels):,} different values in {len(places):,} rows, so it "
                "does not name the conditions under which they were gathered"
            )
        if alone.any():
            remedy = "" if self.transpose else f", or give {self.advice(skip=places[alone].tolist())}"
            raise UsageError(
                f"environment {some(repr(labels[k]) for k in environment[alone])} has only one row, at {places.name} "
                f"{some(places[alone])}; mend its label{remedy}"
            )
