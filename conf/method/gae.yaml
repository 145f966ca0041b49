about: Graph autoencoder, with gCastle's settings as in the paper
label: GAE
citation: Ng et al., 2019
tags: [batched, slow, linear, allowed]
_target_: dagbench.methods.gae.GAE
revision: 2
output: dag
prune: 0.3 # of the largest weight
hidden_layers: 1
hidden_units: 4
latent_units: 4
glorot: false
l1: 0.0
# Adam
learning_rate: 1.0e-3
epochs: 3000
stretch: 50
tolerance: 0.005
dtype: float32
# Augmented Lagrangian
c_start: 1.0
c_max: 1.0e+30
eta: 2
omega: 0.25
on_slow_progress: retry
h_tolerance: 1.0e-8
rounds: 10
min_rounds: 4
error_growth: null
contract_tests:
  # The threshold is a share of the largest weight, so the weakest edge can fall under it.
  tolerated: {triangle: {missing: 1}}
