"""Collecting a table's faults into one message, with the settings that deal with them all."""

from collections import defaultdict
from typing import Any

from dagbench.errors import UsageError
from dagbench.files.tables import TableOptions


class Faults:
    """What the input checks have found so far."""

    def __init__(self, options: TableOptions, spare_columns: int) -> None:
        """`spare_columns` is how many columns may be left out."""
        self.options, self.spare_columns = options, spare_columns
        self.found: list[str] = []
        self.remedy: dict[str, Any] = {}  # the settings that mend them all
        self.alternatives: dict[str, dict[str, Any]] = defaultdict(dict)  # other settings, by their "If ..."

    def offer(self, case: str, **settings: Any) -> None:
        """Note settings that suit a case, such as "If the values are categories", better than the remedy does."""
        add_settings(self.alternatives[case], **settings)

    def report(self, fault: str, check: str | None = None, **remedy: Any) -> None:
        """Note a fault and the settings that mend it. The user may overrule it with `accept=[check]`."""
        self.found.append(fault)
        add_settings(self.remedy, **remedy)
        if check:
            self.offer("If these are real samples", accept=[check])

    def refuse(self) -> None:
        """Raise one error for all the faults that have been reported, if there are any."""
        if not self.found:
            return
        if len(self.remedy.get("exclude", [])) > self.spare_columns:
            remedy = "so there are no two variables, each with a column of its samples"
        else:
            remedy = f"give {self.options.advice(**self.remedy)}"
        others = [f"{case}, give {self.options.advice(**settings)}" for case, settings in self.alternatives.items()]
        raise UsageError(". ".join(["; ".join([*self.found, remedy]), *others]))


def add_settings(settings: dict[str, Any], **new: Any) -> None:
    """Update the settings in place. A list is extended, and any other value is replaced."""
    for key, value in new.items():
        settings[key] = settings.get(key, []) + value if isinstance(value, list) else value
