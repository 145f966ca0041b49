# @package _global_
about: The paper's study in miniature, with every method, offline, in a few minutes
grids:
  - method: &methods diffusion,diffusion_paper,pc,cam,ica_lingam,dag_gnn,gran_dag,notears,notears_mlp,gae,diffan,empty,random,var_sort,r2_sort,spline_order
    data: linear_gauss,linear_gumbel,nonlinear_gauss,nonlinear_gumbel
    data.nodes: 5
    data.samples: 200
    seed: 0..1
  - method: *methods
    data: sachs
    seed: 0
