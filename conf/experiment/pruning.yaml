# @package _global_
about: The gradient methods under equal pruning, by significance and by threshold
grids:
  - method: diffusion,diffusion_paper,dag_gnn,gran_dag,notears,notears_mlp,gae
    data: linear_gauss,nonlinear_gauss
    prune: significance,0.3
    seed: 0..9
  - method: diffusion,diffusion_paper,dag_gnn,notears,notears_mlp
    data: sachs,syntren
    prune: significance,0.3
    seed: 0..4
  - method: diffusion_paper
    data: linear_gauss,linear_gumbel,nonlinear_gauss,nonlinear_gumbel
    data.nodes: 10,50
    prune: 0.3
    seed: 0..9
