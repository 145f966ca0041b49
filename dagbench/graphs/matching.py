"""Putting two graphs on the same nodes, by name."""

import re
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches

from dagbench.errors import UsageError, some, warn
from dagbench.graphs.graph import Graph, numbered


def matched(truth: Graph, estimate: Graph) -> tuple[Graph, Graph]:
    """Return both graphs on the truth's nodes. If the truth is an edge list, the estimate's other nodes are added."""
    names = truth.names
    refuse_near_misses(names, estimate.names, "the truth", "the estimate")
    if not truth.lists_all_nodes:
        if names and estimate.names and not set(names) & set(estimate.names):
            raise UsageError(f"the graphs share no node: one has {names[0]}, the other {estimate.names[0]}")
        warn_of_typos(names, estimate.names)
        names = list(dict.fromkeys(names + estimate.names))
    names = names or numbered(2)  # two empty edge lists: any nodes will do
    return truth.over(names), estimate.over(names, "the estimate", "the truth")


def canonical(name: str) -> str:
    """Return a name without what programs often change: case, accents, punctuation, leading zeros, and R's prefix X."""
    letters = "".join(part for part in unicodedata.normalize("NFKD", name) if not "\u0300" <= part <= "\u036f")
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"^X(?=[\d._])", "", letters).casefold())
    return "".join(f"{word.lstrip('0')}." if word.isdigit() else word for word in words) or name


def refuse_near_misses(known: Collection[str], names: Collection[str], known_from: str, names_from: str) -> None:
    """Refuse any of `names` that is another spelling of a `known` name. The message says where each list is from."""
    new = sorted(set(names) - set(known))
    spellings = {key(name): name for key in (canonical, str.casefold) for name in known}
    pairs = [(twin, name) for name in new if (twin := spellings.get(name.casefold()) or spellings.get(canonical(name)))]
    if pairs:
        known_spellings, new_spellings = (some(f"'{name}'" for name in side) for side in zip(*pairs))
        raise UsageError(f"{known_from} has {known_spellings} and {names_from} {new_spellings}; spell them alike")


def warn_of_typos(true_names: list[str], estimated_names: list[str]) -> None:
    """Warn of unmatched names that are nearly the same, unless they differ in a number, as x10 and x11 do."""
    unmatched = sorted(set(true_names) - set(estimated_names))[:200]
    for name in sorted(set(estimated_names) - set(true_names))[:200]:
        candidates = [true for true in unmatched if re.findall(r"\d+", true) == re.findall(r"\d+", name)]
        for similar in get_close_matches(name, candidates, 1, 0.75):
            warn(f"the truth's '{similar}' and the estimate's '{name}' are scored as two nodes")
