"""Reading a table into samples, with its background knowledge and its environments."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dagbench.data.samples import Samples
from dagbench.errors import UsageError, some, warn
from dagbench.files.advice import advice
from dagbench.files.column_order import by_content
from dagbench.files.degenerate import check_shape
from dagbench.files.environments import by_label, read_environments, read_targets
from dagbench.files.knowledge_files import read_knowledge
from dagbench.files.numbers import decimal_mark
from dagbench.files.opening import Source
from dagbench.files.row_labels import read_groups, read_times
from dagbench.files.table_checks import TableChecks
from dagbench.files.tables import TableOptions, as_list, named_columns
from dagbench.files.variables import Variable, read_variable
from dagbench.graphs.knowledge import Knowledge, Tier
from dagbench.specs.description import Tag

ROW_LABELS = ("environment", "group", "time")  # the settings that name a column which labels the rows


@dataclass(frozen=True, kw_only=True)
class TableSamples(Samples):
    """Samples from a user's table, with what messages and pictures need to refer to it."""

    places: pd.Index  # of each row in the table; its name says whether they are lines, columns or positions
    labels: list[str]  # of the environments, if the table has any
    tiers: list[list[str]]

    def standardized(self) -> Samples:
        """Return standardised samples. Each column is first divided by its largest size, so that none overflows."""
        sizes = np.where(np.array(self.kinds) == "categorical", 1, np.nanmax(np.abs(self.X), 0))
        return Samples.standardized(replace(self, X=self.X / sizes))

    def column_order(self, seed: int) -> np.ndarray:
        """Return a random column order that ignores their given order, their names and their units."""
        return by_content(self)[super().column_order(seed)]


class TableReader(TableOptions):
    """The options for a table, with the background knowledge and the environments of docs/knowledge.md."""

    tiers: list[Any] | None = None
    forbid: list[Any] | None = None
    require: list[Any] | None = None
    knowledge: str | None = None  # a file of Tetrad's
    environment: str | int | None = None
    targets: dict[Any, Any] | str | None = None  # or a file
    group: str | int | None = None
    time: str | int | None = None

    def table(self, data: Any) -> pd.DataFrame:
        """Return the data as named columns. A level of a frame's index is one if it is to label the rows."""
        if isinstance(data, pd.DataFrame):
            wanted = {getattr(self, key) for key in ROW_LABELS} - {None, *data.columns}
            data = data.reset_index([level for level in data.index.names if level in wanted])
        return super().table(data)

    def samples(self, table: pd.DataFrame, abilities: Collection[Tag] = ()) -> TableSamples:
        """Return a table's chosen columns as checked samples, with their knowledge, environments, groups and times.

        `abilities` are the method's tags. They decide what is refused and what is advised, and never change a value.
        """
        chosen, excluded = named_columns(self.columns, table), named_columns(self.exclude, table)
        categorical = named_columns(self.categorical, table)
        named_columns([name for name, _ in self.column_marks], table)
        label_columns = {key: name for key in ROW_LABELS for name in named_columns(getattr(self, key), table)}
        condition = as_list(label_columns.get("environment"))
        if self.targets is not None and not condition:
            raise UsageError(f"targets needs the column of conditions too, as in {self.advice(environment='COLUMN')}")
        left_out = {*excluded, *label_columns.values()}
        names = [name for name in dict.fromkeys(chosen or table.columns) if name not in left_out]
        check_shape(len(table), len(names))
        marks = partial(self.missing_marks, table.index.name == "position")
        decimal = decimal_mark(table[names + condition].select_dtypes(object).to_numpy(), self.advice, self.decimal)
        variables = [read_variable(table[name], decimal, marks(name), name in categorical) for name in names]
        row_labels: dict[str, Variable] = {}
        labels: list[str] = []
        if name := label_columns.get("environment"):
            row_labels["environment"], labels = read_environments(table[name], decimal, marks(name))
        if name := label_columns.get("group"):
            row_labels["group"] = read_groups(table[name], marks(name))
        if name := label_columns.get("time"):
            row_labels["time"] = read_times(table[name], decimal, marks(name), self)
        checks = TableChecks(self, table, variables, row_labels, abilities)
        variables, rows = checks.run()
        group, time = (row_labels[key].values[rows] if key in row_labels else None for key in ("group", "time"))

        knowledge = self.background_knowledge(list(table.columns), [variable.name for variable in variables])
        allowed, required = knowledge.masks()
        samples = TableSamples(
            X=np.column_stack([variable.values for variable in variables]),
            names=knowledge.variables,
            kinds=[variable.kind for variable in variables],
            environment=np.zeros(len(rows), dtype=int),
            targets=[[]],
            allowed=allowed,
            required=required,
            keep_repeats=self.accepts("repeats"),
            keep_extremes=self.accepts("extremes"),
            group=None if group is None else np.unique(group, return_inverse=True)[1],
            time=time,
            collinear=checks.found_collinear,
            places=table.index[rows],
            labels=labels,
            tiers=knowledge.tiers(),
        )
        if not condition:
            return samples
        targets = self.known_targets(labels, knowledge)
        present, environment = np.unique(row_labels["environment"].values[rows].astype(int), return_inverse=True)
        labels = [labels[k] for k in present]
        self.check_environment_sizes(environment, labels, samples.places)
        return replace(samples, environment=environment, targets=list(map(targets.get, labels)), labels=labels)

    def background_knowledge(self, columns: list[str], variables: list[str]) -> Knowledge:
        """Return the tiers and the forbidden and required edges. Rules may name columns that are no variables."""
        knowledge = Knowledge(columns, variables)
        if self.tiers:
            named = (knowledge.named(as_list(names), "tiers") for names in self.tiers)
            knowledge.orders.append([Tier(number, names, "tiers") for number, names in enumerate(named, 1)])
        for key, rules in (("forbid", knowledge.forbidden), ("require", knowledge.required)):
            pairs = list(map(as_list, getattr(self, key) or []))
            if any(len(pair) != 2 for pair in pairs):
                lacks_brackets = list(map(len, pairs)) == [1, 1]
                example = advice(self.style, **{key: [pairs[0] + pairs[1] if lacks_brackets else variables[:2]]})
                raise UsageError(f"{key} lists pairs of a cause and an effect, as in {example}")
            rules += [knowledge.rule(as_list(cause), as_list(effect), key) for cause, effect in pairs]
        if self.knowledge is not None:
            read_knowledge(Source(Path(self.knowledge), self.encoding, style=self.style), knowledge)
        return knowledge

    def known_targets(self, labels: list[str], knowledge: Knowledge) -> dict[str, list[int]]:
        """Return the positions of the variables that each environment acted on, where they are known."""
        setting = self.targets or {}
        if isinstance(setting, str):
            setting = read_targets(Source(Path(setting), self.encoding, style=self.style))
        named = {key: knowledge.named(as_list(names), "targets") for key, names in setting.items() if names is not None}
        targets = {}
        for label, names in by_label(named, labels).items():
            if left_out := [name for name in names if name not in knowledge.variables]:
                warn(f"the targets of environment {label} count as unknown, as the graph lacks {some(left_out)}")
            else:
                targets[label] = sorted(set(map(knowledge.variables.index, names)))
        return targets

    def check_environment_sizes(self, environment: np.ndarray, labels: list[str], places: pd.Index) -> None:
        """Refuse environments of one row, which come from a misspelt label or from the wrong column."""
        alone = np.bincount(environment)[environment] == 1  # whether each row is the only one of its environment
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


def samples_of_frame(frame: pd.DataFrame) -> Samples:
    """Return a frame that a program made as samples, with its names and categories, but without the input checks."""
    table = TableOptions(transpose=False).table(frame)
    variables = [read_variable(column, None, set(), False) for _, column in table.items()]
    if faults := [f"column {variable.name} {variable.fault}" for variable in variables if variable.fault]:
        raise UsageError("; ".join(faults))
    samples = Samples.of(np.column_stack([variable.values for variable in variables]), list(table.columns))
    return replace(samples, kinds=[variable.kind for variable in variables])
