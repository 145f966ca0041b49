about: FLOP, a fast search over orders for linear models
_target_: dagbench.methods.libraries.Flop
revision: 1
requires: flopsearch
output: pattern
algorithm: flopsearch.flop
lambda_bic: 2.0
restarts: 20
