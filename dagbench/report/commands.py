"""`tables`, `plot` and `compare`, for the command line and for Python."""

import pkgutil
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dagbench.errors import UsageError, warn
from dagbench.records.fits import fits as recorded_fits
from dagbench.report.by_data import by_data
from dagbench.report.catalogue import Catalogue
from dagbench.report.clean import with_clean_at_zero
from dagbench.report.comparison import challenge, comparison, contest, differences, reference_of
from dagbench.report.folder import Fits, Folder, NothingToShow
from dagbench.report.leaderboard import leaderboard
from dagbench.report.output import FIGURE_FORMS, FORMS, form_of, outputs, with_file_names, write_figure, write_tables
from dagbench.report.pivot import pivot_table
from dagbench.report.published import verdicts
from dagbench.report.ranks import ranking
from dagbench.report.selection import selected
from dagbench.report.table import Table
from dagbench.report.upkeep import refresh
from dagbench.report.views import FIGURE_KINDS, TABLE_KINDS, View, make_view

if TYPE_CHECKING:
    from dagbench.report.style import Chart

SINGLE_TABLES = {"table": pivot_table, "leaderboard": leaderboard, "differences": differences, "verdicts": verdicts}
DRAWINGS = {
    "plot": "plots:plot",
    "tradeoff": "tradeoff:tradeoff",
    "ranks": "rank_diagram:all_ranks",
    "graphs": "examples:graphs",
    "training": "examples:training",
}
COMMANDS = dict.fromkeys(TABLE_KINDS, "tables") | dict.fromkeys(FIGURE_KINDS, "plot") | {"compare": "compare"}


@dataclass
class Results:
    """A results folder. It is read once, and only after the request has been checked."""

    folder: str | Path
    catalogue: Catalogue
    all_versions: bool = False

    @cached_property
    def fits(self) -> Fits:
        records = recorded_fits(self.folder, all_versions=self.all_versions)
        return Folder(records, self.folder, self.catalogue).all()

    def view(self, kind: str, settings: dict[str, Any]) -> View:
        view = make_view(kind, settings, self.catalogue)
        if COMMANDS[view.kind] != COMMANDS[kind]:
            raise UsageError(f"view={settings['view']} is for `dagbench {COMMANDS[view.kind]}`")
        return view

    def tables_of(self, view: View, quiet: bool = False) -> Iterator[Table]:
        """The members of a set take its filters and labels. One without fits is left out."""
        fits = selected(self.fits, view)
        if view.kind == "by_data":
            yield from by_data(fits, view)
        elif view.kind in SINGLE_TABLES:
            yield SINGLE_TABLES[view.kind](fits, view)
        for name in view.views:
            if (member := self.view("table", {"view": name})).kind == "set":
                raise UsageError(f"view={view.file} is a set, so it cannot hold the set {name}")
            try:
                yield from self.tables_of(
                    member.but(where=member.where | view.where, labels=member.labels | view.labels)
                )
            except NothingToShow as error:
                if not quiet:
                    warn(f"left out view={name}: {error}")

    def own_tables(self) -> list[Table]:
        """Every built-in table that the fits allow."""
        return with_file_names(list(self.tables_of(self.view("table", {"view": "folder"}), quiet=True)))

    def write_own_tables(self) -> list[Table]:
        tables = self.own_tables()
        files = {f"{table.name}.{form}": render(table).encode() for table in tables for form, render in FORMS.items()}
        refresh(Path(self.folder, "tables"), files)
        return tables

    def tables(self, settings: dict[str, Any]) -> list[Table]:
        paths, view = outputs(settings, FORMS), self.view("table", settings)
        if not (tables := with_file_names(list(self.tables_of(view)))):
            raise NothingToShow(f"{self.folder} has no fits for view={view.file}")
        if len(tables) > 1 and "csv" in map(form_of, paths):
            raise UsageError(f"view={view.file} has {len(tables)} tables, and a CSV takes one; write .md or .tex")
        write_tables(tables, paths, named=bool(view.file))
        return tables

    def figure_of(self, view: View) -> Chart:
        """Each kind is imported when it is asked for, as matplotlib is slow to load."""
        fits = self.fits
        if view.x == "violation.strength":
            fits = Folder(with_clean_at_zero(fits), self.folder, self.catalogue).all()
        draw = pkgutil.resolve_name(f"dagbench.report.{DRAWINGS[view.kind]}")
        return draw(selected(fits, view), view)

    def plot(self, settings: dict[str, Any]) -> Chart:
        paths = outputs(settings, FIGURE_FORMS)
        write_figure(figure := self.figure_of(self.view("plot", settings)), paths)
        return figure

    def compare(self, settings: dict[str, Any], diagram: bool = False) -> tuple[list[Table], Chart | None]:
        """The paired differences and, over several settings, the mean ranks with their diagram."""
        paths = outputs(settings, [*FORMS, *FIGURE_FORMS])
        name, view = challenge(self.view("compare", settings))
        table = contest(selected(self.fits, view), view)
        reference, diagram = reference_of(table, name), diagram or any(form_of(path) in FIGURE_FORMS for path in paths)
        tables, figure = [comparison(table, reference)], None
        with nullcontext() if diagram else suppress(NothingToShow):
            tables.append((ranks := ranking(table, reference)).table())
        if diagram:
            from dagbench.report.rank_diagram import rank_diagram

            write_figure(figure := rank_diagram(ranks, view.width), paths)
        write_tables(tables, paths, named=False)
        return tables, figure
