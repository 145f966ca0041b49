about: The lingam package's ICA-LiNGAM
label: ICA-LiNGAM (lingam)
citation: Shimizu et al., 2006
tags: [linear, unit_free, needs_rows]
_target_: dagbench.methods.libraries.Lingam
revision: 1
requires: lingam
output: dag
prune: 0
algorithm: lingam.ICALiNGAM
max_iter: 1000
