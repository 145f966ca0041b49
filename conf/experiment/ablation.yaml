# @package _global_
about: diffusion without its learned denoising term
grids:
  - method: diffusion
    method.denoisers: tied,gaussian
    data: linear_gauss,linear_gumbel,nonlinear_gauss,nonlinear_gumbel
    data.nodes: 10,50
    seed: 0..9
