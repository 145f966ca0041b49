# @package _global_
about: F1 against sample size (the paper's Figure 4)
grids:
  - method: diffusion,notears,cam,spline_order
    data: linear_gauss,linear_gumbel,nonlinear_gauss,nonlinear_gumbel
    data.samples: 100,200,500,1000,2000
    seed: 0..9
