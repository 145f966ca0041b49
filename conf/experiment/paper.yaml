# @package _global_
about: Tables 1 to 6 of the DAG-Diffusion paper, with controls
grids:
  - method: &methods diffusion,diffusion_paper,pc,cam,ica_lingam,dag_gnn,gran_dag,notears,notears_mlp,gae,diffan,empty,random,var_sort,r2_sort
    data: linear_gauss,linear_gumbel,nonlinear_gauss,nonlinear_gumbel
    data.nodes: 10,50
    seed: 0..9
  - method: *methods
    data: sachs,syntren
    seed: 0..4
