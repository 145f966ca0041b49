"""Compare what was fitted afresh with the same fits in an earlier folder: compare_studies.py OLD NEW.

Lists the cells in which any graph differs, and fails if one is incomplete or its SHD does not agree.
"""

import sys
from dataclasses import replace

from dagbench.files.text import aligned
from dagbench.records.fits import current_fits
from dagbench.records.record import Record
from dagbench.records.store import Store
from dagbench.report.frame import frame_of
from dagbench.report.listings import CELL_HEADER, by_method_and_data, cell_names, mean_text
from dagbench.report.pivots import verdict
from dagbench.report.statistics import summarise


def as_before(record: Record, earlier: Record | None) -> Record:
    """Return a record with the outcome that its fit had earlier. It is `missing` if that fit had no final outcome."""
    if earlier is None or not earlier.is_settled:
        return replace(record, status="missing", edges=None, scores={})
    return replace(record, status=earlier.status, edges=earlier.edges, scores=earlier.scores)


def main(old_folder: str, new_folder: str) -> bool:
    """Print the comparison, and return whether any cell is incomplete or disagrees."""
    earlier = {record.id: record for record in Store(old_folder).records(edges=True)}
    new = current_fits(new_folder, edges=True)
    old = [as_before(record, earlier.get(record.id)) for record in new]
    same = [then.is_settled and (then.status, then.edges) == (now.status, now.edges) for then, now in zip(old, new)]
    old_scores, new_scores = (by_method_and_data(frame_of(records), ["shd"]) for records in (old, new))
    same_in_cell = new_scores.frame.fit_row.map(same.__getitem__).groupby(new_scores.cell).sum()
    rows = []
    for then, now, alike in zip(summarise(old_scores).itertuples(), summarise(new_scores).itertuples(), same_in_cell):
        if alike == now.fits:
            continue
        if min(now.scored, then.scored) < now.fits:
            result = "incomplete"
        elif now.fits == 1:  # it has no spread to be judged by, but the row that pools its sets has one
            result = "one fit"
        else:
            result = verdict("shd", now.mean, now.sd, then.mean, then.sd)
        rows.append([*cell_names(now), f"{alike}/{now.fits}", mean_text(then), mean_text(now), result])
    if rows:
        print(aligned([[*CELL_HEADER, "same graph", "old SHD", "new SHD", "verdict"], *rows]))
    print(f"{sum(same):,} of {len(new):,} fits gave the same graph.")
    return any(row[-1] not in ("agrees", "one fit") for row in rows)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:3]))
