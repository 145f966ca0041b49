defaults: [nonlinear_gauss, _self_]
about: MLP mechanisms, Gumbel noise (Table 4)
noise: {_target_: dagbench.data.parts.Gumbel}
