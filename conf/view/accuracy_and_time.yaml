about: Accuracy beside time
kind: tradeoff
metric: f1
prefer: {data: nonlinear_gauss, scale: raw, data_variant: null, samples: 1000, nodes: 50, method_variant: null}
