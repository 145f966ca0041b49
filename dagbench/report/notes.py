"""What a reader must know about the fits behind a table or a figure."""

from collections import Counter
from typing import Any

import numpy as np

from dagbench.errors import counted
from dagbench.report.folder import Fits
from dagbench.report.labels import listed
from dagbench.report.levels import labels_of
from dagbench.report.quantities import TIMES
from dagbench.report.tidy import Tidy

OTHER_DATA, OTHER_MACHINE = "†", "‡"


def timed_elsewhere(fits: Fits) -> np.ndarray:
    return ~fits.has("machine", [fits.folder.machine, None])


def applying(sentences: dict[str, Any]) -> list[str]:
    """Each comes with whether it applies."""
    return [sentence for sentence, applies in sentences.items() if applies]


def notes(table: Tidy) -> list[str]:
    view = table.view
    fits = table.fits.only(np.isin(np.arange(len(table.fits)), table.frame.fit))
    labels, found = labels_of(fits, view, "method"), []
    for remark in view.remarks:
        if len(some := fits.where(remark.when)):
            methods = listed(labels[name] for name in some.distinct("method"))
            found.append(remark.say.replace("{nodes}", listed(some.distinct("nodes"))).replace("{methods}", methods))
    unfinished = fits.only(~fits.has("status", "ok")).records
    outcomes = Counter((labels[record["method"]], record["status"], record.get("reason")) for record in unfinished)
    for (method, status, reason), count in outcomes.items():
        what = {"skipped": f"skipped, as {reason}", "missing": "not yet run"}.get(status, f"failed ({status})")
        found.append(f"{method}: {counted(count, 'fit')} {what}.")
    if TIMES.keys() & table.metrics and len(others := fits.only(timed_elsewhere(fits))):
        found.append(f"{OTHER_MACHINE} Timed on another machine: {listed(others.distinct('machine'))}.")
    if len(fits) < len(table.fits) and view.varied:
        found.append(f"Only the fits that were run with several values of {listed(view.varied)} are shown.")
    return [*view.notes, *found, *fits.left_out]
