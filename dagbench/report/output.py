"""Writing tables and figures to files."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dagbench.errors import UsageError
from dagbench.files.atomic import write_atomically
from dagbench.report.labels import joined, listed
from dagbench.report.latex import latex
from dagbench.report.table import Table
from dagbench.report.views import items

if TYPE_CHECKING:
    from dagbench.report.style import Chart

FORMS: dict[str, Callable[[Table], str]] = {"md": Table.markdown, "tex": latex, "csv": Table.csv}
FIGURE_FORMS = ("pdf", "svg", "png")


def form_of(path: Path) -> str:
    return path.suffix.lower()[1:]


def outputs(settings: dict[str, Any], forms: Collection[str]) -> list[Path]:
    """Takes `out` from the settings: a file, or a list of them."""
    if (out := settings.pop("out", None)) is None:
        return []
    single = isinstance(out, str | Path) and not str(out).startswith("[")
    paths = [Path(str(path)).expanduser() for path in ([out] if single else items(out))]
    for path in paths:
        if form_of(path) not in forms:
            raise UsageError(f"out={path}: the name must end in {listed((f'.{form}' for form in forms), 'or')}")
    return paths


def with_file_names(tables: list[Table]) -> list[Table]:
    """Names that any file system takes, and tells apart."""
    taken: set[str] = set()
    for table in tables:
        table.name = re.sub(r"[^A-Za-z0-9]+", "_", table.name).strip("_")[:100]
        while not table.name or table.name.lower() in taken:
            table.name += "_"
        taken.add(table.name.lower())
    return tables


def rendered(tables: list[Table], form: str) -> str:
    """A CSV holds the first table alone."""
    return "\n".join(map(FORMS[form], tables[:1] if form == "csv" else tables))


def write_tables(tables: list[Table], paths: list[Path], named: bool) -> None:
    """Tables that are not `named` take their LaTeX labels from the file."""
    for path in (path for path in paths if form_of(path) in FORMS):
        renamed = [replace(table, name=joined(path.stem, k and table.name)) for k, table in enumerate(tables)]
        write_atomically(path, rendered(tables if named else renamed, form_of(path)).encode())


def write_figure(figure: Chart, paths: list[Path]) -> None:
    for path in (path for path in paths if form_of(path) in FIGURE_FORMS):
        write_atomically(path, figure.content(form_of(path)))
