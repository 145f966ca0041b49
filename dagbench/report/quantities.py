"""The numbers that a view can show: the metrics, and what else a record measures."""

from dagbench.errors import unknown
from dagbench.graphs.metrics import METRICS, Metric


def recorded(label: str, decimals: int = 2) -> Metric:
    """A number that the graphs cannot give, and that has no better direction."""
    return Metric(lambda graphs: None, label, None, decimals)


TIMES = {"seconds": recorded("Seconds"), "cpu_seconds": recorded("Processor seconds", decimals=3)}
RECORDED = TIMES | {
    "peak_mb": recorded("Peak MB", decimals=0),
    "var_sortability": recorded("Var-sortability"),
    "r2_sortability": recorded("R2-sortability"),
    "steps": recorded("Steps", decimals=0),
    "cycle_removals": recorded("Cycle removals", decimals=1),
}


def quantity(name: str) -> Metric:
    if found := METRICS.get(name) or RECORDED.get(name):
        return found
    raise unknown("metric", name, [*METRICS, *RECORDED])


def loss_sign(name: str) -> int:
    """Times this, lower is better."""
    return -1 if quantity(name).better == "higher" else 1
