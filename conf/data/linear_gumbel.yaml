defaults: [linear_gauss, _self_]
about: Linear mechanisms, Gumbel noise (Table 2)
label: Linear Gumbel
noise: {_target_: dagbench.data.parts.Gumbel}
