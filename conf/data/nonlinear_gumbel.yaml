defaults: [nonlinear_gauss, _self_]
about: MLP mechanisms, Gumbel noise (Table 4)
label: Nonlinear Gumbel
noise: {_target_: dagbench.data.parts.Gumbel}
