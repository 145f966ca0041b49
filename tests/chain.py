"""A small table, alone and pooled from three arms, for the tests of `discover`."""

from pathlib import Path

import numpy as np
import pandas as pd

from dagbench.files.table_reader import TableReader
from dagbench.specs.description import TABLE_TAGS

NOISE = np.random.default_rng(1000).standard_normal((300, 4))
CHAIN = pd.DataFrame(np.column_stack([NOISE[:, :3].cumsum(1), NOISE[:, 3]]), columns=list("abcd"))  # a -> b -> c
POOLED = CHAIN.assign(arm=np.tile(["ctrl", "drug", "10"], 100))


def read(frame=CHAIN, **settings):
    reader = TableReader(**settings)
    return reader.samples(reader.table(frame))


def read_for_any(frame, **settings):
    """As for a method that can use gaps, groups, times and collinear columns."""
    reader = TableReader(**settings)
    return reader.samples(reader.table(frame), TABLE_TAGS)


def stand_in(tags="missing, group, time, collinear"):
    """Write a method that only counts the gaps that it is given, and return the arguments that choose it."""
    Path("method").mkdir(exist_ok=True)
    Path("method/stand_in.yaml").write_text(f"file: stand_in.py\nfunction: fit\ntags: [{tags}]")
    Path("stand_in.py").write_text(
        "import numpy as np\nfrom dagbench.fitting.method import Estimate\n\ndef fit(X):\n"
        "    return Estimate(np.eye(X.shape[1], k=1) > 0, remarks=[f'{np.isnan(X).sum()} gaps'])\n"
    )
    return ["-cd", ".", "method=stand_in"]


def pairs(mask, names="abcd"):
    return {names[i] + names[j] for i, j in np.argwhere(mask)}


def printed(result):
    assert result[0] == 0, result[2]
    return {"".join(line.split(",")[:2]) for line in result[1].splitlines()[1:]}
