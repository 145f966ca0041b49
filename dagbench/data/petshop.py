"""The latencies of a running web application, and its call graph (Hardt et al., CLeaR 2024)."""

import pandas as pd

from dagbench.data.dataset import Dataset
from dagbench.data.measured import PinnedFile
from dagbench.data.origins import Origin
from dagbench.data.published import Published, graph_from
from dagbench.data.samples import Samples

MIN_OBSERVED = 0.95  # the share of the rows in which a service must have a latency


class PetShop(Published):
    """Each service's average latency, in time order. A service's latency causes that of its callers."""

    origin: Origin
    metrics: PinnedFile
    calls: PinnedFile  # a matrix with a row for each caller

    def read(self, download: bool) -> Dataset:
        metrics, calls = self.origin.fetch({file.path: file.sha256 for file in (self.metrics, self.calls)}, download)
        latency = pd.read_csv(metrics, header=[0, 1, 2], index_col=0).xs(("latency", "Average"), axis=1, level=(1, 2))
        is_kept = (latency.notna().mean() >= MIN_OBSERVED) & (latency.nunique() > 1) & ~latency.T.duplicated()
        names = list(latency.columns[is_kept])
        is_call = pd.read_csv(calls, index_col=0).stack()
        edges = [(callee, caller) for caller, callee in is_call.index[is_call != 0]]
        return Dataset(Samples.of(latency[names].to_numpy(float), names), graph_from(edges, names))
