defaults: [/simulator@_here_, _self_]
about: Gaussian-process mechanisms of any size, with the noise levels of the GraN-DAG authors' sets
label: Gaussian process
mechanism: {_target_: dagbench.data.parts.GaussianProcess, bandwidth: 1.0, features: 1024}
noise: {_target_: dagbench.data.parts.UnequalGaussian, low: 0.04, high: 0.08}
root_noise: {_target_: dagbench.data.parts.UnequalGaussian, low: 1.0, high: 2.0}
