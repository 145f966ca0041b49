defaults: [/simulator@_here_, _self_]
about: Linear mechanisms, Gaussian noise (the paper's Table 1)
label: Linear Gaussian
mechanism: {_target_: dagbench.data.parts.Linear, low: 0.5, high: 2.0}
noise: {_target_: dagbench.data.parts.Gaussian, scale: 1.0}
