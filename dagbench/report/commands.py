"""`tables`, `plot` and `compare`, for the command line and for Python."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dagbench.errors import UsageError, warn
from dagbench.files.atomic import write_atomically
from dagbench.report import leaderboard, paired, pivots  # noqa: F401  (each registers its kinds of view)
from dagbench.report.output import FIGURE_FORMS, FORMS, refresh, take_outputs, with_file_names, write_tables
from dagbench.report.selection import Folder, NothingToShow, selected
from dagbench.report.table import Table
from dagbench.report.views import KINDS, View, items, kind, make_view

if TYPE_CHECKING:
    from dagbench.report.style import Chart


class Results(Folder):
    """A results folder with the commands that show it. Each checks its settings before the folder is read."""

    def view(self, command: str, settings: dict[str, Any]) -> View:
        """Return the view that a command's settings ask for. A stored view of another command is refused."""
        view = make_view("table" if command == "tables" else command, settings, self.catalogue)
        if KINDS[view.kind].command != command:
            raise UsageError(f"view={settings['view']} is for `dagbench {KINDS[view.kind].command}`")
        return view

    def show(self, view: View) -> Any:
        """Return a view's figure, or an iterator over its tables."""
        return KINDS[view.kind].make(selected(self, view))

    def own_tables(self) -> list[Table]:
        """Return every built-in table that the folder has fits for."""
        return with_file_names(list(tables_of_set(self, self.view("tables", {"view": "folder"}), quiet=True)))

    def write_own_tables(self) -> list[Table]:
        """Write `own_tables` to the folder's tables/ in every form, and return them."""
        tables = self.own_tables()
        files = {f"{table.name}.{form}": render(table).encode() for table in tables for form, render in FORMS.items()}
        refresh(Path(self.path, "tables"), files)
        return tables

    def tables(self, settings: dict[str, Any]) -> list[Table]:
        """Return the tables that the settings ask for, and write them to any `out`."""
        outputs, view = take_outputs(settings, FORMS), self.view("tables", settings)
        if not (tables := with_file_names(list(self.show(view)))):
            raise NothingToShow(f"{self.path} has no fits for view={view.file}")
        if len(tables) > 1 and "csv" in outputs.values():
            raise UsageError(f"view={view.file} has {len(tables)} tables, and a CSV takes one; write .md or .tex")
        write_tables(tables, outputs, named=bool(view.file))
        return tables

    def plot(self, settings: dict[str, Any]) -> Chart:
        """Return the figure that the settings ask for, and write it to any `out`."""
        outputs = take_outputs(settings, FIGURE_FORMS)
        figure = self.show(self.view("plot", settings))
        for path, form in outputs.items():
            write_atomically(path, figure.content(form))
        return figure

    def compare(self, settings: dict[str, Any], diagram: bool = False) -> tuple[list[Table], Chart | None]:
        """Return the paired differences and, over several settings, the mean ranks, with their diagram if asked for.

        The first name in `method=` is the method to test, and any others are its only rivals.
        """
        outputs, view = take_outputs(settings, [*FORMS, *FIGURE_FORMS]), self.view("compare", settings)
        pictures = {path: form for path, form in outputs.items() if form in FIGURE_FORMS}
        where = dict(view.where)
        if not where.get("method"):
            raise UsageError("compare needs method=NAME, the method to test against the others")
        name, *rivals = map(str, items(where.pop("method")))
        if rivals:  # the name may spell a variant, as in "pc alpha=0.1"
            where["method"] = [name.partition(" ")[0], *rivals]
        scores = paired.rival_scores(selected(self, view.but(where=where)))
        reference = paired.method_named(scores, name)
        tables, figure = [paired.compare_view(scores, reference)], None
        # Fits that cannot be ranked are an error only if the diagram was asked for.
        with nullcontext() if diagram or pictures else suppress(NothingToShow):
            tables.append((ranking := paired.ranking(scores, reference)).table())
        if diagram or pictures:
            from dagbench.report.figures import rank_diagram

            figure = rank_diagram(ranking, view.width)
            for path, form in pictures.items():
                write_atomically(path, figure.content(form))
        write_tables(tables, outputs, named=False)
        return tables, figure


@kind("tables", "views figures")
def set_view(selection: Any) -> Iterator[Table]:
    """Yield the tables of the views that a set lists."""
    return tables_of_set(selection.folder, selection.view, quiet=False)


def tables_of_set(results: Results, view: View, quiet: bool) -> Iterator[Table]:
    """Yield the tables of a set's views, which take its filters and labels. A view with no fits is left out."""
    for name in view.views:
        if (member := results.view("tables", {"view": name})).kind == "set":
            raise UsageError(f"view={view.file} is a set, so it cannot hold the set {name}")
        try:
            yield from results.show(member.but(where=member.where | view.where, labels=member.labels | view.labels))
        except NothingToShow as error:
            if not quiet:
                warn(f"left out view={name}: {error}")
