about: Every method on clean, standardised, violated, interventional and measured data
kind: leaderboard
title: Leaderboard
metric: f1
data!: [cd_csg, known_orders, tuebingen] # these are judged by their right and wrong arrows
prefer: {method_variant: null}
remarks:
  - when: {method: spline_order}
    say: "{methods} was developed beside this benchmark."
groups:
  Clean: {scale: raw, violation: null, data.interventions: 0, prefer: {data_variant: null}}
  Standardised: {scale: standardized, violation: null, data.interventions: 0, prefer: {data_variant: null}}
  Violated: {violation.strength!: 0, violation!: missing} # most methods decline missing cells
  Interventional: {violation: null, data.interventions!: [0, null]}
  Measured: # stations 1 to 3 are development sets
    data: [sachs, chamber, causal_assembly, file]
    data.station!: 1..3
    prefer: {scale: standardized}
