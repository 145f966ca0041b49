"""Refusing a method that would have to ignore something, with a way forward."""

from typing import Any

from dagbench.data.samples import Samples
from dagbench.errors import UsageError, some
from dagbench.files.advice import advice
from dagbench.files.table_reader import TableReader
from dagbench.fitting.learner import required_tags
from dagbench.packages import optional_markers
from dagbench.specs.description import Tag
from dagbench.specs.spec import Spec
from dagbench.sweep.configs import Configs

DEFAULT_METHOD = "spline_order"  # the best on standardised data


def check_abilities(samples: Samples, method: Spec, options: TableReader) -> None:
    """Refuse a method that cannot use the knowledge, groups, times or categories, and name what works instead."""
    needs = required_tags(samples)
    if not (lacking := [tag for tag in needs if not method.has(tag)]):
        return
    if lacking[0] == Tag.CATEGORIES:
        raise UsageError(f"{method.name} {needs[lacking[0]]}; give {options.advice(exclude=samples.unordered())}")
    remedies = []
    if able_methods := methods_with(set(needs)) or methods_with(needs.keys() - {Tag.CATEGORIES}):
        remedy = f"give {' or '.join(advice(options.style, method=name) for name in able_methods[:3])}"
        remedies.append(remedy + (f", and leave out the setting {some(method.changes)}" if method.changes else ""))
    if lacking[0] in (Tag.GROUP, Tag.TIME):
        unset: dict[str, Any] = {tag.value: None for tag in lacking if tag in (Tag.GROUP, Tag.TIME)}
        columns = [str(getattr(options, key)) for key in unset]
        remedies.append(f"do without {' and '.join(columns)}: {options.advice(**unset, exclude=columns)}")
    elif method.has_users_code:
        remedies.append(f"let its function take the parameter `{lacking[0]}`")
    raise UsageError(f"{method.name} {needs[lacking[0]]}; {', or '.join(remedies)}")


def methods_with(tags: set[Tag]) -> list[str]:
    """Return the built-in methods that have these tags and need no extra package: the default first, torch's last."""
    configs = Configs()
    files = {name: configs.file(f"method/{name}") for name in configs.names("method")}
    optional = {name for name, file in files.items() if "requires" in file and optional_markers(file["requires"])}
    tags_of = {name: set(file.get("tags", [])) for name, file in files.items() if name not in optional}
    names = [name for name in tags_of if tags <= tags_of[name] and Tag.CONTROL not in tags_of[name]]
    return sorted(names, key=lambda name: (name != DEFAULT_METHOD, Tag.BATCHED in tags_of[name], name))
