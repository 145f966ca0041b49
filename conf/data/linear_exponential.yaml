defaults: [linear_gauss, _self_]
about: Linear mechanisms, exponential noise
label: Linear exponential
noise: {_target_: dagbench.data.parts.Exponential}
