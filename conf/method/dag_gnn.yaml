about: DAG-GNN, an autoencoder with (I - A) in its latent layer
label: DAG-GNN
citation: Yu et al., 2019
tags: [batched, slow, linear, allowed]
_target_: dagbench.methods.dag_gnn.DagGnn
revision: 1
output: dag
prune: 0.3
hidden_units: 64
# Adam
learning_rate: 3.0e-3 # over log10(c), within [1e-4, 1e-2]
batch_size: 100
epochs: 300
stretch: 10
tolerance: 0.003
dtype: float32
# Augmented Lagrangian
c_start: 1.0
c_max: 1.0e+20
eta: 10
omega: 0.25
on_slow_progress: retry
h_tolerance: 1.0e-8
rounds: 100
