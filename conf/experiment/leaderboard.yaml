# @package _global_
about: The leaderboard's data, for the methods that take well under a second a fit
grids:
  - method: &methods spline_order,diffusion,pc,cam,ica_lingam,notears,notears_mlp,flop,score,score_paper,causallearn_fci,causallearn_ges,andrey_boss,andrey_xges,gies,empty,random,var_sort,r2_sort
    data: linear_gauss,linear_gumbel,nonlinear_gauss,nonlinear_gumbel
    scale: raw,standardized
    seed: 0..9
  - method: *methods
    data: linear_gauss,gp
    data.degree: 3
    scale: standardized
    violation: confounded,measurement_error,heteroscedastic,unfaithful,autoregressive,outliers,skewed,discretized
    seed: 0..4
  - method: *methods
    data: linear_gauss,gp
    data.interventions: 5
    data.intervention_kind: hard,soft
    scale: standardized
    seed: 0..4
  - method: *methods
    data: sachs,chamber,causal_assembly
    data.station: 4,5
    scale: standardized
    seed: 0
