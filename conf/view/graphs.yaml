about: True and estimated graphs
kind: graphs
nodes: 2..20
prefer: {data: nonlinear_gauss, scale: raw, data_variant: null, samples: 1000, method_variant: null}
