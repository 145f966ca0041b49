defaults: [gae, _self_]
about: Graph autoencoder, with its authors' settings
label: GAE (authors' settings)
prune: 0.2
hidden_layers: 2
hidden_units: 16
latent_units: 1
glorot: true
l1: 1.0
epochs: 300
c_max: 1.0e+18
eta: 10
h_tolerance: 1.0e-12
rounds: 20
min_rounds: 6
error_growth: 1.15
