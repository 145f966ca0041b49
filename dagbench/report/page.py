"""`dagbench report`: one HTML page that needs no other file."""

import base64
from collections import Counter
from pathlib import Path

import jinja2

from dagbench.errors import UsageError, warn
from dagbench.files.atomic import write_atomically
from dagbench.records.fits import Row
from dagbench.report.catalogue import shipped
from dagbench.report.commands import Results
from dagbench.report.folder import NothingToShow
from dagbench.report.labels import describe_fit, last_line, machine_of, spelt
from dagbench.report.table import Number, Table
from dagbench.report.upkeep import refresh

DPI = 160


def write_report(results: Results) -> Path:
    records, tables = results.fits.records, results.own_tables()
    figures, files = [], {}
    for name in shipped("view/folder")["figures"]:
        view = results.view("plot", {"view": name})
        try:
            figure = results.figure_of(view)
        except UsageError as error:
            if not isinstance(error, NothingToShow):
                warn(f"the report leaves out view={name}: {error}")
            continue
        files[f"{name}.png"] = figure.content("png", min(DPI, round(1600 / figure.get_figwidth())))
        image = base64.b64encode(files[f"{name}.png"]).decode()
        figures.append({"name": name, "title": view.about, "caption": figure.caption, "image": image})
    refresh(Path(results.folder, "figures"), files)
    template = jinja2.Template(
        Path(__file__).with_name("page.html").read_text("utf-8"), autoescape=True, trim_blocks=True
    )
    page = template.render(
        counts=Counter(record["status"] for record in records).most_common(),
        total=len(records),
        leaderboards=[table for table in tables if table.name == "leaderboard"],
        tables=[table for table in tables if table.name != "leaderboard"],
        figures=figures,
        failures=[(f"{r['status']}: {describe_fit(r)}: {last_line(r)}", r["error"]) for r in records if "error" in r],
        provenance=provenance(records),
    )
    write_atomically(path := Path(results.folder, "report.html"), page.encode())
    return path


def provenance(records: list[Row]) -> Table:
    ran = [record for record in records if "finished" in record]
    counts = Counter((r["finished"][:10], machine_of(r), r["device"], spelt(r["versions"])) for r in ran)
    rows = [[Number(count, 0), *where] for where, count in sorted(counts.items())]
    hours = f"The fits took {sum(record['seconds'] for record in ran) / 3600:.2f} hours of one worker in all."
    return Table("provenance", "Where the fits ran", ["fits", "date", "processor", "device", "versions"], rows, [hours])
