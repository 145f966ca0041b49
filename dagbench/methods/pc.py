"""Giving knowledge to causal-learn's PC.

By itself it would remove a required edge, look its rules up slowly, and miss some directions that follow from them.
"""

from typing import Any

import numpy as np
from causallearn.utils.cit import CIT, CIT_Base, register_ci_test
from causallearn.utils.PCUtils.BackgroundKnowledge import BackgroundKnowledge

from dagbench.data.samples import Samples
from dagbench.graphs.dag import is_dag
from dagbench.graphs.graph import Mark


class SparingTest(CIT_Base):
    """An independence test that finds the two ends of a required edge dependent, whatever the data say."""

    def __init__(self, data: np.ndarray, test: str, required: np.ndarray, **settings: Any) -> None:
        self.test, self.joined = CIT(data, test, **settings), required | required.T
        self.method = self.test.method

    def __call__(self, i: int, j: int, *given: Any) -> float:
        return 0 if self.joined[i, j] else self.test(i, j, *given)


def knowledge_arguments(samples: Samples, test: str) -> dict[str, Any]:
    """The arguments with which `pc` honours the masks, in its skeleton and in its directions."""
    register_ci_test(SparingTest.__name__, SparingTest)
    # PC takes no subclass, so this instance gets functions of its own. The nodes are named by their positions.
    knowledge = BackgroundKnowledge()
    knowledge.is_forbidden = lambda a, b: not samples.allowed[int(a.name), int(b.name)]
    knowledge.is_required = lambda a, b: samples.required[int(a.name), int(b.name)]
    return {
        "background_knowledge": knowledge,
        "node_names": [str(j) for j in range(len(samples.names))],
        "indep_test": SparingTest.__name__,
        "test": test,
        "required": samples.required,
    }


def completed(marks: np.ndarray) -> np.ndarray:
    """With every direction that follows from the others and closes no cycle."""
    marks, apart = marks.copy(), (marks == 0) & ~np.eye(len(marks), dtype=bool)
    while True:
        directed, undirected = ((marks == mark) & (marks.T == Mark.TAIL) for mark in (Mark.ARROW, Mark.TAIL))
        for a, b in np.argwhere(undirected):
            more = directed.copy()
            more[a, b] = True
            if follows(a, b, directed, undirected, apart) and is_dag(more):
                marks[a, b] = Mark.ARROW
                break
        else:
            return marks


def follows(a: int, b: int, directed: np.ndarray, undirected: np.ndarray, apart: np.ndarray) -> bool:
    """Whether one of Meek's (1995) four rules turns a - b into a -> b. Only knowledge makes the fourth apply."""
    between = undirected[a] & directed[:, b]
    return bool(
        (directed[:, a] & apart[b]).any()  # c -> a, with c apart from b
        or (directed[a] & directed[:, b]).any()  # a -> c -> b
        or apart[np.ix_(between, between)].any()  # a - c -> b and a - d -> b, with c apart from d
        or directed[np.ix_(undirected[a] & apart[b], directed[:, b])].any()  # a - c -> d -> b, with c apart from b
    )
