"""The input checks of a table. One message names every fault, with the settings that deal with them all."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dagbench.data.dataset import MAX_NODES
from dagbench.data.samples import is_constant
from dagbench.errors import UsageError, some, warn
from dagbench.files import artefacts
from dagbench.files.degenerate import check_shape, degenerate
from dagbench.files.tables import TableOptions
from dagbench.files.variables import Variable


class TableChecks:
    """Each check sets aside what it finds, so that the next one sees the table as the advice would leave it."""

    def __init__(self, options: TableOptions, table: pd.DataFrame, variables: list[Variable]) -> None:
        self.options, self.table, self.lines, self.variables = options, table, table.index, variables
        self.spare_columns = len(variables) - 2  # how many may be left out
        self.faults: list[str] = []
        self.remedy: dict[str, Any] = {}  # the settings that mend them all
        self.alternatives: dict[str, dict[str, Any]] = defaultdict(dict)  # other settings, by their "If ..."

    @np.errstate(all="ignore")
    def run(self, environment: Variable | None) -> tuple[list[Variable], np.ndarray]:
        """Run every check, and raise a UsageError for any faults. Return the usable variables and rows' positions."""
        self.check_rows()
        self.refuse()  # at once, as a row that is no sample makes sound columns look faulty
        self.variables = [variable for variable in self.variables if self.is_usable(variable)]
        rows = self.without_repeats(self.complete_rows(environment))
        X = self.matrix(self.variables)[rows]
        names = np.array([variable.name for variable in self.variables], dtype=object)
        for fault, faulty, to_leave_out in degenerate(X) if len(X) > 2 and X.shape[1] > 1 else []:
            self.report(f"{fault}: {some(names[faulty], MAX_NODES)}", exclude=list(names[to_leave_out]))
        self.refuse()
        check_shape(*X.shape)
        return [replace(variable, values=x) for variable, x in zip(self.variables, X.T)], rows

    def report(self, fault: str, check: str | None = None, **remedy: Any) -> None:
        """Note a fault and the settings that mend it. The user may overrule it with `accept=[check]`."""
        self.faults.append(fault)
        add_settings(self.remedy, **remedy)
        if check:
            add_settings(self.alternatives["If these are real samples"], accept=[check])

    def refuse(self) -> None:
        """Raise one error for all the faults that have been reported, if there are any."""
        if not self.faults:
            return
        if len(self.remedy.get("exclude", [])) > self.spare_columns:
            remedy = "so there are no two variables, each with a column of its samples"
        else:
            remedy = f"give {self.options.advice(**self.remedy)}"
        others = [f"{case}, give {self.options.advice(**settings)}" for case, settings in self.alternatives.items()]
        raise UsageError(". ".join(["; ".join([*self.faults, remedy]), *others]))

    def matrix(self, variables: list[Variable]) -> np.ndarray:
        """Return the variables' values as the columns of an (n, d) array, even if d is 0."""
        return np.array([variable.values for variable in variables]).reshape(len(variables), len(self.lines)).T

    def check_rows(self) -> None:
        """Report rows that are no samples: units, notes, a repeated header, counts of levels, or totals."""
        readable = self.matrix([variable for variable in self.variables if not variable.fault])
        if not self.options.accepts("matrix") and artefacts.is_matrix_of_pairs(readable):
            raise self.options.matrix_error()
        numeric = [v for v in self.variables if not v.categorical and np.isfinite(v.values).mean() > 0.5]
        X, lines = self.matrix(numeric), self.lines
        if len(numeric) > 1 and (notes := lines_of_notes(numeric, lines[np.isnan(X).all(1)])):
            self.report(f"line {some(notes)} has text and no numbers, so is no sample", skip=notes)
        elif self.options.accepts("rows"):
            return
        elif artefacts.counts_levels(X):
            self.report(f"line {lines[0]} counts each column's levels, so is no sample", "rows", skip=list(lines[:1]))
        elif row := artefacts.first_summary(X):
            self.report(f"line {lines[row]} is a summary of the other rows", "rows", skip=list(lines[row:]))

    def is_usable(self, variable: Variable) -> bool:
        """Return whether a column can be a variable of the graph, and tell the user if it cannot."""
        name, known = variable.name, variable.values[~np.isnan(variable.values)]
        words = [] if variable.text is None else sorted(set(variable.text))  # any text among its numbers
        columns = (other.values for other in self.variables)
        may_be_identifier = not (variable.categorical or self.options.accepts("ids"))
        if variable.fault:
            self.report(f"column {name} {variable.fault}", exclude=[name])
            if 0 < len(words) <= 3:
                add_settings(self.alternatives["If that text means a missing value"], na=words, missing="drop")
            add_settings(self.alternatives["If the values are categories"], categorical=[name])
        elif not len(known):
            self.report(f"column {name} has no values", exclude=[name])
        elif np.isinf(known).any():
            self.report(f"a column has infinite values: {name}", exclude=[name])
        elif variable.categorical and not variable.values.any():
            warn(f"left out {name}: a category with one label has no edges")
        elif may_be_identifier and artefacts.is_identifier(name, known, columns):
            self.report(f"column {name} has row numbers, identifiers or times", "ids", exclude=[name])
        else:
            if words:
                remedy = self.options.advice(na=words, missing="drop")
                warn(f"{name} is read as categories, as it has {some(words)}. If that means no value, give {remedy}")
            return True
        return False

    def complete_rows(self, environment: Variable | None) -> np.ndarray:
        """Return the positions of the rows that have every value, and report gaps and likely codes for gaps."""
        self.check_sparse_columns()
        needed = [*self.variables, *filter(None, [environment])]
        gaps = np.isnan(self.matrix(needed))
        incomplete, names = gaps.any(1), some((v.name for v, has_gaps in zip(needed, gaps.any(0)) if has_gaps), 100)
        count = f"{incomplete.sum()} of {len(incomplete)} rows"
        if names and self.options.missing == "refuse":
            first_gap = f"{self.lines.name} {self.lines[incomplete][0]}"
            self.report(f"values of {names} are missing in {count}, first at {first_gap}", missing="drop")
            labels = self.table.loc[incomplete, [v.name for v in needed if v.categorical]]
            if self.lines.name != "position" and self.options.na is None and labels.isin(["NA"]).any(axis=None):
                add_settings(self.alternatives["If NA is a label, and only blanks are missing"], na=[])
        if not self.options.accepts("extremes"):
            incomplete |= self.rows_with_missing_codes()
        if names and not self.faults:
            warn(f"dropped {count}, which lack values of {names}")
        return np.flatnonzero(~incomplete)

    def rows_with_missing_codes(self) -> np.ndarray:
        """Report numbers that look like codes for a missing value, such as -999, and return a mask of their rows."""
        has_code = np.zeros(len(self.lines), dtype=bool)
        for variable in self.variables:
            x = variable.values
            for code in [] if variable.categorical else artefacts.missing_codes(x[~np.isnan(x)]):
                mark = int(code) if code.is_integer() and abs(code) < 1e15 else code
                fault = f"{mark} in {variable.name} looks like a code for a missing value"
                self.report(fault, "extremes", na=[mark], missing="drop")
                has_code |= x == code
        return has_code

    def check_sparse_columns(self) -> None:
        """Report and set aside columns whose gaps would cost most rows, or leave some column with a single value."""
        X = self.matrix(self.variables)
        at_risk = X[:, is_constant(X[~np.isnan(X).any(1)]) & ~is_constant(X)]  # they vary only in incomplete rows
        for variable, gaps in zip(list(self.variables), np.isnan(X).T):
            fault = f"column {variable.name} is missing in {gaps.sum()} of {len(X)} rows"
            if is_constant(at_risk[~gaps]).any() and len(X) - gaps.sum() > 2:
                self.report(f"{fault}, and without those a column has only one value", exclude=[variable.name])
            elif gaps.mean() > 0.5 and self.options.missing == "refuse":
                self.report(fault, exclude=[variable.name])
                add_settings(self.alternatives["To lose those rows instead"], missing="drop")
            else:
                continue
            self.variables = [other for other in self.variables if other is not variable]

    def without_repeats(self, rows: np.ndarray) -> np.ndarray:
        """Return the rows, less any copies under `repeats=drop`. Otherwise report an unlikely number of copies."""
        X = self.matrix(self.variables)[rows]
        if X.size and self.options.repeats == "drop":
            is_copy, _ = artefacts.copied_rows(X)
            warn(f"dropped {is_copy.sum()} of {len(X)} rows, which repeat earlier ones")
            return rows[~is_copy]
        if X.size and not self.options.accepts("repeats") and (count := artefacts.unlikely_repeats(X)):
            fault = f"{count} of {len(X)} rows repeat earlier ones, which methods take for signal"
            self.report(fault, "repeats", repeats="drop")
        return rows


def lines_of_notes(numeric: list[Variable], without_numbers: pd.Index) -> list[int]:
    """Return those of the lines without numbers that have text which no sample has, unlike a recurring '<0.1'."""
    notes: set[int] = set()
    for text in (variable.text for variable in numeric if variable.text is not None):
        in_samples = text[~text.index.isin(without_numbers)]
        notes.update(text.index[~text.isin(in_samples)])
    return sorted(notes)


def add_settings(settings: dict[str, Any], **new: Any) -> None:
    """Update the settings in place. A list is extended, and any other value is replaced."""
    for key, value in new.items():
        settings[key] = settings.get(key, []) + value if isinstance(value, list) else value
