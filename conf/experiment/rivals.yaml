# @package _global_
about: spline_order and today's strongest linear methods, on the paper's data
grids:
  - method: &methods spline_order,dagma_linear,flop
    data: &simulated linear_gauss,linear_gumbel,nonlinear_gauss,nonlinear_gumbel
    data.nodes: 10,50
    seed: 0..9
  - method: *methods
    data: sachs,syntren
    seed: 0..4
  - method: spline_order
    method.variances: free
    data: *simulated
    data.nodes: 10,50
    seed: 0..9
