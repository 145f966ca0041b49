about: The lingam package's DirectLiNGAM
label: DirectLiNGAM
citation: Shimizu et al., 2011
tags: [linear, order_free, unit_free, needs_rows]
_target_: dagbench.methods.libraries.Lingam
revision: 1
requires: lingam
output: dag
prune: 0
algorithm: lingam.DirectLiNGAM
measure: pwling
