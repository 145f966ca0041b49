defaults: [score_paper, _self_]
about: NoGAM as published, which orders the nodes by the score without assuming Gaussian noise
label: NoGAM
citation: Montagna et al., 2023
_target_: dagbench.methods.score_matching.SteinNoGAM
revision: 1
alpha: 0.01 # the ridge of the regressions
gamma: 0.1 # their kernel is exp(-gamma |x - x'|^2)
folds: 5
landmarks: 300 # rows that span the kernel's features; with all of them the regressions are exact
