"""The small notations for graphs: Tetrad's, dagitty's, bnlearn's model strings, BIF and lines of arrows."""

import itertools
import re
from collections import deque
from collections.abc import Iterator

from dagbench.errors import UsageError, some
from dagbench.files.edges import SPELLINGS, Edges, Row
from dagbench.graphs.graph import ENDS

TETRAD_EDGE = re.compile(rf"(?:\d+\.\s+)?(.+?)\s({'|'.join(ENDS)}|\.\.\.)\s(.+)")
DAGITTY_TOKEN = re.compile(r'\s*("(?:[^"\\]|\\.)*"|<->|@->|<-@|@-@|@--|--@|->|<-|--|[\w.]+|\S)', re.DOTALL)
MODEL_STRING = re.compile(r'\s*(?:\[1\]\s+)?"?((?:\[[^][,]+\]\s*)+)"?\s*')  # perhaps as R prints it
# Symbols with a letter or with no head count only between spaces, as names may hold them.
ARROW = re.compile(
    rf"(?<=\s)({'|'.join(map(re.escape, SPELLINGS))})(?=\s)|(<-->|<->|-->|<--|->|<-|[\u2190\u2192\u2194])"
)


def tetrad(text: str, what: str) -> Edges:
    """Parse Tetrad's text. A latent `(L)` and a selection variable `[S]` are unmeasured, and `a ... b` is no edge."""
    node_text, has_edges, edge_text = text.partition("Graph Nodes:")[2].partition("Graph Edges:")
    if not has_edges:
        raise UsageError(f"{what} has Graph Nodes: but no Graph Edges:")
    listed = [name.strip() for name in re.split(r"[;\n]" if ";" in node_text else r"[,\n]", node_text) if name.strip()]
    latent = {name: name[1:-1] for name in listed if re.fullmatch(r"\(.+\)|\[.+\]", name)}
    names = {name: latent.get(name, name) for name in listed} | {name: name for name in latent.values()}
    next_heading = r"^[ \t]*(?:Graph \w+|\w+(?: \w+)? [Tt]riples).*:"
    section = re.split(next_heading, edge_text, flags=re.MULTILINE)[0]

    def edge_in(line: str) -> Row:
        """Parse a line such as `1. a --> b`. Its target is the longest node's name that follows the arrow."""
        if match := TETRAD_EDGE.fullmatch(line):
            source, words = match[1].strip(), match[3].strip().split(" ", 100)
            starts = (" ".join(words[:k]).rstrip() for k in range(len(words), 0, -1))  # properties may follow
            target = next((start for start in starts if start in names), None)
            if source in names and target:
                return names[source], names[target], {"marks": match[2]}
        raise UsageError(f"{what}: '{line[:80]}' is not an edge between two of the listed nodes")

    rows = [edge_in(line.replace("\t", " ").strip()) for line in section.split("\n") if line.strip()]
    rows = [row for row in rows if row[2]["marks"] != "..."]
    return Edges.from_rows(rows, [names[name] for name in listed], latent.values())


def dagitty(text: str, what: str) -> Edges:
    """Parse dagitty's notation, in which an edge may join whole groups, as in `{a b} -> c [pos="1,2"]`."""
    tokens = deque(DAGITTY_TOKEN.findall(text.partition("{")[2].rstrip()))
    rows: list[Row] = []
    latent: list[str] = []

    def take() -> str:
        if not tokens:
            raise UsageError(f"{what} ends before its brackets are closed")
        return tokens.popleft()

    def nodes_of(token: str, depth: int) -> list[str]:
        """Return the node that the token names, or the nodes of the group that it opens."""
        if token == "{" and depth < 20:
            return statements(depth + 1)
        if not re.fullmatch(r'".+"|[\w.]+', token, re.DOTALL):
            raise UsageError(f"{what}: dagitty has no '{token}' here, before '{' '.join(list(tokens)[:5])}'")
        return [token[1:-1].replace('\\"', '"') if token[0] == '"' else token]

    def statements(depth: int) -> list[str]:
        """Record the edges and latent nodes up to the closing brace, and return the nodes that were mentioned."""
        mentioned = []
        while (token := take()) != "}":
            if token in ";,":
                continue
            if tokens and tokens[0] == "=":  # an option of the graph, and its value
                take(), take()
                continue
            left, is_edge = [] if token == "graph" else nodes_of(token, depth), False
            mentioned += left
            while tokens and tokens[0] in SPELLINGS:
                symbol, right, is_edge = take(), nodes_of(take(), depth), True
                rows.extend((a, b, {"marks": symbol}) for a in left for b in right)
                mentioned += right
                left = right
            if tokens and tokens[0] == "[":  # attributes, of which only a node's `latent` matters
                keys = {key.strip('"') for previous, key in itertools.pairwise(iter(take, "]")) if previous != "="}
                latent.extend(left if keys & {"latent", "l", "unobserved", "u"} and not is_edge else [])
        return list(dict.fromkeys(mentioned))

    nodes = statements(0)
    if tokens:
        raise UsageError(f"{what} goes on after its graph, with '{tokens[0]}'")
    return Edges.from_rows(rows, nodes, latent)


def from_families(families: list[list[str]], nodes: list[str], what: str) -> Edges:
    """Return the edges of families, each of which is a node followed by its parents."""
    if undeclared := sorted({name for family in families for name in family} - set(nodes)):
        raise UsageError(f"{what} does not declare {some(undeclared)}")
    return Edges.from_rows(((parent, child, {}) for child, *parents in families for parent in parents), nodes)


def model_string(text: str, what: str) -> Edges:
    """Parse bnlearn's model string, such as `[a][b][c|a:b]`."""
    terms = re.findall(r"\[([^][]+)\]", re.sub(r"\A\s*\[1\]\s+(?=\")", "", text))
    families = [[name.strip() for name in re.split("[|:]", term)] for term in terms]
    return from_families(families, [family[0] for family in families], what)


def bif(text: str, what: str) -> Edges:
    """Parse the structure of a Bayesian network in BIF. pgmpy's reader would load torch."""
    comments_and_properties = r"/\*.*?(?:\*/|\Z)|//[^\n]*|(?<=[;{])\s*property\b[^;]*"
    text = re.sub(rf'(?s)("[^"]*")|{comments_and_properties}', lambda match: match[1] or " ", text)
    nodes = [name.strip().strip('"') for name in re.findall(r"(?:^|\})\s*variable\s([^{}]+)\{", text)]
    if not nodes or text.count("{") != text.count("}"):
        raise UsageError(f"{what} is not a whole network in BIF")
    families = []
    for head in re.findall(r"\}\s*probability\s*\(([^{}]*)\)\s*\{", text):  # as in (c | a, b), or in ("c" "a" "b")
        names = re.split("[|,]", head) if "|" in head or head.strip() in nodes else re.findall(r'"[^"]*"|[^\s,]+', head)
        families.append([name.strip().strip('"') for name in names] or [""])
    if missing := some(sorted(set(nodes) - {family[0] for family in families})):
        raise UsageError(f"{what} has no probability table for {missing}, so it does not give the parents of {missing}")
    return from_families(families, nodes, what)


def statements_in(text: str) -> Iterator[str]:
    """Yield the text's lines, split at semicolons too, without blank ones and comments."""
    return (line for match in re.finditer(r"[^\n;]+", text) if (line := match[0].strip()) and line[0] != "#")


def split_at_arrows(line: str) -> list[str]:
    """Return a line's names, with the arrow between each two."""
    return [part.strip() for part in ARROW.split(line) if part is not None]


def is_arrows(text: str) -> bool:
    """Return whether the text begins with a line such as `a -> b`, and is no table with a column of marks."""
    parts = split_at_arrows(next(statements_in(text), "")[:10_000])
    return len(parts) > 2 and not any(re.search(r"[,|\t]", part) or part in ("", '"') for part in parts)


def arrows(text: str, what: str) -> Edges:
    """Parse lines such as `a -> b <- c`, which may be numbered."""
    rows: list[Row] = []
    for line in statements_in(text):
        if re.fullmatch(r"\w+", line):  # a node with no edge
            continue
        parts = split_at_arrows(re.sub(r"^\d+\.\s+", "", line))
        names = [name.strip('"') for name in parts[::2]]
        has_list_or_weight = any(re.search(r"[][{},\t]|\s[-+]?\d*\.\d+$", name) for name in names)
        if len(parts) < 3 or "" in names or has_list_or_weight:
            raise UsageError(f"{what}: '{line[:80]}' is not of the form a -> b")
        rows += [(a, b, {"marks": symbol}) for (a, b), symbol in zip(itertools.pairwise(names), parts[1::2])]
    return Edges.from_rows(rows, None)
