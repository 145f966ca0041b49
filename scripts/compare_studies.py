"""Compare two folders of results, fit by fit and cell by cell: compare_studies.py OLD NEW."""

import sys

from dagbench.report.groups import grouped
from dagbench.report.listings import aligned
from dagbench.report.published import verdict
from dagbench.runs.store import Store

if __name__ == "__main__":
    old, new = (
        {(g.label, g.setting): g for g in grouped(Store(folder).records(edges=True))} for folder in sys.argv[1:3]
    )
    rows = [["method", "data", "nodes", "samples", "same graph", "old SHD", "new SHD", "verdict"]]
    for (label, setting), then in old.items():
        where = [label, setting.title, str(setting.nodes), str(setting.samples)]
        if not (now := new.get((label, setting))) or len(now.ok) < len(then.ok):
            rows.append([*where, "", then.text("shd"), "", "incomplete"])
            continue
        graphs = {record["id"]: record["edges"] for record in now.ok}
        same = sum(graphs.get(record["id"]) == record["edges"] for record in then.ok)
        result = verdict("shd", now.mean("shd"), now.sd("shd") or 0, then.mean("shd"), then.sd("shd") or 0)
        rows.append([*where, f"{same}/{len(then.ok)}", then.text("shd"), now.text("shd"), result])
    print(aligned(rows))
    sys.exit(any(row[-1] != "agrees" for row in rows[1:]))
