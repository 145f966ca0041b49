"""GraN-DAG (Lachapelle et al., 2020): a network for each node, with the graph read from its products of weights."""

from dagbench.methods.gran_dag.method import GranDag

__all__ = ["GranDag"]
