"""From a table's columns to samples. Every fault is named in one message, with the settings that deal with them all."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dagbench.data.dataset import MAX_NODES
from dagbench.data.samples import Samples
from dagbench.errors import UsageError, some, warn
from dagbench.files import doubts
from dagbench.files.advice import advice
from dagbench.files.columns import MAX_LEVELS, Column
from dagbench.files.degenerate import check_shape, degenerate

if TYPE_CHECKING:
    from dagbench.files.tables import Reading


@dataclass
class Screening:
    """Each step sets aside what it finds, so that the next sees the table as the advice would leave it."""

    reading: Reading
    table: pd.DataFrame
    columns: list[Column]
    conditions: Column | None = None  # no variable, but a row that lacks it is incomplete
    rows: np.ndarray = field(init=False)  # the positions of those that are kept
    faults: list[str] = field(default_factory=list)
    remedy: dict[str, Any] = field(default_factory=dict)
    words: set[str] = field(default_factory=set)  # the text in columns of numbers
    doubted: list[str] = field(default_factory=list)

    @np.errstate(all="ignore")
    def samples(self) -> Samples:
        check_shape(len(self.table), len(self.columns))
        self.not_samples()
        self.not_variables()
        X = self.without_repeats(self.complete())
        for fault, faulty, spare in degenerate(X) if len(X) > 2 and X.shape[1] > 1 else []:
            names = np.array([column.name for column in self.columns], dtype=object)
            self.found(f"{fault}: {some(names[faulty], MAX_NODES)}", exclude=list(names[spare]))
        self.refuse()
        check_shape(*X.shape)
        self.columns = [replace(column, x=x) for column, x in zip(self.columns, X.T)]
        samples = Samples.of(np.ascontiguousarray(X), [column.name for column in self.columns])
        samples = replace(samples, kinds=[column.kind for column in self.columns])
        self.name_codes(samples)
        return samples

    def doubts(self, name: str) -> bool:
        return name not in (self.reading.accept or [])

    def found(self, fault: str, doubt: str | None = None, **remedy: Any) -> None:
        self.faults.append(fault)
        self.doubted += [doubt] if doubt else []
        for key, value in remedy.items():
            earlier = self.remedy.get(key, [])
            self.remedy[key] = list(dict.fromkeys(earlier + value)) if isinstance(value, list) else value

    def refuse(self) -> None:
        if not self.faults:
            return
        message, advise = "; ".join(self.faults), self.reading.advice
        if self.table.shape[1] - len(self.remedy.get("exclude", [])) < 2:
            message += "; so there are no two variables, each with a column of its samples"
        else:
            message += f"; give {advise(**self.remedy)}"
        if 0 < len(self.words) <= 3:
            message += f". If that text means a missing value, give {advise(na=sorted(self.words), missing='drop')}"
        if self.doubted:
            message += f". If these are real samples, give {advise(accept=self.doubted)}"
        raise UsageError(message)

    def matrix(self, columns: list[Column]) -> np.ndarray:
        return np.array([column.x for column in columns]).reshape(len(columns), len(self.table)).T

    def not_samples(self) -> None:
        """These are refused first, as such a row makes sound columns look faulty."""
        numeric = [column for column in self.columns if not column.categorical and np.isfinite(column.x).mean() > 0.5]
        X, lines = self.matrix(numeric), self.table.index
        if self.doubts("matrix") and doubts.is_between_variables(self.matrix([c for c in self.columns if not c.fault])):
            raise self.reading.not_samples()
        texts = [column.text for column in numeric if column.text is not None]
        if len(numeric) > 1 and texts and (notes := np.any(texts, 0) & np.isnan(X).all(1)).any():
            self.found(f"line {some(lines[notes])} has text and no numbers, so is no sample", skip=list(lines[notes]))
        elif self.doubts("rows") and numeric and doubts.counts_levels(X):
            self.found(f"line {lines[0]} counts each column's levels, so is no sample", "rows", skip=[int(lines[0])])
        elif self.doubts("rows") and (row := doubts.first_summary(X)):
            self.found(f"line {lines[row]} is a summary of the other rows", "rows", skip=list(lines[row:]))
        self.refuse()

    def not_variables(self) -> None:
        kept, labels = [], []
        for column in self.columns:
            known = column.x[~np.isnan(column.x)]
            if column.fault:
                self.found(f"column {column.name} {column.fault}", exclude=[column.name])
                self.words |= set() if column.text is None else set(self.table[column.name][column.text])
            elif not len(known):
                self.found(f"column {column.name} has no values", exclude=[column.name])
            elif np.isinf(known).any():
                self.found(f"a column has infinite values: {column.name}", exclude=[column.name])
            elif column.categorical and not known.any() and len(known) < len(column.x):
                self.found(f"column {column.name} has one label, and blanks for the rest", exclude=[column.name])
            elif column.categorical and not known.any():
                labels.append(column.name)
            elif not column.categorical and self.doubts("ids") and doubts.is_identifier(column.name, known):
                self.found(f"column {column.name} has row numbers, identifiers or times", "ids", exclude=[column.name])
            else:
                kept.append(column)
        if labels:
            warn(f"left out {some(labels)}: a category with one label has no edges")
        self.columns = kept

    def complete(self) -> np.ndarray:
        coded = defaultdict(list)
        for column in self.columns if self.doubts("extremes") else []:
            for code in [] if column.categorical else doubts.missing_codes(column.x[~np.isnan(column.x)]):
                coded[int(code) if code.is_integer() and abs(code) < 1e15 else code].append(column.name)
        X, needed = self.matrix(self.columns), [*self.columns, *filter(None, [self.conditions])]
        self.rows = np.arange(len(X))
        if (gaps := np.isnan(self.matrix(needed) if self.conditions else X)).any():
            incomplete, names = gaps.any(1), some((c.name for c, gap in zip(needed, gaps.any(0)) if gap), 100)
            if self.reading.missing == "refuse":
                where = f"{incomplete.sum()} of {len(X)} rows, first on row {self.table.index[incomplete][0]}"
                self.found(f"values of {names} are missing in {where}", missing="drop")
            elif not self.faults and not coded:
                warn(f"dropped {incomplete.sum()} of {len(X)} rows, which lack values of {names}")
            X = self.without(X, incomplete)
        for code, holders in coded.items():
            fault = f"{code} in {some(holders, 100)} looks like a code for a missing value"
            self.found(fault, "extremes", na=[code], missing="drop")
        return self.without(X, np.isin(X, list(coded)).any(1)) if coded else X

    def without(self, X: np.ndarray, dropped: Any) -> np.ndarray:
        self.rows = self.rows[~dropped]
        return X[~dropped]

    def without_repeats(self, X: np.ndarray) -> np.ndarray:
        if not X.size:
            return X
        if self.reading.repeats == "drop":
            repeated = doubts.surplus(X)[0]
            warn(f"dropped {repeated.sum()} of {len(X)} rows, which repeat earlier ones")
            return self.without(X, repeated)
        if self.doubts("repeats") and (count := doubts.suspect_repeats(X)):
            fault = f"{count} of {len(X)} rows repeat earlier ones, which methods take for signal"
            self.found(fault, "repeats", repeats="drop")
        return X

    def name_codes(self, samples: Samples) -> None:
        if self.reading.categorical is not None or "discrete" not in samples.kinds:
            return
        X = samples.X[:: 1 + len(samples.X) // (250 * MAX_LEVELS)]
        X, discrete = X / np.abs(samples.X).max(0), np.flatnonzero(np.array(samples.kinds) == "discrete")
        if names := [samples.names[j] for j in discrete if doubts.acts_as_category(samples.names[j], X, j)]:
            warn(
                f"{some(names)} may hold codes of categories, but is taken for numbers. Give "
                f"{self.reading.advice(exclude=names)}, or {advice(self.reading.style, categorical=names)} "
                "with a method that takes "
                f"categories; {advice(self.reading.style, categorical=[])} says that there are none"
            )
