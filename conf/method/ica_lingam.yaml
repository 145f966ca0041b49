about: ICA-LiNGAM, which orders the nodes by their independent components
label: ICA-LiNGAM
citation: Shimizu et al., 2006
tags: [linear, order_free, unit_free, needs_rows]
_target_: dagbench.methods.ica_lingam.IcaLingam
revision: 2
requires: scikit-learn
output: dag
prune: 0.3
max_iter: 1000
