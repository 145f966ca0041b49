"""Writing a graph in the format that a file's extension names. Each reads back the same, or refuses a name."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dagbench.errors import UsageError, some
from dagbench.files.atomic import write_atomically
from dagbench.files.edge_styles import DIRECTED, UNDECIDED, drawn_probability, shade_of, stroke_of
from dagbench.files.text import write_csv
from dagbench.graphs.graph import Graph, rounded

PICTURES = (".png", ".svg", ".pdf")
DOT_SHAPES = {"-": "none", "o": "odot", "<": "normal", ">": "normal"}


def csv(graph: Graph) -> str:
    """Return the graph's edge list as CSV."""
    write_csv(text := io.StringIO(), graph.rows())
    return text.getvalue()


def dot(graph: Graph) -> str:
    """Return the graph in DOT. An edge with no single direction is listed both ways, once invisibly."""
    labels = {name: f' [label="{name.replace("&", "&amp;")}"]' for name in graph.names if "&" in name}
    lines = [f'  "{name}"{labels.get(name, "")};' for name in graph.names]
    drawn = drawn_probability(graph)
    for i, j in np.argwhere(graph.adjacency):
        symbol, stroke = graph.symbol(i, j), stroke_of(graph, i, j)
        if symbol in ("-->", "<=>"):
            attributes = {} if symbol == "-->" else {"marks": '"<=>"'}
        elif graph.adjacency[j, i] and i > j:
            attributes = {"style": "invis"}
        else:
            attributes = {"dir": "both", "arrowtail": DOT_SHAPES[symbol[0]], "arrowhead": DOT_SHAPES[symbol[2]]}
        if stroke != DIRECTED and "style" not in attributes:
            attributes |= {"style": stroke.dashes, "color": f'"{stroke.colour}"'}
        if drawn is not None and graph.probability is not None:
            _, _, opacity, width = shade_of(drawn[i, j])
            attributes |= {"color": f'"{stroke.colour}{round(255 * opacity):02x}"', "penwidth": str(width)}
            both_ways = map(str, rounded(graph.probability[[i, j], [j, i]]))
            attributes |= zip(["probability", "reverse_probability"], both_ways)
        listed = ", ".join(f"{key}={value}" for key, value in attributes.items())
        lines.append(f'  "{graph.names[i]}" -> "{graph.names[j]}"{listed and f" [{listed}]"};')
    if drawn is not None:
        lines.append(f'  label="Dashed: {UNDECIDED.meaning}. Fainter: less probable.";')
    return "\n".join(["digraph {", *lines, "}\n"])


def graphml_text(graph: Graph) -> str:
    import networkx

    networkx.write_graphml_xml(graph.to_networkx(), content := io.BytesIO())
    return content.getvalue().decode()


def gml_text(graph: Graph) -> str:
    import networkx

    return "".join(f"{line}\n" for line in networkx.generate_gml(graph.to_networkx()))


def marked_pairs(graph: Graph) -> Iterator[tuple[str, str, str]]:
    """Yield each edge once as (node, symbol, node), with a single arrowhead on the right. Feedback is two edges."""
    for i, j in np.argwhere(graph.adjacency):
        if (symbol := graph.symbol(i, j)) == "<=>" or i < j or not graph.adjacency[j, i]:
            yield graph.names[i], "-->" if symbol == "<=>" else symbol, graph.names[j]


def tetrad(graph: Graph) -> str:
    """Return the graph as Tetrad's text."""
    edges = (f"{number}. {' '.join(edge)}" for number, edge in enumerate(marked_pairs(graph), 1))
    return "\n".join(["Graph Nodes:", ";".join(graph.names), "", "Graph Edges:", *edges, ""])


def dagitty(graph: Graph) -> str:
    """Return the graph in dagitty's notation, as a `dag`, `pdag` or `pag` according to its marks."""

    def quoted(name: str) -> str:
        return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else '"' + name.replace('"', '\\"') + '"'

    edges = list(marked_pairs(graph))
    symbols = "".join(symbol for _, symbol, _ in edges)
    kind = "pag" if "o" in symbols else "pdag" if any(symbol == "---" for _, symbol, _ in edges) else "dag"
    spelt = {"-->": "->", "---": "--"}
    lines = (f"{quoted(a)} {spelt.get(symbol, symbol.replace('o', '@'))} {quoted(b)}" for a, symbol, b in edges)
    return "\n".join([f"{kind} {{", *map(quoted, graph.names), *lines, "}\n"])


class Format(NamedTuple):
    name: str
    write: Callable[[Graph], str]
    refused: str = "(?!)"  # a pattern for the names that it cannot hold
    rule: str = ""  # the same in words


CONTROL = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff"
TETRAD = Format(
    "Tetrad's text", tetrad, rf"[\s;,{CONTROL}]|^[([].*[])]$", "spaces, commas, semicolons or outer brackets"
)
FORMATS = {
    ".csv": Format("CSV", csv),
    ".dot": Format("DOT", dot, rf'["\\{CONTROL}]', "quotes, backslashes or line breaks"),
    ".graphml": Format("GraphML", graphml_text, rf"(?![\t\n])[{CONTROL}]", "control characters"),
    ".gml": Format("GML", gml_text, r"^(\(\)|\[\])$", "brackets alone"),
    ".dagitty": Format(
        "dagitty", dagitty, rf"[\\{CONTROL}]|^(node|graph)$", "backslashes or line breaks, or be a keyword"
    ),
    ".tetrad": TETRAD,
    ".txt": TETRAD,
}


def check_destination(path: Path, names: Sequence[str] = ()) -> None:
    """Refuse a path that a graph with these nodes cannot be written to."""
    suffix = path.suffix.lower()
    if suffix not in (*FORMATS, *PICTURES):
        raise UsageError(f"{path}: a graph is written as {', '.join([*FORMATS, *PICTURES])}")
    if not path.parent.is_dir():
        raise UsageError(f"{path}: the folder {path.parent} does not exist")
    if (form := FORMATS.get(suffix)) and (refused := [repr(name) for name in names if re.search(form.refused, name)]):
        fault = f"a name in {form.name} cannot have {form.rule}"
        raise UsageError(f"{path}: {fault}; rename {some(refused)}, or write .csv")


def write_graph(graph: Graph, path: Path, tiers: Sequence[list[str]] = ()) -> None:
    """Write the graph in the format that the path's extension names. Only a picture shows the `tiers`."""
    check_destination(path, graph.names)
    if form := FORMATS.get(path.suffix.lower()):
        write_atomically(path, form.write(graph).encode())
    else:
        from dagbench.files.picture import picture

        write_atomically(path, picture(graph, path, tiers))
