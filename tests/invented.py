"""Results folders of invented scores, for which the right tables are known."""

import numpy as np

from dagbench.graphs.metrics import METRICS
from dagbench.records.record import FORMAT, Record
from dagbench.records.store import Store
from dagbench.specs.identity import digest


def fits(
    method, shd, seeds=None, *, settings=None, data=None, fixed=False, name="sim", nodes=10, instance=None, **more
):
    """A record for each SHD, of which None is a failure. `settings` and `data` are overrides. `more` may hold lists."""
    changes = {"method": settings or {}, "data": data or {}}
    source = {"_target_": name, "nodes": nodes} | ({} if fixed or instance else {"samples": 1000})
    cell = {"method": {"_target_": method, "k": 1} | changes["method"], "data": source | changes["data"]}
    cell["scale"] = more.get("scale", "raw")
    records = []
    for k, (seed, value) in enumerate(zip(seeds or range(len(shd)), shd)):
        record = {"format": FORMAT, "id": digest([cell, seed, instance]), "cell": digest(cell), "settings": cell}
        record |= {"method": method, "data": name, "instance": instance, "nodes": nodes, "samples": 1000, "seed": seed}
        record |= {"scale": "raw", "changes": changes, "finished": "2000", "cpu": "Here", "device": "cpu", "batch": 1}
        record |= {"versions": {}, "seconds": 1.0, "cpu_seconds": 1.0}
        if value is None:
            record |= {"status": "error", "error": "ValueError: <script>"}
        else:
            record |= dict.fromkeys(METRICS, 0.5) | {"status": "ok", "shd": float(value)}
        records.append(record | {key: v[k] if isinstance(v, np.ndarray) else v for key, v in more.items()})
    return records


def folder(*groups, path="results/runs"):
    Store(path).pack([Record.from_stored(record) for group in groups for record in group])
    return path
