defaults: [/simulator@_here_, _self_]
about: The post-nonlinear model of the paper's equation 1, with Gaussian-process mechanisms
label: Post-nonlinear
mechanism: {_target_: dagbench.data.parts.GaussianProcess, bandwidth: 1.0, features: 1024}
noise: {_target_: dagbench.data.parts.Gaussian, scale: 0.5}
root_noise: {_target_: dagbench.data.parts.UnequalGaussian, low: 1.0, high: 2.0}
distortion: {_target_: dagbench.data.parts.SinhArcsinh, max_tail: 1.6, max_skew: 0.7}
