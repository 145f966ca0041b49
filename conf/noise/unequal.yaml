about: Gaussian, with a variance for each node
label: Unequal Gaussian
_target_: dagbench.data.parts.UnequalGaussian
low: 0.25
high: 4.0
