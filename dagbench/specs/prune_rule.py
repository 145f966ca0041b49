"""The `prune` setting."""

import math
import re
from typing import Any

from dagbench.errors import UsageError

DEFAULT_CUTOFF = 0.001


def parse_rule(rule: Any) -> tuple[str, float]:
    """Return the kind of a `prune` setting, and its threshold or its cutoff for p-values."""
    if type(rule) in (int, float) and 0 <= rule < math.inf:
        return "threshold", rule
    if rule == "half_mean":
        return rule, 0
    if match := re.fullmatch(r"significance(?::(0?\.0*[1-9]\d*|[1-9]e-\d+))?", str(rule)):
        return "significance", float(match[1] or DEFAULT_CUTOFF)
    raise UsageError(f"prune={rule}: give a threshold such as 0.3, half_mean, significance or significance:0.01")
