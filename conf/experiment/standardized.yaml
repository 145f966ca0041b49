# @package _global_
about: The study on standardised data, but for diffan, which standardises for itself; at 50 nodes, the methods that take under 10 s a fit
grids:
  - method: diffusion,diffusion_paper,pc,cam,ica_lingam,dag_gnn,gran_dag,notears,notears_mlp,gae,empty,random,var_sort,r2_sort,spline_order
    data: &simulated linear_gauss,linear_gumbel,nonlinear_gauss,nonlinear_gumbel
    scale: standardized
    seed: 0..9
  - method: diffusion,diffusion_paper,pc,cam,ica_lingam,dag_gnn,notears,notears_mlp,empty,random,var_sort,r2_sort,spline_order
    data: *simulated
    data.nodes: 50
    scale: standardized
    seed: 0..9
