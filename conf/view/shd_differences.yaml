about: Each method's SHD minus that of the first, paired
kind: differences
metrics: [shd]
rows: [data, nodes, samples]
prefer: {method_variant: null, violation: null, data.interventions: [0, null], data.samples: [1000, null]}
