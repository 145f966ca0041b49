about: gCastle's DAG-GNN
label: DAG-GNN (gCastle)
citation: Yu et al., 2019
tags: [linear]
_target_: dagbench.methods.libraries.GCastle
revision: 1
requires: gcastle
output: dag
algorithm: castle.algorithms.DAG_GNN
seed_argument: seed
epochs: 300
k_max_iter: 100
graph_threshold: 0.3
contract_tests:
  settings: {epochs: 20, k_max_iter: 3}
