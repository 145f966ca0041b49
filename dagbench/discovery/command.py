"""The arguments of `dagbench discover`."""

from collections.abc import Sequence

from dagbench.discovery.search import Discovery, choose_method
from dagbench.errors import unknown
from dagbench.graphs.graph import Graph
from dagbench.settings import checked
from dagbench.sweep.overrides import only_value, parse
from dagbench.sweep.planning import METHOD_KEYS


def discover_file(path: str, arguments: Sequence[str], config_dir: str | None) -> Graph:
    """Return the graph of a table file, given the command's `key=value` arguments."""
    overrides = parse(arguments)
    for_method = [key for key in overrides if key.partition(".")[0] in METHOD_KEYS]
    settings = {key: only_value(override) for key, override in overrides.items() if key not in for_method}
    known = Discovery.model_fields.keys() - {"style"}
    for key in settings.keys() - known:
        raise unknown("setting", key, [*known, *METHOD_KEYS])
    method = choose_method([str(overrides[key].input_line) for key in for_method], config_dir)
    return checked(Discovery, settings).graph(path, method)
