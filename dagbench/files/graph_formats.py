"""Graph formats that libraries parse: DOT by pydot, XMLBIF by ElementTree, and the rest by networkx."""

import html
import itertools
import json
import re
from collections.abc import Callable, Collection
from typing import Any
from xml.etree import ElementTree

from dagbench.errors import UsageError
from dagbench.files.edges import Edges
from dagbench.files.opening import normalized

Attributes = dict[str, Any]
Network = tuple[dict[Any, Attributes], list[tuple[Any, Any, Attributes]]]  # nodes and edges
MAX_DOT_DEPTH = 6  # each level of braces doubles pydot's work
QUOTED = r'"(?:[^"\\]|\\.)*"'
NETWORKX_LINE = re.compile(r"\S+ \S+ \{.*\}")


def from_networkx(graph: Any) -> Network:
    """Return a networkx graph's nodes and edges, each with its attributes."""
    defaults = graph.graph.get("edge_default", {}) | ({} if graph.is_directed() else {"marks": "---"})
    return dict(graph.nodes(data=True)), [(a, b, defaults | data) for a, b, data in graph.edges(data=True)]


def drawn_marks(source_shape: str, target_shape: str) -> Attributes:
    """Return the attribute `marks` of an edge that has these shapes at its ends. A plain arrow needs none."""
    marks = {"none": "-", "odot": "o", "transparent_circle": "o"}  # any other shape is an arrowhead
    symbol = f"{marks.get(source_shape, '<')}-{marks.get(target_shape, '>')}"
    return {} if symbol == "-->" else {"marks": symbol}


def xml(text: str) -> Network:
    """Parse XMLBIF or GraphML. The arrowheads that yEd draws, which networkx would drop, become marks."""
    import networkx

    if "<!ENTITY" in text:
        raise ValueError("it declares XML entities, which are never expanded")
    root = ElementTree.fromstring(text.lstrip())
    if root.tag.endswith("BIF"):
        tables = (*root.iterfind(".//{*}DEFINITION"), *root.iterfind(".//{*}PROBABILITY"))
        arcs = [(given.text, table.findtext("{*}FOR")) for table in tables for given in table.iterfind("{*}GIVEN")]
        nodes: dict[str, Attributes] = {text_of(name.text): {} for name in root.iterfind(".//{*}VARIABLE/{*}NAME")}
        return nodes, [(text_of(parent), text_of(child), {}) for parent, child in arcs]
    if not root.tag.endswith("graphml"):
        raise ValueError("it is neither GraphML nor XMLBIF")
    namespace = root.tag.removesuffix("graphml")
    ElementTree.SubElement(root, f"{namespace}key", {"id": "marks", "attr.name": "marks", "attr.type": "string"})
    for edge in root.findall(".//{*}edge"):
        for arrows in edge.findall(".//{*}Arrows"):
            marks = drawn_marks(arrows.get("source", "none"), arrows.get("target", "none"))
            ElementTree.SubElement(edge, f"{namespace}data", key="marks").text = marks.get("marks")
    return from_networkx(networkx.parse_graphml(ElementTree.tostring(root, "unicode")))


def gml(text: str) -> Network:
    """Parse GML. The arrowheads in an edge's `graphics`, as yEd writes them, become marks."""
    import networkx

    nodes, edges = from_networkx(networkx.parse_gml(text, label=None))
    for _, _, data in edges:
        if isinstance(drawn := data.get("graphics"), dict) and drawn.keys() & {"arrow", "sourceArrow", "targetArrow"}:
            source = "standard" if drawn.get("arrow") in ("first", "both") else "none"
            target = "standard" if drawn.get("arrow") in ("last", "both") else "none"
            data |= drawn_marks(drawn.get("sourceArrow", source), drawn.get("targetArrow", target))
    return nodes, edges


def networkx_json(text: str) -> Network:
    """Parse JSON in one of networkx's three forms, or in pgmpy's."""
    import networkx

    match data := json.loads(text):
        case {"adjacency": _}:
            return from_networkx(networkx.adjacency_graph(data, directed=True))
        case {"elements": _}:
            return from_networkx(networkx.cytoscape_graph({"data": [], "directed": True} | data))
        case {"nodes": nodes, "arcs": arcs}:
            return {node: {} for node in nodes}, [(a, b, {}) for a, b in arcs]
        case {"nodes": _, "links": edges} | {"nodes": _, "edges": edges}:
            return from_networkx(networkx.node_link_graph(data | {"edges": edges}, directed=True, edges="edges"))
    raise ValueError("it is none of networkx's node-link, adjacency and Cytoscape forms")


def networkx_edges(text: str) -> Network:
    """Parse networkx's edge list, whose lines are of the form `a b {'weight': 1}`."""
    import networkx

    lines = [line for line in text.split("\n") if line.strip() and line[0] != "#"]
    if odd := next((line for line in lines if not NETWORKX_LINE.fullmatch(line.strip())), None):
        raise ValueError(f"'{odd[:80]}' is not two nodes and their attributes")
    return from_networkx(networkx.parse_edgelist(lines, comments=None, create_using=networkx.MultiDiGraph))


def dot(text: str) -> Network:
    """Parse DOT, with its subgraphs and default attributes. Arrowheads become marks; invisible edges are dropped."""
    from pydot.dot_parser import GraphParser

    depth_changes = ({"{": 1, "}": -1}.get(token, 0) for token in re.findall(QUOTED + "|[{}]", text))
    if max(itertools.accumulate(depth_changes), default=0) > MAX_DOT_DEPTH:
        raise ValueError(f"its braces are nested more than {MAX_DOT_DEPTH} deep")
    graphs = GraphParser.parser.parse_string(text, parse_all=True)  # pydot's wrapper would print the error instead
    if len(graphs) > 1:
        raise ValueError(f"it holds {len(graphs)} graphs")
    nodes: dict[str, Attributes] = {}
    edges: list[tuple[str, str, Attributes]] = []

    def visit(element: Any, edge_defaults: Attributes) -> list[str]:
        """Record the nodes and edges of a node's name or of a subgraph, and return the nodes that it mentions."""
        if isinstance(element, str | int):
            name = unquoted(re.sub(rf'^({QUOTED}|[^"<:]+):.*', r"\1", str(element)))  # without its port
            nodes.setdefault(name, {})
            return [name]
        items = [item for kind in ("nodes", "edges", "subgraphs") for group in element[kind].values() for item in group]
        mentioned = []
        for item in sorted(items, key=lambda item: item["sequence"]):  # in the order that they were written
            written = item["attributes"].items()
            attributes = {key: "true" if value is None else unquoted(str(value)) for key, value in written}
            if item["type"] == "edge":
                tails, heads = (visit(end, edge_defaults) for end in item["points"])
                mentioned += tails + heads
                attributes = edge_defaults | attributes
                if "invis" not in attributes.get("style", ""):
                    edges.extend((a, b, with_dot_marks(attributes)) for a in tails for b in heads)
            elif item["type"] != "node":  # a subgraph
                mentioned += visit(item, edge_defaults)
            elif item["name"].lower() == "edge":  # pydot takes `edge [...]`, which sets defaults, for a node
                edge_defaults = edge_defaults | attributes
            elif item["name"].lower() not in ("node", "graph"):
                mentioned += visit(item["name"], edge_defaults)
                nodes[mentioned[-1]] |= {key: html.unescape(v).replace("\\\\", "\\") for key, v in attributes.items()}
        return list(dict.fromkeys(mentioned))

    visit(graphs[0].obj_dict, {"dir": "forward" if graphs[0].get_type() == "digraph" else "none"})
    return nodes, edges


def with_dot_marks(attributes: Attributes) -> Attributes:
    """Return a DOT edge's attributes, with `marks` in place of `dir`, `arrowtail` and `arrowhead`."""
    rest = {key: value for key, value in attributes.items() if key not in ("dir", "arrowtail", "arrowhead")}
    tail = attributes.get("arrowtail", "normal") if attributes["dir"] in ("back", "both") else "none"
    head = attributes.get("arrowhead", "normal") if attributes["dir"] in ("forward", "both") else "none"
    return drawn_marks(tail, head) | rest


def unquoted(text: str) -> str:
    """Return a name without its double quotes, if it has them."""
    return text[1:-1].replace('\\"', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text


READERS: dict[str, Callable[[str], Network]] = {".dot": dot, ".gv": dot, ".gml": gml, ".json": networkx_json}
READERS |= dict.fromkeys([".graphml", ".bifxml", ".xmlbif"], xml)


def edges_of(network: Network, known_nodes: Collection[str], what: str, by_label: bool = True) -> Edges:
    """Return a parsed network as `Edges`.

    A node is called by its id. With `by_label`, its `name` or `label` is used instead if those match more of the
    `known_nodes`, or as many while the ids only number the nodes.
    """
    nodes, edges = network
    names = {node: text_of(node) for node in nodes}
    for key in ("name", "label") if by_label else ():
        labels = {node: text_of(data.get(key, node)) for node, data in nodes.items()}
        extra_matches = len(set(known_nodes) & set(labels.values())) - len(set(known_nodes) & set(names.values()))
        relabelled = [name for node, name in names.items() if labels[node] != name]
        only_numbers = all(re.fullmatch(r"(?i)((n|node|v)?_?\d+(::)?)+", name) for name in relabelled)
        if relabelled and (extra_matches > 0 or (extra_matches == 0 and only_numbers)):
            names = labels
            break
    if "" in names.values() or any(a not in names or b not in names for a, b, _ in edges):
        raise UsageError(f"{what} has a node with no name, or an edge at a node that it does not declare")
    rows = ((names[a], names[b], {str(key): text_of(value) for key, value in data.items()}) for a, b, data in edges)
    return Edges.from_rows(rows, names.values(), [names[node] for node, data in nodes.items() if is_latent(data)])


def is_latent(attributes: Attributes) -> bool:
    """Return whether a node is marked as unmeasured, as by pgmpy's `latent=True` or DoWhy's `observed="no"`."""
    lowered = {str(key).lower(): str(value).lower() for key, value in attributes.items()}
    is_flagged = any(lowered.get(key) in ("true", "1", "yes") for key in ("latent", "unobserved"))
    return is_flagged or lowered.get("observed") in ("false", "0", "no")


def text_of(value: Any) -> str:
    """Return a name or an attribute as stripped text."""
    return normalized(str(value)).strip()
