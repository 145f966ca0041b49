defaults: [linear_gauss, _self_]
about: Linear mechanisms, Laplace noise
label: Linear Laplace
noise: {_target_: dagbench.data.parts.Laplace}
