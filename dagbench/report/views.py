"""A view says what to show of a folder's fits. It has the same keys in YAML, on the command line and in Python."""

# ruff: noqa: RUF012  (pydantic copies the defaults)

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from dagbench.errors import UsageError, unknown
from dagbench.report.catalogue import Catalogue, read_yaml, shipped
from dagbench.report.quantities import quantity
from dagbench.settings import Settings, checked
from dagbench.specs.shipped import CONF

Filters = dict[str, Any]  # the values that each key may have or, after `!`, may not have
SHARED = "about file title notes labels order remarks where prefer pool varied metrics metric"
TABLE_KINDS = {
    "table": "rows columns published needs",
    "set": "views figures",
    "by_data": "rows suffix files",
    "leaderboard": "groups",
    "differences": "rows",
    "verdicts": "published also counts",
}
FIGURE_KINDS = {"plot": "x y by panels width log", "graphs": "", "training": "", "tradeoff": "", "ranks": "width"}
SETTINGS = TABLE_KINDS | FIGURE_KINDS | {"compare": "rows width"}  # of each kind, beside the shared ones
LISTS = {"rows", "columns", "metrics", "pool", "varied", "order", "by", "panels", "log", "views", "figures"}


class Remark(Settings):
    """A note for any view that has such fits. `{methods}` and `{nodes}` in it stand for theirs."""

    when: Filters
    say: str


class View(Settings):
    kind: str = "table"
    about: str = ""
    file: str = ""  # its name in tables/ or figures/, and its LaTeX label
    title: str = ""
    notes: list[str] = []
    remarks: list[Remark] = []
    labels: dict[str, str] = {}  # other names for keys and values
    order: list[str] = []  # of the methods
    optional: list[str] = []  # the keys of a built-in view, which is for any folder: they need not be in this one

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
    files: dict[str, str] = {}  # other names for some of the files
    published: str = ""  # a CSV of a paper's numbers
    also: dict[str, str] = {}  # methods to set against another's published numbers
    counts: str = ""  # a metric whose verdicts are counted

    @property
    def used_keys(self) -> list[str]:
        placed = [*self.rows, *self.columns, *filter(None, [self.x]), *self.by, *self.panels]
        return [*self.where, *self.prefer, *placed, *self.pool, *self.varied]

    def but(self, **changes: Any) -> View:
        return self.model_copy(update=changes)

    def metric(self, default: str) -> str:
        if len(self.metrics) > 1:
            raise UsageError(f"a {self.kind} view takes one metric, not {', '.join(self.metrics)}")
        return self.metrics[0] if self.metrics else default


def items(value: Any) -> list[Any]:
    """A list, given as one, as a single value, or as the text a,b or [a,b]."""
    if isinstance(value, str):
        return [item.strip().strip("'\"") for item in value.removeprefix("[").removesuffix("]").split(",")]
    return list(value) if isinstance(value, Iterable) else [value]


def mapping(key: str, value: Any) -> dict[str, Any]:
    """Given as one, or as the text {a:b,c:d}."""
    if isinstance(value, dict):
        return {str(name): item for name, item in value.items()}
    pairs = [item.partition(":") for item in items(str(value).removeprefix("{").removesuffix("}"))]
    if not all(colon for _, colon, _ in pairs):
        raise UsageError(f"{key}={value}: give names and values, as in {key}={{a:b,c:d}}")
    return {name.strip("'\" "): item.strip("'\" ") for name, _, item in pairs}


def layers(name: str, catalogue: Catalogue, extending: tuple[Path, ...] = ()) -> list[tuple[Path, dict[str, Any]]]:
    """The file of a view, given by its name or its path, after the files that it extends."""
    if name.endswith((".yaml", ".yml")):
        path = (extending[-1].parent if extending else Path()) / name
    elif name in catalogue.views():
        path = catalogue.views()[name]
    else:
        raise unknown("view", name, catalogue.views())
    if path.resolve() in extending:
        raise UsageError(f"{path} extends itself")
    settings = {"file": path.stem} | read_yaml(path)
    if settings.get("published"):
        settings["published"] = str(path.parent / str(settings["published"]))
    parent = settings.pop("extends", None)
    return [*(layers(str(parent), catalogue, (*extending, path.resolve())) if parent else []), (path, settings)]


def make_view(kind: str, given: dict[str, Any], catalogue: Catalogue) -> View:
    """`given` may name a `view`, whose settings it then changes."""
    stored = layers(str(given["view"]), catalogue) if given.get("view") else []
    for _, settings in stored:
        kind = str(settings.pop("kind", kind))
    if kind not in SETTINGS:
        raise unknown("kind", kind, SETTINGS)
    view = changed(View(kind=kind), shipped("view/base"))
    for path, settings in stored:
        view = changed(view, settings)
        view = view.but(optional=view.used_keys) if path.is_relative_to(CONF) else view
    view = changed(view, {key: value for key, value in given.items() if key != "view"})
    for name in view.metrics:
        quantity(name)
    return view


def changed(view: View, settings: dict[str, Any]) -> View:
    """What is no setting of its kind of view is a filter. Filters, labels and notes add to those that it has."""
    fields = dict(view)
    for key, value in settings.items():
        if key not in settings_of(view.kind):
            fields["where"] = fields["where"] | {key: value}
        elif key in ("where", "prefer", "labels"):
            fields[key] = fields[key] | mapping(key, value)
        elif key in ("notes", "remarks"):
            fields[key] = [*fields[key], *(value if isinstance(value, list) else [value])]
        elif key == "groups":
            fields[key] = {name: changed(View(), mapping(name, group)) for name, group in mapping(key, value).items()}
        elif (field := "metrics" if key in ("metric", "y") else key) in LISTS:
            fields[field] = [str(item) for item in items(value) if item]
        else:
            fields[key] = value
    return checked(View, fields | {"optional": [key for key in view.optional if key not in settings]})


def settings_of(kind: str) -> list[str]:
    return f"{SHARED} {SETTINGS[kind]}".split()
