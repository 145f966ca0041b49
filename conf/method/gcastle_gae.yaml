about: gCastle's GAE
label: GAE (gCastle)
citation: Ng et al., 2019
tags: [linear]
_target_: dagbench.methods.libraries.GCastle
revision: 1
requires: gcastle
output: dag
prune: null # its own threshold
algorithm: castle.algorithms.GAE
seed_argument: seed
epochs: 10
update_freq: 3000
graph_thresh: 0.3
contract_tests:
  settings: {update_freq: 400, epochs: 2}
  # The threshold is a share of the largest weight, so the weakest edge can fall under it.
  tolerated: {triangle: {missing: 1}}
