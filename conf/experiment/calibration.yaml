# @package _global_
about: The simulations on which the calibration of spline_order's probabilities is reported, standardised
grids:
  - &clean
    method: spline_order
    data: linear_gauss,linear_gumbel,nonlinear_gauss,nonlinear_gumbel
    scale: standardized
    seed: 0..9
  - <<: *clean
    data: linear_gauss,gp
    data.degree: 3
    violation: confounded,measurement_error,heteroscedastic,unfaithful,autoregressive,outliers,skewed,discretized,missing
  - <<: *clean
    data: gcastle_iid
    data.sem_type: gauss,exp,gumbel,uniform,mlp,mim,gp,gp-add
    seed: 0..4
