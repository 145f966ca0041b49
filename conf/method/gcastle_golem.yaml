about: gCastle's GOLEM, with equal variances
label: GOLEM
citation: Ng, Ghassami and Zhang, 2020
tags: [linear]
_target_: dagbench.methods.libraries.GCastle
revision: 1
requires: gcastle
output: dag
prune: null # its own threshold
algorithm: castle.algorithms.GOLEM
seed_argument: seed
lambda_1: 0.02
lambda_2: 5.0
equal_variances: true
learning_rate: 0.001
num_iter: 100000
graph_thres: 0.3
contract_tests:
  settings: {num_iter: 1500, learning_rate: 0.01}
