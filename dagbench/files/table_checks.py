"""The input checks of a table. One message names every fault, with the settings that deal with them all."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dagbench.data.dataset import MAX_NODES
from dagbench.data.samples import is_constant
from dagbench.errors import UsageError, some, warn
from dagbench.files import artefacts
from dagbench.files.degenerate import ARE_COLLINEAR, check_shape, degenerate
from dagbench.files.faults import Faults
from dagbench.files.gap_checks import GapChecks, with_na
from dagbench.files.numbers import is_whole
from dagbench.files.tables import TableOptions
from dagbench.files.variables import HAS_DATES, Variable, as_matrix
from dagbench.specs.description import Tag


class TableChecks:
    """Each check sets aside what it finds, so that the next one sees the table as the advice would leave it."""

    def __init__(
        self,
        options: TableOptions,
        table: pd.DataFrame,
        variables: list[Variable],
        row_labels: dict[str, Variable],
        abilities: Collection[Tag],
    ) -> None:
        """`row_labels` has any `environment`, `group` and `time`, and `abilities` are the method's tags."""
        self.options, self.table, self.lines, self.variables = options, table, table.index, variables
        self.row_labels, self.abilities = row_labels, abilities
        self.keeps_gaps = options.missing == "auto" and Tag.MISSING in abilities
        self.found_collinear = False
        self.faults = Faults(options, spare_columns=len(variables) - 2)

    @np.errstate(all="ignore")
    def run(self) -> tuple[list[Variable], np.ndarray]:
        """Run every check, and raise a UsageError for any faults. Return the usable variables and rows' positions."""
        self.check_rows()
        self.faults.refuse()  # at once, as a row that is no sample makes sound columns look faulty
        self.variables = [variable for variable in self.variables if self.is_usable(variable)]
        gaps = GapChecks(self.faults, self.table, self.variables, self.row_labels, self.keeps_gaps)
        rows, self.variables = gaps.kept_rows(), gaps.variables
        rows = self.without_repeats(rows)
        X = as_matrix(self.variables, len(self.lines))[rows]
        names = np.array([variable.name for variable in self.variables], dtype=object)
        for fault, faulty, to_leave_out in degenerate(X) if len(X) > 2 and X.shape[1] > 1 else []:
            if fault == ARE_COLLINEAR and Tag.COLLINEAR in self.abilities:
                self.found_collinear = True
            else:
                self.faults.report(f"{fault}: {some(names[faulty], MAX_NODES)}", exclude=list(names[to_leave_out]))
        self.faults.refuse()
        check_shape(*X.shape)
        for key, label in self.row_labels.items():
            if key != "environment" and is_constant(label.values[rows]):
                remedy = self.options.advice(**{key: None}, exclude=[label.name])
                raise UsageError(f"column {label.name} gives all rows the same {key}; give {remedy}")
        gaps.note_dependences()
        gaps.note_zeros()
        return [replace(variable, values=x) for variable, x in zip(self.variables, X.T)], rows

    def check_rows(self) -> None:
        """Report rows that are no samples: units, notes, a repeated header, counts of levels, or totals."""
        readable = as_matrix([variable for variable in self.variables if not variable.fault], len(self.lines))
        if not self.options.accepts("matrix") and artefacts.is_matrix_of_pairs(readable):
            raise self.options.matrix_error()
        numeric = [v for v in self.variables if not v.categorical and np.isfinite(v.values).mean() > 0.5]
        X, lines = as_matrix(numeric, len(self.lines)), self.lines
        if len(numeric) > 1 and (notes := lines_of_notes(numeric, lines[np.isnan(X).all(1)])):
            self.faults.report(f"line {some(notes)} has text and no numbers, so is no sample", skip=notes)
        elif self.options.accepts("rows"):
            return
        elif artefacts.counts_levels(X):
            self.faults.report(
                f"line {lines[0]} counts each column's levels, so is no sample", "rows", skip=list(lines[:1])
            )
        elif row := artefacts.first_summary(X):
            self.faults.report(f"line {lines[row]} is a summary of the other rows", "rows", skip=list(lines[row:]))

    def is_usable(self, variable: Variable) -> bool:
        """Return whether a column can be a variable of the graph, and tell the user if it cannot."""
        name, known = variable.name, variable.known
        words = [] if variable.text is None else sorted(set(variable.text))  # any text among its numbers
        columns = (other.values for other in self.variables)
        may_be_identifier = not (variable.categorical or self.options.accepts("ids"))
        if variable.fault:
            self.faults.report(f"column {name} {variable.fault}", **self.remedy_for_label(variable))
            if 0 < len(words) <= 3:
                self.faults.offer("If that text means a missing value", na=words, **with_na(self.keeps_gaps))
            self.faults.offer("If the values are categories", categorical=[name])
        elif not len(known):
            self.faults.report(f"column {name} has no values", exclude=[name])
        elif np.isinf(known).any():
            self.faults.report(f"a column has infinite values: {name}", exclude=[name])
        elif variable.categorical and not variable.values.any():
            warn(f"left out {name}: a category with one label has no edges")
        elif may_be_identifier and artefacts.is_identifier(name, known, columns):
            self.faults.report(
                f"column {name} has row numbers, identifiers or times", "ids", **self.remedy_for_label(variable)
            )
        else:
            if words:
                remedy = self.options.advice(na=words, **with_na(self.keeps_gaps))
                warn(f"{name} is read as categories, as it has {some(words)}. If that means no value, give {remedy}")
            if (variable.categorical or is_whole(known)) and self.may_be_group(variable):
                remedy = self.options.advice(group=name)
                warn(f"{name} is read as a variable. If it says which unit each row comes from, give {remedy}")
            return True
        return False

    def can_advise(self, tag: Tag) -> bool:
        """Return whether the method can use `group` or `time`, and no column has been given or advised for it."""
        return tag in self.abilities and tag not in self.row_labels and tag not in self.faults.remedy

    def may_be_group(self, variable: Variable) -> bool:
        """Return whether to advise `group=` for a column, as it has identifiers that repeat."""
        return self.can_advise(Tag.GROUP) and artefacts.names_units(variable.name, self.table[variable.name].dropna())

    def remedy_for_label(self, variable: Variable) -> dict[str, Any]:
        """Return the setting for a column of identifiers, dates or text: `group` or `exclude`. Offer `time` as well."""
        name, has_dates = variable.name, variable.fault.startswith(HAS_DATES)
        if not has_dates and self.may_be_group(variable):
            self.faults.offer("If the rows are independent", exclude=[name])
            return {"group": name}
        counts_rows = not variable.fault and (np.diff(variable.known) == 1).all()
        if self.can_advise(Tag.TIME) and (has_dates or counts_rows or artefacts.TIME.fullmatch(name)):
            self.faults.offer(f"If {name} gives the rows' order in time", time=name)
        return {"exclude": [name]}

    def without_repeats(self, rows: np.ndarray) -> np.ndarray:
        """Return the rows, less any copies under `repeats=drop`. Otherwise report an unlikely number of copies.

        Rows of different groups or times are no copies, and within a group copies are to be expected.
        """
        labels = [label for key, label in self.row_labels.items() if key != "environment"]
        X = as_matrix(self.variables + labels, len(self.lines))[rows]
        expects_copies = self.options.accepts("repeats") or "group" in self.row_labels or "group" in self.faults.remedy
        if X.size and self.options.repeats == "drop":
            is_copy, _ = artefacts.copied_rows(X)
            warn(f"dropped {is_copy.sum()} of {len(X)} rows, which repeat earlier ones")
            return rows[~is_copy]
        if X.size and not expects_copies and (count := artefacts.unlikely_repeats(X)):
            fault = f"{count} of {len(X)} rows repeat earlier ones, which methods take for signal"
            self.faults.report(fault, "repeats", repeats="drop")
        return rows


def lines_of_notes(numeric: list[Variable], without_numbers: pd.Index) -> list[int]:
    """Return those of the lines without numbers that have text which no sample has, unlike a recurring '<0.1'."""
    notes: set[int] = set()
    for text in (variable.text for variable in numeric if variable.text is not None):
        in_samples = text[~text.index.isin(without_numbers)]
        notes.update(text.index[~text.isin(in_samples)])
    return sorted(notes)
