defaults: [linear_gauss, _self_]
about: Linear mechanisms, exponential noise
noise: {_target_: dagbench.data.parts.Exponential}
