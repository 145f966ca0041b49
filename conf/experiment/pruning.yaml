# @package _global_
about: The gradient methods under equal pruning, by significance and by threshold
grids:
  - method: diffusion,dag_gnn,gran_dag,notears,notears_mlp,gae
    data: linear_gauss,nonlinear_gauss
    prune: significance,0.3
    seed: 0..9
