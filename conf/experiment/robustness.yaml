# @package _global_
about: spline_order beside the other methods, where variances give nothing away
grids:
  - method: &fast spline_order,diffusion,pc,cam,ica_lingam,dag_gnn,notears,notears_mlp,empty,var_sort,r2_sort
    data: linear_gauss,linear_gumbel,nonlinear_gauss,nonlinear_gumbel
    scale: standardized,iscm
    seed: 0..9
  - method: *fast
    data: gp,post_nonlinear
    seed: 0..9
  - method: &slow gran_dag,gae,diffusion_paper
    data: nonlinear_gauss
    scale: standardized,iscm
    seed: 0..9
  - method: *slow
    data: gp,post_nonlinear
    seed: 0..9
  - method: diffan # it standardises for itself, so experiment=paper covers that case
    data: gp,post_nonlinear
    seed: 0..9
  - method: &large spline_order,diffusion,pc,cam,notears
    data: linear_gauss,nonlinear_gauss
    data.nodes: 50
    scale: standardized,iscm
    seed: 0..9
  - method: *large
    data: gp,post_nonlinear
    data.nodes: 50
    seed: 0..9
  - method: spline_order,cam,empty
    data: syntren
    data.instance: 1..10
    seed: 0
