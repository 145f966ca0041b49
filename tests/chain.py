"""A small table, alone and pooled from three arms, for the tests of `discover`."""

import numpy as np
import pandas as pd

from dagbench.files.table_reader import TableReader

NOISE = np.random.default_rng(1000).standard_normal((300, 4))
CHAIN = pd.DataFrame(np.column_stack([NOISE[:, :3].cumsum(1), NOISE[:, 3]]), columns=list("abcd"))  # a -> b -> c
POOLED = CHAIN.assign(arm=np.tile(["ctrl", "drug", "10"], 100))


def read(frame=CHAIN, **settings):
    reader = TableReader(**settings)
    return reader.samples(reader.table(frame))


def pairs(mask, names="abcd"):
    return {names[i] + names[j] for i, j in np.argwhere(mask)}


def printed(result):
    assert result[0] == 0, result[2]
    return {"".join(line.split(",")[:2]) for line in result[1].splitlines()[1:]}
