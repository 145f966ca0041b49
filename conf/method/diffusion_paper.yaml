defaults: [diffusion, _self_]
about: DAG-Diffusion read to the letter (scalar causal layer, appendix B's denoiser and threshold)
label: DAG-Diffusion (literal)
tags: [batched, slow, linear, allowed]
prune: half_mean
forward_steps: 6
reverse_steps: 6
schedule: linear
gamma_min: 1.0e-4
hidden_layers: 2
hidden_units: 64
denoisers: separate
features: 1
rescale: false
l1: 0.0
group_l1: 0.0
min_weight: 0.0
learning_rate: 5.0e-4
denoiser_rate: ${.learning_rate}
final_rate_share: 1.0
steps: 300
c_start: 0.01
h_tolerance: 1.0e-8
rounds: 15
contract_tests:
  settings: {steps: 100, learning_rate: 0.005, hidden_units: 8}
