about: SCORE as published, which orders the nodes by kernel estimates of the score's Jacobian
label: SCORE
citation: Rolland et al., 2022
tags: [nonlinear, order_free, allowed, needs_rows]
_target_: dagbench.methods.score_matching.SteinScore
revision: 1
output: dag
eta: 0.001 # the ridge of the Stein estimates
max_rows: 2000 # the ordering takes a random sample of this many; the pruning takes all
cutoff: 0.001
