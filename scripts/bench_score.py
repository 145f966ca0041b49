"""Print the SHD and processor seconds of SCORE and NoGAM, on one thread. Run nothing else meanwhile."""

import argparse
import statistics
import tempfile

from dagbench.report.table import Table
from dagbench.sweep.configs import Configs
from dagbench.sweep.planning import plan
from dagbench.sweep.run import run

CASES = {
    "grandag_gp, sets 11 to 20": "data=grandag_gp data.instance=11..20 seed=0",
    "gp with noise of deviation 0.75": "data=gp data.noise=gaussian data.noise.scale=0.75 seed=0..9",
    "gp, 50 nodes": "data=gp data.nodes=50 seed=0..2",
}


def measure(method: str, case: str) -> str:
    """Return a method's mean SHD and processor seconds on the data that `case` sets, as a cell of the table."""
    with tempfile.TemporaryDirectory() as out:
        configs = Configs()
        records = run(configs, plan(configs, [f"method={method}", *case.split(), "cores=1", f"out={out}"]))
    shd = statistics.fmean(record.scores["shd"] for record in records)
    seconds = statistics.fmean(record.cpu_seconds or 0 for record in records)
    return f"{shd:.1f} in {seconds:.2f} s"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=["score", "score_paper", "nogam", "nogam_paper"])
    methods = parser.parse_args().methods
    rows = [
        [name, *("not run" if "nogam" in m and "50" in name else measure(m, case) for m in methods)]
        for name, case in CASES.items()
    ]
    print(Table("score", "Mean SHD and processor seconds", ["data", *methods], rows).markdown())
