"""`dagbench discover`: its arguments and its files."""

from collections.abc import Sequence
from pathlib import Path

from dagbench.discovery.search import Discovery, choose_method
from dagbench.errors import UsageError, unknown
from dagbench.files.writing import check_destination, write_graph
from dagbench.graphs.graph import Graph
from dagbench.settings import checked
from dagbench.sweep.overrides import only_value, parse
from dagbench.sweep.planning import METHOD_KEYS


def discover_file(path: str, arguments: Sequence[str], config_dir: str | None) -> Graph:
    overrides = parse(arguments)
    for_method = [key for key in overrides if key.partition(".")[0] in METHOD_KEYS]
    settings = {key: only_value(override) for key, override in overrides.items() if key not in for_method}
    out = settings.pop("out", [])
    destinations = [Path(str(name)) for name in (out if isinstance(out, list) else [out])]
    known = Discovery.model_fields.keys() - {"style"}
    for key in settings.keys() - known:
        raise unknown("setting", key, [*known, *METHOD_KEYS, "out"])
    discovery = checked(Discovery, settings)
    inputs = {"data": path, "knowledge": discovery.knowledge, "targets": discovery.targets}
    for destination in destinations:
        check_destination(destination)
        for what, name in inputs.items():
            if isinstance(name, str) and destination.exists() and Path(name).exists() and destination.samefile(name):
                raise UsageError(f"out={destination} would overwrite the {what}")
    method = choose_method([str(overrides[key].input_line) for key in for_method], config_dir)
    samples = discovery.samples(discovery.table(path))
    for destination in destinations:
        check_destination(destination, samples.names)
    graph = discovery.graph(samples, method)
    for destination in destinations:
        write_graph(graph, destination, samples.tiers)
    return graph
