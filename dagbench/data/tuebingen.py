"""The Tuebingen cause-effect pairs (Mooij et al., JMLR 2016), as the cdt package has them."""

import hashlib

import numpy as np
import pandas as pd
from pydantic import Field

from dagbench.data.dataset import Dataset
from dagbench.data.measured import PinnedFile
from dagbench.data.origins import Origin
from dagbench.data.published import Published, graph_from
from dagbench.data.samples import Samples

# The pairs that share one weight, because they come from one source, in the benchmark's own pairmeta.txt.
# The numbers are cdt's. It leaves out the benchmark's multivariate pairs 52 to 55 and 71, and those after 104.
SHARED_SOURCES = [
    [1, 2, 3, 4, 20, 21],
    [*range(5, 12)],
    [12, 17],
    [13, 14, 15, 16],
    [22, 23, 24],
    [*range(25, 33)],
    [*range(33, 38)],
    [38, 39, 40, 41],
    [42, 72],
    [43, 44, 45, 46],
    [49, 50, 51],
    [*range(52, 61), 68, 69, 70],
    [61, 62, 63],
    [73, 74, 75],
    [76, 77, 78],
    [84, 85, 86, 87],
    [89, 90, 91],
    [92, 93, 97, 98, 99],
    [96, 100],  # 100 stands for the benchmark's multivariate pair 105
]


def pair_weight(pair: int) -> float:
    """Return a pair's usual weight in an average: 1 over the number of pairs from its source."""
    return 1 / next((len(pairs) for pairs in SHARED_SOURCES if pair in pairs), 1)


class Tuebingen(Published):
    """One pair, as the columns `x` and `y`. The file has the cause first, so a fixed random half are flipped."""

    origin: Origin
    table: PinnedFile
    pair: int = Field(ge=1, le=99)

    def read(self, download: bool) -> Dataset:
        [path] = self.origin.fetch({self.table.path: self.table.sha256}, download)
        name = f"pair{self.pair}"
        cause, effect = (np.array(text.split(), dtype=float) for text in pd.read_csv(path, index_col=0).loc[name])
        is_flipped = hashlib.sha256(name.encode()).digest()[0] % 2
        columns, edge = ((effect, cause), ("y", "x")) if is_flipped else ((cause, effect), ("x", "y"))
        return Dataset(Samples.of(np.column_stack(columns), ["x", "y"]), graph_from([edge], ["x", "y"]))
