"""`dagbench report`: one HTML page that needs no other file."""

import base64
from collections import Counter
from pathlib import Path

import jinja2
import pandas as pd

from dagbench.errors import UsageError, warn
from dagbench.files.atomic import write_atomically
from dagbench.report.catalogue import shipped
from dagbench.report.commands import Results
from dagbench.report.labels import spelt
from dagbench.report.listings import outcome
from dagbench.report.output import refresh
from dagbench.report.selection import NothingToShow
from dagbench.report.table import Number, Table

DPI, MAX_PIXELS = 160, 1600


def write_report(results: Results) -> Path:
    """Write a folder's figures and its report.html, and return the page's path."""
    fits, tables, figures, files = results.fits, results.own_tables(), [], {}
    for name in shipped("view/folder")["figures"]:
        try:
            figure = results.show(view := results.view("plot", {"view": name}))
        except NothingToShow:
            continue
        except UsageError as error:
            warn(f"the report leaves out view={name}: {error}")
            continue
        files[f"{name}.png"] = png = figure.content("png", min(DPI, round(MAX_PIXELS / figure.get_figwidth())))
        image = base64.b64encode(png).decode()
        figures.append({"name": name, "title": view.about, "caption": figure.caption, "image": image})
    refresh(Path(results.path, "figures"), files)
    template = Path(__file__).with_name("page.html").read_text("utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        counts=Counter(fits.status).most_common(),
        total=len(fits),
        leaderboards=[table for table in tables if table.name == "leaderboard"],
        tables=[table for table in tables if table.name != "leaderboard"],
        figures=figures,
        failures=sorted((outcome(fit), fit.record.error or "") for fit in fits[fits.status != "ok"].itertuples()),
        provenance=provenance(fits[fits.status != "missing"]),
    )
    write_atomically(path := Path(results.path, "report.html"), page.encode())
    return path


def provenance(fits: pd.DataFrame) -> Table:
    """Return the table of how many fits ran on each day, processor and device, and with which libraries."""
    machines = fits.machine.fillna("")
    counts = Counter((r.finished[:10], cpu, r.device or "", spelt(r.versions)) for r, cpu in zip(fits.record, machines))
    rows = [[Number(count, 0), *where] for where, count in sorted(counts.items())]
    hours = f"The fits took {fits.seconds.sum() / 3600:.2f} hours of one worker in all."
    return Table("provenance", "Where the fits ran", ["fits", "date", "processor", "device", "versions"], rows, [hours])
