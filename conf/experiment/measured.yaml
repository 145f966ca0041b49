# @package _global_
about: Measured data, the production line and bnlearn's networks, standardised; the slow methods on the small sets
grids:
  - &fast
    method: spline_order,pc,causallearn_fci,andrey_boss,andrey_xges,flop,empty
    data: sachs,chamber,causal_assembly
    data.station: null,1,2,3,4,5
    scale: standardized
    seed: 0
  - {<<: *fast, method: "score,nogam,cam,notears,diffusion", data.station: "1,3,4,5"}
  - method: spline_order,pc,andrey_boss,andrey_xges,flop,empty
    data: bnlearn
    data.network: ecoli70,magic-niab,magic-irri
    scale: standardized
    seed: 0..4
  - method: spline_order,andrey_boss,empty
    data: bnlearn
    data.network: asia,child,insurance,alarm
    data.samples: 1000,5000
    seed: 0..4
