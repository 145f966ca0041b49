defaults: [/simulator@_here_, _self_]
about: Linear mechanisms, Gaussian noise whose variance differs from node to node
label: Linear, unequal variances
mechanism: {_target_: dagbench.data.parts.Linear, low: 0.5, high: 2.0}
noise: {_target_: dagbench.data.parts.UnequalGaussian, low: 0.25, high: 4.0}
