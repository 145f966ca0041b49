"""What all tables share: a column for each method, its cells, and the remarks on it."""

from collections import defaultdict

from dagbench.report.groups import CONTROLS, DECIMALS, Group, Setting, method_rank
from dagbench.report.table import Best

NAMES = {"tpr": "TPR", "fdr": "FDR", "shd": "SHD", "f1": "F1", "nnz": "NNZ", "sid": "SID"}
BEST = {"tpr": max, "f1": max, "fdr": min, "shd": min, "sid": min, "shd_cpdag": min}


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
