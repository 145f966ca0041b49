about: GraN-DAG, a network for each node, with neighbour selection and CAM's pruning
label: GraN-DAG
citation: Lachapelle et al., 2020
tags: [batched, slow, nonlinear, allowed]
_target_: dagbench.methods.gran_dag.GranDag
revision: 2
output: dag
prune: significance
likelihood: anm # or plus_plus
hidden_layers: 2
hidden_units: 10
clamp: 1.0e-4
# Preliminary neighbour selection
neighbours_from: 50
neighbour_threshold: 0.75
trees: 500
# RMSprop
first_learning_rate: 1.0e-2
learning_rate: 1.0e-4
batch_size: 64
training_share: 0.8
window: 100
tolerance: 1.0e-4
dtype: float32
# Augmented Lagrangian
c_start: 1.0e-3
c_max: 1.0e+30
eta: 10
omega: 0.9
on_slow_progress: update
h_tolerance: 1.0e-8
rounds: 1000
max_steps: 100000
contract_tests:
  settings: {learning_rate: 0.003, window: 20, tolerance: 0.001}
