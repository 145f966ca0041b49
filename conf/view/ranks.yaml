about: Mean ranks, as a critical-difference diagram
kind: ranks
metric: f1
prefer: {method_variant: null, violation: null, data.interventions: [0, null], data.samples: [1000, null]}
