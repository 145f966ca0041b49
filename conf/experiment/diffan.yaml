# @package _global_
about: DiffAN, the slowest method, on the data of the experiments syntren, robustness and standardized
grids:
  - {method: diffan, data: syntren, data.instance: 1..10, seed: 0}
  - {method: diffan, data: "gp,post_nonlinear", seed: 0..9}
  - method: diffan # it standardises for itself, so these repeat its fits of experiment=paper
    data: linear_gauss,linear_gumbel,nonlinear_gauss,nonlinear_gumbel
    scale: standardized
    seed: 0..9
