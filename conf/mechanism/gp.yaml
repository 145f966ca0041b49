about: A draw from a Gaussian process
label: Gaussian process
_target_: dagbench.data.parts.GaussianProcess
bandwidth: 1.0
features: 1024
