"""`tables`, `plot` and `compare`, for the command line and for Python."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dagbench.errors import UsageError
from dagbench.files.atomic import write_atomically
from dagbench.records.fits import fits as recorded_fits
from dagbench.records.store import Store
from dagbench.report.by_data import by_data
from dagbench.report.catalogue import Catalogue
from dagbench.report.clean import with_clean_at_zero
from dagbench.report.comparison import comparison, contest, differences, reference_of
from dagbench.report.frame import Fits, Frame, NothingToShow
from dagbench.report.labels import joined, listed
from dagbench.report.leaderboard import leaderboard
from dagbench.report.output import FORMS, as_files, refresh, with_file_names
from dagbench.report.pivot import pivot_table
from dagbench.report.published import verdicts
from dagbench.report.ranks import ranking
from dagbench.report.selection import selected
from dagbench.report.table import Table
from dagbench.report.views import FIGURE_KINDS, TABLE_KINDS, View, items, make_view

if TYPE_CHECKING:
    from dagbench.report.style import Picture

FIGURE_FORMS = ("pdf", "svg", "png")
SINGLE_TABLES = {"table": pivot_table, "leaderboard": leaderboard, "differences": differences, "verdicts": verdicts}
COMMANDS = dict.fromkeys(TABLE_KINDS, "tables") | dict.fromkeys(FIGURE_KINDS, "plot") | {"compare": "compare"}


@dataclass
class Results:
    """A results folder. It is read once, and only after the request has been checked."""

    folder: str | Path
    catalogue: Catalogue
    all_versions: bool = False

    @cached_property
    def fits(self) -> Fits:
        return Frame(recorded_fits(self.folder, all_versions=self.all_versions), self.catalogue).all()

    def view(self, kind: str, settings: dict[str, Any]) -> View:
        view = make_view(kind, settings, self.catalogue)
        if COMMANDS[view.kind] != COMMANDS[kind]:
            raise UsageError(f"view={settings['view']} is for `dagbench {COMMANDS[view.kind]}`")
        return view

    def members(self, view: View, kind: str) -> list[View]:
        """The views of a set, which take its filters and labels."""
        views = [self.view(kind, {"view": name}) for name in view.views]
        for member in views:
            if member.kind == "set":
                raise UsageError(f"view={view.file} is a set, so it cannot hold the set {member.file}")
        return [member.but(where=member.where | view.where, labels=member.labels | view.labels) for member in views]

    def tables_of(self, view: View) -> Iterator[Table]:
        fits = selected(self.fits, view)
        if view.kind == "set":
            for member in self.members(view, "table"):
                with suppress(NothingToShow):
                    yield from self.tables_of(member)
        elif view.kind == "by_data":
            yield from by_data(fits, view)
        else:
            yield SINGLE_TABLES[view.kind](fits, view)

    def own_tables(self) -> list[Table]:
        """Every built-in table that the fits allow."""
        return with_file_names(list(self.tables_of(self.view("table", {"view": "folder"}))))

    def write_own_tables(self) -> list[Table]:
        refresh(Path(self.folder, "tables"), as_files(tables := self.own_tables()))
        return tables

    def tables(self, settings: dict[str, Any]) -> list[Table]:
        paths = outputs(settings, tuple(FORMS))
        view = self.view("table", settings)
        if not (tables := with_file_names(list(self.tables_of(view)))):
            raise NothingToShow(f"{self.folder} has no fits for view={view.file}")
        if len(tables) > 1 and any(path.suffix.lower() == ".csv" for path in paths):
            raise UsageError(f"view={view.file} has {len(tables)} tables, and a CSV takes one; write .md or .tex")
        write_tables(tables, paths, named=bool(view.file))
        return tables

    def figure_of(self, view: View) -> "Picture":
        fits = self.fits
        if view.x == "violation.strength":
            fits = Frame(with_clean_at_zero(fits), self.catalogue).all()
        fits = selected(fits, view)
        if view.kind == "plot":
            from dagbench.report.plots import plot

            return plot(fits, view)
        from dagbench.report import figures

        if view.kind == "ranks":
            return figures.rank_diagram(ranking(contest(fits, view)), view.width)
        if view.kind == "tradeoff":
            return figures.tradeoff(fits, view)
        return (figures.graphs if view.kind == "graphs" else figures.training)(fits, view, Store(self.folder))

    def plot(self, settings: dict[str, Any]) -> "Picture":
        paths = outputs(settings, FIGURE_FORMS)
        write_figure(figure := self.figure_of(self.view("plot", settings)), paths)
        return figure

    def compare(self, settings: dict[str, Any], diagram: bool = False) -> tuple[list[Table], "Picture | None"]:
        """The paired differences and, over several settings, the mean ranks."""
        paths = outputs(settings, (*FORMS, *FIGURE_FORMS))
        drawings = [path for path in paths if path.suffix.lower()[1:] in FIGURE_FORMS]
        view = self.view("compare", settings)
        if not view.where.get("method"):
            raise UsageError("compare needs method=NAME, the method to test against the others")
        name, *rivals = map(str, items(view.where["method"]))
        where = {key: value for key, value in view.where.items() if key != "method"}
        selected(self.fits, view.but(where={"method": [own := name.partition(" ")[0]]}, prefer={}))
        view = view.but(where=where | ({"method": [own, *rivals]} if rivals else {}))
        table = contest(selected(self.fits, view), view)
        tables, figure = [comparison(table, name)], None
        try:
            ranks = ranking(table, reference_of(table, name))
            tables.append(ranks.table("ranks"))
        except NothingToShow:
            if drawings or diagram:
                raise
        if drawings or diagram:
            from dagbench.report.figures import rank_diagram

            write_figure(figure := rank_diagram(ranks, view.width), drawings)
        write_tables(tables, [path for path in paths if path not in drawings], named=False)
        return tables, figure


def outputs(settings: dict[str, Any], forms: tuple[str, ...]) -> list[Path]:
    """Takes `out` from the settings: a file, or a list of them."""
    out = settings.pop("out", None)
    several = not isinstance(out, str | Path) or str(out).startswith("[")
    paths = [Path(path).expanduser() for path in ([] if out is None else items(out) if several else [out])]
    for path in paths:
        if path.suffix.lower()[1:] not in forms:
            raise UsageError(f"out={path}: the name must end in {listed((f'.{form}' for form in forms), 'or')}")
    return paths


def write_tables(tables: list[Table], paths: list[Path], named: bool) -> None:
    """A table that is not `named` takes its LaTeX label from its file. A CSV holds the first table."""
    for path in paths:
        form = path.suffix.lower()[1:]
        labelled = [
            table if named else replace(table, name=joined(path.stem, k and table.name))
            for k, table in enumerate(tables)
        ]
        write_atomically(path, "\n".join(map(FORMS[form], labelled[: 1 if form == "csv" else None])).encode())


def write_figure(figure: "Picture", paths: list[Path]) -> None:
    for path in paths:
        write_atomically(path, figure.content(path.suffix.lower()[1:]))
