defaults: [linear_gauss, _self_]
about: Linear mechanisms, Laplace noise
noise: {_target_: dagbench.data.parts.Laplace}
