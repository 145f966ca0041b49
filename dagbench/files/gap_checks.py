"""The input checks for missing values: which rows are kept, what is refused, and what the user is told."""

import numpy as np
import pandas as pd

from dagbench.errors import counted, some, warn
from dagbench.files import artefacts
from dagbench.files.faults import Faults
from dagbench.files.gaps import gap_dependences
from dagbench.files.variables import Variable, as_matrix

IF_NA_IS_A_LABEL = "If NA is a label, and only blanks are missing"
MAX_SKIPPED = 20  # lines that advice may list


class GapChecks:
    """The checks of a table's usable columns. `row_labels` has any `environment`, `group` and `time`."""

    def __init__(
        self,
        faults: Faults,
        table: pd.DataFrame,
        variables: list[Variable],
        row_labels: dict[str, Variable],
        keeps_gaps: bool,
    ) -> None:
        self.faults, self.options, self.table, self.lines = faults, faults.options, table, table.index
        self.variables, self.row_labels, self.keeps_gaps = variables, row_labels, keeps_gaps

    def kept_rows(self) -> np.ndarray:
        """Return the positions of the rows that the method is to get. A sparse column may leave `variables`."""
        return self.rows_with_a_value() if self.keeps_gaps else self.complete_rows()

    def rows_with_a_value(self) -> np.ndarray:
        """Return the positions of the rows that have any value. Count the gaps, and report likely codes for gaps."""
        gaps = np.isnan(as_matrix(self.variables, len(self.lines)))
        is_empty = gaps.all(1)
        left_out = is_empty | self.rows_without_labels(is_empty)
        self.rows_with_missing_codes()
        if gaps.any() and not self.faults.found:
            counts = some(f"{count:,} in {v.name}" for v, count in zip(self.variables, gaps.sum(0)) if count)
            are = "is" if gaps.sum() == 1 else "are"
            note = f"{gaps.sum():,} of {gaps.size:,} cells {are} missing ({counts}); "
            note += (
                f"left out {counted(is_empty.sum(), 'row')} with no value" if is_empty.any() else "all rows are used"
            )
            if self.may_have_label_na(self.variables):
                note += f". {IF_NA_IS_A_LABEL}, give {self.options.advice(na=[])}"
            warn(note)
        return np.flatnonzero(~left_out)

    def rows_without_labels(self, is_empty: np.ndarray) -> np.ndarray:
        """Report the rows that have values but lack their environment, group or time, and return a mask of them."""
        unlabelled = np.zeros_like(is_empty)
        for key, label in self.row_labels.items():
            lacking = np.isnan(label.values) & ~is_empty
            if lines := self.lines[lacking].tolist():
                fault = f"each row needs its {key}, but {label.name} is missing at {self.lines.name} {some(lines)}"
                can_skip = len(lines) <= MAX_SKIPPED and not self.options.transpose  # which keeps the other gaps
                self.faults.report(fault, **({"skip": lines} if can_skip else {"missing": "drop"}))
                if self.may_have_label_na([label]):
                    self.faults.offer(IF_NA_IS_A_LABEL, na=[])
            unlabelled |= lacking
        return unlabelled

    def complete_rows(self) -> np.ndarray:
        """Return the positions of the rows that have every value, and report gaps and likely codes for gaps."""
        self.check_sparse_columns()
        needed = [*self.variables, *self.row_labels.values()]
        gaps = np.isnan(as_matrix(needed, len(self.lines)))
        incomplete, names = gaps.any(1), some((v.name for v, has_gaps in zip(needed, gaps.any(0)) if has_gaps), 100)
        count = f"{incomplete.sum()} of {len(incomplete)} rows"
        if names and self.options.missing != "drop":
            first_gap = f"{self.lines.name} {self.lines[incomplete][0]}"
            self.faults.report(f"values of {names} are missing in {count}, first at {first_gap}", missing="drop")
            if self.may_have_label_na(needed):
                self.faults.offer(IF_NA_IS_A_LABEL, na=[])
        incomplete |= self.rows_with_missing_codes()
        if names and not self.faults.found:
            warn(f"dropped {count}, which lack values of {names}")
        return np.flatnonzero(~incomplete)

    def may_have_label_na(self, variables: list[Variable]) -> bool:
        """Return whether NA was taken for a missing value among labels, where it could be one, as for North America."""
        labels = self.table[[variable.name for variable in variables if variable.categorical]]
        return self.lines.name != "position" and self.options.na is None and bool(labels.isin(["NA"]).any(axis=None))

    def rows_with_missing_codes(self) -> np.ndarray:
        """Report numbers that look like codes for a missing value, such as -999, and return a mask of their rows."""
        has_code = np.zeros(len(self.lines), dtype=bool)
        for variable in [] if self.options.accepts("extremes") else self.variables:
            for code in [] if variable.categorical else artefacts.missing_codes(variable.known):
                mark = int(code) if code.is_integer() and abs(code) < 1e15 else code
                fault = f"{mark} in {variable.name} looks like a code for a missing value"
                self.faults.report(fault, "extremes", na=[mark], **with_na(self.keeps_gaps))
                has_code |= variable.values == code
        return has_code

    def check_sparse_columns(self) -> None:
        """Report and set aside columns whose gaps would cost most rows, or leave some column with a single value."""
        X = as_matrix(self.variables, len(self.lines))
        at_risk = X[:, all_equal(X[~np.isnan(X).any(1)]) & ~all_equal(X)]  # they vary only in incomplete rows
        for variable, gaps in zip(list(self.variables), np.isnan(X).T):
            fault = f"column {variable.name} is missing in {gaps.sum()} of {len(X)} rows"
            if all_equal(at_risk[~gaps]).any() and len(X) - gaps.sum() > 2:
                self.faults.report(f"{fault}, and without those a column has only one value", exclude=[variable.name])
            elif gaps.mean() > 0.5 and self.options.missing != "drop":
                self.faults.report(fault, exclude=[variable.name])
                self.faults.offer("To lose those rows instead", missing="drop")
            else:
                continue
            self.variables = [other for other in self.variables if other is not variable]

    def note_dependences(self) -> None:
        """Print which columns' gaps depend on another column, judging by all rows, also those that are dropped."""
        if not (dependences := gap_dependences(self.variables)):
            return
        found = some((f"the gaps in {name} depend on {other}" for name, other in dependences.items()), 5)
        if self.keeps_gaps:
            warn(f"{found}, so cells are not missing completely at random; trust the edges at these columns less")
        else:
            warn(f"{found}, so dropping incomplete rows selects rows by their values, which can create or turn edges")

    def note_zeros(self) -> None:
        """Print the columns in which 0 seems to mean no value. The advice names them if others have real zeros."""
        numeric = [] if self.options.accepts("extremes") else [v for v in self.variables if not v.categorical]
        if not (names := [numeric[j].name for j in artefacts.zero_coded([variable.known for variable in numeric])]):
            return
        others = [v for v in [*self.variables, *self.row_labels.values()] if v.name not in names]
        marks = [[name, 0] for name in names] if any((v.values == 0).any() for v in others) else [0]
        remedy = self.options.advice(na=marks, **with_na(self.keeps_gaps))
        warn(f"the zeros in {some(names)} lie far below the other values. If they mean a missing value, give {remedy}")


def with_na(keeps_gaps: bool) -> dict[str, str]:
    """Return the setting that must go with any advice to give `na`, unless the gaps that it makes are kept."""
    return {} if keeps_gaps else {"missing": "drop"}


def all_equal(X: np.ndarray) -> np.ndarray:
    """Return whether each column has a single value and no gap."""
    return (X[:1] == X).all(0)
