"""The stable PC algorithm (Colombo and Maathuis, 2014), with colliders chosen by the largest p-value.

It finds the skeleton by tests of conditional independence, directs the colliders, and then applies Meek's (1995) rules.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, count, islice
from typing import Any, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator
from scipy import special

from dagbench.data.samples import Samples
from dagbench.fitting.method import Estimate, Method, require_more_rows
from dagbench.graphs.dag import add_path, break_cycles

VARIANT = {"stable": True, "uc_rule": 1, "uc_priority": 4, "show_progress": False}
SETS_AT_ONCE = 1000
# A test of node x against (k,) other nodes, given each row of (m, size) conditioning sets. It returns (m, k) p-values.
Test = Callable[[int, np.ndarray, np.ndarray], np.ndarray]
Triple = tuple[int, int, int]


class PC(Method):
    """dagbench's own PC, which makes many tests at once and uses background knowledge."""

    alpha: float = Field(gt=0, lt=1)
    indep_test: str
    # The variant of causal-learn's PC that this one repeats. These are part of a fit's identity, and cannot be changed.
    algorithm: Literal["causallearn.search.ConstraintBased.PC.pc"]
    stable: bool
    uc_rule: int
    uc_priority: int
    show_progress: bool

    @field_validator(*VARIANT)
    @classmethod
    def refuse_other_variants(cls, value: Any, info: ValidationInfo) -> Any:
        if value != VARIANT[str(info.field_name)]:
            raise ValueError("pc has only one variant; for the others, give method=causallearn_pc")
        return value

    def model_post_init(self, context: Any) -> None:
        if self.indep_test != "fisherz":
            import causallearn.utils.cit  # noqa: F401 (imported now, so that no fit is timed with it)

    def fit(self, samples: Samples, seed: int) -> Estimate:
        require_more_rows(samples.X)
        test = fisher_z(samples.X) if self.indep_test == "fisherz" else causal_learn_test(samples.X, self.indep_test)
        allowed, required = samples.allowed, samples.required
        adjacent = skeleton(test, self.alpha, allowed | allowed.T, required | required.T)
        graph = directed_by_knowledge(adjacent, samples) if samples.has_knowledge else adjacent
        colliders = find_colliders(test, graph | graph.T)
        return Estimate(orient(graph, colliders, samples.has_knowledge))


def fisher_z(X: np.ndarray) -> Test:
    """Return Fisher's z test of zero partial correlation, for (n, d) samples."""
    correlation = np.corrcoef(X.T)

    def p_values(x: int, ys: np.ndarray, sets: np.ndarray) -> np.ndarray:
        """Return the (m, k) p-values of node x against each of k nodes, given each of m conditioning sets."""
        cross = correlation[sets[:, :, None], np.append(x, ys)]  # (m, size, 1 + k): each set against x and the ys
        try:
            slopes = np.linalg.solve(correlation[sets[:, :, None], sets[:, None]], cross)
        except np.linalg.LinAlgError:
            raise ValueError("Fisher's z test cannot be made, as some columns are linear in others") from None
        variances = 1 - (cross * slopes).sum(1)  # of the residuals, after regression on each set
        covariances = correlation[x, ys] - (cross[:, :, :1] * slopes[:, :, 1:]).sum(1)
        with np.errstate(all="ignore"):  # a set may explain all of x or y, which then stay adjacent
            partial = covariances / np.sqrt(np.abs(variances[:, :1] * variances[:, 1:]))
            z = np.sqrt(len(X) - sets.shape[1] - 3) * np.arctanh(np.abs(partial))
        return np.nan_to_num(2 * (1 - special.ndtr(z)))

    return p_values


def causal_learn_test(X: np.ndarray, name: str) -> Test:
    """Return causal-learn's independence test of that name. Its p-value is 0 for a y in the conditioning set."""
    from causallearn.utils.cit import CIT

    test = CIT(X, name)
    return lambda x, ys, sets: np.array([[0 if y in S else test(x, y, S) for y in ys] for S in sets.tolist()])


def subsets(nodes: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """Yield all subsets of that size, as the rows of arrays of at most SETS_AT_ONCE rows."""
    remaining = combinations(nodes.tolist(), size)
    while sets := list(islice(remaining, SETS_AT_ONCE)):
        yield np.array(sets, dtype=int)


def skeleton(test: Test, alpha: float, adjacent: np.ndarray, required: np.ndarray) -> np.ndarray:
    """Return `adjacent` without the pairs that are independent given some neighbours of either, unless `required`."""
    for size in count():
        if not (nodes := np.flatnonzero(adjacent.sum(1) > size).tolist()):
            break
        before, adjacent = adjacent, adjacent.copy()  # neighbours change only between sizes, which makes PC stable
        for x in nodes:
            for sets in subsets(np.flatnonzero(before[x]), size):
                if not len(ys := np.flatnonzero(adjacent[x] & ~required[x])):
                    break
                has_y = (sets[:, :, None] == ys).any(1)
                separated = ys[((test(x, ys, sets) > alpha) & ~has_y).any(0)]
                adjacent[x, separated] = adjacent[separated, x] = False
    return adjacent


def directed_by_knowledge(adjacent: np.ndarray, samples: Samples) -> np.ndarray:
    """Return the skeleton with each edge directed that the background knowledge allows in only one direction.

    Such edges can form a cycle if one of them is false. The one with the weakest correlation is then removed.
    """
    graph = adjacent & samples.allowed & ~samples.required.T
    strength = np.where(samples.required, np.inf, 1 + np.abs(np.corrcoef(samples.X.T)))
    return (graph & graph.T) | break_cycles(np.where(graph & ~graph.T, strength, 0))


def find_colliders(test: Test, adjacent: np.ndarray) -> list[Triple]:
    """Return the unshielded triples x - y - z whose ends are best separated by a set without y, best separated first.

    The sets are all subsets of the neighbours of x, and of those of z. The best has the largest p-value.
    """
    largest_p: dict[Triple, np.ndarray] = {}  # over the subsets of x's neighbours: those without y, and those with it
    for x, is_neighbour in enumerate(adjacent):
        ys = np.flatnonzero(is_neighbour)
        zs = np.flatnonzero(adjacent[ys].any(0) & ~is_neighbour & (np.arange(len(adjacent)) != x))  # two steps from x
        if not len(zs):
            continue
        largest = np.zeros((len(ys), len(zs), 2))
        for size in range(len(ys) + 1):
            for sets in subsets(ys, size):
                p_values = test(x, zs, sets)
                for i, y in enumerate(ys):
                    has_y = (sets == y).any(1)
                    found = np.column_stack([p_values[rows].max(0, initial=0) for rows in (~has_y, has_y)])
                    largest[i] = np.maximum(largest[i], found)
        largest_p |= {(x, ys[i], zs[k]): largest[i, k] for i, k in np.argwhere(adjacent[np.ix_(ys, zs)])}
    either_end = {(x, y, z): np.maximum(p, largest_p[z, y, x]) for (x, y, z), p in largest_p.items() if x < z}
    colliders = [triple for triple, (without_y, with_y) in either_end.items() if without_y > with_y]
    return sorted(colliders, key=lambda triple: (-either_end[triple][0], triple[1]))


def orient(graph: np.ndarray, colliders: list[Triple], has_knowledge: bool) -> np.ndarray:
    """Return the graph with its colliders directed, and then all that follows by Meek's rules.

    Where the tests contradict each other, the earlier direction stands, and the order of the steps is causal-learn's.
    Meek's rules never close a cycle. A collider may, as in causal-learn, but only if there is no background knowledge.
    """
    graph, reaches = graph.copy(), np.eye(len(graph), dtype=bool)  # whether a directed path leads from i to j
    apart = ~(graph | graph.T | reaches)

    def direct(i: int, j: int) -> None:
        """Turn i - j into i -> j."""
        graph[j, i] = False
        add_path(reaches, i, j)

    for i, j in np.argwhere(graph & ~graph.T):
        add_path(reaches, i, j)
    for x, y, z in colliders:
        closes_cycle = reaches[y, x] or reaches[y, z]
        if graph[x, y] and graph[z, y] and not (has_knowledge and closes_cycle):
            direct(x, y)
            direct(z, y)
    # The undirected edges come first, and each kind is sorted by its targets.
    edges = sorted(np.argwhere(graph).tolist(), key=lambda edge: (not graph[edge[1], edge[0]], edge[::-1]))
    while True:
        before = graph.sum()
        for a, b in edges:
            if not graph[b, a]:  # rule 1: a -> b - c, with a apart from c
                for c in np.flatnonzero(graph[b] & graph[:, b] & apart[a] & ~reaches[:, b]):
                    direct(b, c)
        for a, b in edges:
            if graph[a, b] and graph[b, a] and not reaches[b, a] and meek_directs(graph, apart, a, b, has_knowledge):
                direct(a, b)
        if graph.sum() == before:
            return graph


def meek_directs(graph: np.ndarray, apart: np.ndarray, a: int, b: int, has_knowledge: bool) -> bool:
    """Return whether Meek's rule 2, 3 or 4 turns a - b into a -> b. `apart` marks the pairs that are not adjacent."""
    parents_of_b, undirected_at_a = graph[:, b] & ~graph[b], graph[a] & graph[:, a]

    def is_grandparent_of_b(node: int) -> bool:
        return bool((graph[node] & ~graph[:, node] & parents_of_b).any())

    middle_nodes = undirected_at_a & parents_of_b
    # Rule 2 is a -> c -> b. Rule 3 is a - c -> b <- d - a, with c apart from d.
    if is_grandparent_of_b(a) or apart[np.ix_(middle_nodes, middle_nodes)].any():
        return True
    # Rule 4 is a - c -> d -> b, with c apart from b. Only background knowledge calls for it.
    return has_knowledge and any(is_grandparent_of_b(c) for c in np.flatnonzero(undirected_at_a & apart[b]))
