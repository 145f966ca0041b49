about: FLOP, a fast search over orders for linear models
label: FLOP
citation: Wienöbst, Henckel and Weichwald, 2025
tags: [unrepeatable, linear, needs_rows]
_target_: dagbench.methods.libraries.Flop
revision: 1
requires: flopsearch
output: cpdag
algorithm: flopsearch.flop
lambda_bic: 2.0 # the factor on BIC's penalty, as the library recommends
restarts: 20 # of its iterated local search
