about: gCastle's GraN-DAG, which stops at 10,000 steps and does not prune
label: GraN-DAG (gCastle)
citation: Lachapelle et al., 2020
tags: [nonlinear]
_target_: dagbench.methods.libraries.GCastle
revision: 1
requires: gcastle
output: dag
algorithm: castle.algorithms.GraNDAG
seed_argument: random_seed
nodes_argument: input_dim
iterations: 10000
contract_tests:
  settings: {iterations: 2000}
  # It does not prune.
  tolerated: {collider: {extra: 3}}
