defaults: [notears, _self_]
about: NOTEARS-MLP, a sigmoid network for each node
label: NOTEARS-MLP
citation: Zheng et al., 2020
tags: [batched, linear, nonlinear, allowed]
_target_: dagbench.methods.notears_mlp.NotearsMLP
revision: 1
hidden_units: 10
l1: 0.01
l2: 0.01
tolerance: 1.0e-4
dtype: float32
