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


def refuse_near_misses(known: Collection[str], names: Collection[str], owner: str, other: str) -> None:
    """Refuse any of `other`'s `names` that is another spelling of one of `owner`'s `known` names."""
    new = sorted(set(names) - set(known))
    spellings = {key(name): name for key in (canonical, str.casefold) for name in known}
    pairs = [(twin, name) for name in new if (twin := spellings.get(name.casefold()) or spellings.get(canonical(name)))]
    if pairs:
        theirs, ours = (some(f"'{name}'" for name in side) for side in zip(*pairs))
        raise UsageError(f"{owner} has {theirs} and {other} {ours}; spell them alike")


def warn_of_typos(known: list[str], names: list[str]) -> None:
    """Warn of unmatched names that are nearly the same, unless they differ in a number, as x10 and x11 do."""
    unmatched = sorted(set(known) - set(names))[:200]
    for name in sorted(set(names) - set(known))[:200]:
        candidates = [other for other in unmatched if re.findall(r"\d+", other) == re.findall(r"\d+", name)]
        for similar in get_close_matches(name, candidates, 1, 0.75):
            warn(f"the truth's '{similar}' and the estimate's '{name}' are scored as two nodes")
