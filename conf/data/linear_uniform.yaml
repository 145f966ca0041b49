defaults: [linear_gauss, _self_]
about: Linear mechanisms, uniform noise
label: Linear uniform
noise: {_target_: dagbench.data.parts.Uniform}
