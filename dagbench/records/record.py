"""The record of one fit, which the runner writes and everything else reads. docs/records.md gives its stored form."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

FORMAT = 2
Status = Literal["ok", "skipped", "error", "timeout", "killed", "missing"]
Pairs = list[list[int]]  # [i, j] positions among the source's columns, for i -> j


@dataclass(kw_only=True, slots=True)
class Record:
    """What one fit was, how it ended, and what it found. A field is None where it does not apply or is not known."""

    # What was fitted
    id: str  # a hash of `settings`, the seed and the instance
    cell: str  # a hash of `settings` alone
    settings: dict[str, Any]  # all that decides the result, under `method`, `data` and `scale`
    seed: int
    instance: int | None  # which data set of a published collection
    nodes: int | None
    samples: int | None
    scale: str
    samples_hash: str | None = None  # the same for two fits that saw the same data
    column_order: list[int] | None = None  # the source's columns in the order that the method saw them

    # What it is called. None of this is part of its identity.
    method: str
    data: str
    changes: dict[str, dict[str, Any]]  # the settings that were overridden, under `method` and `data`
    presets: dict[str, str] = field(default_factory=dict)  # a hash of each of the two YAML files, before any override
    label: str | None = None  # the method's name in tables
    tags: list[str] = field(default_factory=list)

    # How it ended
    status: Status  # a fit that is `missing` was planned and never ran, and is not stored
    error: str | None = None
    reason: str | None = None  # why the method declined the data
    notes: dict[str, Any] = field(default_factory=dict)  # what the method says of its run, such as its steps

    # The graphs, and their scores
    kind: Any = None  # the estimate's kind, such as `dag` or `cpdag`
    edges: Pairs | None = None
    true_edges: Pairs | None = None
    marks: list[list[Any]] | None = None  # [i, j, "o->"] for each edge that is not plainly directed or undirected
    true_marks: list[list[Any]] | None = None
    true_absent: Pairs | None = None  # the edges that a partial truth rules out; a full truth has None
    probabilities: list[list[Any]] | None = None  # [i, j, probability of i -> j], without the smallest
    names: list[str] | None = None  # of the columns, unless they are x0, x1, ...
    scores: dict[str, Any] = field(default_factory=dict)  # each metric by name, and `blank_reason` for those left blank
    var_sortability: float | None = None
    r2_sortability: float | None = None
    detail: dict[str, Any] = field(default_factory=dict)  # `weights` and `trace`, which are read only on demand

    # What it cost. The fits of a batch share its times equally.
    seconds: float | None = None
    cpu_seconds: float | None = None
    setup_seconds: float | None = None  # for compiling and for starting CUDA
    batch: int | None = None
    peak_mb: int | None = None

    # Where and when it ran
    device: str | None = None
    threads: int | None = None
    cpu: str | None = None
    versions: dict[str, str | None] = field(default_factory=dict)  # of Python and of libraries
    library_folders: list[str] | None = None  # where a command's own Python found its libraries
    loaded: dict[str, dict[str, str]] | None = None  # hashes of the user's files that `method` and `data` loaded
    imported: dict[str, Any] | None = None  # in release 0.2, hashes of the modules that only the fit itself showed
    planned: str = ""  # when its sweep began
    finished: str = ""
    copied_from: str | None = None  # what `reuse=` was, if it is a copy

    @property
    def is_settled(self) -> bool:
        """Whether the fit has its final outcome. Any other is tried again by the next run."""
        return self.status in ("ok", "skipped")

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        """Return the record that a JSON object holds. Each key that is not a field is a score."""
        field_values = {name: stored[name] for name in FIELDS if name in stored}
        scores = {key: value for key, value in stored.items() if key not in FIELDS and key != "format"}
        return cls(**field_values, scores=scores)

    def stored(self) -> dict[str, Any]:
        """Return the JSON object that is stored: the fields that apply and the scores, without the detail."""
        values = {name: getattr(self, name) for name in FIELDS}
        present = {name: value for name, value in values.items() if value is not None or name in ALWAYS_STORED}
        return {"format": FORMAT} | present | self.scores


FIELDS = dict.fromkeys(each.name for each in fields(Record) if each.name not in ("scores", "detail"))
ALWAYS_STORED = ("instance", "nodes", "samples", "label")
