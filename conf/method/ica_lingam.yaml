about: ICA-LiNGAM (causal-learn)
_target_: dagbench.methods.libraries.Lingam
revision: 1
requires: causal-learn
output: dag
prune: 0.3
algorithm: causallearn.search.FCMBased.lingam.ICALiNGAM
max_iter: 1000
