# @package _global_
about: All ten SynTReN sets
grids:
  - method: diffusion,diffusion_paper,pc,cam,ica_lingam,dag_gnn,gran_dag,notears,notears_mlp,gae,diffan,empty,random,var_sort,r2_sort,spline_order
    data: syntren
    data.instance: 1..10
    seed: 0
