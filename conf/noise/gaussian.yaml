about: Gaussian, with one scale for all nodes
label: Gaussian
_target_: dagbench.data.parts.Gaussian
scale: 1.0
