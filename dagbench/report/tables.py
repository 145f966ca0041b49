"""A folder's tables: one for each data set in the paper's layout, and overviews of the rest."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from dagbench.report.groups import CONTROLS, DECIMALS, PAPER_METHODS, Group, Setting, grouped, method_rank, replicate
from dagbench.report.published import PAPER_TABLES, comparisons
from dagbench.report.table import Best, Table
from dagbench.runs.plans import all_fits
from dagbench.runs.store import write_atomically

NAMES = {"tpr": "TPR", "fdr": "FDR", "shd": "SHD", "f1": "F1", "nnz": "NNZ", "sid": "SID"}
BEST = {"tpr": max, "f1": max, "fdr": min, "shd": min, "sid": min, "shd_cpdag": min}
MAX_COLUMNS = 16  # past this, the paper's methods get a table to themselves
RESAMPLES = 2000


def write_tables(folder: str | Path) -> str:
    """Write every table in every form, and return them all as Markdown."""
    tables = all_tables(grouped(all_fits(folder)))
    for table in tables:
        for suffix, text in [("md", table.markdown()), ("tex", table.latex()), ("csv", table.csv())]:
            write_atomically(Path(folder, "tables", f"{table.name}.{suffix}"), text.encode())
    return "\n".join(table.markdown() for table in tables)


def all_tables(groups: list[Group]) -> list[Table]:
    tables = sorted(accuracy_tables(groups), key=lambda table: (not table.name.startswith("table"), table.name))
    plain = [group for group in groups if not group.variant and is_headline(group.setting)] or groups
    tables += [*comparisons(groups), *differences(plain), *overviews(plain)]
    taken: set[str] = set()
    for table in tables:
        table.name = re.sub(r"[^A-Za-z0-9]+", "_", table.name).strip("_")[:100]
        while table.name.lower() in taken:
            table.name += "_"
        taken.add(table.name.lower())
    return tables


def is_given(setting: Setting) -> bool:
    """Whether the samples are the same for every seed."""
    return bool(setting.instance) or setting.data in ("sachs", "file")


def is_headline(setting: Setting) -> bool:
    """The paper's sample size, or the first of a collection of sets."""
    return setting.instance in ("", "1") and (is_given(setting) or setting.samples == 1000)


def accuracy_tables(groups: list[Group]) -> Iterator[Table]:
    by_data: dict[tuple[str, str], list[Group]] = defaultdict(list)
    for group in groups:
        setting = group.setting
        extra = "" if is_headline(setting) else "by instance" if setting.instance else "by sample size"
        by_data[setting._replace(instance="").title, extra].append(group)
    for (title, extra), members in by_data.items():
        name, heading = f"{title} {extra}", ", ".join(filter(None, [title, extra]))
        main = members
        if len({group.label for group in members}) > MAX_COLUMNS:
            main = [g for g in members if not g.variant and g.method in PAPER_METHODS + CONTROLS]
            if rest := [group for group in members if not any(group is other for other in main)]:
                bases = [group for group in main if any(other.method == group.method for other in rest)]
                yield accuracy_table(f"{name} more", f"{heading}, other methods and variants", bases + rest)
        if title in PAPER_TABLES and not extra:
            name, heading = f"table{PAPER_TABLES[title]} {name}", f"Table {PAPER_TABLES[title]}: {heading}"
        if main:
            yield accuracy_table(name, heading, main)


def grid(groups: list[Group]) -> tuple[list[str], dict[Setting, list[Group | None]]]:
    """The methods' labels, and each setting's group under each."""
    labels = list(dict.fromkeys(g.label for g in sorted(groups, key=lambda g: (method_rank(g.method), g.label))))
    rows: dict[Setting, dict[str, Group]] = defaultdict(dict)
    for group in sorted(groups, key=lambda group: group.setting.rank):
        rows[group.setting][group.label] = group
    return labels, {setting: [row.get(label) for label in labels] for setting, row in rows.items()}


def cells(row: list[Group | None], metric: str) -> list[str]:
    """The best is marked, among the complete cells of methods that are not controls."""
    means = {
        position: round(mean, DECIMALS.get(metric, 2))
        for position, group in enumerate(row)
        if group
        and group.method not in CONTROLS
        and group.complete(metric)
        and (mean := group.mean(metric)) is not None
    }
    best = BEST[metric](means.values()) if metric in BEST and len(means) > 1 else None
    texts = [group.text(metric) if group else "not run" for group in row]
    return [Best(text) if best is not None and means.get(k) == best else text for k, text in enumerate(texts)]


def accuracy_table(name: str, title: str, groups: list[Group]) -> Table:
    labels, rows = grid(groups)
    given = is_given(groups[0].setting)
    metrics = ["tpr", "nnz", "fdr", "shd", "f1"] if given else ["tpr", "fdr", "shd", "f1"]
    keys = ["nodes"] + [
        key for key in ("samples", "instance") if not all(map(is_headline, rows)) and getattr(groups[0].setting, key)
    ]
    body = [
        [*(str(getattr(setting, key)) for key in keys), NAMES[metric], *cells(row, metric)]
        for setting, row in rows.items()
        for metric in metrics
    ]
    counts = " or ".join(map(str, sorted({len(group.records) for group in groups})))
    spread = " The samples are fixed, so within one set the spread is only a method's own randomness." * given
    legend = f"Mean ± sd over {counts} fits; bold is the best apart from the controls.{spread}"
    return Table(name, title, [*keys, "metric", *labels], body, [legend, *remarks(groups)])


def remarks(groups: list[Group]) -> list[str]:
    """What a reader must know about these columns."""
    methods = {group.method for group in groups}

    def noted(key: str, value: object) -> str:
        found = (g for g in groups if any(record.get("notes", {}).get(key) == value for record in g.ok))
        return ", ".join(dict.fromkeys(f"{group.label} at {group.setting.nodes} nodes" for group in found))

    notes = [
        any(len(group.ok) < len(group.records) for group in groups) and "(k/n): only k of n fits succeeded.",
        methods & {"diffusion", "diffusion_paper"}
        and "diffusion has additions of ours (multidimensional g, pruning by significance); diffusion_paper has none.",
        "spline_order" in methods and "spline_order is ours, and not in the paper.",
        noted("residue", False) and f"Ordered by masking alone, without the residue: {noted('residue', False)}.",
        noted("stop", "step cap") and f"Some fits hit their step cap: {noted('stop', 'step cap')}.",
        noted("cyclic", True) and f"Some graphs have a cycle: {noted('cyclic', True)}.",
    ]
    return [note for note in notes if isinstance(note, str) and note]


def overview(
    name: str, title: str, groups: list[Group], texts: Callable[[list[Group | None]], list[str]], note: str
) -> Table:
    labels, rows = grid(groups)
    body = [[setting.title, str(setting.nodes), str(setting.samples), *texts(row)] for setting, row in rows.items()]
    return Table(name, title, ["data", "nodes", "samples", *labels], body, [note, *remarks(groups)])


def overviews(groups: list[Group]) -> Iterator[Table]:
    yield overview(
        "time",
        "Processor seconds for each fit",
        groups,
        lambda row: cells(row, "cpu_seconds"),
        "The fit alone, with its pruning; a batch's time is shared between its fits.",
    )
    blank = "(k/n): the metric is defined for only k of n fits."
    yield overview("sid", "Structural intervention distance", groups, lambda row: cells(row, "sid"), blank)
    yield overview("shd_cpdag", "SHD between equivalence classes", groups, lambda row: cells(row, "shd_cpdag"), blank)


def differences(groups: list[Group]) -> Iterator[Table]:
    labels, _ = grid(groups)
    for metric in ("shd", "f1") if len(labels) > 1 else ():
        yield overview(
            f"{metric}_differences",
            f"{NAMES[metric]} minus that of {labels[0]}, on the same data",
            groups,
            lambda row, metric=metric: [paired_difference(group, row[0], metric) for group in row],  # type: ignore[misc]
            "Mean and 95% paired bootstrap interval over seeds; bold where the interval leaves out zero.",
        )


def paired_difference(group: Group | None, reference: Group | None, metric: str) -> str:
    if group is None or reference is None:
        return "not run"
    theirs = {replicate(record): record[metric] for record in reference.ok}
    gaps = np.array([record[metric] - theirs[replicate(record)] for record in group.ok if replicate(record) in theirs])
    if len(gaps) < 2 or group is reference:
        return "n/a"
    means = gaps[np.random.default_rng(0).integers(len(gaps), size=(RESAMPLES, len(gaps)))].mean(1)
    low, high = np.quantile(means, [0.025, 0.975])
    digits = DECIMALS.get(metric, 2)
    text = f"{gaps.mean():.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"
    text += "" if len(gaps) == len(group.records) else f" ({len(gaps)}/{len(group.records)})"
    return Best(text) if low > 0 or high < 0 else text
