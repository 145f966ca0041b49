about: DAG-Diffusion with our additions (multidimensional g, pruning by significance)
label: DAG-Diffusion
tags: [batched, linear, nonlinear, allowed]
_target_: dagbench.methods.diffusion.Diffusion
revision: 1
output: dag
prune: significance
# The chain
forward_steps: 200
reverse_steps: 200
schedule: geometric
gamma_min: 1.0e-6
gamma_max: 0.2
# The denoisers
hidden_layers: 1
hidden_units: 16
denoisers: tied # until the order is settled; or separate, or gaussian (not learned)
# The causal layer
features: 10 # K; 1 is the scalar layer
rescale: true # divide all columns by one common unit
l1: 1.5 # over sqrt(n), on an edge's line
group_l1: 4.0 # over sqrt(n), on the norm of its curves
min_weight: 0.02
# Adam
learning_rate: 0.03
denoiser_rate: 0.01
final_rate_share: 0.02
batch_size: 50
steps: 100
dtype: float32
# Augmented Lagrangian
c_start: 0.01
c_max: 1.0e+16
eta: 5
omega: 0.05
on_slow_progress: update
h_tolerance: 1.0e-6
rounds: 30 # Table 7's search times
min_rounds: 15
# Table 7, for tune=bic
space:
  learning_rate: [5.0e-5, 1.0e-4, 5.0e-4]
  batch_size: [20, 50]
  rounds: [10, 15, 30, 50]
  hidden_layers: [1, 2, 3]
  hidden_units: [16, 32, 64]
  forward_steps: [3, 4, 5, 6, 7, 8, 9, 10]
  reverse_steps: [3, 4, 5, 6, 7, 8, 9, 10]
