# @package _global_
about: Hard and soft interventions, simulated and measured, for methods that use them and methods that cannot
grids:
  - &observed
    method: gies,causallearn_ges,spline_order,empty
    data: linear_gauss,gp
    scale: standardized
    seed: 0..9
  - &intervened
    <<: *observed
    data.interventions: 2,5,10
    data.intervention_kind: hard,soft
  - {<<: *intervened, method: gnies, data: linear_gauss, seed: 0..4}
  - {<<: *intervened, method: gnies, data: gp, data.interventions: 5, seed: 0..4}
  - method: gies,gnies,causallearn_ges,spline_order,empty
    data: sachs_interventional,chamber_interventional
    scale: standardized
    seed: 0
