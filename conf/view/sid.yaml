about: Each method's SID on each data set
title: Structural intervention distance
metrics: [sid]
rows: [data, nodes, samples]
columns: [method]
prefer: {method_variant: null, violation: null, data.interventions: [0, null], data.samples: [1000, null]}
