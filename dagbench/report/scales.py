"""The x axis of a plot, whose labels never run into each other."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dagbench.errors import UsageError
from dagbench.report.style import inches, plain_log_ticks
from dagbench.report.tidy import Tidy

LINE = 0.1  # inches for a line of text


class Numbers:
    height = 0.0

    def __init__(self, key: str, values: np.ndarray, log: bool, width: float) -> None:
        self.key, self.values, self.log, self.width = key, values, log, width
        self.look: dict[str, Any] = {}

    def places(self, cells: pd.DataFrame, offset: float) -> np.ndarray:
        return self.values[cells[self.key]]

    def mark(self, axes: Axes, cells: pd.DataFrame) -> None:
        """The ticks are the values themselves, where there is room."""
        values = np.unique(self.places(cells, 0))
        values = values[values > 0] if self.log else values[~np.isnan(values)]
        if self.log:
            axes.set_xscale("log")
        labels, places = [f"{value:g}" for value in values], np.log(values) if self.log else values
        if len(values) < 2 or 0.85 * self.width * min(np.diff(places)) / np.ptp(places) > max(map(inches, labels)):
            axes.minorticks_off()
            axes.set_xticks(values, labels)
        elif self.log:
            plain_log_ticks(axes.xaxis, int(self.width / 0.4))
        else:
            axes.xaxis.set_major_locator(MaxNLocator(int(self.width / 0.4), integer=not any(values % 1)))


class Names:
    def __init__(self, key: str, labels: dict[int, str], width: float) -> None:
        self.key, self.labels, room = key, labels, width / len(labels)
        self.look: dict[str, Any] = {"linestyle": ""}
        if room < LINE:
            raise UsageError(f"{key} has {len(labels)} values, too many to name in this width; filter, or raise width=")
        longest = max(map(inches, labels.values()))
        self.angle = 0 if longest + 0.05 < room else 45 if room > 2.5 * LINE and longest < 1.2 else 90
        self.height = longest * np.sin(np.radians(self.angle))

    def places(self, cells: pd.DataFrame, offset: float) -> np.ndarray:
        return np.searchsorted(list(self.labels), cells[self.key]) + 0.7 * offset

    def mark(self, axes: Axes, cells: pd.DataFrame) -> None:
        turned: dict[str, Any] = {"rotation": self.angle, "ha": "right", "va": "center", "rotation_mode": "anchor"}
        axes.set_xticks(range(len(self.labels)), self.labels.values(), **(turned if self.angle else {}))
        axes.set_xlim(-0.5, len(self.labels) - 0.5)


def scale_of(table: Tidy, key: str, cells: pd.DataFrame, width: float) -> Numbers | Names:
    """`width` is that of a panel, in inches."""
    levels = {code: table.levels[key][code] for code in np.unique(cells[key])}
    numbers = [level.value for level in levels.values() if level.value is not None]
    if not numbers or any(type(value) not in (int, float) for value in numbers):
        return Names(key, {code: level.label for code, level in levels.items()}, width)
    values = np.full(len(table.levels[key]), np.nan)
    values[list(levels)] = [np.nan if level.value is None else level.value for level in levels.values()]
    wide = len(numbers) > 2 and max(numbers) >= 20 * min(numbers) > 0
    if table.view.log and "x" in table.view.log and min(numbers) <= 0:
        raise UsageError(f"log=[x] needs positive values, and {key} has {min(numbers)}")
    return Numbers(key, values, wide if table.view.log is None else "x" in table.view.log, width)
