about: The lingam package's DirectLiNGAM
_target_: dagbench.methods.libraries.Lingam
revision: 1
requires: lingam
output: dag
prune: 0
algorithm: lingam.DirectLiNGAM
measure: pwling
