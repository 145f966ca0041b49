about: gCastle's NOTEARS-MLP
label: NOTEARS-MLP (gCastle)
citation: Zheng et al., 2020
tags: [linear]
_target_: dagbench.methods.libraries.GCastle
revision: 1
requires: gcastle
output: dag
prune: null # its own threshold
algorithm: castle.algorithms.NotearsNonlinear
lambda1: 0.01
lambda2: 0.01
w_threshold: 0.3
max_iter: 100
contract_tests:
  settings: {max_iter: 3}
