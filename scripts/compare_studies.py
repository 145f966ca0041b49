"""Compare what was fitted afresh with the same fits in an earlier folder: compare_studies.py OLD NEW.

Lists the cells in which any graph differs, and fails if one is incomplete or its SHD does not agree.
"""

import sys
from dataclasses import replace

from dagbench.files.text import aligned
from dagbench.records.fits import Row, fits
from dagbench.records.store import Store
from dagbench.report.groups import grouped
from dagbench.report.listings import CELL_COLUMNS, names
from dagbench.report.published import verdict


def outcome(record: Row) -> tuple:
    return record["status"], record.get("edges")


if __name__ == "__main__":
    old = {record.id: record.stored() for record in Store(sys.argv[1]).records(edges=True) if record.is_settled}
    new = fits(sys.argv[2], edges=True)
    same = {fit["id"] for fit in new if fit["id"] in old and outcome(fit) == outcome(old[fit["id"]])}
    rows = []
    for now in grouped(new):
        ids = [record["id"] for record in now.records]
        if same.issuperset(ids):
            continue
        then = replace(now, records=[old.get(identity, {"status": "missing"}) for identity in ids])
        if min(len(now.ok), len(then.ok)) < len(ids):
            result = "incomplete"
        elif len(ids) == 1:  # no spread to judge it by; the row that pools its sets has one
            result = "one fit"
        else:
            result = verdict("shd", now.mean("shd"), now.sd("shd"), then.mean("shd"), then.sd("shd"))
        share = f"{len(same.intersection(ids))}/{len(ids)}"
        rows.append([*names(now), share, then.text("shd"), now.text("shd"), result])
    if rows:
        print(aligned([[*CELL_COLUMNS, "same graph", "old SHD", "new SHD", "verdict"], *rows]))
    print(f"{len(same):,} of {len(new):,} fits gave the same graph.")
    sys.exit(any(row[-1] not in ("agrees", "one fit") for row in rows))
