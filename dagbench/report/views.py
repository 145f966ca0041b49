"""A view says what to show of a folder's fits. It has the same keys in YAML, on the command line and in Python."""

# ruff: noqa: RUF012  (pydantic copies the defaults)

from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_origin

from pydantic import Field

from dagbench.errors import UsageError, unknown
from dagbench.report.catalogue import Catalogue, read_yaml, shipped
from dagbench.settings import Settings, checked
from dagbench.specs.shipped import CONF

Filters = dict[str, Any]  # the values that each key may have or, after `!`, may not have
SHARED = "about file title notes labels order remarks where prefer pool varied metrics metric"


class Kind(NamedTuple):
    """A kind of view: the command that shows it, its settings, and the function that makes it from a Selection."""

    command: str
    settings: list[str]
    make: Callable[..., Any]


KINDS: dict[str, Kind] = {}


def kind[F: Callable[..., Any]](command: str, settings: str = "") -> Callable[[F], F]:
    """Register a function `NAME_view` as the kind of view NAME, which takes these settings beside the shared ones."""

    def register(make: F) -> F:
        KINDS[make.__name__.removesuffix("_view")] = Kind(command, f"{SHARED} {settings}".split(), make)
        return make

    return register


class Remark(Settings):
    """A note for any view that has such fits. `{methods}` and `{nodes}` in it stand for theirs."""

    when: Filters
    say: str


class View(Settings):
    """The settings of a view, which docs/views.md explains."""

    kind: str = "table"
    about: str = ""
    file: str = ""  # its name in tables/ or figures/, and its LaTeX label
    title: str = ""
    notes: list[str] = []
    remarks: list[Remark] = []
    labels: dict[str, str] = {}  # other names for keys and values
    order: list[str] = []  # of the methods
    optional: list[str] = []  # the keys that a built-in view uses, which need not occur in the folder

    where: Filters = {}
    prefer: Filters = {}  # each is applied if it leaves any fits
    varied: list[str] = []  # keep the fits among which each of these keys takes several values
    pool: list[str] = []  # keys to average over
    metrics: list[str] = []

    rows: list[str] = []
    columns: list[str] = []
    x: str = ""
    by: list[str] = []
    panels: list[str] = []
    width: float | None = Field(default=None, ge=2, le=30, strict=False)  # inches
    log: list[Literal["x", "y"]] | None = None

    needs: str = ""  # a key, each of whose values in its filter must have fits
    views: list[str] = []  # of a set
    figures: list[str] = []  # of a set, for the report
    groups: dict[str, View] = {}  # a leaderboard's columns
    suffix: str = ""  # of the files of tables by data set
    files: dict[str, str] = {}  # other names for some of those files
    published: str = ""  # a CSV of a paper's numbers
    also: dict[str, str] = {}  # methods to set against another's published numbers
    counts: str = ""  # a metric whose verdicts are counted

    @property
    def used_keys(self) -> list[str]:
        """Every key that the view filters on, shows or averages over."""
        placed = [*self.rows, *self.columns, *filter(None, [self.x]), *self.by, *self.panels]
        return [*self.where, *self.prefer, *placed, *self.pool, *self.varied]

    def but(self, **changes: Any) -> View:
        """Return a copy with these fields changed."""
        return self.model_copy(update=changes)

    def metric(self, default: str) -> str:
        """Return the metric of a view that shows only one."""
        if len(self.metrics) > 1:
            raise UsageError(f"a {self.kind} view takes one metric, not {', '.join(self.metrics)}")
        return self.metrics[0] if self.metrics else default


def items(value: Any) -> list[Any]:
    """Return a list that was given as one, as a single value, or as the text a,b or [a,b]."""
    if isinstance(value, str):
        return [item.strip().strip("'\"") for item in value.removeprefix("[").removesuffix("]").split(",")]
    return list(value) if isinstance(value, Iterable) else [value]


def mapping(key: str, value: Any) -> dict[str, Any]:
    """Return the dict of the setting `key`, which was given as one or as the text {a:b,c:d}."""
    if isinstance(value, dict):
        return {str(name): item for name, item in value.items()}
    pairs = [item.partition(":") for item in items(str(value).removeprefix("{").removesuffix("}"))]
    if not all(colon for _, colon, _ in pairs):
        raise UsageError(f"{key}={value}: give names and values, as in {key}={{a:b,c:d}}")
    return {name.strip("'\" "): item.strip("'\" ") for name, _, item in pairs}


def view_files(name: str, catalogue: Catalogue, extending: tuple[Path, ...] = ()) -> dict[Path, dict[str, Any]]:
    """Return the settings in a stored view's file, after those in the files that it extends. `name` may be a path."""
    if name.endswith((".yaml", ".yml")):
        path = (extending[-1].parent if extending else Path()) / name
    elif name in catalogue.views():
        path = catalogue.views()[name]
    else:
        raise unknown("view", name, catalogue.views())
    if path.resolve() in extending:  # the files that led here by `extends`
        raise UsageError(f"{path} extends itself")
    settings = {"file": path.stem} | read_yaml(path)
    if settings.get("published"):
        settings["published"] = str(path.parent / str(settings["published"]))
    parent = settings.pop("extends", None)
    return (view_files(str(parent), catalogue, (*extending, path.resolve())) if parent else {}) | {path: settings}


def make_view(kind: str, given: dict[str, Any], catalogue: Catalogue) -> View:
    """Return the view that the `given` settings ask for. They may name a stored `view`, which has its own kind."""
    stored = view_files(str(given["view"]), catalogue) if given.get("view") else {}
    for settings in stored.values():
        kind = str(settings.pop("kind", kind))
    for module in ("plots", "figures", "reliability"):  # these register the other kinds, and are slow to load
        if kind not in KINDS:
            import_module(f"dagbench.report.{module}")
    if kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    view = changed(View(kind=kind), shipped("view/base"))
    for path, settings in stored.items():
        view = changed(view, settings)
        if path.is_relative_to(CONF):  # a built-in view may use keys that this folder lacks
            view = view.but(optional=view.used_keys)
    return changed(view, {key: value for key, value in given.items() if key != "view"})


def changed(view: View, settings: dict[str, Any]) -> View:
    """Return a view with further settings. Any other key is a filter. Filters, labels and notes add to the view's."""
    fields = dict(view)
    for key, value in settings.items():
        field = "metrics" if key in ("metric", "y") else key
        if key not in KINDS[view.kind].settings:
            fields["where"] = fields["where"] | {key: value}
        elif key in ("where", "prefer", "labels"):
            fields[key] = fields[key] | mapping(key, value)
        elif key in ("notes", "remarks"):
            fields[key] = [*fields[key], *(value if isinstance(value, list) else [value])]
        elif key == "groups":
            fields[key] = {name: changed(View(), mapping(name, group)) for name, group in mapping(key, value).items()}
        elif key == "log" or get_origin(View.model_fields[field].annotation) is list:
            fields[field] = [str(item) for item in items(value) if item]
        else:
            fields[key] = value
    # A key that these settings name must occur in the folder, so it is no longer optional.
    return checked(View, fields | {"optional": [key for key in view.optional if key not in settings]})
