about: gCastle's NOTEARS
label: NOTEARS (gCastle)
citation: Zheng et al., 2018
tags: [linear]
_target_: dagbench.methods.libraries.GCastle
revision: 1
requires: gcastle
output: dag
prune: null # its own threshold
algorithm: castle.algorithms.Notears
lambda1: 0.1
w_threshold: 0.3
