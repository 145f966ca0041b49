# @package _global_
about: The table of the GraN-DAG slides
grids:
  - method: &methods gran_dag,dag_gnn,notears,cam,random
    data: gp
    data.nodes: 50
    data.degree: 8
    seed: 0..4
  - method: *methods
    data: sachs
    scale: raw,standardized
    seed: 0..4
