defaults: [linear_gauss, _self_]
about: MLP mechanisms, Gaussian noise (Table 3)
label: Nonlinear Gaussian
mechanism: {_target_: dagbench.data.parts.MLP, width: 256, shallow_from: 50}
