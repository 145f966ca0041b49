"""What an edge list's further columns say: marks, flags and weights. Each is followed, refused or named in a note."""

import re

import numpy as np
import pandas as pd

from dagbench.errors import UsageError, some, unknown, warn
from dagbench.files.edges import PLAIN, SPELLINGS, Edges, assemble
from dagbench.files.graph_reading import GraphReading
from dagbench.files.numbers import YES_OR_NO, decimal_mark, numbers
from dagbench.graphs.graph import Graph

MARKS = SPELLINGS | {f"'{spelling}": symbol for spelling, symbol in SPELLINGS.items()}  # as escaped for spreadsheets
MARKS |= {"directed": "-->", "forward": "-->", "undirected": "---", "bidirected": "<->", "": PLAIN}
MARKS |= dict.fromkeys(["back", "backward", "reverse", "reversed"], "<--")
FLAGS = YES_OR_NO | {"present": 1.0, "absent": 0.0}
SIGNS = re.compile(r"[-+?]?|\+-|(activat|inhibit|repress|stimulat|positive|negative)\w*|up|down")
# These match a column's name once `simplified`.
PRESENCE = re.compile(r"(is|has|true)?(edge|arc|link|present|exists?|connected|adjacent|true|truth|gold|significant)")
P_VALUE = re.compile(r"(adj\w*|raw|bh)?[pq](adj\w*)?|\w*[pq]val\w*|\w*(fdr|fwer|bonferroni|holm)\w*|evalue|pr[tz]")
SMALL_IS_STRONG = re.compile(r"\w*(rank|ranking|distance|dist|cost|loss|error)")
IGNORED = re.compile(  # those that number the rows or the nodes, draw the graph, or repeat another column
    r"|(su|edge|row|node|source|target|from|to)?(id|key|index)[12ab]?|sign|reversefrequency|style|graphics|comment|"
    r"\w*(colou?r|label|url|href|tooltip|font\w*|(head|tail)(port|clip)|width)|pos|lp|(min)?len|arrowsize|constraint"
)


def simplified(name: str) -> str:
    """Return a column's name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", name.lower())


def is_marks(cells: pd.Series) -> bool:
    """Return whether a column holds edges' marks, such as `-->` and `undirected`."""
    words = {cell.lower() for cell in cells.unique()}
    return words <= MARKS.keys() and words != {""}


def is_signs(cells: pd.Series) -> bool:
    """Return whether a column holds the signs of effects, such as `+` and `inhibition`."""
    return all(SIGNS.fullmatch(cell.lower()) for cell in cells.unique())


class EdgeColumns:
    """Works out from the further columns which rows are edges, and their marks and weights."""

    def __init__(self, edges: Edges, reading: GraphReading, what: str) -> None:
        self.edges, self.table, self.reading, self.what = edges, edges.columns, reading, what
        self.present = np.ones(len(self.table), dtype=bool)  # whether each row is an edge
        self.symbols = np.full(len(self.table), PLAIN, dtype=object)  # each row's marks, such as o->
        self.values: dict[str, np.ndarray] = {}  # each row's weight, frequency and probabilities, if the table has them

    def graph(self) -> Graph:
        """Return the graph, unless a column that is not understood may say that some rows are no edges."""
        excluded, advice = self.reading.excluded, self.reading.advice
        columns = [name for name in self.table if name not in excluded]
        used = self.read_weights(columns) + self.read_probabilities(columns)
        unused = [name for name in columns if name not in used and not self.read_column(name)]
        ignore = advice(exclude=excluded + unused)
        if doubtful := [name for name in unused if self.may_select_edges(name)]:
            choices = ", ".join(self.ways_to_select(doubtful[0]))
            fault = f"{some(doubtful)} may say which rows are edges"
            raise UsageError(f"{self.what}: {fault}. Give {choices}, or {ignore} to keep them all")
        if unused:
            warn(f"{self.what}: ignored what the edges have under {some(unused)}; {ignore} says that this is right")
        return assemble(self.edges, self.present, self.symbols, self.values, self.what)

    def parsed(self, name: str) -> np.ndarray:
        """Return a column as numbers, with 1 and 0 for yes and no, and NaN for anything else."""
        cells = self.table[name]
        x = numbers(cells.to_numpy(), decimal_mark(cells.to_numpy(), self.reading.advice, self.reading.decimal))
        return np.where(np.isnan(x), cells.str.lower().map(FLAGS).astype(float), x) if np.isnan(x).any() else x

    def numbers(self, name: str) -> np.ndarray:
        """Return a column that must be all numbers. In a format that lists its nodes, an attribute left out is 1."""
        is_omitted = self.edges.nodes is not None and self.table[name] == ""
        x = np.where(is_omitted, 1, self.parsed(name))
        if (faulty := ~np.isfinite(x)).any():
            raise UsageError(f"{self.what}: the {name} on line {self.table.index[faulty][0]} is not a number")
        return x

    def read_weights(self, columns: list[str]) -> list[str]:
        """Read the weights, keep the rows that pass `threshold` or `below`, and return the columns that were used."""
        threshold, below, advice = self.reading.threshold, self.reading.below, self.reading.advice
        name = self.reading.weight or next((name for name in columns if name.lower() == "weight"), None)
        is_boot_strength = {"strength", "direction"} <= set(columns) and not is_marks(self.table["direction"])
        if name is None and below is None and is_boot_strength:
            # bnlearn's boot.strength gives how often a pair was joined, and how often in this direction.
            strength, direction = self.numbers("strength"), self.numbers("direction")
            if threshold is None and not np.isin(strength, [0, 1]).all():
                remedy = f"say above which one a pair is an edge, as in {advice(threshold=0.5)}"
                raise UsageError(f"{self.what}: column strength has shares of resamples; {remedy}")
            self.values["weights"] = strength * direction
            self.present &= (strength > (threshold or 0)) & (direction >= 0.5)
            return ["strength", "direction"]
        if name is None:
            if threshold is not None or below is not None:
                raise UsageError(f"{self.what} has no weights; name their column, as in {advice(weight='score')}")
            return []
        if name not in self.table:
            raise unknown("column", name, self.table.columns)
        if below is None and self.is_p_values(name) and simplified(name) != "p":  # p may also be a probability
            raise UsageError(f"{self.what}: {name} holds p-values, so give only {self.ways_to_select(name)[0]}")
        x = self.values["weights"] = self.numbers(name)
        if threshold is not None or (below is None and "marks" not in self.table):  # marks keep an edge of weight 0
            self.present &= np.abs(x) > (threshold or 0)
        if below is not None:
            self.present &= x < below
            self.values["weights"] = pd.Series(-x).rank().to_numpy()  # so that the smallest is the strongest
        return [name]

    def read_probabilities(self, columns: list[str]) -> list[str]:
        """Read the probabilities of each row's two directions, as `discover` writes them, and return their columns."""
        pair = ["probability", "reverse_probability"]
        if not set(pair) <= set(columns):  # one column alone may rank candidates, of which only some are edges
            return []
        x = np.column_stack([self.parsed(name) for name in pair])
        if not ((x >= 0) & (x <= 1)).all():
            return []
        self.values["probability"] = x
        return pair

    def read_column(self, name: str) -> bool:
        """Follow a column of marks, flags or frequencies. Return whether it was understood, or is safe to ignore."""
        heading, cells = simplified(name), self.table[name]
        minus_may_matter = PRESENCE.fullmatch(heading) or heading.startswith(("dir", "orient"))  # as no, or as reversed
        if is_marks(cells):
            self.symbols = np.where(self.symbols == PLAIN, cells.str.lower().map(MARKS).to_numpy(object), self.symbols)
            return True
        if IGNORED.fullmatch(heading) or cells.empty or (is_signs(cells) and not minus_may_matter):
            return True
        words, x = cells.str.lower(), self.parsed(name)
        if words.isin(MARKS.keys() - {"", "--"}).any():
            line, ignore = cells.index[~words.isin(MARKS.keys())][0], [*self.reading.excluded, name]
            fault = f"column {name} has marks, but '{cells[line]}' on line {line} is none that dagbench knows"
            raise UsageError(f"{self.what}: {fault}; correct it, or give {self.reading.advice(exclude=ignore)}")
        is_flags = np.isin(x, [0, 1]).all()
        if heading == "frequency" and "reverse_frequency" in self.table:
            self.values["frequency"] = self.numbers(name)
        elif is_flags and PRESENCE.fullmatch(heading):
            self.present &= x == 1
        elif is_flags and heading == "directed":
            self.symbols[x == 0] = "---"
        elif is_flags and heading in ("undirected", "bidirected"):
            self.symbols[x == 1] = MARKS[heading]
        else:
            return False
        return True

    def is_p_values(self, name: str) -> bool:
        """Return whether a column has the name of p-values or q-values, and no number outside their range."""
        return bool(P_VALUE.fullmatch(simplified(name))) and not (np.abs(self.parsed(name) - 0.5) > 0.5).any()

    def may_select_edges(self, name: str) -> bool:
        """Return whether a column's numbers suggest that the rows are candidates, of which only some are edges."""
        x = np.where(self.present, self.parsed(name), np.nan)
        filled = np.isfinite(x)
        if self.reading.weight or self.reading.threshold is not None or not filled.any():
            return False
        if self.is_p_values(name):
            return bool((x > 0.05).any())
        if self.edges.nodes is None and (x == 0).any() and x[filled].any():  # other formats list only real edges
            return "weights" not in self.values or bool(np.isin(x[filled], [0, 1]).all())
        # A table of scores for all pairs lists most of them both ways, with two different numbers.
        scores = dict(zip(zip(np.array(self.edges.sources)[filled], np.array(self.edges.targets)[filled]), x[filled]))
        differ_from_reverse = sum(scores.get((b, a), score) != score for (a, b), score in scores.items())
        return "weights" not in self.values and differ_from_reverse > len(scores) / 2

    def ways_to_select(self, name: str) -> list[str]:
        """Return the advice on how to keep only the rows that a column favours, with the likelier way first."""
        x, advice = self.parsed(name), self.reading.advice
        median = float(f"{np.nanmedian(np.abs(x)):.3g}")
        large = f"{advice(weight=name, threshold=median)} to keep the rows where it is larger"
        small = f"{advice(weight=name, below=median)} to keep those where it is smaller"
        if self.is_p_values(name):
            significant = f"{advice(weight=name, below=0.05)} to keep the significant rows"
            return [significant, large] if simplified(name) == "p" else [significant]
        if SMALL_IS_STRONG.fullmatch(simplified(name)):
            return [small, large]
        return [f"{advice(weight=name)} to keep the rows where it is not zero"] if (x == 0).any() else [large, small]
