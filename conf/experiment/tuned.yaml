# @package _global_
about: diffusion_paper with its settings chosen by BIC, as in the paper's appendix B
grids:
  - method: diffusion_paper
    tune: bic
    tune.trials: 6
    data: linear_gauss,linear_gumbel,nonlinear_gauss,nonlinear_gumbel
    seed: 0..9
  - method: diffusion_paper
    tune: bic
    tune.trials: 6
    data: sachs,syntren
    seed: 0..4
